#include "column/collator.h"

#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include "column/nested.h"
#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

using Kind = Collation::Kind;

constexpr ErrorClass kIndeterminate{"INDETERMINATE_COLLATION", "42P22", ErrorKind::kAnalysis};
constexpr UChar32 kReplacementCharacter = 0xFFFD;

bool IsAsciiByte(char byte) { return static_cast<uint8_t>(byte) < 0x80U; }
char LowerAscii(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + ('a' - 'A')) : byte; }
int32_t SizeOf(std::string_view text) { return static_cast<int32_t>(text.size()); }

/// The code points that UTF8_LCASE compares. Each is lowered without regard to its neighbours, so both sigmas are one.
class LowerCaseReader {
 public:
  static constexpr UChar32 kEnd = -1;

  explicit LowerCaseReader(std::string_view text) : text_(text) {}

  UChar32 Next() {
    if (std::exchange(owes_dot_, false)) return U'\u0307';
    if (offset_ == SizeOf(text_)) return kEnd;
    if (IsAsciiByte(text_[offset_])) return LowerAscii(text_[offset_++]);
    UChar32 code = 0;
    U8_NEXT_OR_FFFD(text_.data(), offset_, SizeOf(text_), code);
    owes_dot_ = code == U'İ';
    return code == U'ς' ? static_cast<UChar32>(U'σ') : u_tolower(code);
  }

 private:
  std::string_view text_;
  int32_t offset_ = 0;
  bool owes_dot_ = false;
};

int CompareLowerCase(std::string_view left, std::string_view right) {
  LowerCaseReader lefts(left);
  LowerCaseReader rights(right);
  while (true) {
    const UChar32 mine = lefts.Next();
    const UChar32 theirs = rights.Next();
    if (mine != theirs || mine == LowerCaseReader::kEnd) return mine - theirs;
  }
}

void AppendLowerCase(std::string_view text, BudgetVector<char>& key) {
  const auto ascii = static_cast<size_t>(std::ranges::find_if_not(text, IsAsciiByte) - text.begin());
  key.resize(key.size() + ascii);
  std::ranges::transform(text.substr(0, ascii), key.data() + key.size() - ascii, LowerAscii);
  LowerCaseReader reader(text.substr(ascii));
  for (UChar32 code = reader.Next(); code != LowerCaseReader::kEnd; code = reader.Next()) {
    std::array<char, U8_MAX_LENGTH> bytes{};
    int32_t size = 0;
    U8_APPEND_UNSAFE(bytes.data(), size, code);
    key.insert(key.end(), bytes.begin(), bytes.begin() + size);
  }
}

icu::LocalUCollatorPointer OpenCollator(const Collation& collation) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUCollatorPointer collator(ucol_open(collation.IcuLocale().c_str(), &status));
  UColAttributeValue strength = collation.ignores_case ? UCOL_SECONDARY : UCOL_TERTIARY;
  if (collation.ignores_accents) strength = UCOL_PRIMARY;
  ucol_setAttribute(collator.getAlias(), UCOL_STRENGTH, strength, &status);
  if (collation.ignores_accents && !collation.ignores_case) {
    ucol_setAttribute(collator.getAlias(), UCOL_CASE_LEVEL, UCOL_ON, &status);
  }
  Check(U_SUCCESS(status) != 0, "ICU has a collator for each locale that it lists");
  return collator;
}

/// With its final zero, as Java gives it, since hashes of keys can be seen.
void AppendSortKey(const UCollator* collator, std::string_view text, BudgetVector<char>& key) {
  constexpr size_t kShortText = 256;
  std::array<UChar, kShortText> short_units;
  BudgetVector<UChar> long_units(text.size() > kShortText ? text.size() : 0);
  UChar* units = long_units.empty() ? short_units.data() : long_units.data();
  int32_t count = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(units, SizeOf(text), &count, text.data(), SizeOf(text), kReplacementCharacter, nullptr, &status);

  const size_t start = key.size();
  for (size_t room = std::min(text.size(), kShortText) * 2 + 16;;) {
    key.resize(start + room);
    auto* bytes = static_cast<uint8_t*>(static_cast<void*>(key.data() + start));
    const auto size = static_cast<size_t>(ucol_getSortKey(collator, units, count, bytes, static_cast<int32_t>(room)));
    key.resize(start + size);
    if (size <= std::exchange(room, size)) return;
  }
}

Vector KeysOfStrings(const Vector& flat) {
  const CollationId collation = flat.type().collation();
  const auto* texts = flat.values<StringRef>();
  const uint8_t* nulls = flat.nulls();
  VectorBuilder keys(TypeId::kString, flat.size());
  BudgetVector<char> key;
  for (size_t row = 0; row < flat.size(); ++row) {
    if (nulls != nullptr && nulls[row] != 0) {
      keys.AppendNull();
      continue;
    }
    key.clear();
    AppendCollationKey(collation, texts[row].view(), key);
    keys.AppendString(std::string_view(key));
  }
  return keys.Finish();
}

}  // namespace

int CompareCollated(CollationId collation, std::string_view left, std::string_view right) {
  const Collation rules = Collation::Of(collation);
  if (rules.kind == Kind::kIndeterminate) FailIndeterminateCollation();
  if (rules.ignores_trailing_spaces) {
    left = WithoutTrailingSpaces(left);
    right = WithoutTrailingSpaces(right);
  }
  if (rules.kind == Kind::kBytes) return left.compare(right);
  if (rules.kind == Kind::kLowerCase) return CompareLowerCase(left, right);
  UErrorCode status = U_ZERO_ERROR;
  return ucol_strcollUTF8(IcuCollator(collation), left.data(), SizeOf(left), right.data(), SizeOf(right), &status);
}

void AppendCollationKey(CollationId collation, std::string_view text, BudgetVector<char>& key) {
  const Collation rules = Collation::Of(collation);
  if (rules.ignores_trailing_spaces) text = WithoutTrailingSpaces(text);
  switch (rules.kind) {
    case Kind::kBytes:
      key.insert(key.end(), text.begin(), text.end());
      return;
    case Kind::kLowerCase:
      AppendLowerCase(text, key);
      return;
    case Kind::kIcu:
      AppendSortKey(IcuCollator(collation), text, key);
      return;
    case Kind::kIndeterminate:
      FailIndeterminateCollation();
  }
}

Vector CollationKeys(const Vector& values) {
  const DataType& type = values.type();
  if (!type.IsCollated()) return values;
  if (values.is_constant()) return CollationKeys(values.base()).Repeat(0, values.size());
  if (values.is_dictionary() && values.base().size() < values.size()) {
    return CollationKeys(values.base()).Select(values.indices());
  }
  const Vector flat = values.Flatten();
  if (type.Is(TypeId::kString)) return KeysOfStrings(flat);
  if (type.Is(TypeId::kStruct)) {
    std::vector<Vector> fields(type.fields().size());
    for (size_t index = 0; index < fields.size(); ++index) fields[index] = CollationKeys(flat.child(index));
    return Vector::Struct(WithoutCollations(type), flat.size(), flat.null_buffer(), std::move(fields));
  }
  const Vector lists = CompactLists(flat);
  return Vector::List(WithoutCollations(type), lists.size(), lists.value_buffer(), lists.null_buffer(),
                      CollationKeys(lists.child()));
}

const UCollator* IcuCollator(CollationId collation) {
  thread_local std::pair<CollationId, const UCollator*> latest{CollationId::kBinary, nullptr};
  if (latest.first == collation) return latest.second;
  static std::mutex mutex;
  static std::map<CollationId, icu::LocalUCollatorPointer> collators;
  const std::scoped_lock lock(mutex);
  icu::LocalUCollatorPointer& collator = collators[collation];
  if (collator.isNull() != 0) collator = OpenCollator(Collation::Of(collation));
  latest = {collation, collator.getAlias()};
  return latest.second;
}

void FailIndeterminateCollation() {
  Fail(kIndeterminate,
       "This string was made from strings with different collations, so it cannot be compared. Choose "
       "a collation with COLLATE.");
}

}  // namespace firesteel::core
