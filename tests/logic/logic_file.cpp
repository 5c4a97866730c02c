#include "logic/logic_file.h"

#include <algorithm>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string_view>

#include "base/text.h"

namespace firesteel::core {
namespace {

using Lines = std::span<const std::string>;
using Kind = LogicRecord::Kind;

[[noreturn]] void Reject(size_t line, std::string_view problem) {
  throw std::runtime_error(Format("line {}: {}", line, problem));
}

std::string Unescape(std::string_view text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\') {
      bytes += text[at];
      continue;
    }
    switch (text[++at]) {
      case '\n':
        break;
      case 'n':
        bytes += '\n';
        break;
      case 'r':
        bytes += '\r';
        break;
      case 't':
        bytes += '\t';
        break;
      case 'x':
        bytes += static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16));
        at += 2;
        break;
      default:
        bytes += text[at];
    }
  }
  return bytes;
}

LogicRecord ParseFile(std::string_view header, Lines body, size_t line) {
  LogicRecord record{.kind = Kind::kFile, .line = line};
  header.remove_prefix(header.find(' ') + 1);
  record.file_name = header.substr(0, header.find(' '));
  for (const std::string& text : body) {
    if (!text.starts_with('|')) Reject(line, "each line of a file must start with |");
    record.text += text.substr(1) + '\n';
  }
  if (header.ends_with(" escaped")) record.text = Unescape(record.text);
  return record;
}

LogicRecord ParseRecord(Lines lines, size_t line) {
  constexpr std::string_view kNotRecorded = "this has not been recorded; run ./dev record on the file";
  const std::string& header = lines.front();
  if (header.starts_with("file ")) return ParseFile(header, lines.subspan(1), line);
  const bool is_query = header == "query" || header.starts_with("query ");
  if (!is_query && header != "statement" && !header.starts_with("safer ")) Reject(line, kNotRecorded);

  const auto divider = std::ranges::find_if(lines, [](const std::string& text) { return text.starts_with("----"); });
  LogicRecord record{.line = line, .text = JoinText({lines.begin() + 1, divider}, "\n")};
  if (divider == lines.end()) {
    if (is_query) Reject(line, kNotRecorded);
    return record;
  }
  const Lines result(divider + 1, lines.end());
  if (result.empty()) Reject(line, "a heading or an error must follow ----");
  const std::string& first = result.front();
  // A column may be called error, but a heading always has a colon.
  if (first.starts_with("error") && !first.contains(':')) {
    record.kind = Kind::kFails;
    record.error_class = Trim(std::string_view(first).substr(std::string_view("error").size()));
    record.expected.assign(result.begin() + 1, result.end());
  } else {
    record.kind = Kind::kGivesRows;
    record.ordered = *divider == "---- in order";
    record.expected.assign(result.begin(), result.end());
  }
  return record;
}

}  // namespace

std::vector<LogicRecord> ReadLogicFile(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("the file cannot be read");
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);

  std::vector<LogicRecord> records;
  for (auto begin = lines.begin(); begin != lines.end();) {
    if (begin->empty() || begin->starts_with('#')) {
      ++begin;
      continue;
    }
    const auto end = std::find(begin, lines.end(), "");
    records.push_back(ParseRecord({begin, end}, begin - lines.begin() + 1));
    begin = end;
  }
  return records;
}

}  // namespace firesteel::core
