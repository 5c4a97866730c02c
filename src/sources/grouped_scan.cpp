#include "sources/grouped_scan.h"

#include <algorithm>
#include <array>

#include "plan/expr_nodes.h"
#include "sources/module_support.h"

namespace firesteel::core {

size_t GroupedFile::GroupAt(uint64_t offset) const {
  return static_cast<size_t>(std::ranges::lower_bound(middles_, offset) - middles_.begin());
}

void GroupedFile::AddGroup(const ListedFile& file, uint64_t offset, uint64_t bytes) {
  // Whatever the footer says, each group must fall into some piece, and they must keep their order.
  const uint64_t least = middles_.empty() ? 0 : middles_.back();
  middles_.push_back(std::clamp(offset + (bytes / 2), least, file.size - 1));
}

class GroupedScan::Reader final : public MorselReader {
 public:
  explicit Reader(GroupedScan& scan) : scan_(scan), rows_(scan.tests_, scan.context_.settings()) {}

  void Read(size_t morsel, const BatchCallback& emit) override {
    const FileMorsels::Morsel piece = scan_.morsels_[morsel];
    const ListedFile& listed = scan_.files_[piece.file];
    const GroupedFile::RowsCallback take = [&](const StoredRows& stored) {
      scan_.context_.ThrowIfCancelled();
      Batch batch = rows_.Read(stored);
      return batch.size() > 0 ? emit(std::move(batch)) : Flow::kMore;
    };
    NamingFile(scan_.format_, listed, [&] {
      const auto file = scan_.open_files_.StartMorselOf(piece.file, [&] { return scan_.Open(listed); });
      for (size_t group = file->GroupAt(piece.begin); group < file->GroupAt(piece.end); ++group) {
        if (file->ReadGroup(group, scan_.tests_, take) == Flow::kEnough) break;
      }
    });
    scan_.context_.CompleteWork(piece.end - piece.begin);
  }

 private:
  GroupedScan& scan_;
  FilteredRows rows_;
};

GroupedScan::GroupedScan(std::string_view format, const FileRead& read, QueryContext& context)
    : format_(format),
      files_(read.files),
      context_(context),
      morsels_(read.files, StoredMorselBytes(context.settings()), context),
      open_files_(read.files.size(), morsels_) {}

std::unique_ptr<MorselReader> GroupedScan::NewReader() { return std::make_unique<Reader>(*this); }

bool GroupedScan::AddFilter(const ExprPtr& predicate, std::span<const Attribute> columns) {
  ScanTest test(predicate, columns);
  if (!tests_.empty() && tests_.back().places == test.places) {  // Such as the two ends of a range.
    tests_.back().predicate = MakeAnd(std::array{tests_.back().predicate, predicate});
  } else {
    tests_.push_back(std::move(test));
  }
  return true;
}

}  // namespace firesteel::core
