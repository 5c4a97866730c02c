#include "column/collation.h"

#include <unicode/locid.h>
#include <unicode/ucol.h>

#include <algorithm>
#include <optional>

#include "base/error.h"

namespace firesteel::core {
namespace {

using Kind = Collation::Kind;

constexpr ErrorClass kInvalidName{"COLLATION_INVALID_NAME", "42704"};
constexpr std::string_view kNamespace = "SYSTEM.BUILTIN.";

struct NamedLocale {
  std::string name;  ///< Spark's: the language, the script and the country's three letters.
  std::string icu_name;
};

std::vector<NamedLocale> LoadLocales() {
  std::vector<NamedLocale> locales;
  for (int32_t index = 0; index < ucol_countAvailable(); ++index) {
    const icu::Locale locale(ucol_getAvailable(index));
    if (*locale.getVariant() != '\0') continue;
    std::string name = locale.getLanguage();
    for (const std::string_view part : {locale.getScript(), locale.getISO3Country()}) {
      if (!part.empty()) name += Format("_{}", part);
    }
    locales.push_back({std::move(name), locale.getName()});
  }
  std::ranges::sort(locales, {}, &NamedLocale::name);
  locales.insert(locales.begin(), {"UNICODE", ""});
  return locales;
}

const std::vector<NamedLocale>& Locales() {
  static const std::vector<NamedLocale> kLocales = LoadLocales();
  return kLocales;
}

bool TakeSuffix(std::string_view& name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return false;
  name.remove_suffix(suffix.size());
  return true;
}

/// Takes `off` or `on` from the end of `name`, unless the option has been given already.
bool TakeOption(std::string_view& name, std::string_view off, std::string_view on, std::optional<bool>& option) {
  if (option.has_value()) return false;
  if (TakeSuffix(name, on)) {
    option = true;
  } else if (TakeSuffix(name, off)) {
    option = false;
  }
  return option.has_value();
}

/// `name` is in upper case. The options of a locale come in any order.
std::optional<Collation> FindCollation(std::string_view name) {
  std::optional<bool> ignores_case;
  std::optional<bool> ignores_accents;
  bool trims = false;
  for (bool found = true; found;) {
    found = TakeOption(name, "_CS", "_CI", ignores_case) || TakeOption(name, "_AS", "_AI", ignores_accents);
    if (!found && !trims) found = trims = TakeSuffix(name, "_RTRIM");
  }
  if (name == "UTF8_BINARY" || name == "UTF8_LCASE") {
    if (ignores_case.has_value() || ignores_accents.has_value()) return std::nullopt;
    return Collation{.kind = name == "UTF8_LCASE" ? Kind::kLowerCase : Kind::kBytes, .ignores_trailing_spaces = trims};
  }
  const auto found =
      std::ranges::find_if(Locales(), [&](const NamedLocale& locale) { return EqualsIgnoreCase(locale.name, name); });
  if (found == Locales().end()) return std::nullopt;
  return Collation{.kind = Kind::kIcu,
                   .ignores_trailing_spaces = trims,
                   .ignores_case = ignores_case.value_or(false),
                   .ignores_accents = ignores_accents.value_or(false),
                   .locale = static_cast<uint16_t>(found - Locales().begin())};
}

void AppendCollations(const DataType& type, std::vector<CollationId>& collations) {
  if (type.Is(TypeId::kString)) collations.push_back(type.collation());
  for (const Field& field : type.fields()) AppendCollations(field.type, collations);
}

DataType TakeCollations(const DataType& type, std::span<const CollationId>& collations) {
  if (type.Is(TypeId::kString)) {
    const CollationId collation = collations.front();
    collations = collations.subspan(1);
    return DataType::String(collation);
  }
  if (type.Is(TypeId::kArray)) return DataType::Array(TakeCollations(type.element(), collations), type.contains_null());
  if (type.Is(TypeId::kMap)) {
    DataType key = TakeCollations(type.key(), collations);
    return DataType::Map(std::move(key), TakeCollations(type.value(), collations), type.contains_null());
  }
  if (!type.Is(TypeId::kStruct)) return type;
  Schema fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = TakeCollations(field.type, collations);
  return DataType::Struct(std::move(fields));
}

}  // namespace

const std::string& Collation::IcuLocale() const { return Locales().at(locale).icu_name; }

CollationId ParseCollation(std::string_view name) {
  std::string upper = AsciiUpper(name);
  if (upper.starts_with(kNamespace)) upper.erase(0, kNamespace.size());
  if (const std::optional<Collation> collation = FindCollation(upper)) return collation->id();
  std::vector<std::string> known;
  for (const CollationId id : ListCollations()) known.push_back(CollationName(id));
  Fail(kInvalidName, "There is no collation {}. The nearest names are {}; SELECT * FROM collations() lists all.",
       QuoteName(name), JoinText(NearestNames(name, known, 3), ", "));
}

std::string CollationName(CollationId id) {
  const Collation collation = Collation::Of(id);
  if (collation.kind == Kind::kIndeterminate) return "null";
  std::string name = collation.kind == Kind::kBytes ? "UTF8_BINARY" : "UTF8_LCASE";
  if (collation.kind == Kind::kIcu) name = Locales().at(collation.locale).name;
  if (collation.ignores_case) name += "_CI";
  if (collation.ignores_accents) name += "_AI";
  if (collation.ignores_trailing_spaces) name += "_RTRIM";
  return name;
}

std::vector<CollationId> ListCollations() {
  std::vector<CollationId> ids;
  for (const std::string_view name : {"UTF8_BINARY", "UTF8_LCASE", "UTF8_BINARY_RTRIM", "UTF8_LCASE_RTRIM"}) {
    ids.push_back(ParseCollation(name));
  }
  for (const NamedLocale& locale : Locales()) {
    for (const char* options : {"", "_AI", "_AI_RTRIM", "_CI", "_CI_AI", "_CI_AI_RTRIM", "_CI_RTRIM", "_RTRIM"}) {
      ids.push_back(ParseCollation(locale.name + options));
    }
  }
  return ids;
}

std::vector<CollationId> CollationsIn(const DataType& type) {
  std::vector<CollationId> collations;
  AppendCollations(type, collations);
  return collations;
}

DataType WithCollations(const DataType& type, std::span<const CollationId> collations) {
  return TakeCollations(type, collations);
}

DataType WithCollation(const DataType& type, CollationId collation) {
  return WithCollations(type, std::vector(CollationsIn(type).size(), collation));
}

}  // namespace firesteel::core
