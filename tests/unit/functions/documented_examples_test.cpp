#include <gtest/gtest.h>

#include "functions/registry.h"
#include "logic/result_text.h"

namespace firesteel::core {
namespace {

std::string RunExample(std::string_view sql) {
  Settings settings;
  settings.Set("spark.sql.session.timeZone", "UTC");
  settings.Set("spark.sql.timeType.enabled", "true");
  Session session(settings);
  try {
    const TextResult result = RunToText(session, sql);
    if (result.rows.size() != 1 || result.schema.size() != 1) return "(not one value)";
    return result.rows[0][0].value_or("NULL");
  } catch (const QueryError& error) {
    return error.what();
  }
}

TEST(DocumentedExamples, GiveTheirDocumentedResults) {
  const std::vector<ListedFunction> functions = ListFunctions();
  ASSERT_FALSE(functions.empty());
  for (const auto& [family, function] : functions) {
    EXPECT_FALSE(function->summary.empty()) << function->names.front();
    EXPECT_EQ(RunExample(function->example), function->result) << function->names.front() << ": " << function->example;
  }
}

}  // namespace
}  // namespace firesteel::core
