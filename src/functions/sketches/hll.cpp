// HyperLogLog sketches, in the updatable form with a byte a register, as Spark stores them.
#include <algorithm>
#include <cmath>
#include <hll.hpp>
#include <optional>

#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/sketches/sketch.h"

namespace firesteel::core {
namespace {

namespace layout = datasketches::hll_constants;
using Hll = datasketches::hll_sketch_alloc<SketchAllocator<uint8_t>>;
using HllUnion = datasketches::hll_union_alloc<SketchAllocator<uint8_t>>;
using datasketches::HLL_8;

constexpr SketchFormat kFormat{{"HLL_INVALID_INPUT_SKETCH_BUFFER", "22546", ErrorKind::kRuntime}, "hll_sketch_agg"};
constexpr SizeParameter kLogSize{.least = 4,
                                 .most = 21,
                                 .out_of_range = {"HLL_INVALID_LG_K", "22546", ErrorKind::kRuntime},
                                 .not_constant = {"HLL_K_MUST_BE_CONSTANT", "42K0E", ErrorKind::kRuntime}};
constexpr ErrorClass kSizesDiffer{"HLL_UNION_DIFFERENT_LG_K", "22000", ErrorKind::kRuntime};

constexpr uint8_t kDefaultLogSize = 12;
constexpr uint8_t kHighestRegister = 63;

/// The form for a few hundred values: a table of their hashes that is at most three quarters full.
void CheckSet(std::string_view bytes, unsigned log_size) {
  const uint64_t count = NumberAt<uint32_t>(bytes, layout::HASH_SET_COUNT_INT);
  ExpectWellFormed(count * 32 <= uint64_t{3} << log_size);
  const unsigned log_slots = NumberAt<uint8_t>(bytes, layout::LG_ARR_BYTE);
  ExpectWellFormed(log_slots <= log_size - 3);
  if ((NumberAt<uint8_t>(bytes, layout::FLAGS_BYTE) & layout::COMPACT_FLAG_MASK) != 0) return;

  ExpectWellFormed(log_slots >= layout::LG_INIT_SET_SIZE && count * 4 <= uint64_t{3} << log_slots);
  uint64_t used = 0;
  for (size_t slot = 0; slot < size_t{1} << log_slots; ++slot) {
    used += uint64_t{NumberAt<uint32_t>(bytes, layout::HASH_SET_INT_ARR_START + (slot * sizeof(uint32_t))) != 0};
  }
  ExpectWellFormed(used == count);
}

/// The form with registers. Those of four bits mark with 15 that their value is in a table behind them.
void CheckRegisters(std::string_view bytes, unsigned log_size) {
  const size_t count = size_t{1} << log_size;
  const double inverse_sum =
      NumberAt<double>(bytes, layout::KXQ0_DOUBLE) + NumberAt<double>(bytes, layout::KXQ1_DOUBLE);
  ExpectWellFormed(std::isnormal(inverse_sum) && inverse_sum > 0);
  ExpectWellFormed(NumberAt<double>(bytes, layout::HIP_ACCUM_DOUBLE) >= 0);
  ExpectWellFormed(NumberAt<uint32_t>(bytes, layout::CUR_MIN_COUNT_INT) <= count);
  ExpectWellFormed(NumberAt<uint8_t>(bytes, layout::HLL_CUR_MIN_BYTE) <= kHighestRegister - layout::AUX_TOKEN);
  ExpectWellFormed(NumberAt<uint8_t>(bytes, layout::LG_ARR_BYTE) <= log_size + 1);

  const auto outliers = NumberAt<uint32_t>(bytes, layout::AUX_COUNT_INT);
  const std::string_view registers = bytes.substr(layout::HLL_BYTE_ARR_START);
  const unsigned width = (NumberAt<uint8_t>(bytes, layout::MODE_BYTE) >> 2U) & 3U;
  size_t marks = 0;
  uint8_t used_bits = 0;
  if (width == datasketches::HLL_4) {
    for (const uint8_t pair : registers.substr(0, count / 2)) {
      marks += size_t{pair % 16 == layout::AUX_TOKEN} + size_t{pair / 16 == layout::AUX_TOKEN};
    }
  } else if (width == HLL_8) {
    for (const uint8_t value : registers.substr(0, count)) used_bits |= value;
  }
  ExpectWellFormed(marks == outliers && used_bits <= kHighestRegister);
}

Hll ReadHll(std::string_view bytes) {
  const unsigned log_size = NumberAt<uint8_t>(bytes, layout::LG_K_BYTE);
  ExpectWellFormed(log_size >= layout::MIN_LOG_K && log_size <= layout::MAX_LOG_K);
  switch (NumberAt<uint8_t>(bytes, layout::PREAMBLE_INTS_BYTE)) {
    case layout::LIST_PREINTS:
      ExpectWellFormed(NumberAt<uint8_t>(bytes, layout::LIST_COUNT_BYTE) < 1U << layout::LG_INIT_LIST_SIZE);
      break;
    case layout::HASH_SET_PREINTS:
      CheckSet(bytes, log_size);
      break;
    default:
      CheckRegisters(bytes, log_size);
  }
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint32_t) == 0) {
    return Hll::deserialize(bytes.data(), bytes.size());
  }
  const SketchBytes aligned(bytes.begin(), bytes.end());
  return Hll::deserialize(aligned.data(), aligned.size());
}

void ExpectSameSize(unsigned left, unsigned right) {
  if (left == right) return;
  Fail(kSizesDiffer, "The sketches have the sizes {} and {}. Pass true as the last argument to unite them anyway.",
       left, right);
}

class HllOfValues final : public Sketch {
 public:
  explicit HllOfValues(uint8_t log_size) : union_(log_size) {}

  void Add(std::string_view item) override {
    if (!item.empty()) union_.update(item.data(), item.size());
  }
  void Merge(std::string_view state) override {
    const Hll other = ReadHll(state);
    union_.update(other);
  }
  SketchBytes State() const override { return union_.get_result(HLL_8).serialize_updatable(); }

 private:
  HllUnion union_;
};

/// Has the size of its first sketch, and no state before that.
class HllOfSketches final : public Sketch {
 public:
  explicit HllOfSketches(bool sizes_may_differ) : sizes_may_differ_(sizes_may_differ) {}

  void Add(std::string_view item) override {
    const Hll other = ReadHll(item);
    if (!union_) union_.emplace(other.get_lg_config_k());
    if (!sizes_may_differ_) ExpectSameSize(union_->get_lg_config_k(), other.get_lg_config_k());
    union_->update(other);
  }
  void Merge(std::string_view state) override {
    if (!state.empty()) Add(state);
  }
  SketchBytes State() const override {
    return union_ ? union_->get_result(HLL_8).serialize_updatable() : SketchBytes();
  }
  SketchBytes Result() const override { return union_ ? State() : Hll(kDefaultLogSize, HLL_8).serialize_updatable(); }

 private:
  bool sizes_may_differ_;
  std::optional<HllUnion> union_;
};

AggregateBinding BindSketchOfValues(const BindRequest& request) {
  const DataType type = ExpectExactType(request, 0, {TypeId::kInt, TypeId::kLong, TypeId::kString, TypeId::kBinary});
  return BindSketchAggregate(request, type.IsIntegral() ? TypeId::kLong : type, kFormat,
                             [size = kLogSize.Expect(request, 1)] { return std::make_unique<HllOfValues>(size); });
}

AggregateBinding BindUnionOfRows(const BindRequest& request) {
  const DataType type = ExpectExactType(request, 0, {TypeId::kBinary});
  const Value lenient = ExpectConstant(request, 1, ExpectExactType(request, 1, {TypeId::kBoolean}));
  return BindSketchAggregate(request, type, kFormat, [sizes_may_differ = !lenient.is_null() && lenient.AsBoolean()] {
    return std::make_unique<HllOfSketches>(sizes_may_differ);
  });
}

int64_t Estimate(std::string_view bytes) {
  return kFormat.Reading([&] { return RoundEstimate(ReadHll(bytes).get_estimate()); });
}

std::string_view Unite(std::string_view left, std::string_view right, bool sizes_may_differ, StringWriter& writer) {
  kFormat.Reading([&] {
    const Hll first = ReadHll(left);
    const Hll second = ReadHll(right);
    if (!sizes_may_differ) ExpectSameSize(first.get_lg_config_k(), second.get_lg_config_k());
    HllUnion both(std::min(first.get_lg_config_k(), second.get_lg_config_k()));
    both.update(first);
    both.update(second);
    writer.Append(ViewOf(both.get_result(HLL_8).serialize_updatable()));
  });
  return writer.view();
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"hll_sketch_agg"},
                       .summary = "An aggregate: a HyperLogLog sketch of the distinct values, with 2^n registers.",
                       .example = "SELECT hll_sketch_estimate(hll_sketch_agg(x)) FROM VALUES (7), (7), (8) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"12"},
                       .body = AggregateFunction{BindSketchOfValues}});
  functions.push_back({.names = {"hll_sketch_estimate"},
                       .summary = "The estimated number of distinct values in a HyperLogLog sketch.",
                       .example = "SELECT hll_sketch_estimate(hll_sketch_agg(id)) FROM range(20)",
                       .result = "20",
                       .min_arguments = 1,
                       .body = ExactRowFunction(RowLogic(Logic<Estimate>()).Takes({TypeId::kBinary}))});
  functions.push_back(
      {.names = {"hll_union"},
       .summary = "The union of two HyperLogLog sketches. Their sizes may differ if the third argument is true.",
       .example = "SELECT hll_sketch_estimate(hll_union(hll_sketch_agg(id), hll_sketch_agg(-id))) FROM range(3)",
       .result = "5",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"false"},
       .body = ExactRowFunction(RowLogic(Logic<Unite>())
                                    .Takes({TypeId::kBinary, TypeId::kBinary, TypeId::kBoolean})
                                    .Gives(TypeId::kBinary))});
  functions.push_back({.names = {"hll_union_agg"},
                       .summary = "An aggregate: the union of HyperLogLog sketches. Their sizes may differ if the "
                                  "second argument is true.",
                       .example = "SELECT hll_sketch_estimate(hll_union_agg(s)) "
                                  "FROM (SELECT hll_sketch_agg(id) AS s FROM range(6) GROUP BY id % 2)",
                       .result = "6",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"false"},
                       .body = AggregateFunction{BindUnionOfRows}});
}

const FunctionFamily kHllSketches{"Sketches", Declare};

}  // namespace
}  // namespace firesteel::core
