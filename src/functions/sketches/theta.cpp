// Theta sketches, in the compressed compact form, as Spark stores them.
#include <algorithm>
#include <optional>
#include <theta_a_not_b.hpp>
#include <theta_sketch.hpp>
#include <theta_union.hpp>

#include "functions/registry.h"
#include "functions/sketches/sketch.h"

namespace firesteel::core {
namespace {

using Allocator = SketchAllocator<uint64_t>;
using Theta = datasketches::compact_theta_sketch_alloc<Allocator>;
using GrowingTheta = datasketches::update_theta_sketch_alloc<Allocator>;
using ThetaUnion = datasketches::theta_union_alloc<Allocator>;
using Hashes = std::vector<uint64_t, Allocator>;

constexpr SketchFormat kFormat{{"THETA_INVALID_INPUT_SKETCH_BUFFER", "22546", ErrorKind::kRuntime}, "theta_sketch_agg"};
constexpr SizeParameter kLogSize{
    .least = 4,
    .most = 26,
    .out_of_range = {"THETA_INVALID_LG_NOM_ENTRIES", "22546", ErrorKind::kRuntime},
    .not_constant = {"THETA_LG_NOM_ENTRIES_MUST_BE_CONSTANT", "42K0E", ErrorKind::kRuntime}};
constexpr ErrorClass kNothingToIntersect{"THETA_INTERSECTION_OF_NOTHING", "22000", ErrorKind::kRuntime};

// Offsets and values in the header.
constexpr size_t kHeaderWordsAt = 0;
constexpr size_t kVersionAt = 1;
constexpr size_t kEntryBitsAt = 3;
constexpr size_t kCountBytesAt = 4;
constexpr size_t kFlagsAt = 5;
constexpr size_t kSeedHashAt = 6;
constexpr uint8_t kPlainVersion = 3;
constexpr uint8_t kCompressedVersion = 4;
constexpr uint8_t kSingleEntryFlag = 0x20;

void CheckCompressedSize(std::string_view bytes, size_t header_size) {
  const size_t entry_bits = NumberAt<uint8_t>(bytes, kEntryBitsAt);
  const size_t count_bytes = NumberAt<uint8_t>(bytes, kCountBytesAt);
  ExpectWellFormed(entry_bits >= 1 && entry_bits < 64 && count_bytes <= sizeof(uint32_t));
  size_t count = 0;
  for (size_t i = 0; i < count_bytes; ++i) count |= size_t{NumberAt<uint8_t>(bytes, header_size + i)} << (8 * i);
  ExpectWellFormed(count * entry_bits <= 8 * (bytes.size() - header_size - count_bytes));
}

/// A checked copy that the library can read in words.
BudgetVector<uint64_t> CheckedWords(std::string_view bytes) {
  const size_t header_words = NumberAt<uint8_t>(bytes, kHeaderWordsAt);
  ExpectWellFormed(header_words >= 1 && header_words <= 3 && header_words * sizeof(uint64_t) <= bytes.size());
  const auto version = NumberAt<uint8_t>(bytes, kVersionAt);
  ExpectWellFormed(version == kPlainVersion || (version == kCompressedVersion && header_words <= 2));
  if (version == kCompressedVersion) CheckCompressedSize(bytes, header_words * sizeof(uint64_t));
  BudgetVector<uint64_t> words((bytes.size() / sizeof(uint64_t)) + 1);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

/// Theta is the limit below which the sketch keeps every hash.
void CheckTheta(uint64_t theta) { ExpectWellFormed(theta > 0 && theta <= datasketches::theta_constants::MAX_THETA); }

Theta ReadTheta(std::string_view bytes) {
  Theta sketch = Theta::deserialize(CheckedWords(bytes).data(), bytes.size());
  const uint64_t theta = sketch.get_theta64();
  CheckTheta(theta);
  uint64_t previous = 0;
  for (const uint64_t hash : sketch) {
    ExpectWellFormed(hash > previous && hash < theta);
    if (sketch.is_ordered()) previous = hash;
  }
  return sketch;
}

/// The library for Java writes two headers a little differently. Equal bytes let sketches be compared.
SketchBytes WriteTheta(const Theta& sketch) {
  SketchBytes bytes = sketch.serialize_compressed();
  if (sketch.is_empty()) bytes[kSeedHashAt] = bytes[kSeedHashAt + 1] = 0;
  if (sketch.get_num_retained() == 1 && !sketch.is_estimation_mode()) bytes[kFlagsAt] |= kSingleEntryFlag;
  return bytes;
}

/// The library for C++ has no sketches of 16 entries, so those are cut down from 32.
uint8_t LibrarySize(uint8_t log_size) { return std::max(log_size, datasketches::theta_constants::MIN_LG_K); }

class SizedUnion {
 public:
  explicit SizedUnion(uint8_t log_size)
      : log_size_(log_size), union_(ThetaUnion::builder().set_lg_k(LibrarySize(log_size)).build()) {}

  void Add(const auto& sketch) { union_.update(sketch); }

  SketchBytes Write() const {
    const Theta all = union_.get_result();
    const size_t most = size_t{1} << log_size_;
    if (all.get_num_retained() <= most) return WriteTheta(all);
    Hashes hashes(all.begin(), all.end());
    const uint64_t theta = hashes[most];
    hashes.resize(most);
    return WriteTheta(Theta(false, true, all.get_seed_hash(), theta, std::move(hashes)));
  }

 private:
  uint8_t log_size_;
  ThetaUnion union_;
};

class ThetaOfSketches final : public Sketch {
 public:
  explicit ThetaOfSketches(uint8_t log_size) : union_(log_size) {}

  void Add(std::string_view item) override { Merge(item); }
  void Merge(std::string_view state) override { union_.Add(ReadTheta(state)); }
  SketchBytes State() const override { return union_.Write(); }

 private:
  SizedUnion union_;
};

class ThetaOfValues final : public Sketch {
 public:
  ThetaOfValues(uint8_t log_size, bool takes_doubles)
      : log_size_(log_size),
        takes_doubles_(takes_doubles),
        values_(GrowingTheta::builder().set_lg_k(LibrarySize(log_size)).build()) {}

  void Add(std::string_view item) override {
    if (takes_doubles_) {
      values_.update(NumberAt<double>(item, 0));  // Counts the zeros as one value, and the NaNs.
    } else if (!item.empty()) {
      values_.update(item.data(), item.size());
    }
  }

  void Merge(std::string_view state) override {
    if (!merged_) merged_.emplace(log_size_);
    merged_->Add(ReadTheta(state));
  }

  SketchBytes State() const override {
    SizedUnion all = merged_ ? *merged_ : SizedUnion(log_size_);
    all.Add(values_);
    return all.Write();
  }

 private:
  uint8_t log_size_;
  bool takes_doubles_;
  GrowingTheta values_;
  std::optional<SizedUnion> merged_;
};

/// Merging sorted hashes takes half as long as the library's intersection, which builds a table of them.
Theta IntersectionOf(const Theta& left, const Theta& right) {
  if (left.is_empty() || right.is_empty()) return left.is_empty() ? left : right;
  Hashes common;
  common.reserve(std::min(left.get_num_retained(), right.get_num_retained()));
  std::set_intersection(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(common));
  const uint64_t theta = std::min(left.get_theta64(), right.get_theta64());
  const bool is_empty = common.empty() && theta == datasketches::theta_constants::MAX_THETA;
  return {is_empty, /*is_ordered=*/true, left.get_seed_hash(), theta, std::move(common)};
}

class CommonToSketches final : public Sketch {
 public:
  void Add(std::string_view item) override {
    Theta added = ReadTheta(item);
    if (!added.is_ordered()) added = Theta(added, /*ordered=*/true);
    common_ = common_.has_value() ? IntersectionOf(*common_, added) : std::move(added);
  }
  void Merge(std::string_view state) override {
    if (!state.empty()) Add(state);
  }
  SketchBytes State() const override { return common_.has_value() ? Result() : SketchBytes(); }
  SketchBytes Result() const override {
    if (!common_.has_value()) Fail(kNothingToIntersect, "theta_intersection_agg needs a sketch that is not NULL.");
    return WriteTheta(*common_);
  }

 private:
  std::optional<Theta> common_;
};

AggregateBinding BindSketchOfValues(const BindRequest& request) {
  using enum TypeId;
  DataType type = ExpectExactType(
      request, 0, {kInt, kLong, kFloat, kDouble, kString, kBinary, DataType::Array(kInt), DataType::Array(kLong)});
  if (type.IsNumeric()) type = type.IsFloating() ? kDouble : kLong;
  return BindSketchAggregate(request, type, kFormat, [size = kLogSize.Expect(request, 1), doubles = type.IsFloating()] {
    return std::make_unique<ThetaOfValues>(size, doubles);
  });
}

AggregateBinding BindUnionOfRows(const BindRequest& request) {
  const DataType type = ExpectExactType(request, 0, {TypeId::kBinary});
  return BindSketchAggregate(request, type, kFormat,
                             [size = kLogSize.Expect(request, 1)] { return std::make_unique<ThetaOfSketches>(size); });
}

AggregateBinding BindIntersectionOfRows(const BindRequest& request) {
  return BindSketchAggregate(request, ExpectExactType(request, 0, {TypeId::kBinary}), kFormat,
                             [] { return std::make_unique<CommonToSketches>(); });
}

int64_t Estimate(std::string_view bytes) {
  return kFormat.Reading([&] {
    const BudgetVector<uint64_t> words = CheckedWords(bytes);
    const auto sketch = datasketches::wrapped_compact_theta_sketch::wrap(words.data(), bytes.size());
    CheckTheta(sketch.get_theta64());
    return RoundEstimate(sketch.get_estimate());
  });
}

std::string_view Unite(std::string_view left, std::string_view right, int32_t log_size, StringWriter& writer) {
  kFormat.Reading([&] {
    SizedUnion both(kLogSize.Checked(log_size));
    both.Add(ReadTheta(left));
    both.Add(ReadTheta(right));
    writer.Append(ViewOf(both.Write()));
  });
  return writer.view();
}

std::string_view Intersect(std::string_view left, std::string_view right, StringWriter& writer) {
  kFormat.Reading([&] {
    CommonToSketches both;
    both.Add(left);
    both.Add(right);
    writer.Append(ViewOf(both.Result()));
  });
  return writer.view();
}

std::string_view Subtract(std::string_view left, std::string_view right, StringWriter& writer) {
  kFormat.Reading([&] {
    const datasketches::theta_a_not_b_alloc<Allocator> difference;
    writer.Append(ViewOf(WriteTheta(difference.compute(ReadTheta(left), ReadTheta(right)))));
  });
  return writer.view();
}

void DeclareAggregates(std::vector<Function>& functions) {
  functions.push_back({.names = {"theta_sketch_agg"},
                       .summary = "An aggregate: a Theta sketch of the distinct values, with up to 2^n entries.",
                       .example = "SELECT theta_sketch_estimate(theta_sketch_agg(x)) FROM VALUES (7), (7), (8) AS t(x)",
                       .result = "2",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"12"},
                       .body = AggregateFunction{BindSketchOfValues}});
  functions.push_back({.names = {"theta_union_agg"},
                       .summary = "An aggregate: the union of Theta sketches, with up to 2^n entries.",
                       .example = "SELECT theta_sketch_estimate(theta_union_agg(s)) "
                                  "FROM (SELECT theta_sketch_agg(id) AS s FROM range(6) GROUP BY id % 2)",
                       .result = "6",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {"12"},
                       .body = AggregateFunction{BindUnionOfRows}});
  functions.push_back({.names = {"theta_intersection_agg"},
                       .summary = "An aggregate: the intersection of Theta sketches.",
                       .example = "SELECT theta_sketch_estimate(theta_intersection_agg(s)) "
                                  "FROM (SELECT theta_sketch_agg(id % 3) AS s FROM range(6) GROUP BY id < 2)",
                       .result = "2",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindIntersectionOfRows}});
}

void Declare(std::vector<Function>& functions) {
  using enum TypeId;
  DeclareAggregates(functions);
  functions.push_back({.names = {"theta_sketch_estimate"},
                       .summary = "The estimated number of distinct values in a Theta sketch.",
                       .example = "SELECT theta_sketch_estimate(theta_sketch_agg(id)) FROM range(20)",
                       .result = "20",
                       .min_arguments = 1,
                       .body = ExactRowFunction(RowLogic(Logic<Estimate>()).Takes({kBinary}))});
  functions.push_back(
      {.names = {"theta_union"},
       .summary = "The union of two Theta sketches, with up to 2^n entries.",
       .example = "SELECT theta_sketch_estimate(theta_union(theta_sketch_agg(id), theta_sketch_agg(-id))) "
                  "FROM range(3)",
       .result = "5",
       .min_arguments = 2,
       .max_arguments = 3,
       .defaults = {"12"},
       .body = ExactRowFunction(RowLogic(Logic<Unite>()).Takes({kBinary, kBinary, kInt}).Gives(kBinary))});
  functions.push_back(
      {.names = {"theta_intersection"},
       .summary = "The Theta sketch of the values that are in both of two.",
       .example = "SELECT theta_sketch_estimate(theta_intersection(theta_sketch_agg(id), theta_sketch_agg(-id))) "
                  "FROM range(3)",
       .result = "1",
       .min_arguments = 2,
       .body = ExactRowFunction(RowLogic(Logic<Intersect>()).Takes({kBinary, kBinary}).Gives(kBinary))});
  functions.push_back(
      {.names = {"theta_difference"},
       .summary = "The Theta sketch of the values that are in the first of two, but not in the second.",
       .example = "SELECT theta_sketch_estimate(theta_difference(theta_sketch_agg(id), theta_sketch_agg(-id))) "
                  "FROM range(3)",
       .result = "2",
       .min_arguments = 2,
       .body = ExactRowFunction(RowLogic(Logic<Subtract>()).Takes({kBinary, kBinary}).Gives(kBinary))});
}

const FunctionFamily kThetaSketches{"Sketches", Declare};

}  // namespace
}  // namespace firesteel::core
