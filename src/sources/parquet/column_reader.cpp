#include "sources/parquet/column_reader.h"

#include <parquet/file_reader.h>

#include <algorithm>

#include "sources/column_matching.h"
#include "sources/parquet/library.h"
#include "sources/parquet/variants.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr ErrorClass kTypeMismatch{"FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "KD001"};

[[noreturn]] void FailTypeMismatch(const RowGroup& group, const FileColumn& column, const DataType& wanted) {
  Fail(kTypeMismatch, "The column {} of {} is {}, which cannot be read as {}.", QuoteName(column.name), group.file.path,
       column.type.ToSql(), wanted.ToSql());
}

bool IsSlot(const Entries& entries, size_t entry, Levels levels) {
  return entries.definitions[entry] >= levels.exists &&
         (entries.repetitions.empty() || entries.repetitions[entry] <= levels.repetition);
}

/// A byte for each value of the column that has these levels.
BudgetVector<uint8_t> NullFlags(const Entries& entries, Levels levels) {
  BudgetVector<uint8_t> nulls;
  nulls.reserve(entries.definitions.size());
  for (size_t entry = 0; entry < entries.definitions.size(); ++entry) {
    if (IsSlot(entries, entry, levels)) nulls.push_back(entries.definitions[entry] < levels.not_null ? 1 : 0);
  }
  return nulls;
}

Buffer AsNulls(BudgetVector<uint8_t> flags) {
  return std::ranges::contains(flags, 1) ? Buffer::Adopt(std::move(flags)) : Buffer();
}

}  // namespace

const FileColumn* RowGroup::FindField(const FileColumn& parent, const std::string& name) const {
  const std::optional<size_t> found = FindStoredField(parent.type.fields(), name, options.is_case_sensitive);
  return found.has_value() ? &parent.children[*found] : nullptr;
}

ValueDecoder RowGroup::NewDecoder(const FileColumn& leaf, const DataType& wanted) const {
  CheckReadable(leaf, file.path);
  if (!CanReadAs(leaf.type, wanted)) FailTypeMismatch(*this, leaf, wanted);
  return {*reader.metadata()->schema()->Column(leaf.leaf), leaf.type, wanted, calendars, settings};
}

ColumnReader::ColumnReader(const RowGroup& group, const FileColumn* column, DataType wanted)
    : type_(std::move(wanted)) {
  if (column == nullptr || type_.Is(TypeId::kNull)) return;
  levels_ = column->levels;
  if (column->leaf >= 0) {
    ValueDecoder decoder = group.NewDecoder(*column, type_);
    group.bytes_to_read.push_back(BytesOf(group.open_file, *group.reader.metadata()->ColumnChunk(column->leaf)));
    leaf_ =
        std::make_unique<LeafReader>(Pages(group.open_file, group.reader, column->leaf), std::move(decoder), levels_);
    return;
  }
  if (type_.Is(TypeId::kVariant)) {
    AddVariantParts(group, *column);
    return;
  }
  if (column->type.id() != type_.id()) FailTypeMismatch(group, *column, type_);
  if (type_.Is(TypeId::kStruct)) {
    // The keys of a shredded variant may differ only in case.
    AddFields(group, *column, /*by_position=*/column->type == type_);
    return;
  }
  const FileColumn& element = column->children.front();
  if (type_.Is(TypeId::kArray)) {
    // Even an array of VOID needs its elements' levels.
    children_.emplace_back(group, &element, type_.element().Is(TypeId::kNull) ? element.type : type_.element());
    if (!children_.front().HasLeaf()) FailCorrupt("a list's elements have no fields");
  } else {
    ColumnReader& entries = children_.emplace_back(group, nullptr, type_.element());
    entries.levels_ = element.levels;
    entries.AddFields(group, element, /*by_position=*/true);
  }
}

void ColumnReader::AddVariantParts(const RowGroup& group, const FileColumn& column) {
  const DataType stored = column.TypeOfChildren();
  if (!StoresVariants(stored)) FailTypeMismatch(group, column, type_);
  CheckReadable(column, group.file.path);
  ColumnReader& parts = children_.emplace_back(group, nullptr, stored);
  parts.levels_ = levels_;
  parts.AddFields(group, column, /*by_position=*/true);
}

void ColumnReader::AddFields(const RowGroup& group, const FileColumn& column, bool by_position) {
  for (const Field& field : type_.fields()) {
    const FileColumn* stored = by_position ? &column.children[children_.size()] : group.FindField(column, field.name);
    children_.emplace_back(group, stored, field.type);
  }
  if (!HasLeaf() && !column.children.empty()) {
    children_.emplace_back(group, &column.children.front(), column.children.front().type);
  }
}

bool ColumnReader::HasLeaf() const {
  return leaf_ != nullptr || std::ranges::any_of(children_, &ColumnReader::HasLeaf);
}

void ColumnReader::Skip(size_t rows) {
  if (leaf_ != nullptr) leaf_->Skip(rows);
  for (ColumnReader& child : children_) child.Skip(rows);
}

Vector ColumnReader::Read(size_t rows, size_t slots, Entries* entries) {
  if (leaf_ != nullptr) return leaf_->Read(rows, entries);
  if (!HasLeaf()) return Vector::Null(type_, slots);
  if (type_.Is(TypeId::kVariant)) return AssembleVariants(children_.front().Read(rows, slots, entries));
  Entries own;
  Entries& levels = entries != nullptr ? *entries : own;
  return type_.Is(TypeId::kStruct) ? ReadStruct(rows, levels) : ReadList(rows, levels);
}

Vector ColumnReader::ReadStruct(size_t rows, Entries& entries) {
  std::vector<Vector> fields(children_.size());
  const auto first = static_cast<size_t>(std::ranges::find_if(children_, &ColumnReader::HasLeaf) - children_.begin());
  fields[first] = children_[first].Read(rows, 0, &entries);
  const size_t slots = fields[first].size();
  for (size_t index = 0; index < fields.size(); ++index) {
    if (index != first) fields[index] = children_[index].Read(rows, slots, nullptr);
    if (fields[index].size() != slots) FailCorrupt("the fields of a struct differ in length");
  }
  fields.resize(type_.fields().size());
  if (levels_.not_null == levels_.exists) return Vector::Struct(type_, slots, {}, std::move(fields));
  BudgetVector<uint8_t> nulls = NullFlags(entries, levels_);
  if (nulls.size() != slots) FailCorrupt("the levels of a struct are inconsistent");
  return Vector::Struct(type_, slots, AsNulls(std::move(nulls)), std::move(fields));
}

Vector ColumnReader::ReadList(size_t rows, Entries& entries) {
  Vector elements = children_.front().Read(rows, 0, &entries);
  if (type_.element().Is(TypeId::kNull)) elements = Vector::Null(TypeId::kNull, elements.size());
  BudgetVector<ListEntry> lists;
  uint32_t element_count = 0;
  for (size_t entry = 0; entry < entries.definitions.size(); ++entry) {
    if (IsSlot(entries, entry, levels_)) lists.push_back({.offset = element_count, .size = 0});
    if (lists.empty() || !IsSlot(entries, entry, children_.front().levels_)) continue;
    ++lists.back().size;
    ++element_count;
  }
  if (element_count != elements.size()) FailCorrupt("the levels of a list are inconsistent");
  const size_t slots = lists.size();
  return Vector::List(type_, slots, Buffer::Adopt(std::move(lists)), AsNulls(NullFlags(entries, levels_)), elements);
}

}  // namespace firesteel::core::parquet_files
