#include "functions/collations/traits.h"

#include <algorithm>
#include <initializer_list>
#include <unordered_map>

#include "functions/collations/kernels.h"

namespace firesteel::core {
namespace {

using enum AcceptedCollations;
using TraitsByName = std::unordered_map<std::string_view, CollationTraits>;

void Add(TraitsByName& table, std::initializer_list<std::string_view> names, const CollationTraits& traits) {
  for (const std::string_view name : names) table.emplace(name, traits);
}

void AddSharing(TraitsByName& table) {
  Add(table, {"=", "!=", "<=>", "<", "<=", ">", ">=", "in"}, {.groups = "a", .accepts = kDeterminate});
  Add(table, {"if", "when", "coalesce", "greatest", "least", "concat", "concat_ws", "mask"}, {.groups = "a"});
  Add(table, {"array", "array_append", "array_contains", "array_except", "array_intersect"}, {.groups = "a"});
  Add(table, {"array_join", "array_position", "array_remove", "array_union", "arrays_overlap"}, {.groups = "a"});
  Add(table, {"levenshtein", "overlay", "to_number", "try_to_number"}, {.groups = "aa-"});
  Add(table, {"lpad", "rpad", "lag", "lead"}, {.groups = "a-a"});
  Add(table, {"elt"}, {.groups = "-a"});
  Add(table, {"map"}, {.groups = "ab*"});
}

void AddSearches(TraitsByName& table) {
  Add(table, {"contains", "startswith", "endswith"}, {"a", kSearchable, CollatedPredicate});
  Add(table, {"instr", "locate"}, {"aa-", kSearchable, CollatedPosition});
  Add(table, {"replace"}, {"a", kSearchable, CollatedReplace});
  Add(table, {"substring_index"}, {"aa-", kSearchable, CollatedSubstringIndex});
  Add(table, {"split_part"}, {"aa-", kSearchable, CollatedSplitPart});
  Add(table, {"split_text"}, {"aa-", kAny, CollatedSplitText});
  Add(table, {"translate"}, {"a", kSearchable, CollatedTranslate});
  Add(table, {"trim", "ltrim", "rtrim"}, {"a", kSearchable, CollatedTrim});
  Add(table, {"btrim"}, {.groups = "a", .accepts = kSearchable, .kernel = CollatedTrim, .shows_collations = false});
  Add(table, {"find_in_set"}, {"a", kDeterminate, CollatedFindInSet});
  Add(table, {"str_to_map"}, {"a", kSearchable});
  Add(table, {"upper", "lower", "initcap"}, {"-", kDeterminate, CollatedLetterCase});
}

void AddPatterns(TraitsByName& table) {
  Add(table, {"like"}, {"-", kBinaryOrLowerCase, CaseInsensitiveLike});
  Add(table, {"ilike"}, {"-", kBinaryOrLowerCase});
  Add(table,
      {"rlike", "split", "regexp_count", "regexp_extract", "regexp_extract_all", "regexp_instr", "regexp_substr"},
      {"-", kBinaryOrLowerCase, CaseInsensitiveRegex});
  Add(table, {"regexp_replace"}, {"aaa-", kBinaryOrLowerCase, CaseInsensitiveRegex});
}

void AddNewStrings(TraitsByName& table) {
  const CollationTraits traits{.makes_new_strings = true};
  Add(table, {"soundex", "quote", "url_encode", "url_decode", "try_url_decode", "parse_url", "try_parse_url"}, traits);
  Add(table, {"get_json_object", "json_object_keys", "from_json", "to_json", "schema_of_json"}, traits);
  Add(table, {"from_csv", "to_csv", "schema_of_csv", "from_xml", "to_xml", "schema_of_xml"}, traits);
  Add(table, {"xpath", "xpath_string", "typeof"}, traits);
}

TraitsByName MakeTable() {
  TraitsByName table;
  AddSharing(table);
  AddSearches(table);
  AddPatterns(table);
  AddNewStrings(table);
  return table;
}

}  // namespace

char CollationTraits::GroupOf(size_t argument) const {
  if (groups.ends_with('*')) return groups[argument % (groups.size() - 1)];
  return groups[std::min(argument, groups.size() - 1)];
}

const CollationTraits& CollationTraitsOf(const Function& function) {
  static const TraitsByName kTable = MakeTable();
  static const CollationTraits kNone;
  for (const std::string_view name : function.names) {
    if (const auto found = kTable.find(name); found != kTable.end()) return found->second;
  }
  return kNone;
}

}  // namespace firesteel::core
