#include "logic/run_record.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "logic/result_text.h"

namespace firesteel::core {
namespace {

using Lines = std::vector<std::string>;
using Kind = LogicRecord::Kind;

void WriteFixture(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string WithFolder(std::string sql, const std::string& folder) {
  constexpr std::string_view kVariable = "${dir}";
  for (size_t at = sql.find(kVariable); at != std::string::npos; at = sql.find(kVariable, at + folder.size())) {
    sql.replace(at, kVariable.size(), folder);
  }
  return sql;
}

/// The first few of `lines` that differ from the line at the same place in `others`.
std::string ListDiffering(const Lines& lines, const Lines& others, std::string_view label) {
  constexpr size_t kMostShown = 6;
  std::string text;
  for (size_t index = 0, shown = 0; index < lines.size() && shown < kMostShown; ++index) {
    if (index < others.size() && lines[index] == others[index]) continue;
    text += Format("\n  {} {:>7}: {}", label, index == 0 ? "heading" : Format("row {}", index), lines[index]);
    ++shown;
  }
  return text;
}

std::optional<std::string> CompareRows(const LogicRecord& record, Lines actual) {
  Lines expected = record.expected;
  if (!record.ordered) {
    std::sort(expected.begin() + 1, expected.end());
    std::sort(actual.begin() + 1, actual.end());
  }
  if (actual == expected) return std::nullopt;
  const std::string summary = actual.size() == expected.size()
                                  ? "the result differs"
                                  : Format("expected {} rows, got {}", expected.size() - 1, actual.size() - 1);
  return summary + ListDiffering(expected, actual, "expected") + ListDiffering(actual, expected, "actual  ");
}

std::optional<std::string> CompareError(const LogicRecord& record, const QueryError& error) {
  if (record.kind != Kind::kFails) return Format("unexpected error {}", error.what());
  const std::string_view name = error.error_class().name;
  if (record.error_class.empty() ? name == kInternalError.name : name != record.error_class) {
    return Format("expected error {}, got {}", record.error_class, error.what());
  }
  for (const std::string& part : record.expected) {
    if (!error.message().contains(part)) return Format("'{}' is missing from {}", part, error.what());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> RunRecord(const LogicRecord& record, Session& session, const std::string& folder) {
  if (record.kind == Kind::kFile) {
    WriteFixture(std::filesystem::path(folder) / record.file_name, record.text);
    return std::nullopt;
  }
  try {
    const TextResult result = RunToText(session, WithFolder(record.text, folder));
    if (record.kind == Kind::kFails) return Format("expected error {}, but it succeeded", record.error_class);
    return record.kind == Kind::kGivesRows ? CompareRows(record, ToLines(result)) : std::nullopt;
  } catch (const QueryError& error) {
    return CompareError(record, error);
  }
}

}  // namespace firesteel::core
