#include <algorithm>

#include "plan/divisible_table.h"
#include "plan/memory_table.h"
#include "plan/node_definition.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

struct Range {
  static constexpr std::string_view kName = "Range";
  int64_t start = 0;
  int64_t end = 0;
  int64_t step = 1;
  uint32_t partitions = 1;
};

uint64_t CountRows(const Range& range) {
  const Int128 distance = Int128{range.end} - range.start;
  const Int128 rounding = range.step > 0 ? Int128{range.step} - 1 : Int128{range.step} + 1;
  return static_cast<uint64_t>(std::max<Int128>(0, (distance + rounding) / range.step));
}

Batch MakeIds(const Range& range, uint64_t first, size_t count) {
  Buffer values = Buffer::Allocate<int64_t>(count);
  auto* ids = values.mutable_data<int64_t>();
  // Unsigned, because the step past the last id may wrap around.
  const auto step = static_cast<uint64_t>(range.step);
  uint64_t id = static_cast<uint64_t>(range.start) + (first * step);
  for (size_t i = 0; i < count; ++i, id += step) ids[i] = static_cast<int64_t>(id);
  const auto [min, max] = std::minmax(ids[0], ids[count - 1]);
  return {{Vector::Flat(TypeId::kLong, count, values, {}, Bounds{min, max})}, count};
}

class RangeTable final : public Table, public DivisibleTable {
 public:
  explicit RangeTable(Range range) : range_(range) {}

  const Schema& schema() const override { return schema_; }
  std::string Describe() const override { return Format("range({}, {}, {})", range_.start, range_.end, range_.step); }

  TableSize Size() const override {
    constexpr uint64_t kLargestCounted = uint64_t{1} << 56U;  // So that sums of sizes cannot overflow.
    const uint64_t rows = CountRows(range_);
    return {static_cast<double>(rows), std::min(rows, kLargestCounted) * sizeof(int64_t)};
  }

  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    const auto make_rows = [range = range_, wants_ids = !ordinals.empty(), &context](uint64_t first, size_t count) {
      context.CompleteWork(count * sizeof(int64_t));
      return wants_ids ? MakeIds(range, first, count) : Batch({}, count);
    };
    return MakeRowSource(CountRows(range_), range_.partitions, make_rows);
  }

  std::vector<TablePtr> Divide(const Scan& /*scan*/, std::vector<ExprPtr>& /*conjuncts*/,
                               QueryContext& /*context*/) const override {
    const uint32_t count = std::max(range_.partitions, 1U);
    const uint64_t rows = CountRows(range_);
    const auto start_of = [&](uint32_t partition) {
      const Int128 first = Int128{rows} * partition / count;
      return first == rows ? range_.end : static_cast<int64_t>(range_.start + (first * range_.step));
    };
    std::vector<TablePtr> parts;
    for (uint32_t partition = 0; partition < count; ++partition) {
      parts.push_back(MakeRangeTable(start_of(partition), start_of(partition + 1), range_.step, 1));
    }
    return parts;
  }

  Payload Save() const override { return Payload::Of(range_); }

 private:
  Range range_;
  Schema schema_{{.name = "id", .type = TypeId::kLong, .nullable = false}};
};

const TableLoader kLoader(KindOf<Range>(), [](const Payload& saved) -> TablePtr {
  return std::make_shared<RangeTable>(*saved.As<Range>());
});

}  // namespace

TablePtr MakeRangeTable(int64_t start, int64_t end, int64_t step, uint32_t partitions) {
  return std::make_shared<RangeTable>(Range{start, end, step, partitions});
}

}  // namespace firesteel::core
