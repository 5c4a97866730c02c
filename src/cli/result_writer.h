#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/query_context.h"
#include "column/batch.h"
#include "functions/cast.h"

namespace firesteel::core {

enum class ResultFormat : uint8_t { kTable, kCsv, kJson };

/// Turns the rows of one result into text as they arrive. It gives no text before the first rows or Finish, so a query
/// that fails at its start prints no header.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;
  virtual void Append(const Batch& batch, std::string& out) = 0;
  virtual void Finish(std::string& /*out*/) {}
};

/// `settings` and `query` outlive the writer.
std::unique_ptr<ResultWriter> NewTableWriter(const Schema& schema, const Settings& settings);
std::unique_ptr<ResultWriter> NewCsvWriter(const Schema& schema, const QueryContext& query);
std::unique_ptr<ResultWriter> NewJsonWriter(const Schema& schema, const QueryContext& query);

/// Prints the one STRING column as it is, line breaks and all.
std::unique_ptr<ResultWriter> NewPlainTextWriter();

/// CAST(... AS STRING) under the session's settings.
inline CastKernel BindCastToText(const DataType& type, const Settings& settings) {
  return BindCast(type, TypeId::kString, SessionErrorMode(settings), settings);
}

}  // namespace firesteel::core
