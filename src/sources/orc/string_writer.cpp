#include "sources/orc/string_writer.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "column/compare.h"
#include "sources/orc/run_streams.h"
#include "sources/value_dictionary.h"

namespace firesteel::core::orc_files {
namespace {

template <typename StringAt>
void AppendStrings(size_t count, StringAt string_at, Stream& bytes, IntegerStream& lengths) {
  for (size_t index = 0; index < count; ++index) bytes.Append(string_at(index).view());
  lengths.Add(count, [&](size_t index) { return string_at(index).size(); });
}

/// A stripe's strings as numbers. They stay in memory, since the sorted dictionary will number them anew.
class NumberedStrings {
 public:
  std::span<const StringRef> entries() const { return dictionary_.entries(); }
  size_t count() const { return indices_.size(); }
  size_t Size() const { return dictionary_.bytes() + (indices_.size() * sizeof(uint32_t)); }

  /// Whether a fifth of the strings are repeats.
  bool Pays() const { return count() > 0 && 5 * entries().size() <= 4 * count(); }

  void StartGroup() { group_starts_.push_back(indices_.size()); }

  /// Gives those that the row group did not have yet.
  BudgetVector<StringRef> Add(std::span<const StringRef> strings) {
    const size_t before = indices_.size();
    indices_.resize(before + strings.size());
    Check(dictionary_.Encode(strings, std::numeric_limits<size_t>::max(), indices_.data() + before),
          "a stripe has fewer than two billion distinct strings");
    last_groups_.resize(entries().size(), 0);
    const size_t group = group_starts_.size();
    BudgetVector<StringRef> fresh;
    for (const uint32_t index : std::span(indices_).subspan(before)) {
      if (std::exchange(last_groups_[index], group) != group) fresh.push_back(entries()[index]);
    }
    return fresh;
  }

  template <typename Visit>
  void ForEachGroup(const Visit& visit) const {
    for (size_t group = 0; group < group_starts_.size(); ++group) {
      const size_t end = group + 1 < group_starts_.size() ? group_starts_[group + 1] : indices_.size();
      visit(std::span(indices_).first(end).subspan(group_starts_[group]));
    }
  }

 private:
  ValueDictionary<StringRef, uint32_t> dictionary_;
  BudgetVector<uint32_t> indices_;
  BudgetVector<size_t> group_starts_;
  BudgetVector<size_t> last_groups_;  ///< For each entry, the last group that has it, counted from 1.
};

class StringWriter final : public ValueWriter {
 public:
  StringWriter(bool is_text, ChunkCompressor& compressor)
      : ValueWriter(orc::ColumnEncodingKind_DIRECT_V2, compressor), is_text_(is_text) {
    if (!is_text) GiveUpDictionary();
  }

  void Add(const Vector& values, Summary& summary) override {
    constexpr size_t kLeastSample = 10'000;
    const std::span strings(values.values<StringRef>(), values.size());
    summary.AddIntegers(strings.size(), [strings](size_t row) { return static_cast<int32_t>(strings[row].size()); });
    if (numbered_ != nullptr) {
      summary.AddStringBounds(numbered_->Add(strings));
      if (numbered_->count() >= kLeastSample && !numbered_->Pays()) GiveUpDictionary();
      return;
    }
    if (is_text_) summary.AddStringBounds(strings);
    AppendStrings(
        strings.size(), [strings](size_t row) -> const StringRef& { return strings[row]; }, *bytes_, *lengths_);
  }

  void StartGroup() override { numbered_ != nullptr ? numbered_->StartGroup() : ValueWriter::StartGroup(); }
  size_t Size() const override { return numbered_ != nullptr ? numbered_->Size() : ValueWriter::Size(); }

  Encoded Finish() override {
    if (numbered_ != nullptr && !numbered_->Pays()) GiveUpDictionary();
    if (numbered_ == nullptr) return ValueWriter::Finish();
    WriteWithDictionary();
    return {.kind = orc::ColumnEncodingKind_DICTIONARY_V2,
            .dictionary_size = numbered_->entries().size(),
            .streams = ValueWriter::Finish().streams};
  }

 private:
  void GiveUpDictionary() {
    bytes_ = &AddStream<Stream>(orc::StreamKind_DATA);
    lengths_ = &AddStream<IntegerStream>(orc::StreamKind_LENGTH, Sign::kUnsigned);
    numbered_->ForEachGroup([&](std::span<const uint32_t> indices) {
      ValueWriter::StartGroup();
      AppendEntries(indices, *bytes_, *lengths_);
    });
    numbered_.reset();
  }

  void WriteWithDictionary() {
    const std::span<const StringRef> entries = numbered_->entries();
    BudgetVector<uint32_t> sorted(entries.size());
    std::ranges::iota(sorted, 0U);
    std::ranges::sort(sorted, [&](uint32_t left, uint32_t right) { return SlotLess(entries[left], entries[right]); });
    BudgetVector<uint32_t> ranks(entries.size());
    for (uint32_t rank = 0; rank < sorted.size(); ++rank) ranks[sorted[rank]] = rank;

    auto& references = AddStream<IntegerStream>(orc::StreamKind_DATA, Sign::kUnsigned);
    numbered_->ForEachGroup([&](std::span<const uint32_t> indices) {
      references.StartGroup();
      references.Add(indices.size(), [&](size_t row) { return ranks[indices[row]]; });
    });
    auto& bytes = AddStream<Stream>(orc::StreamKind_DICTIONARY_DATA);
    AppendEntries(sorted, bytes, AddStream<IntegerStream>(orc::StreamKind_LENGTH, Sign::kUnsigned));
  }

  void AppendEntries(std::span<const uint32_t> indices, Stream& bytes, IntegerStream& lengths) const {
    const std::span<const StringRef> entries = numbered_->entries();
    AppendStrings(
        indices.size(), [=](size_t row) -> const StringRef& { return entries[indices[row]]; }, bytes, lengths);
  }

  bool is_text_;
  std::unique_ptr<NumberedStrings> numbered_ = std::make_unique<NumberedStrings>();  ///< Until it is given up.
  Stream* bytes_ = nullptr;                                                          ///< From then on.
  IntegerStream* lengths_ = nullptr;
};

}  // namespace

std::unique_ptr<ValueWriter> NewStringWriter(bool is_text, ChunkCompressor& compressor) {
  return std::make_unique<StringWriter>(is_text, compressor);
}

}  // namespace firesteel::core::orc_files
