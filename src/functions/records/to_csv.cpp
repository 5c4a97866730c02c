#include <algorithm>

#include "column/nested.h"
#include "column/vector_builder.h"
#include "formats/time_formatter.h"
#include "functions/call_printers.h"
#include "functions/cast.h"
#include "functions/records/arguments.h"
#include "functions/records/csv_encoder.h"
#include "functions/registry.h"

namespace firesteel::core::csv {
namespace {

constexpr ErrorClass kUnsupportedInput{"DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "42K09", ErrorKind::kAnalysis};

/// Gives the text of values. Unlike a cast, it applies the options inside arrays, maps and structs too.
class FieldPrinter {
 public:
  FieldPrinter(const OptionMap& options, const Settings& settings)
      : times_(options, settings, TimeFormatter::Fraction::kMillis),
        null_value_(options.Find("nullValue")),
        settings_(settings) {}

  Vector Print(const Vector& values) const {
    const DataType& type = values.type();
    if (type.IsDatetime()) return times_.Format(values);
    if (type.Is(TypeId::kStruct)) return PrintStructs(values.Flatten());
    if (type.IsNested()) return PrintLists(CompactLists(values));
    if (type.Is(TypeId::kBinary)) return BindShow(type, settings_)(values);
    return BindCast(type, TypeId::kString, ErrorMode::kLegacy, settings_)(values);
  }

 private:
  using Texts = VectorReader<StringRef>;

  /// Without a nullValue, a NULL leaves out the space before it too.
  void AppendPart(const Texts& texts, size_t row, bool is_first, std::string_view separator, TextOutput& out) const {
    if (!is_first) out.Append(separator);
    if (!texts.IsNull(row)) {
      if (!is_first) out.Append(' ');
      out.Append(texts[row].view());
    } else if (null_value_) {
      out.Append(' ');
      out.Append(*null_value_);
    }
  }

  template <typename AppendParts>
  static Vector Bracket(const Vector& flat, std::string_view brackets, AppendParts append_parts) {
    VectorBuilder results(TypeId::kString, flat.size());
    TextOutput out;
    for (size_t row = 0; row < flat.size(); ++row) {
      out.Truncate(0);
      out.Append(brackets.front());
      append_parts(row, out);
      out.Append(brackets.back());
      results.AppendString(out.view());
    }
    return results.Finish().WithMoreNulls(flat.null_buffer());
  }

  std::vector<Texts> PrintFields(const Vector& structs) const {
    std::vector<Texts> fields;
    fields.reserve(structs.type().fields().size());
    for (size_t index = 0; index < structs.type().fields().size(); ++index) {
      fields.emplace_back(Print(StructField(structs, index)));
    }
    return fields;
  }

  Vector PrintStructs(const Vector& structs) const {
    const std::vector<Texts> fields = PrintFields(structs);
    return Bracket(structs, "{}", [&](size_t row, TextOutput& out) {
      for (const Texts& field : fields) AppendPart(field, row, &field == fields.data(), ",", out);
    });
  }

  Vector PrintLists(const Vector& lists) const {
    const bool is_map = lists.type().Is(TypeId::kMap);
    const std::vector<Texts> parts = is_map ? PrintFields(lists.child()) : std::vector{Texts(Print(lists.child()))};
    return Bracket(lists, is_map ? "{}" : "[]", [&](size_t row, TextOutput& out) {
      const ListEntry list = lists.values<ListEntry>()[row];
      for (size_t element = list.offset; element < list.offset + list.size; ++element) {
        AppendPart(parts[0], element, element == list.offset, ",", out);
        if (is_map) AppendPart(parts[1], element, /*is_first=*/false, " ->", out);
      }
    });
  }

  TimeFormatter times_;
  std::optional<std::string> null_value_;
  Settings settings_;
};

class StructsToCsv {
 public:
  StructsToCsv(const DataType& type, const OptionMap& options, const Settings& settings)
      : printer_(options, settings),
        encoder_(NewRecordEncoder({type.fields().begin(), type.fields().end()}, options, "\n", settings)),
        writes_nulls_(!options.Find("nullValue").value_or("").empty() ||
                      options.FindBoolean("quoteAll").value_or(false)) {}

  Vector operator()(const KernelInput& input) const {
    const Vector structs = input.arguments[0].Flatten();
    std::vector<Vector> columns;
    for (size_t index = 0; index < structs.type().fields().size(); ++index) {
      const Vector field = StructField(structs, index);
      columns.push_back(field.type().IsNumeric() ? field : printer_.Print(field));
    }
    // Spark gives NULL for a record without any text.
    if (columns.empty()) return Vector::Null(TypeId::kString, input.rows);
    const Vector records = Encode({columns, input.rows});
    const bool is_null_with_field = columns.size() == 1 && !writes_nulls_;
    return records.WithMoreNulls((is_null_with_field ? columns.front().Flatten() : structs).null_buffer());
  }

 private:
  Vector Encode(const Batch& batch) const {
    TextOutput text;
    BudgetVector<size_t> ends(batch.size());
    encoder_->Encode(batch, text, ends);
    return SliceText(text, ends, /*dropped=*/1);
  }

  FieldPrinter printer_;
  std::shared_ptr<const RecordEncoder> encoder_;
  bool writes_nulls_;
};

ScalarBinding BindToCsv(const BindRequest& request) {
  OptionMap options = ExpectOptions(request, 1);
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kStruct) || type.Contains(TypeId::kVariant) || type.Contains(TypeId::kTime)) {
    Fail(kUnsupportedInput, "to_csv writes a STRUCT without VARIANT or TIME values, not {}.", type.ToSql());
  }
  if (!options.Find("escape")) options.Set("escape", "\\");
  for (const std::string_view key : {"ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace"}) {
    if (!options.Find(key)) options.Set(key, "true");
  }
  return {.signature = {{}, TypeId::kString, true}, .kernel = StructsToCsv(type, options, request.settings)};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"to_csv"},
                       .summary = "to_csv(struct[, options]) writes a struct as one CSV record.",
                       .example = "SELECT to_csv(struct(7, 'a,b'))",
                       .result = "7,\"a,b\"",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("to_csv({0})"),
                       .body = ScalarFunction{BindToCsv}});
}

const FunctionFamily kToCsv{"CSV", Declare};

}  // namespace
}  // namespace firesteel::core::csv
