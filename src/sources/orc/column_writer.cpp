#include "sources/orc/column_writer.h"

#include <algorithm>

#include "column/nested.h"

namespace firesteel::core::orc_files {
namespace {

DataType PartType(const DataType& type, size_t part) {
  if (type.Is(TypeId::kMap)) return part == 0 ? type.key() : type.value();
  return type.Is(TypeId::kArray) ? type.element() : type.fields()[part].type;
}

}  // namespace

ColumnWriter::ColumnWriter(DataType type, const orc::Type& stored, ChunkCompressor& compressor)
    : type_(std::move(type)), stored_(stored), compressor_(compressor) {
  for (uint64_t part = 0; part < stored.getSubtypeCount(); ++part) {
    parts_.emplace_back(PartType(type_, part), *stored.getSubtype(part), compressor);
  }
  StartStripe();
}

void ColumnWriter::ListColumns(std::vector<ColumnWriter*>& columns) {
  columns.push_back(this);
  for (ColumnWriter& part : parts_) part.ListColumns(columns);
}

void ColumnWriter::Add(const Vector& column) {
  if (column.size() == 0) return;
  const Vector values = TakeOutNulls(column.Flatten());
  if (values.size() == 0) return;
  group_.AddCount(values.size());
  values_->Add(values, group_);
  if (!parts_.empty()) AddParts(values);
}

Vector ColumnWriter::TakeOutNulls(const Vector& flat) {
  const uint8_t* const nulls = flat.nulls();
  const size_t size = flat.size();
  if (nulls == nullptr || !std::ranges::contains(nulls, nulls + size, 1)) {
    presence_->Add(size, [](size_t) { return 1; });
    return flat;
  }
  needs_presence_ = true;
  NoteNull();
  BudgetVector<uint8_t> flags(size);
  std::transform(nulls, nulls + size, flags.data(), [](uint8_t null) { return null == 0 ? 1 : 0; });
  presence_->Add(size, [is_present = flags.data()](size_t row) { return is_present[row]; });
  return flat.Select(Selection::OfFlags(flags.data(), size)).Flatten();
}

/// The fields of a NULL struct are not stored, but a filter finds them NULL.
void ColumnWriter::NoteNull() {
  group_.AddNull();
  if (type_.Is(TypeId::kStruct)) std::ranges::for_each(parts_, &ColumnWriter::NoteNull);
}

void ColumnWriter::AddParts(const Vector& values) {
  const Vector inner = type_.Is(TypeId::kStruct) ? values : CompactLists(values).child();
  if (type_.Is(TypeId::kArray)) return parts_.front().Add(inner);
  for (size_t part = 0; part < parts_.size(); ++part) parts_[part].Add(StructField(inner, part));
}

void ColumnWriter::StartGroup() {
  presence_->StartGroup();
  values_->StartGroup();
}

void ColumnWriter::EndGroup() {
  index_bytes_ += sizeof(Message) + group_statistics_.emplace_back(group_.Encode(stored_)).bytes().size();
  stripe_.Add(std::exchange(group_, {}));
}

size_t ColumnWriter::Size() const { return presence_->Size() + values_->Size() + index_bytes_; }

void ColumnWriter::StartStripe() {
  presence_ = std::make_unique<BitStream>(orc::StreamKind_PRESENT, compressor_);
  needs_presence_ = false;
  values_ = ValueWriter::For(type_, stored_.getKind(), compressor_);
  group_statistics_.clear();
  index_bytes_ = 0;
}

ColumnStripe ColumnWriter::EndStripe() {
  enum EncodingField : uint8_t { kKind = 1, kDictionarySize };
  ValueWriter::Encoded encoded = values_->Finish();
  ColumnStripe stripe{.data = std::move(encoded.streams), .statistics = stripe_.Encode(stored_)};
  if (needs_presence_) stripe.data.insert(stripe.data.begin(), std::move(presence_));
  for (const std::unique_ptr<Stream>& stream : stripe.data) stream->Finish();
  stripe.index.push_back(RowIndex(stripe.data));
  stripe.encoding.Number(kKind, encoded.kind).Number(kDictionarySize, encoded.dictionary_size);
  file_.Add(std::exchange(stripe_, {}));
  StartStripe();
  return stripe;
}

std::unique_ptr<Stream> ColumnWriter::RowIndex(const Streams& data) const {
  enum EntryField : uint8_t { kPositions = 1, kStatistics };
  auto index = std::make_unique<Stream>(orc::StreamKind_ROW_INDEX, compressor_);
  for (size_t group = 0; group < group_statistics_.size(); ++group) {
    std::vector<uint64_t> positions;
    for (const std::unique_ptr<Stream>& stream : data) stream->AddPosition(group, positions);
    Message entry;
    entry.Numbers(kPositions, positions).Nest(kStatistics, group_statistics_[group]);
    index->Append(Message().Nest(kOnlyField, entry).bytes());
  }
  index->Finish();
  return index;
}

}  // namespace firesteel::core::orc_files
