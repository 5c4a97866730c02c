#include "formats/json/encoder.h"

#include <algorithm>
#include <cmath>

#include "column/nested.h"
#include "formats/decimals.h"
#include "formats/string_cells.h"
#include "formats/variant_json.h"

namespace firesteel::core {
namespace {

constexpr size_t kIndent = 2;

bool HasOwnJson(const DataType& type) {
  return type.id() <= TypeId::kString || type.Is(TypeId::kVariant) || type.IsNested();
}

std::string NewLine(size_t depth) { return "\n" + std::string(kIndent * depth, ' '); }

}  // namespace

JsonEncoder::JsonEncoder(const DataType& type, const JsonStyle& style, size_t depth)
    : type_(HasOwnJson(type) ? type : TypeId::kString),
      physical_(type_.physical()),
      to_text_(HasOwnJson(type) ? nullptr : style.bind_other_values(type)),
      omits_null_fields_(style.omits_null_fields),
      is_pretty_(style.is_pretty),
      escaping_(style.escaping),
      zone_(style.zone),
      before_key_(is_pretty_ ? NewLine(depth + 1) : ""),
      after_members_(is_pretty_ ? NewLine(depth) + "}" : "}") {
  if (type.Is(TypeId::kArray)) {
    children_.push_back(JsonEncoder(type.element(), style, depth));
  } else if (type.Is(TypeId::kMap)) {
    keys_to_text_ = style.bind_keys(type.key());
    children_.push_back(JsonEncoder(type.value(), style, depth + 1));
  } else {
    for (const Field& field : type.fields()) {
      children_.push_back(JsonEncoder(field.type, style, depth + 1));
      TextOutput key;
      WriteJsonString(field.name, escaping_, key);
      keys_.push_back(Format("{}{}{}", before_key_, key.view(), is_pretty_ ? " : " : ":"));
    }
  }
}

void JsonEncoder::Load(const Vector& values) {
  if (physical_ == PhysicalType::kList) {
    loaded_ = CompactLists(values);
  } else {
    loaded_ = (to_text_ ? to_text_(values) : values).Flatten();
  }
  slots_ = loaded_.values<char>();
  nulls_ = loaded_.nulls();
  if (type_.Is(TypeId::kArray)) {
    children_.front().Load(loaded_.child());
  } else if (type_.Is(TypeId::kMap)) {
    loaded_keys_ = keys_to_text_(StructField(loaded_.child(), 0)).Flatten();
    children_.front().Load(StructField(loaded_.child(), 1));
  } else {
    for (size_t index = 0; index < children_.size(); ++index) children_[index].Load(StructField(loaded_, index));
  }
}

void JsonEncoder::Append(size_t row, TextOutput& out) const {
  if (IsNull(row)) return out.Append("null");
  switch (type_.id()) {
    case TypeId::kBoolean:
      return At<int8_t>(row) != 0 ? out.Append("true") : out.Append("false");
    case TypeId::kString:
      return WriteJsonString(At<StringRef>(row).view(), escaping_, out);
    case TypeId::kVariant:
      return WriteVariantJson(VariantView(At<StringRef>(row).view()), zone_, out);
    case TypeId::kStruct:
      return AppendStruct(row, out);
    case TypeId::kArray:
      return AppendArray(At<ListEntry>(row), out);
    case TypeId::kMap:
      return AppendMap(At<ListEntry>(row), out);
    default:
      return AppendNumber(row, out);
  }
}

void JsonEncoder::AppendRecords(std::string_view separator, TextOutput& out) const {
  if (is_pretty_) {
    for (size_t row = 0; row < loaded_.size(); ++row) {
      Append(row, out);
      out.Append(separator);
    }
    return;
  }
  std::vector<CellFrame> frames(children_.size());
  std::vector<CellWriter> columns;
  for (size_t index = 0; index < children_.size(); ++index) {
    const std::string prefix = "," + keys_[index];
    frames[index] = {.prefix = PaddedText(prefix), .null_cell = PaddedText(omits_null_fields_ ? "" : prefix + "null")};
    columns.push_back(children_[index].Cells(frames[index]));
  }
  JoinCells(columns, loaded_.size(), {.opening = '{', .closing = PaddedText(Format("}}{}", separator))}, out);
}

CellWriter JsonEncoder::Cells(const CellFrame& frame) const {
  if (type_.Is(TypeId::kString)) {
    static constexpr QuotingRules kRules{.escape = '\\', .always_quotes = true, .minds_unprintable = true};
    return StringCells(loaded_, frame, kRules,
                       [this](std::string_view text, TextOutput& out) { WriteJsonString(text, escaping_, out); });
  }
  std::optional<CellWriter> numbers = HasNonFiniteSlot() ? std::nullopt : NumberCells(loaded_, frame);
  if (numbers) return std::move(*numbers);
  return AnyCells(loaded_, frame, [this](size_t row, TextOutput& out) { Append(row, out); });
}

bool JsonEncoder::HasNonFiniteSlot() const {
  const auto has_one = [&]<typename T>(const T* slots) {
    return !std::all_of(slots, slots + loaded_.size(), [](T value) { return std::isfinite(value); });
  };
  return (physical_ == PhysicalType::kDouble && has_one(loaded_.values<double>())) ||
         (physical_ == PhysicalType::kFloat && has_one(loaded_.values<float>()));
}

void JsonEncoder::AppendNumber(size_t row, TextOutput& out) const {
  if (physical_ == PhysicalType::kDouble) return WriteJsonDouble(At<double>(row), out);
  if (physical_ == PhysicalType::kFloat) return WriteJsonFloat(At<float>(row), out);
  char* const text = out.Reserve(kMaxWrittenSize);
  if (type_.Is(TypeId::kDecimal)) {
    const Int128 unscaled = physical_ == PhysicalType::kInt64 ? At<int64_t>(row) : At<Int128>(row);
    return out.Commit(WriteJavaDecimal(unscaled, type_.scale(), text));
  }
  out.Commit(VisitIntegerType(physical_, [&]<typename T> { return WriteInteger(At<T>(row), text); }));
}

void JsonEncoder::AppendStruct(size_t row, TextOutput& out) const {
  char separator = '{';
  for (size_t index = 0; index < children_.size(); ++index) {
    if (omits_null_fields_ && children_[index].IsNull(row)) continue;
    out.Append(std::exchange(separator, ','));
    out.Append(keys_[index]);
    children_[index].Append(row, out);
  }
  if (separator == '{') return out.Append(is_pretty_ ? "{ }" : "{}");
  is_pretty_ ? out.Append(after_members_) : out.Append('}');
}

void JsonEncoder::AppendArray(ListEntry list, TextOutput& out) const {
  out.Append('[');
  for (size_t index = 0; index < list.size; ++index) {
    if (index > 0) out.Append(',');
    if (is_pretty_) out.Append(' ');
    children_.front().Append(list.offset + index, out);
  }
  if (is_pretty_) out.Append(' ');
  out.Append(']');
}

void JsonEncoder::AppendMap(ListEntry list, TextOutput& out) const {
  if (list.size == 0) return out.Append(is_pretty_ ? "{ }" : "{}");
  for (size_t entry = list.offset; entry < list.offset + list.size; ++entry) {
    out.Append(entry == list.offset ? '{' : ',');
    out.Append(before_key_);
    WriteJsonString(loaded_keys_.values<StringRef>()[entry].view(), escaping_, out);
    out.Append(is_pretty_ ? " : " : ":");
    children_.front().Append(entry, out);
  }
  out.Append(after_members_);
}

}  // namespace firesteel::core
