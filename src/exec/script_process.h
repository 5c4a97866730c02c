#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/child_process.h"
#include "base/query_context.h"
#include "plan/table.h"

namespace firesteel::core {

/// A shell command that is read from while it is written to, so that neither side waits for ever on a full pipe. It is
/// killed, with its children, when this object ends. Belongs to one thread.
class ScriptProcess {
 public:
  /// Receives what the command prints, in pieces of any size.
  using Output = std::function<Flow(std::string_view bytes)>;

  ScriptProcess(std::string command, const QueryContext& context, Output output);

  /// What a command that has ended did not read is dropped.
  Flow Write(std::string_view bytes);

  /// Ends the input, and waits for the rest of the output. Throws if the command fails.
  Flow Finish();

 private:
  Flow Exchange(std::string_view& unwritten);
  Flow ReadOutput();
  void ReadErrors();

  std::string command_;
  const QueryContext& context_;
  Output output_;
  Descriptor stdin_;
  Descriptor their_stdin_;  ///< Kept open, so that writing to a command that has ended raises no SIGPIPE.
  Descriptor stdout_;
  Descriptor stderr_;
  std::string last_errors_;
  ChildProcess process_;
};

}  // namespace firesteel::core
