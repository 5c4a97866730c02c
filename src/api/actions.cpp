#include <cstdio>

#include "api/internals.h"
#include "session/show.h"

// The methods of DataFrame that run or describe its plan.
namespace firesteel {
namespace {

core::ExplainMode ParseExplainMode(const std::string& mode) {
  if (core::EqualsIgnoreCase(mode, "simple")) return core::ExplainMode::kSimple;
  if (core::EqualsIgnoreCase(mode, "extended")) return core::ExplainMode::kExtended;
  if (core::EqualsIgnoreCase(mode, "analyze")) return core::ExplainMode::kAnalyze;
  Raise(kInvalidArgument, "'{}' is no mode of explain(). Use simple, extended or analyze.", mode);
}

void PrintLine(const std::string& text) { fmt::println(stdout, "{}", text); }

}  // namespace

int64_t DataFrame::count() const { return groupBy().count().collect().front().getLong(0); }

std::vector<Row> DataFrame::collect() const {
  std::vector<Row> rows;
  Guarded([&] {
    const core::DataType row_type = core::DataType::Struct(core::SchemaOf(state_->analyzed->output()));
    core::Session::Execute(state_->analyzed, *state_->session->NewQuery(), [&](const core::Batch& batch) {
      const core::Vector structs = core::Vector::Struct(row_type, batch.size(), {}, batch.columns());
      for (size_t row = 0; row < batch.size(); ++row) rows.push_back(Internals::Wrap(structs.GetValue(row)).asStruct());
      return core::Flow::kMore;
    });
  });
  return rows;
}

std::optional<Row> DataFrame::first() const {
  const std::vector<Row> rows = head(1);
  return rows.empty() ? std::nullopt : std::optional(rows.front());
}

std::string DataFrame::showString(size_t rows, size_t truncate, bool vertical) const {
  return Guarded(
      [&] { return core::ShowPlan(state_->analyzed, {rows, truncate, vertical}, *state_->session->NewQuery()); });
}

std::string DataFrame::schemaString() const { return core::SchemaTree(core::SchemaOf(state_->analyzed->output())); }

std::string DataFrame::explainString(const std::string& mode) const {
  return Guarded(
      [&] { return core::Session::Explain(state_->analyzed, ParseExplainMode(mode), *state_->session->NewQuery()); });
}

void DataFrame::show(size_t rows, size_t truncate, bool vertical) const {
  PrintLine(showString(rows, truncate, vertical));
}
void DataFrame::printSchema() const { PrintLine(schemaString()); }
void DataFrame::explain(const std::string& mode) const { PrintLine(explainString(mode)); }

}  // namespace firesteel
