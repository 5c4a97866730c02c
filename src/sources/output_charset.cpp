#include "sources/output_charset.h"

#include <unicode/ucnv.h>

#include <array>
#include <utility>

#include "base/memory.h"

namespace firesteel::core {
namespace {

class CharsetEncoder final : public Transcoder {
 public:
  explicit CharsetEncoder(const std::string& charset) {
    // Where ICU would write a mark and this machine's byte order, Java writes the high byte first.
    const bool is_utf16 = ucnv_compareNames(charset.c_str(), "UTF-16") == 0;
    const bool is_utf32 = ucnv_compareNames(charset.c_str(), "UTF-32") == 0;
    mark_ = is_utf16 ? "\xFE\xFF" : "";
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open("UTF-8", &status));
    to_.adoptInstead(ucnv_open(is_utf16 ? "UTF-16BE" : is_utf32 ? "UTF-32BE" : charset.c_str(), &status));
    ucnv_setSubstString(to_.getAlias(), u"?", 1, &status);
    if (U_FAILURE(status)) Fail(kUnsupportedFeature, "Text cannot be written in the character set '{}'.", charset);
  }

  void Feed(std::string_view input, bool is_last, const Emit& emit) override {
    if (!input.empty()) emit(std::exchange(mark_, ""));
    const char* next = input.empty() ? "" : input.data();
    const char* const last = next + input.size();
    for (UErrorCode status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
      char* end = output_.data();
      status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &end, end + output_.size(), &next, last, pivot_.data(),
                     &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), /*reset=*/false, is_last, &status);
      Check(U_SUCCESS(status) || status == U_BUFFER_OVERFLOW_ERROR, "any text can be converted");
      emit({output_.data(), end});
    }
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::string_view mark_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  BudgetVector<char> output_ = BudgetVector<char>(size_t{64} << 10U);
};

}  // namespace

std::unique_ptr<Transcoder> NewCharsetEncoder(const std::string& charset) {
  return std::make_unique<CharsetEncoder>(charset);
}

}  // namespace firesteel::core
