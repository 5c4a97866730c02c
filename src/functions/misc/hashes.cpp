#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "column/collator.h"
#include "column/nested.h"
#include "functions/argument_checks.h"
#include "functions/misc/murmur3.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/variant/checks.h"

// Spark's hash() and xxhash64(). Each value's hash is the seed of the next, and NULL leaves it as it is.
namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotHashMap{"DATATYPE_MISMATCH.HASH_MAP_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr uint64_t kFirstSeed = 42;

using Algorithm = uint64_t (*)(std::string_view bytes, uint64_t seed);

uint64_t Murmur3(std::string_view bytes, uint64_t seed) { return SparkMurmur3(bytes, static_cast<uint32_t>(seed)); }
uint64_t XxHash64(std::string_view bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

/// Hashes what Java's BigInteger.toByteArray gives: highest byte first, and as few as keep the sign.
uint64_t HashLongDecimal(Int128 unscaled, uint64_t seed, Algorithm hash) {
  const auto magnitude = static_cast<UInt128>(unscaled < 0 ? ~unscaled : unscaled);
  const size_t size = (static_cast<size_t>(std::bit_width(magnitude)) / 8) + 1;
  const Int128 swapped = std::byteswap(unscaled);
  return hash(BytesOf(swapped).substr(sizeof(swapped) - size), seed);
}

template <typename T>
uint64_t HashSlot(const T& slot, TypeId type, uint64_t seed, Algorithm hash) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return hash(slot.view(), seed);
  } else if constexpr (std::is_same_v<T, Int128>) {
    if (type == TypeId::kDecimal) return HashLongDecimal(slot, seed, hash);
    const CalendarInterval interval = CalendarInterval::Unpack(slot);
    return hash(BytesOf(interval.months), hash(BytesOf(interval.microseconds), seed));
  } else if constexpr (std::is_floating_point_v<T>) {
    // One NaN stands for all, and adding zero turns -0.0 into 0.0.
    return hash(BytesOf<T>(std::isnan(slot) ? std::numeric_limits<T>::quiet_NaN() : slot + 0), seed);
  } else {
    return hash(BytesOf(+slot), seed);  // Bytes and shorts count as ints.
  }
}

using RowHasher = std::function<uint64_t(size_t row, uint64_t seed)>;

RowHasher MakeHasher(const Vector& vector, Algorithm hash);

RowHasher MakeChainedHasher(std::span<const Vector> vectors, Algorithm hash) {
  std::vector<RowHasher> hashers;
  hashers.reserve(vectors.size());
  for (const Vector& vector : vectors) hashers.push_back(MakeHasher(vector, hash));
  return [hashers = std::move(hashers)](size_t row, uint64_t seed) {
    for (const RowHasher& hasher : hashers) seed = hasher(row, seed);
    return seed;
  };
}

RowHasher MakeListHasher(const ListReader& lists, Algorithm hash) {
  return [lists, elements = MakeHasher(lists.elements(), hash)](size_t row, uint64_t seed) {
    if (lists.IsNull(row)) return seed;
    for (size_t index = 0; index < lists[row].size; ++index) seed = elements(lists[row].offset + index, seed);
    return seed;
  };
}

RowHasher MakeHasher(const Vector& vector, Algorithm hash) {
  const DataType& type = vector.type();
  if (type.Is(TypeId::kArray)) return MakeListHasher(ListReader(vector), hash);
  if (type.Is(TypeId::kStruct)) {
    std::vector<Vector> fields(type.fields().size());
    for (size_t field = 0; field < fields.size(); ++field) fields[field] = StructField(vector, field);
    return MakeChainedHasher(fields, hash);
  }
  return VisitScalarType(type.physical(), [&]<typename T>() -> RowHasher {
    return [slots = VectorReader<T>(vector), id = type.id(), hash](size_t row, uint64_t seed) {
      return slots.IsNull(row) ? seed : HashSlot(slots[row], id, seed, hash);
    };
  });
}

template <typename Result>
ScalarFunction HashFunction(TypeId result_type, Algorithm hash) {
  return {.bind = [=](const BindRequest& request) -> ScalarBinding {
    if (std::ranges::any_of(request.arguments, ContainsMap, &Argument::type)) {
      Fail(kCannotHashMap, "`{}` cannot take a map, since equal maps may differ in order. Sort its map_entries.",
           request.name);
    }
    const bool hashes_keys = request.name.starts_with("collation_aware");
    for (const Argument& argument : request.arguments) RefuseVariantKey(argument.type, KeyUse::kHash);
    const auto kernel = [=](const KernelInput& input) {
      std::vector<Vector> values(input.arguments.begin(), input.arguments.end());
      if (hashes_keys) std::ranges::transform(values, values.begin(), CollationKeys);
      const RowHasher hasher = MakeChainedHasher(values, hash);
      Buffer hashes = Buffer::Allocate<Result>(input.rows);
      auto* results = hashes.mutable_data<Result>();
      for (size_t row = 0; row < input.rows; ++row) results[row] = static_cast<Result>(hasher(row, kFirstSeed));
      return Vector::Flat(result_type, input.rows, std::move(hashes));
    };
    return {.signature = {{}, result_type, false}, .kernel = kernel};
  }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"hash", "collation_aware_hash"},
                       .summary = "The 32-bit Murmur3 hash of the arguments, the same as Spark's. Only under its "
                                  "second name do strings that a collation calls equal hash alike.",
                       .example = "SELECT hash(1)",
                       .result = "-559580957",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .body = HashFunction<int32_t>(TypeId::kInt, Murmur3)});
  functions.push_back({.names = {"xxhash64", "collation_aware_xxhash64"},
                       .summary = "The 64-bit xxHash of the arguments, the same as Spark's.",
                       .example = "SELECT xxhash64(1)",
                       .result = "-6698625589789238999",
                       .min_arguments = 1,
                       .max_arguments = kAnyNumber,
                       .body = HashFunction<int64_t>(TypeId::kLong, XxHash64)});
}

const FunctionFamily kHashes{"Miscellaneous", Declare};

}  // namespace
}  // namespace firesteel::core
