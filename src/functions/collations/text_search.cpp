#include "functions/collations/text_search.h"

#include <unicode/usearch.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "column/collator.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

/// Relates the offsets in a text to those in a converted copy, where characters start.
class OffsetMap {
 public:
  /// With no entries, offsets are the same in both.
  void Clear() {
    originals_.clear();
    converted_.clear();
  }

  /// Call for each character in order, and for the end.
  void Add(size_t original, size_t converted) {
    originals_.push_back(original);
    converted_.push_back(converted);
  }

  size_t ToConverted(size_t original) const {
    if (originals_.empty()) return original;
    return converted_[std::ranges::lower_bound(originals_, original) - originals_.begin()];
  }

  /// kNotFound inside what one character was converted to.
  size_t ToOriginal(size_t converted) const {
    if (originals_.empty()) return converted;
    const auto found = std::ranges::lower_bound(converted_, converted);
    return *found == converted ? originals_[found - converted_.begin()] : kNotFound;
  }

 private:
  BudgetVector<size_t> originals_;
  BudgetVector<size_t> converted_;
};

class ByteSearch final : public TextSearch {
 public:
  void Start(std::string_view text, std::string_view sought) override {
    text_ = text;
    sought_ = sought;
  }

  std::optional<TextMatch> From(size_t offset) override {
    const size_t found = FindBytes(text_, sought_, offset);
    return found == kNotFound ? std::nullopt : std::optional(TextMatch{found, found + sought_.size()});
  }

 private:
  std::string_view text_;
  std::string_view sought_;
};

class LowerCaseSearch final : public TextSearch {
 public:
  void Start(std::string_view text, std::string_view sought) override {
    sought_.clear();
    AppendCollationKey(kLowerCaseCollation, sought, sought_);
    text_.clear();
    offsets_.Clear();
    if (IsAscii(text)) {
      AppendCollationKey(kLowerCaseCollation, text, text_);
      return;
    }
    for (std::string_view rest = text; !rest.empty();) {
      offsets_.Add(text.size() - rest.size(), text_.size());
      AppendCollationKey(kLowerCaseCollation, TakeCharacter(rest), text_);
    }
    offsets_.Add(text.size(), text_.size());
  }

  std::optional<TextMatch> From(size_t offset) override {
    const std::string_view text(text_);
    const std::string_view sought(sought_);
    for (size_t at = FindBytes(text, sought, offsets_.ToConverted(offset)); at != kNotFound;
         at = FindBytes(text, sought, at + 1)) {
      // İ becomes two characters, and neither of them matches it alone.
      const TextMatch match{offsets_.ToOriginal(at), offsets_.ToOriginal(at + sought.size())};
      if (match.begin != kNotFound && match.end != kNotFound) return match;
    }
    return std::nullopt;
  }

 private:
  BudgetVector<char> text_;
  BudgetVector<char> sought_;
  OffsetMap offsets_;
};

void ToUtf16(std::string_view text, BudgetVector<UChar>& units, OffsetMap& offsets) {
  units.clear();
  offsets.Clear();
  if (IsAscii(text)) {
    units.assign(text.begin(), text.end());
    return;
  }
  const auto size = static_cast<int32_t>(text.size());
  for (int32_t offset = 0; offset < size;) {
    offsets.Add(offset, units.size());
    UChar32 code = 0;
    U8_NEXT_OR_FFFD(text.data(), offset, size, code);
    if (U16_LENGTH(code) == 2) units.push_back(U16_LEAD(code));
    units.push_back(U16_LENGTH(code) == 2 ? U16_TRAIL(code) : static_cast<UChar>(code));
  }
  offsets.Add(text.size(), units.size());
}

class IcuSearch final : public TextSearch {
 public:
  explicit IcuSearch(CollationId collation) : collation_(collation) {}

  void Start(std::string_view text, std::string_view sought) override {
    const bool is_new = sought != std::string_view(sought_bytes_);
    if (is_new) {
      sought_bytes_.assign(sought.begin(), sought.end());
      ToUtf16(sought, sought_, offsets_);
    }
    ToUtf16(text, text_, offsets_);
    UErrorCode status = U_ZERO_ERROR;
    if (is_new) {
      search_.adoptInstead(usearch_openFromCollator(sought_.data(), SizeOf(sought_), text_.data(), SizeOf(text_),
                                                    IcuCollator(collation_), nullptr, &status));
    } else {
      usearch_setText(search_.getAlias(), text_.data(), SizeOf(text_), &status);
    }
    Check(U_SUCCESS(status) != 0, "ICU searches any text that is not empty");
  }

  std::optional<TextMatch> From(size_t offset) override {
    UErrorCode status = U_ZERO_ERROR;
    const auto start = static_cast<int32_t>(offsets_.ToConverted(offset));
    if (start == SizeOf(text_)) return std::nullopt;
    const int32_t begin = usearch_following(search_.getAlias(), start, &status);
    const int32_t size = usearch_getMatchedLength(search_.getAlias());
    if (begin == USEARCH_DONE || size == 0) return std::nullopt;
    return TextMatch{offsets_.ToOriginal(begin), offsets_.ToOriginal(begin + size)};
  }

 private:
  static int32_t SizeOf(const BudgetVector<UChar>& units) { return static_cast<int32_t>(units.size()); }

  CollationId collation_;
  BudgetVector<char> sought_bytes_;
  BudgetVector<UChar> sought_;
  BudgetVector<UChar> text_;
  OffsetMap offsets_;
  icu::LocalUStringSearchPointer search_;
};

}  // namespace

std::shared_ptr<TextSearch> TextSearch::For(CollationId collation) {
  const Collation::Kind kind = Collation::Of(collation).kind;
  if (kind == Collation::Kind::kIndeterminate) FailIndeterminateCollation();
  if (kind == Collation::Kind::kBytes) return std::make_shared<ByteSearch>();
  if (kind == Collation::Kind::kLowerCase) return std::make_shared<LowerCaseSearch>();
  return std::make_shared<IcuSearch>(collation);
}

}  // namespace firesteel::core
