// Sets of numbers as bitmaps. A number has a bucket, and a position in the bitmap of that bucket.
#include <bit>
#include <functional>

#include "functions/aggregates/byte_states.h"
#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoSuchBit{"INVALID_BITMAP_POSITION", "22003", ErrorKind::kIndexOutOfBounds};

constexpr int64_t kBits = 32768;
constexpr size_t kBytes = kBits / 8;

/// Takes positions, or other bitmaps.
template <typename Combine>
class BitmapAccumulator final : public ByteStates<Combine> {
 public:
  explicit BitmapAccumulator(uint8_t empty) : ByteStates<Combine>(kBytes, empty) {}

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    if (arguments[0].type().Is(TypeId::kBinary)) {
      this->Merge(groups, arguments[0]);
      return;
    }
    const VectorReader<int64_t> positions(arguments[0]);
    for (size_t row = 0; row < groups.size(); ++row) {
      if (positions.IsNull(row)) continue;
      const int64_t bit = positions[row];
      if (bit < 0 || bit >= kBits) Fail(kNoSuchBit, "A bitmap has the positions 0 to {}, but not {}.", kBits - 1, bit);
      this->StateOf(groups[row])[bit / 8] |= 1U << static_cast<unsigned>(bit % 8);
    }
  }

  Vector Results(size_t first, size_t count) const override { return this->States(first, count); }
};

template <typename Combine>
AggregateFunction BitmapAggregate(TypeId input, uint8_t empty) {
  return {[=](const BindRequest& request) -> AggregateBinding {
    if (input == TypeId::kBinary && !request.arguments[0].type.Is(input)) FailArgumentType(request, 0, "BINARY");
    return {.signature = {{ExpectType(request, 0, DataType(input))}, TypeId::kBinary, false},
            .state_type = TypeId::kBinary,
            .new_accumulator = [empty] { return std::make_unique<BitmapAccumulator<Combine>>(empty); }};
  }};
}

int64_t CountBits(std::string_view bitmap) {
  int64_t count = 0;
  for (const char byte : bitmap) count += std::popcount(static_cast<uint8_t>(byte));
  return count;
}

ScalarBinding BindBitmapCount(const BindRequest& request) {
  if (!request.arguments[0].type.Is(TypeId::kBinary)) FailArgumentType(request, 0, "BINARY");
  return RowLogic([](std::string_view bitmap) { return CountBits(bitmap); }).Takes({TypeId::kBinary}).Bind(request);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"bitmap_bucket_number"},
                       .summary = "The number of the bitmap that a number belongs in.",
                       .example = "SELECT bitmap_bucket_number(40000)",
                       .result = "2",
                       .min_arguments = 1,
                       .body = RowFunction([](int64_t n) { return n > 0 ? 1 + ((n - 1) / kBits) : n / kBits; })});
  functions.push_back({.names = {"bitmap_bit_position"},
                       .summary = "The position of a number in its bitmap.",
                       .example = "SELECT bitmap_bit_position(40000)",
                       .result = "7231",
                       .min_arguments = 1,
                       .body = RowFunction([](int64_t n) { return n > 0 ? (n - 1) % kBits : -(n % kBits); })});
  functions.push_back({.names = {"bitmap_count"},
                       .summary = "The number of bits that are set in a bitmap.",
                       .example = "SELECT bitmap_count(X'0301')",
                       .result = "3",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindBitmapCount}});
  functions.push_back({.names = {"bitmap_construct_agg"},
                       .summary = "An aggregate: the bitmap with the bits at these positions set.",
                       .example = "SELECT bitmap_count(bitmap_construct_agg(x)) FROM VALUES (1), (1), (9) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .body = BitmapAggregate<std::bit_or<uint8_t>>(TypeId::kLong, 0)});
  functions.push_back({.names = {"bitmap_or_agg"},
                       .summary = "An aggregate: the union of bitmaps.",
                       .example = "SELECT bitmap_count(bitmap_or_agg(x)) FROM VALUES (X'03'), (X'06') AS t(x)",
                       .result = "3",
                       .min_arguments = 1,
                       .body = BitmapAggregate<std::bit_or<uint8_t>>(TypeId::kBinary, 0)});
  functions.push_back({.names = {"bitmap_and_agg"},
                       .summary = "An aggregate: the intersection of bitmaps.",
                       .example = "SELECT bitmap_count(bitmap_and_agg(x)) FROM VALUES (X'03'), (X'06') AS t(x)",
                       .result = "1",
                       .min_arguments = 1,
                       .body = BitmapAggregate<std::bit_and<uint8_t>>(TypeId::kBinary, UINT8_MAX)});
}

const FunctionFamily kBitmaps{"Bitmaps", Declare};

}  // namespace
}  // namespace firesteel::core
