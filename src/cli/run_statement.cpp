#include "cli/run_statement.h"

#include <unistd.h>

#include "base/threads.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "sql/lexer.h"

namespace firesteel::core {
namespace {

std::unique_ptr<ResultWriter> NewWriter(ResultFormat format, const Origin& statement, const Schema& schema,
                                        const QueryContext& query) {
  if (format == ResultFormat::kCsv) return NewCsvWriter(schema, query);
  if (format == ResultFormat::kJson) return NewJsonWriter(schema, query);
  // A table would squeeze a plan's lines into one cell.
  const bool is_explain = Lexer(*statement.sql, statement.begin).Next().Is("EXPLAIN");
  return is_explain ? NewPlainTextWriter() : NewTableWriter(schema, query.settings());
}

size_t PrintRows(const PlanPtr& plan, QueryContext& query, ResultWriter& writer, std::jthread& progress_bar) {
  const bool shares_screen = isatty(STDOUT_FILENO) == 1;
  std::string text;
  const auto flush = [&] {
    if (text.empty()) return;
    if (shares_screen) progress_bar = {};
    PrintOutput(text);
    text.clear();
  };
  size_t rows = 0;
  Session::Execute(plan, query, [&](const Batch& batch) {
    query.ThrowIfCancelled();
    rows += batch.size();
    writer.Append(batch, text);
    flush();
    return Flow::kMore;
  });
  writer.Finish(text);
  flush();
  return rows;
}

}  // namespace

std::optional<size_t> RunStatement(Session& session, const Origin& statement, ResultFormat format) {
  const std::unique_ptr<QueryContext> query = session.NewQuery();
  const InterruptScope interrupt(query.get());
  std::jthread progress_bar = StartProgressBar(*query);
  std::optional<size_t> rows;
  RunOnDeepStack([&] {
    const StatementResult result = session.Sql(statement, *query);
    if (!result.returns_rows()) return;
    const auto writer = NewWriter(format, statement, SchemaOf(result.plan->output()), *query);
    rows = PrintRows(result.plan, *query, *writer, progress_bar);
  });
  query->ThrowIfCancelled();  // Even if it came too late to stop this statement, it stops those after it.
  return rows;
}

}  // namespace firesteel::core
