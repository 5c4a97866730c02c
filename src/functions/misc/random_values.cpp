// Random numbers in a range, texts and identifiers. A seed gives Spark's values for each partition.
#include <algorithm>
#include <array>
#include <random>

#include "functions/call_printers.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/misc/series.h"
#include "functions/misc/xorshift_random.h"
#include "functions/strings/hex_digits.h"
#include "functions/value_errors.h"

namespace firesteel::core {
namespace {

using enum TypeId;

constexpr ErrorClass kSeedNotLiteral{"INVALID_PARAMETER_VALUE.LONG", "22023", ErrorKind::kAnalysis};

uint64_t ExpectLastAsSeed(const BindRequest& request) {
  const size_t index = request.arguments.size() - 1;
  const DataType& type = request.arguments[index].type;
  if (!type.Is(kInt) && !type.Is(kLong) && !type.Is(kNull)) FailArgumentType(request, index, "INT or BIGINT");
  const Value seed = ExpectConstant(request, index, kLong);
  return seed.is_null() ? 0 : static_cast<uint64_t>(seed.AsInt64());
}

/// A seed that the analyzer added has no text.
std::string PrintSeeded(std::string_view name, std::span<const std::string> arguments) {
  return Format("{}({})", name, JoinText(arguments.first(arguments.size() - (arguments.back().empty() ? 1 : 0)), ", "));
}

DataType UniformType(const DataType& low, const DataType& high) {
  if (low.Is(kNull) || high.Is(kNull)) return kDouble;
  if (low.Is(kDecimal) && high.Is(kDecimal)) return WiderType(low, high, true) == low ? low : high;
  return low.id() > high.id() ? low : high;
}

ScalarBinding BindUniform(const BindRequest& request) {
  const auto expect_bound = [&](size_t index) {
    if (request.arguments[index].type.Is(kString)) FailArgumentType(request, index, "NUMERIC");
    return ExpectConstant(request, index, kDouble);
  };
  const Value low = expect_bound(0);
  const Value high = expect_bound(1);
  const uint64_t seed = ExpectLastAsSeed(request);
  const DataType type = UniformType(request.arguments[0].type, request.arguments[1].type);
  if (low.is_null() || high.is_null()) {
    return {.signature = {{}, type, true},
            .kernel = [type](const KernelInput& input) { return Vector::Null(type, input.rows); }};
  }
  const auto start = [seed, from = low.AsDouble(), to = high.AsDouble()](uint32_t partition) {
    return [=, random = XorShiftRandom(seed + partition)]() mutable {
      return from + ((to - from) * random.NextUniform());
    };
  };
  const auto kernel = [draw = BindSeries(kDouble, start).kernel,
                       cast = BindCast(kDouble, type, request.mode, request.settings)](const KernelInput& input) {
    return cast(draw(input));
  };
  return {.signature = {{}, type, type.Is(kDecimal) && request.mode != ErrorMode::kAnsi}, .kernel = kernel};
}

ScalarBinding BindRandomText(const BindRequest& request) {
  static constexpr std::string_view kAlphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const uint64_t seed = ExpectLastAsSeed(request);
  const Value given = ExpectConstant(request, 0, kInt);
  const int64_t length = given.is_null() ? 0 : given.AsInt64();
  if (length < 0) Fail(kInvalidLength, "`randstr` cannot make a text of {} characters.", length);
  return BindSeries(kString, [seed, length](uint32_t partition) {
    return [length, random = XorShiftRandom(seed + partition), text = BudgetVector<char>()]() mutable {
      text.resize(static_cast<size_t>(length));
      for (char& character : text) character = kAlphabet[std::abs(random.NextInt() % int32_t{kAlphabet.size()})];
      return std::string_view(text.data(), text.size());
    };
  });
}

/// Fills a Mersenne Twister from a key of two words, as its authors' second way of seeding does.
struct TwisterKey {
  using result_type = uint32_t;
  uint64_t seed;

  void generate(uint32_t* state, const uint32_t* end) const {
    const auto size = static_cast<uint32_t>(end - state);
    const auto mixed = [&](uint32_t index) { return state[index - 1] ^ (state[index - 1] >> 30U); };
    state[0] = 19650218;
    for (uint32_t index = 1; index < size; ++index) state[index] = (1812433253 * mixed(index)) + index;
    const std::array key{static_cast<uint32_t>(seed >> 32U), static_cast<uint32_t>(seed)};
    for (uint32_t step = 0; step < (2 * size) - 1; ++step) {
      const uint32_t index = 1 + (step % (size - 1));
      state[index] = step < size ? (state[index] ^ (mixed(index) * 1664525)) + key[step % 2] + (step % 2)
                                 : (state[index] ^ (mixed(index) * 1566083941)) - index;
      if (index == size - 1) state[0] = state[index];
    }
    state[0] = 0x80000000;
  }
};

class UuidSeries {
 public:
  explicit UuidSeries(TwisterKey key) : twister_(key) {}

  std::string_view operator()() {
    std::array<uint32_t, 4> words{};
    for (uint32_t& word : words) word = static_cast<uint32_t>(twister_());
    words[1] = (words[1] & 0xFFFF0FFFU) | 0x4000U;      // The version.
    words[2] = (words[2] & 0x3FFFFFFFU) | 0x80000000U;  // The variant.
    char* next = text_.data();
    for (size_t index = 0; index < 16; ++index, next += 2) {
      if (index >= 4 && index <= 10 && index % 2 == 0) *next++ = '-';
      WriteLowerHexByte(static_cast<char>(words[index / 4] >> (24 - (8 * (index % 4)))), next);
    }
    return {text_.data(), text_.size()};
  }

 private:
  std::mt19937 twister_;
  std::array<char, 36> text_{};
};

ScalarBinding BindUuid(const BindRequest& request) {
  const Argument& seed = request.arguments[0];
  if (!seed.is_literal || (!seed.type.Is(kInt) && !seed.type.Is(kLong))) {
    Fail(kSeedNotLiteral, "The seed of `uuid` must be written as a whole number.");
  }
  return BindSeries(kString, [seed = ExpectLastAsSeed(request)](uint32_t partition) {
    return UuidSeries(TwisterKey{seed + partition});
  });
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"uniform"},
                       .summary = "uniform(low, high[, seed]): a random number from low up to high, of their type.",
                       .example = "SELECT uniform(0, 100, 1)",
                       .result = "63",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .seeded = true,
                       .print = PrintSeeded,
                       .body = ScalarFunction{.bind = BindUniform, .deterministic = false}});
  functions.push_back({.names = {"randstr"},
                       .summary = "randstr(length[, seed]): random letters and digits. They are not fit for secrets.",
                       .example = "SELECT randstr(3, 1)",
                       .result = "fYx",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .seeded = true,
                       .print = PrintSeeded,
                       .body = ScalarFunction{.bind = BindRandomText, .deterministic = false}});
  functions.push_back({.names = {"uuid"},
                       .summary = "uuid([seed]): a random identifier of 36 characters.",
                       .example = "SELECT uuid(1)",
                       .result = "1ced31d7-59ef-4bbc-aaf6-d506ef49e4d2",
                       .max_arguments = 1,
                       .seeded = true,
                       .print = PrintAs("uuid()"),
                       .body = ScalarFunction{.bind = BindUuid, .deterministic = false}});
}

const FunctionFamily kRandomValues{"Miscellaneous", Declare};

}  // namespace
}  // namespace firesteel::core
