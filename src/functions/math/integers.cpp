// Whole numbers in other bases, factorials and buckets.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "functions/argument_checks.h"
#include "functions/casts/conversion.h"
#include "functions/coercion.h"
#include "functions/operators/number_operators.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

using enum TypeId;

constexpr RowError kTooLargeToConvert{kArithmeticOverflow, "{0} in base {1} needs more than 64 bits."};

void AppendDigits(uint64_t number, int base, StringWriter& out) {
  constexpr size_t kMostDigits = 64;
  char* digits = out.Extend(kMostDigits);
  char* end = std::to_chars(digits, digits + kMostDigits, number, base).ptr;
  if (base > 10)
    std::transform(digits, end, digits, [](char digit) { return digit >= 'a' ? digit - 'a' + 'A' : digit; });
  out.Truncate(static_cast<size_t>(end - out.view().data()));
}

std::string_view Bin(int64_t number, StringWriter& out) {
  AppendDigits(static_cast<uint64_t>(number), 2, out);
  return out.view();
}

struct BaseConverter {
  bool saturates;

  /// Reads as many digits as it can. The result has a sign only if `to` is negative.
  RowResult<std::optional<std::string_view>> operator()(std::string_view text, int32_t from, int32_t to,
                                                        StringWriter& out) const {
    constexpr uint64_t kLargest = std::numeric_limits<uint64_t>::max();
    const auto is_base = [](int64_t base) { return base >= 2 && base <= 36; };
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (text.empty() || !is_base(from) || !is_base(std::abs(int64_t{to}))) return std::nullopt;
    const bool has_minus = text.starts_with('-');
    uint64_t number = 0;
    const char* digits = std::to_address(text.begin()) + (has_minus ? 1 : 0);
    if (std::from_chars(digits, std::to_address(text.end()), number, from).ec == std::errc::result_out_of_range) {
      if (!saturates) return Reject(kTooLargeToConvert);
      number = kLargest;
    }
    const bool has_sign_bit = static_cast<int64_t>(number) < 0;
    if (to > 0 && has_minus) number = has_sign_bit ? kLargest : -number;
    if (to < 0 && has_sign_bit) number = -number;
    if (to < 0 && (has_minus || has_sign_bit)) out.Append('-');
    AppendDigits(number, std::abs(to), out);
    return out.view();
  }
};

ScalarBinding BindConv(const BindRequest& request) {
  return RowLogic(BaseConverter{.saturates = request.mode != ErrorMode::kAnsi}).Bind(request);
}

std::optional<int64_t> Factorial(int32_t n) {
  static constexpr auto kFactorials = [] {
    std::array<int64_t, 21> products{1};
    for (size_t index = 1; index < products.size(); ++index) {
      products[index] = products[index - 1] * static_cast<int64_t>(index);
    }
    return products;
  }();
  if (static_cast<uint32_t>(n) >= kFactorials.size()) return std::nullopt;
  return kFactorials[static_cast<size_t>(n)];
}

std::optional<int64_t> BucketOf(double value, double first, double last, int64_t buckets) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  if (buckets <= 0 || buckets == kLargest || std::isnan(value)) return std::nullopt;
  if (first == last || !std::isfinite(first) || !std::isfinite(last)) return std::nullopt;
  if (first < last ? value < first : value > first) return 0;
  if (first < last ? value >= last : value <= last) return buckets + 1;
  const double before = static_cast<double>(buckets) * (value - first) / (last - first);
  const int64_t whole = TruncateSaturating(before, {.min = 0, .max = kLargest});
  return static_cast<int64_t>(static_cast<uint64_t>(whole) + 1);
}

template <typename T>
std::optional<int64_t> BucketOfInterval(T value, T first, T last, int64_t buckets) {
  return BucketOf(static_cast<double>(value), static_cast<double>(first), static_cast<double>(last), buckets);
}

ScalarBinding BindWidthBucket(const BindRequest& request) {
  std::vector<DataType> types;
  for (size_t index = 0; index < 3; ++index) {
    const DataType& type = request.arguments[index].type;
    types.push_back(type.IsAnsiInterval() ? type : ExpectType(request, index, kDouble));
    if (types.back().id() != types.front().id()) {
      Fail(kArgumentTypesDiffer,
           "`width_bucket` takes a value and bounds that are all numbers, or intervals of one kind.");
    }
  }
  types.emplace_back(kLong);
  RowLogic logic = Logic<BucketOf>();
  if (types.front().Is(kYearMonthInterval)) logic = Logic<BucketOfInterval<int32_t>>();
  if (types.front().Is(kDayTimeInterval)) logic = Logic<BucketOfInterval<int64_t>>();
  return logic.Takes(std::move(types)).Bind(request);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"bin"},
                       .summary = "An integer in base 2. A negative one is in two's complement.",
                       .example = "SELECT bin(6)",
                       .result = "110",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<Bin>())});
  functions.push_back(
      {.names = {"conv"},
       .summary = "conv(digits, from, to): a 64-bit number in another base, up to 36; with a sign if to is negative.",
       .example = "SELECT conv('ff', 16, 2)",
       .result = "11111111",
       .min_arguments = 3,
       .body = ScalarFunction{BindConv}});
  functions.push_back({.names = {"factorial"},
                       .summary = "The product of the numbers from 1 to n, or NULL unless n is from 0 to 20.",
                       .example = "SELECT factorial(4)",
                       .result = "24",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<Factorial>())});
  functions.push_back(
      {.names = {"width_bucket"},
       .summary = "width_bucket(x, first, last, n): which of n equal buckets x is in; 0 before them, and n + 1 after.",
       .example = "SELECT width_bucket(35, 0, 100, 10)",
       .result = "4",
       .min_arguments = 4,
       .body = ScalarFunction{BindWidthBucket}});
}

const FunctionFamily kIntegers{"Math", Declare};

}  // namespace
}  // namespace firesteel::core
