#include <algorithm>
#include <optional>
#include <utility>

#include "column/vector_builder.h"
#include "exec/executor.h"
#include "exec/script_process.h"
#include "exec/whole_partitions.h"
#include "plan/scripts.h"

namespace firesteel::core {
namespace {

/// Each of its morsels is a partition.
class ScriptConsumer final : public Consumer {
 public:
  ScriptConsumer(const RunScript& script, const QueryContext& context, Consumer& next)
      : script_(script), context_(context), next_(next) {}

  Flow Push(Batch batch) override {
    if (!process_.has_value()) {
      process_.emplace(script_.command, context_, [this](std::string_view bytes) { return CutLines(bytes); });
    }
    const VectorReader<StringRef> lines(batch.column(0));
    BudgetVector<char> text;
    for (size_t row = 0; row < batch.size(); ++row) {
      const std::string_view line = lines[row].view();
      text.insert(text.end(), line.begin(), line.end());
      text.push_back('\n');
    }
    if (process_->Write({text.data(), text.size()}) == Flow::kMore) return Flow::kMore;
    EndScript();
    return Flow::kEnough;
  }

  Flow EndMorsel(Position /*position*/) override {
    if (!process_.has_value()) return Flow::kMore;
    Flow flow = process_->Finish();
    if (flow == Flow::kMore && !partial_line_.empty()) flow = CutLines("\n");
    EndScript();
    return flow;
  }

 private:
  void EndScript() {
    process_.reset();
    partial_line_.clear();
    after_return_ = false;
  }

  /// A line ends at \n, \r or \r\n.
  Flow CutLines(std::string_view bytes) {
    VectorBuilder lines(TypeId::kString);
    while (!bytes.empty()) {
      if (std::exchange(after_return_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
      const auto* end = std::ranges::find_if(bytes, [](char byte) { return byte == '\n' || byte == '\r'; });
      partial_line_.insert(partial_line_.end(), bytes.begin(), end);
      if (end == bytes.end()) break;
      lines.AppendString({partial_line_.data(), partial_line_.size()});
      partial_line_.clear();
      after_return_ = *end == '\r';
      bytes = {end + 1, bytes.end()};
    }
    const Batch all({lines.Finish()}, lines.size());
    for (size_t first = 0; first < all.size(); first += kBatchRows) {
      if (next_.Push(all.Slice(first, std::min(kBatchRows, all.size() - first))) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  const RunScript& script_;
  const QueryContext& context_;
  Consumer& next_;
  std::optional<ScriptProcess> process_;
  BudgetVector<char> partial_line_;
  bool after_return_ = false;
};

Stream StartScript(const Plan& node, Executor& executor) {
  const auto new_consumer = [&node, &executor](Consumer& next) {
    return std::make_unique<ScriptConsumer>(*node.As<RunScript>(), executor.context(), next);
  };
  return InWholePartitions(executor.Start(node.input())).Then({.new_consumer = new_consumer});
}

const Operator kScript(KindOf<RunScript>(), StartScript);

}  // namespace
}  // namespace firesteel::core
