#include "formats/xml/variants.h"

#include <algorithm>
#include <ranges>

#include "formats/decimals.h"

namespace firesteel::core::xml {
namespace {

struct Member {
  std::string_view key;
  std::string identity;    ///< Equal for keys that count as the same.
  pugi::xml_node element;  ///< Null for text.
  std::string_view text;
};

}  // namespace

std::string_view VariantReader::ReadElement(pugi::xml_node element, const ReadOptions& options) {
  builder_.Clear();
  attribute_keys_.clear();
  AddElement(element, options);
  return builder_.Finish();
}

std::string_view VariantReader::ReadText(std::string_view text, const ReadOptions& options) {
  builder_.Clear();
  AddText(text, options);
  return builder_.Finish();
}

void VariantReader::AddElement(pugi::xml_node element, const ReadOptions& options) {
  BudgetVector<Member> members;
  const auto note = [&](std::string_view key, pugi::xml_node child, std::string_view text) {
    members.push_back({key, options.is_case_sensitive ? std::string(key) : AsciiLower(key), child, text});
  };
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (options.excludes_attributes) break;
    note(attribute_keys_.emplace_back(options.attribute_prefix + attribute.name()), {}, attribute.value());
  }
  for (const pugi::xml_node child : element.children()) {
    if (!IsText(child)) {
      note(child.name(), child, {});
    } else if (!Trim(child.value()).empty()) {
      note(options.value_tag, {}, child.value());
    }
  }
  const auto add = [&](const Member& member) {
    member.element ? AddElement(member.element, options) : AddText(member.text, options);
  };
  if (members.empty()) return builder_.AddNull();
  if (members.size() == 1 && members.front().key == options.value_tag) return add(members.front());

  std::ranges::stable_sort(members, {}, &Member::identity);
  const VariantBuilder::Mark object = builder_.Open();
  const auto same_key = [](const Member& left, const Member& right) { return left.identity == right.identity; };
  for (const auto values : std::views::chunk_by(members, same_key)) {
    builder_.StartMember(values.front().key);
    const VariantBuilder::Mark array = builder_.Open();
    for (const Member& value : values) {
      if (values.size() > 1) builder_.StartElement();
      add(value);
    }
    if (values.size() > 1) builder_.CloseArray(array);
  }
  Check(builder_.CloseObject(object), "equal keys were gathered");
}

void VariantReader::AddText(std::string_view text, const ReadOptions& options) {
  const std::optional<std::string_view> value = options.ValueOf(text);
  if (!value) return builder_.AddNull();
  if (const std::optional<bool> boolean = ReadBoolean(*value)) return builder_.AddBoolean(*boolean);
  if (const std::optional<int64_t> integer = ParseInteger(*value)) return builder_.AddInteger(*integer);
  std::string digits(*value);
  std::erase(digits, ',');
  if (const auto decimal = ParseDecimalLiteral(digits)) return builder_.AddDecimal(decimal->unscaled, decimal->scale);
  builder_.AddString(*value);
}

}  // namespace firesteel::core::xml
