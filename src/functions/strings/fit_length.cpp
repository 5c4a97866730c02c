// What CHAR(n) and VARCHAR(n) do to the values of a table's column.
#include <algorithm>
#include <span>

#include "column/collation.h"
#include "column/nested.h"
#include "formats/written_types.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooLong{"EXCEED_LIMIT_LENGTH", "54006", ErrorKind::kRuntime};

struct Fitter {
  size_t length;
  bool cuts;
  bool pads;

  std::string_view operator()(std::string_view text, StringWriter& out) const {
    const size_t count = CountCharacters(text);
    if (count > length && cuts) {
      const size_t end = SkipCharacters(text, 0, length);
      if (text.find_first_not_of(' ', end) != std::string_view::npos) {
        Fail(kTooLong, "A value of {} characters is too long for a column of {}.", count, length);
      }
      return text.substr(0, end);
    }
    if (count >= length || !pads) return text;
    out.Append(text);
    std::fill_n(out.Extend(length - count), length - count, ' ');
    return out.view();
  }
};

/// Uses up an entry of `strings` for each string in the type of `values`.
Vector Fit(const Vector& values, std::span<const WrittenString>& strings, bool cuts) {
  const DataType& type = values.type();
  if (!type.Contains(TypeId::kString)) return values;
  if (type.Is(TypeId::kString)) {
    const WrittenString written = strings.front();
    strings = strings.subspan(1);
    if (!written.HasLength()) return values;
    const Fitter fitter{static_cast<size_t>(written.length), cuts, written.form == WrittenString::Form::kChar};
    return RowLogic(fitter).Gives(type).MakeKernel(ErrorMode::kAnsi)({{&values, 1}, values.size(), {}});
  }
  if (!type.Is(TypeId::kStruct)) {
    const Vector lists = CompactLists(values);
    return Vector::List(type, lists.size(), lists.value_buffer(), lists.null_buffer(),
                        Fit(lists.child(), strings, cuts));
  }
  const Vector flat = values.Flatten();
  std::vector<Vector> fields(type.fields().size());
  for (size_t index = 0; index < fields.size(); ++index) fields[index] = Fit(StructField(flat, index), strings, cuts);
  return Vector::Struct(type, flat.size(), flat.null_buffer(), std::move(fields));
}

ScalarBinding BindFitLength(const BindRequest& request) {
  const Value declared = ExpectConstant(request, 1, TypeId::kString);
  if (declared.is_null()) FailArgumentType(request, 1, "the name of a type");
  const WrittenType written = ParseWrittenType(declared.AsString());
  const DataType& type = request.arguments[0].type;
  if (CollationsIn(type).size() != written.strings.size()) FailArgumentType(request, 0, written.ToSql());
  const auto kernel = [all = written.strings, cuts = request.name == "fit_length"](const KernelInput& input) {
    std::span<const WrittenString> strings(all);
    return Fit(input.arguments[0], strings, cuts);
  };
  return {.signature = {{type, TypeId::kString}, type, request.arguments[0].nullable}, .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"fit_length"},
                       .summary = "fit_length(value, type): what a column with CHAR(n) or VARCHAR(n) in its type "
                                  "stores. Only spaces may be cut off.",
                       .example = "SELECT fit_length('ab  ', 'varchar(2)')",
                       .result = "ab",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindFitLength}});
  functions.push_back(
      {.names = {"pad_to_length"},
       .summary = "pad_to_length(value, type): what is read from such a column's files. Nothing is cut.",
       .example = "SELECT length(pad_to_length('ab', 'char(3)'))",
       .result = "3",
       .min_arguments = 2,
       .body = ScalarFunction{BindFitLength}});
}

const FunctionFamily kFitLength{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
