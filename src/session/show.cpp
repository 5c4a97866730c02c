#include "session/show.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/type_json.h"
#include "functions/cast.h"
#include "plan/plan_nodes.h"
#include "session/session.h"

namespace firesteel::core {
namespace {

constexpr size_t kLeastWidth = 3;
constexpr std::string_view kEllipsis = "...";

struct Cell {
  std::string text;
  size_t width = 0;
};
using Line = std::vector<Cell>;

/// Spark's own ranges, which are narrower than Unicode's East Asian Width.
bool IsFullWidth(char16_t unit) {
  constexpr auto kRanges = std::to_array<std::pair<char16_t, char16_t>>({{0x1100, 0x115F},
                                                                         {0x2E80, 0xA4CF},
                                                                         {0xAC00, 0xD7A3},
                                                                         {0xF900, 0xFAFF},
                                                                         {0xFE10, 0xFE19},
                                                                         {0xFE30, 0xFE6F},
                                                                         {0xFF00, 0xFF60},
                                                                         {0xFFE0, 0xFFE6}});
  return std::ranges::any_of(kRanges, [&](const auto& range) { return unit >= range.first && unit <= range.second; });
}

std::string EscapeControls(std::string_view text) {
  constexpr std::string_view kControls = "\n\r\t\f\b\v\a";
  constexpr std::string_view kLetters = "nrtfbva";
  std::string escaped;
  for (const char byte : text) {
    const size_t control = kControls.find(byte);
    if (control != std::string_view::npos) escaped += '\\';
    escaped += control == std::string_view::npos ? byte : kLetters[control];
  }
  return escaped;
}

/// Lengths are in UTF-16 units, as in Java.
Cell MakeCell(std::string_view text, size_t truncate) {
  icu::UnicodeString units = icu::UnicodeString::fromUTF8(EscapeControls(text));
  if (truncate > 0 && std::cmp_greater(units.length(), truncate)) {
    const bool has_ellipsis = truncate > kEllipsis.size();
    units.truncate(static_cast<int32_t>(has_ellipsis ? truncate - kEllipsis.size() : truncate));
    if (U16_IS_LEAD(units[units.length() - 1])) units.setCharAt(units.length() - 1, u'?');
    if (has_ellipsis) units += icu::UnicodeString::fromUTF8(kEllipsis);
  }
  Cell cell;
  units.toUTF8String(cell.text);
  for (const char16_t unit : std::u16string_view(units)) cell.width += IsFullWidth(unit) ? 2 : 1;
  return cell;
}

std::vector<Line> MakeLines(const Schema& schema, std::span<const Batch> batches, const ShowOptions& options,
                            const Settings& settings) {
  std::vector<CastKernel> to_text;
  for (const Field& field : schema) to_text.push_back(BindShow(field.type, settings));
  std::vector<Line> lines;
  for (const Batch& batch : batches) {
    const size_t first = lines.size();
    const Batch shown = batch.Slice(0, std::min(batch.size(), options.rows - first));
    if (shown.size() == 0) continue;
    lines.resize(first + shown.size());
    for (size_t column = 0; column < schema.size(); ++column) {
      const VectorReader<StringRef> texts(to_text[column](shown.column(column)));
      for (size_t row = 0; row < shown.size(); ++row) {
        lines[first + row].push_back(MakeCell(texts.IsNull(row) ? "NULL" : texts[row].view(), options.truncate));
      }
    }
  }
  return lines;
}

std::string Pad(const Cell& cell, size_t width, bool aligns_right) {
  const std::string padding(width - cell.width, ' ');
  return aligns_right ? padding + cell.text : cell.text + padding;
}

std::string Grid(const Line& header, const std::vector<Line>& lines, bool aligns_right) {
  std::vector<size_t> widths;
  std::vector<std::string> rules;
  for (size_t column = 0; column < header.size(); ++column) {
    size_t width = std::max(kLeastWidth, header[column].width);
    for (const Line& line : lines) width = std::max(width, line[column].width);
    widths.push_back(width);
    rules.emplace_back(width, '-');
  }
  const auto line_text = [&](const Line& line) {
    std::vector<std::string> cells;
    for (size_t column = 0; column < line.size(); ++column)
      cells.push_back(Pad(line[column], widths[column], aligns_right));
    return Format("|{}|\n", JoinText(cells, "|"));
  };
  const std::string rule = Format("+{}+\n", JoinText(rules, "+"));
  std::string text = rule + line_text(header) + rule;
  for (const Line& line : lines) text += line_text(line);
  return text + rule;
}

size_t WidestCell(const Line& line) {
  size_t width = kLeastWidth;
  for (const Cell& cell : line) width = std::max(width, cell.width);
  return width;
}

std::string Records(const Line& header, const std::vector<Line>& lines) {
  constexpr size_t kMargins = 5;
  const size_t name_width = WidestCell(header);
  size_t value_width = 0;
  for (const Line& line : lines) value_width = std::max(value_width, WidestCell(line));
  std::string text;
  for (size_t row = 0; row < lines.size(); ++row) {
    text += Format("{:-<{}}\n", Format("-RECORD {}", row), name_width + value_width + kMargins);
    for (size_t column = 0; column < header.size(); ++column) {
      text +=
          Format(" {} | {} \n", Pad(header[column], name_width, false), Pad(lines[row][column], value_width, false));
    }
  }
  return text;
}

Line MakeHeader(const Schema& schema) {
  Line header;
  for (const Field& field : schema) header.push_back(MakeCell(field.name, 0));
  return header;
}

std::string Footer(std::span<const Batch> batches, const ShowOptions& options) {
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size();
  return rows > options.rows ? Format("only showing top {} {}", options.rows, options.rows == 1 ? "row" : "rows") : "";
}

/// One row more than is shown tells whether there are others.
std::vector<Batch> CollectShown(const PlanPtr& analyzed, const ShowOptions& options, QueryContext& context) {
  const auto rows = static_cast<int64_t>(std::min<size_t>(options.rows, std::numeric_limits<int32_t>::max())) + 1;
  return Session::Collect(MakePlan(Limit{.count = rows}, {analyzed}), context);
}

std::string EscapeHtml(std::string_view text) {
  constexpr std::string_view kMarkup = "<>&\"";
  constexpr auto kEntities = std::to_array<std::string_view>({"&lt;", "&gt;", "&amp;", "&quot;"});
  std::string escaped;
  for (const char& byte : text) {
    const size_t markup = kMarkup.find(byte);
    escaped += markup == std::string_view::npos ? std::string_view(&byte, 1) : kEntities[markup];
  }
  return escaped;
}

std::string HtmlRow(const Line& line, std::string_view tag) {
  std::string text = "<tr>";
  for (const Cell& cell : line) text += Format("<{0}>{1}</{0}>", tag, EscapeHtml(cell.text));
  return text + "</tr>\n";
}

void AppendFields(std::span<const Field> fields, const std::string& indent, std::string& text);

void AppendBranch(std::string_view name, const DataType& type, std::string_view note, const std::string& indent,
                  std::string& text) {
  text += Format("{}-- {}: {}{}\n", indent, EscapeControls(name), TypeName(type), note);
  const std::string deeper = indent + "    |";
  if (type.Is(TypeId::kStruct)) {
    AppendFields(type.fields(), deeper, text);
  } else if (type.Is(TypeId::kArray)) {
    AppendBranch("element", type.element(), Format(" (containsNull = {})", type.contains_null()), deeper, text);
  } else if (type.Is(TypeId::kMap)) {
    AppendBranch("key", type.key(), "", deeper, text);
    AppendBranch("value", type.value(), Format(" (valueContainsNull = {})", type.contains_null()), deeper, text);
  }
}

void AppendFields(std::span<const Field> fields, const std::string& indent, std::string& text) {
  for (const Field& field : fields) {
    AppendBranch(field.name, field.type, Format(" (nullable = {})", field.nullable), indent, text);
  }
}

}  // namespace

std::string ShowBatches(const Schema& schema, std::span<const Batch> batches, const ShowOptions& options,
                        const Settings& settings) {
  const Line header = MakeHeader(schema);
  const std::vector<Line> lines = MakeLines(schema, batches, options, settings);
  if (options.vertical && lines.empty()) return "(0 rows)";
  return (options.vertical ? Records(header, lines) : Grid(header, lines, options.truncate > 0)) +
         Footer(batches, options);
}

std::string ShowPlan(const PlanPtr& analyzed, const ShowOptions& options, QueryContext& context) {
  return ShowBatches(SchemaOf(analyzed->output()), CollectShown(analyzed, options, context), options,
                     context.settings());
}

std::string ShowPlanAsHtml(const PlanPtr& analyzed, const ShowOptions& options, QueryContext& context) {
  const Schema schema = SchemaOf(analyzed->output());
  const std::vector<Batch> batches = CollectShown(analyzed, options, context);
  std::string text = "<table border='1'>\n" + HtmlRow(MakeHeader(schema), "th");
  for (const Line& line : MakeLines(schema, batches, options, context.settings())) text += HtmlRow(line, "td");
  const std::string footer = Footer(batches, options);
  return Format("{}</table>\n{}{}", text, footer, footer.empty() ? "" : "\n");
}

std::string SchemaTree(const Schema& schema) {
  std::string text = "root\n";
  AppendFields(schema, " |", text);
  return text;
}

}  // namespace firesteel::core
