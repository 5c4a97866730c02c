#include "sources/avro/encoder.h"

#include <bit>

#include "column/nested.h"
#include "formats/calendar.h"
#include "sources/folder_commit.h"

namespace firesteel::core::avro_files {
namespace {

constexpr ErrorClass kIncompatible{"AVRO_INCOMPATIBLE_WRITE_TYPE", "22KD3", ErrorKind::kAnalysis};

/// Whether the outermost parts of the two types agree.
bool Holds(const Node& node, const DataType& type) {
  if (type.Is(TypeId::kDecimal)) return node.type == type;
  if (type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString)) return false;
  if (node.type.Is(TypeId::kInt)) {
    return type.Is(TypeId::kByte) || type.Is(TypeId::kShort) || type.physical() == PhysicalType::kInt32;
  }
  if (type.IsIntegral())
    return node.kind == (type.Is(TypeId::kLong) ? Kind::kLong : Kind::kInt) && !node.in_millis &&
           type.physical() == node.type.physical();
  return node.type.id() == type.id() || (node.type.Is(TypeId::kLong) && type.Is(TypeId::kDayTimeInterval));
}

}  // namespace

ValueEncoder::ValueEncoder(const Node& node, const DataType& type, std::string name, bool is_case_sensitive)
    : node_(&node), name_(std::move(name)), physical_(type.physical()), takes_null_(node.kind == Kind::kNull) {
  if (node.kind == Kind::kUnion) ChooseBranch(type);
  if (type.Is(TypeId::kNull) && takes_null_) return;
  if (!Holds(*node_, type)) {
    Fail(kIncompatible, "{} is {}, but avroSchema makes it {}.", QuoteName(name_), type.ToSql(), node.type.ToSql());
  }
  if (node_->has_members) {
    BindMembers(type, is_case_sensitive);
  } else if (node_->kind == Kind::kRecord) {
    BindFields(type, is_case_sensitive);
  } else if (type.IsNested()) {
    children_.emplace_back(node_->children.front(), type.Is(TypeId::kMap) ? type.value() : type.element(), name_,
                           is_case_sensitive);
  }
}

void ValueEncoder::ChooseBranch(const DataType& type) {
  const Node& choices = *node_;
  // Both branches of a union of two widths are read as the wider, which is the one to write.
  for (size_t index = 0; index < choices.children.size(); ++index) {
    const Node& branch = choices.children[index];
    const bool is_narrower = (branch.kind == Kind::kInt && branch.type.Is(TypeId::kLong)) ||
                             (branch.kind == Kind::kFloat && branch.type.Is(TypeId::kDouble));
    if (branch.kind == Kind::kNull) {
      null_branch_ = static_cast<int64_t>(index);
      takes_null_ = true;
    } else if (!choices.has_members && !is_narrower && Holds(branch, type)) {
      value_branch_ = static_cast<int64_t>(index);
      node_ = &branch;
    }
  }
}

void ValueEncoder::BindFields(const DataType& type, bool is_case_sensitive) {
  const std::span<const Field> fields = type.fields();
  std::vector<bool> is_written(fields.size());
  for (const Node& stored : node_->children) {
    auto found = std::ranges::find(fields, stored.name, &Field::name);
    if (found == fields.end() && !is_case_sensitive) {
      found =
          std::ranges::find_if(fields, [&](const Field& field) { return EqualsIgnoreCase(field.name, stored.name); });
    }
    if (found == fields.end()) {
      children_.emplace_back(stored, TypeId::kNull, stored.name, is_case_sensitive);
      continue;
    }
    const auto place = static_cast<size_t>(found - fields.begin());
    children_.emplace_back(stored, found->type, stored.name, is_case_sensitive).field_ = place;
    is_written[place] = true;
  }
  for (size_t place = 0; place < fields.size(); ++place) {
    if (!is_written[place]) Fail(kIncompatible, "The Avro schema has no field for {}.", QuoteName(fields[place].name));
  }
}

void ValueEncoder::BindMembers(const DataType& type, bool is_case_sensitive) {
  if (!std::ranges::equal(type.fields(), node_->type.fields(), {}, &Field::name, &Field::name)) {
    Fail(kIncompatible, "{} is a union in avroSchema, so it must be {}.", QuoteName(name_), node_->type.ToSql());
  }
  for (size_t index = 0; index < node_->children.size(); ++index) {
    if (node_->children[index].kind == Kind::kNull) continue;
    const size_t place = children_.size();
    ValueEncoder& member =
        children_.emplace_back(node_->children[index], type.fields()[place].type, name_, is_case_sensitive);
    member.field_ = place;
    member.value_branch_ = static_cast<int64_t>(index);
  }
}

void ValueEncoder::FailValue(std::string_view problem) const {
  Fail(kWriteFailed, "{} cannot be written as its Avro type: {}.", QuoteName(name_), problem);
}

void ValueEncoder::Load(const Vector& values, Calendar calendar, const TimeZone& zone) {
  values_ = physical_ == PhysicalType::kList ? CompactLists(values)
                                             : Rebase(values.Flatten(), calendar, zone, Direction::kWrite);
  slots_ = values_.values<char>();
  nulls_ = values_.nulls();
  if (values_.type().Is(TypeId::kMap)) {
    keys_ = StructField(values_.child(), 0).Flatten();
    return children_.front().Load(StructField(values_.child(), 1), calendar, zone);
  }
  if (values_.type().Is(TypeId::kArray)) return children_.front().Load(values_.child(), calendar, zone);
  for (ValueEncoder& child : children_) {
    child.Load(child.field_ ? StructField(values_, *child.field_) : Vector::Null(TypeId::kNull, values.size()),
               calendar, zone);
  }
}

void ValueEncoder::Encode(size_t row, ByteWriter& out) const {
  if (nulls_ != nullptr && nulls_[row] != 0) {
    if (!takes_null_) FailValue("a value is NULL");
    if (null_branch_.has_value()) out.Long(*null_branch_);
    return;
  }
  if (value_branch_.has_value()) out.Long(*value_branch_);
  switch (node_->kind) {
    case Kind::kNull:
      return;
    case Kind::kBoolean:
      return out.Raw(At<int8_t>(row));
    case Kind::kInt:
      return out.Long(IntegerAt(row));
    case Kind::kLong:
      return out.Long(node_->in_millis ? FloorDivide(At<int64_t>(row), kMicrosPerMilli) : At<int64_t>(row));
    case Kind::kFloat:
      return out.Raw(At<float>(row));
    case Kind::kDouble:
      return out.Raw(At<double>(row));
    case Kind::kString:
      return out.Bytes(At<StringRef>(row).view());
    case Kind::kBytes:
    case Kind::kFixed:
      return EncodeBytes(row, out);
    case Kind::kEnum: {
      const auto symbol = std::ranges::find(node_->symbols, At<StringRef>(row).view());
      if (symbol == node_->symbols.end()) FailValue("a value is not one of the enum's symbols");
      return out.Long(symbol - node_->symbols.begin());
    }
    case Kind::kArray:
    case Kind::kMap:
      return EncodeList(row, out);
    case Kind::kUnion:
      return EncodeMember(row, out);
    case Kind::kRecord:
      for (const ValueEncoder& field : children_) field.Encode(row, out);
  }
}

int64_t ValueEncoder::IntegerAt(size_t row) const {
  return VisitIntegerType(physical_, [&]<typename T> { return static_cast<int64_t>(At<T>(row)); });
}

void ValueEncoder::EncodeBytes(size_t row, ByteWriter& out) const {
  const bool is_fixed = node_->kind == Kind::kFixed;
  if (physical_ == PhysicalType::kString) {
    const std::string_view bytes = At<StringRef>(row).view();
    if (is_fixed && bytes.size() != node_->size) FailValue("a value is not of the fixed size");
    return is_fixed ? out.Append(bytes) : out.Bytes(bytes);
  }
  const Int128 unscaled = physical_ == PhysicalType::kInt128 ? At<Int128>(row) : At<int64_t>(row);
  const auto magnitude = static_cast<UInt128>(unscaled < 0 ? ~unscaled : unscaled);
  const size_t needed = (static_cast<size_t>(std::bit_width(magnitude)) / 8) + 1;
  const size_t size = is_fixed ? node_->size : needed;
  if (size < needed) FailValue("a value does not fit the fixed size");
  if (!is_fixed) out.Long(static_cast<int64_t>(size));
  for (size_t extra = sizeof(Int128); extra < size; ++extra) out.Raw<int8_t>(unscaled < 0 ? -1 : 0);
  const size_t kept = std::min(size, sizeof(Int128));
  const UInt128 highest_first = std::byteswap(static_cast<UInt128>(unscaled) << (8 * (sizeof(Int128) - kept)));
  std::memcpy(out.Room(sizeof(Int128)), &highest_first, sizeof(Int128));
  out.Keep(kept);
}

void ValueEncoder::EncodeList(size_t row, ByteWriter& out) const {
  const ListEntry list = At<ListEntry>(row);
  if (list.size > 0) out.Long(list.size);
  for (size_t item = list.offset; item < size_t{list.offset} + list.size; ++item) {
    if (keys_.exists()) out.Bytes(keys_.values<StringRef>()[item].view());
    children_.front().Encode(item, out);
  }
  out.Long(0);
}

void ValueEncoder::EncodeMember(size_t row, ByteWriter& out) const {
  const auto is_set = [row](const ValueEncoder& member) { return member.nulls_ == nullptr || member.nulls_[row] == 0; };
  const auto count = std::ranges::count_if(children_, is_set);
  if (count == 0 && null_branch_.has_value()) return out.Long(*null_branch_);
  if (count != 1) FailValue("exactly one member of a union must have a value");
  std::ranges::find_if(children_, is_set)->Encode(row, out);
}

}  // namespace firesteel::core::avro_files
