// Hiding the characters of a text, and checking card numbers.
#include <unicode/uchar.h>

#include <array>
#include <string>

#include "functions/coercion.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/code_points.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotOneCharacter{"DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE", "42K09", ErrorKind::kAnalysis};

/// Spark works on UTF-16, where a character past this one is two that are neither letters nor digits.
constexpr int32_t kLastSingleUnit = 0xFFFF;

class Masker {
 public:
  /// For upper case, lower case, digits and the rest. An empty one leaves those characters as they are.
  using Masks = std::array<std::string, 4>;

  explicit Masker(Masks masks) : masks_(std::move(masks)) {
    for (size_t code = 0; code < 0x80; ++code) {
      const std::string& mask = MaskOf(static_cast<int32_t>(code));
      if (mask.size() <= 1) masked_bytes_[code] = mask.empty() ? static_cast<char>(code) : mask.front();
    }
  }

  std::string_view operator()(std::string_view text, StringWriter& out) const {
    char* masked = out.Extend(text.size());
    size_t done = 0;
    for (; done < text.size(); ++done) {
      masked[done] = masked_bytes_[static_cast<uint8_t>(text[done])];
      if (masked[done] == 0) break;
    }
    out.Truncate(done);
    for (text.remove_prefix(done); !text.empty();) MaskFirstCharacter(text, out);
    return out.view();
  }

 private:
  const std::string& MaskOf(int32_t code) const {
    if (code > kLastSingleUnit) return masks_[3];
    switch (u_charType(code)) {
      case U_UPPERCASE_LETTER:
        return masks_[0];
      case U_LOWERCASE_LETTER:
        return masks_[1];
      case U_DECIMAL_DIGIT_NUMBER:
        return masks_[2];
      default:
        return masks_[3];
    }
  }

  void MaskFirstCharacter(std::string_view& text, StringWriter& out) const {
    const char* start = text.data();
    const int32_t code = TakeCodePoint(text);
    const std::string& mask = MaskOf(code);
    if (mask.empty()) out.Append(code == kReplacementCharacter ? "\uFFFD" : std::string_view(start, text.data()));
    out.Append(mask);
    if (code > kLastSingleUnit) out.Append(mask);
  }

  Masks masks_;
  std::array<char, 256> masked_bytes_{};  ///< 0 unless one byte becomes one byte.
};

std::string ExpectMask(const BindRequest& request, size_t index) {
  const Value mask = ExpectConstant(request, index, TypeId::kString);
  if (mask.is_null()) return "";
  if (CountCharacters(mask.AsString()) != 1) {
    Fail(kNotOneCharacter, "Argument {} of `mask` must be one character, or NULL.", index + 1);
  }
  // Spark keeps only half of a character that takes two units of UTF-16, and that prints as a question mark.
  return mask.AsString().size() == U8_MAX_LENGTH ? "?" : mask.AsString();
}

ScalarBinding BindMask(const BindRequest& request) {
  Masker::Masks masks;
  for (size_t index = 0; index < request.arguments.size(); ++index) {
    const DataType& type = request.arguments[index].type;
    if (!type.Is(TypeId::kString) && !type.Is(TypeId::kNull)) FailArgumentType(request, index, "STRING");
    if (index > 0) masks[index - 1] = ExpectMask(request, index);
  }
  const auto kernel = [mask = RowLogic(Masker(std::move(masks))).MakeKernel(request.mode)](const KernelInput& input) {
    return mask({input.arguments.first(1), input.rows, input.position});
  };
  return {.signature = {std::vector<DataType>(request.arguments.size(), TypeId::kString), TypeId::kString, true},
          .kernel = kernel};
}

bool PassesLuhnCheck(std::string_view digits) {
  if (digits.empty()) return false;
  // Every second digit from the right is doubled. There is a sum for either length, odd or even.
  int64_t sum = 0;
  int64_t sum_if_more_follows = 0;
  while (!digits.empty()) {
    const int32_t code = TakeCodePoint(digits);
    const int32_t digit = code >= '0' && code <= '9' ? code - '0' : u_charDigitValue(code);
    if (digit < 0 || code > kLastSingleUnit) return false;
    sum = std::exchange(sum_if_more_follows, sum + (2 * digit) - (digit > 4 ? 9 : 0)) + digit;
  }
  return sum % 10 == 0;
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"mask"},
       .summary = "mask(text[, upper, lower, digit, other]): each kind of character replaced, or kept if given NULL.",
       .example = "SELECT mask('Flat 4b')",
       .result = "Xxxx nx",
       .min_arguments = 1,
       .max_arguments = 5,
       .defaults = {"'X'", "'x'", "'n'", "NULL"},
       .parameters = {"str", "upperChar", "lowerChar", "digitChar", "otherChar"},
       .body = ScalarFunction{BindMask}});
  functions.push_back(
      {.names = {"luhn_check"},
       .summary = "Whether the text is all digits and ends in the right check digit, as card numbers do.",
       .example = "SELECT luhn_check('4242')",
       .result = "true",
       .min_arguments = 1,
       .body = RowFunction(RowLogic(Logic<PassesLuhnCheck>()).AlwaysNullable())});
}

const FunctionFamily kMasking{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
