// pugixml lets through some text that is not well-formed, which Spark rejects. The checks here add that.
#include "formats/xml/document.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <vector>

#include "base/memory.h"
#include "formats/utf8.h"

namespace firesteel::core::xml {
namespace {

constexpr std::string_view kBadReference = "an & starts no reference to a character or to one of the five entities";

/// pugixml does not say how much it frees, so each block starts with its size.
constexpr size_t kBlockHeader = 16;

void* AllocateBlock(size_t size) {
  size += kBlockHeader;
  auto* block = static_cast<char*>(MemoryBudget::Allocate(size));
  std::memcpy(block, &size, sizeof(size));
  return block + kBlockHeader;
}

void FreeBlock(void* memory) {
  char* block = static_cast<char*>(memory) - kBlockHeader;
  size_t size = 0;
  std::memcpy(&size, block, sizeof(size));
  MemoryBudget::Free(block, size);
}

[[maybe_unused]] const bool kUsesBudget = (pugi::set_memory_management_functions(AllocateBlock, FreeBlock), true);

/// `name` is what stands between & and ;.
std::optional<uint32_t> ReferencedCharacter(std::string_view name) {
  constexpr auto kEntities = std::to_array<std::pair<std::string_view, char>>(
      {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}});
  for (const auto& [entity, character] : kEntities) {
    if (name == entity) return character;
  }
  if (!name.starts_with('#')) return std::nullopt;
  const bool is_hex = name.starts_with("#x");
  const char* end = name.data() + name.size();
  uint32_t code = 0;
  if (std::from_chars(name.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 10).ptr != end) return std::nullopt;
  const bool is_allowed = code < ' ' ? !IsForbiddenByte(static_cast<char>(code))
                                     : code <= 0x10FFFF && !U_IS_SURROGATE(code) && code != 0xFFFE && code != 0xFFFF;
  return is_allowed ? std::optional(code) : std::nullopt;
}

bool AppendResolved(std::string_view text, std::string& out) {
  for (size_t start = text.find('&'); start != std::string_view::npos; start = text.find('&')) {
    const size_t end = text.find(';', start);
    if (end == std::string_view::npos) return false;
    const std::optional<uint32_t> code = ReferencedCharacter(text.substr(start + 1, end - start - 1));
    if (!code) return false;
    std::array<char, U8_MAX_LENGTH> bytes{};
    size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, *code);
    out.append(text.substr(0, start)).append(bytes.data(), size);
    text.remove_prefix(end + 1);
  }
  out.append(text);
  return true;
}

bool IsTextOrCdata(pugi::xml_node node) { return IsText(node) || node.type() == pugi::node_cdata; }

/// Replaces the run of text and CDATA that starts at `node` by one node, which it gives. Null for a bad reference.
pugi::xml_node JoinText(pugi::xml_node node, std::string& scratch) {
  const auto is_plain = [](std::string_view text) { return !text.contains('&') && !text.contains("]]>"); };
  if (IsText(node) && !IsTextOrCdata(node.next_sibling()) && is_plain(node.value())) return node;
  pugi::xml_node parent = node.parent();
  pugi::xml_node joined = parent.insert_child_before(pugi::node_pcdata, node);
  scratch.clear();
  for (; IsTextOrCdata(node); node = joined.next_sibling()) {
    const std::string_view text = node.value();
    if (!IsText(node)) {
      scratch.append(text);
    } else if (text.contains("]]>") || !AppendResolved(text, scratch)) {
      return {};
    }
    parent.remove_child(node);
  }
  joined.set_value(scratch);
  return joined;
}

bool RepeatsAnAttribute(pugi::xml_node element) {
  if (element.first_attribute() == element.last_attribute()) return false;
  BudgetVector<std::string_view> names;
  for (const pugi::xml_attribute attribute : element.attributes()) names.emplace_back(attribute.name());
  std::ranges::sort(names);
  return std::ranges::adjacent_find(names) != names.end();
}

void DropPrefix(auto named) {
  const std::string_view name = named.name();
  const size_t colon = name.rfind(':');
  if (colon != std::string_view::npos) named.set_name(std::string(name.substr(colon + 1)));
}

void DropPrefixesBelow(pugi::xml_node element, bool of_declarations) {
  DropPrefix(element);
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (of_declarations || !std::string_view(attribute.name()).starts_with("xmlns:")) DropPrefix(attribute);
  }
  for (const pugi::xml_node child : element.children()) {
    if (child.type() == pugi::node_element) DropPrefixesBelow(child, of_declarations);
  }
}

}  // namespace

std::optional<std::string_view> Document::Parse(std::string_view text, Use use) {
  std::string repaired;
  if (!IsValidUtf8(text)) text = repaired = RepairUtf8(text);
  if (std::ranges::count_if(text, IsForbiddenByte) > 0) return "it holds a control character";
  unsigned options = pugi::parse_cdata | pugi::parse_ws_pcdata | pugi::parse_eol | pugi::parse_wconv_attribute |
                     pugi::parse_fragment | pugi::parse_declaration;
  if (use == Use::kXPath) options |= pugi::parse_comments | pugi::parse_pi;
  const pugi::xml_parse_result result = tree_.load_buffer(text.data(), text.size(), options, pugi::encoding_utf8);
  if (!result) return result.description();
  return CheckTopLevel(text, use).or_else([&] { return Resolve(root(), 1); });
}

std::optional<std::string_view> Document::CheckTopLevel(std::string_view text, Use use) {
  const pugi::xml_node element = root();
  if (!element) return "it has no element";
  for (pugi::xml_node next = tree_.first_child(); next;) {
    const pugi::xml_node node = std::exchange(next, next.next_sibling());
    if (node == element && use == Use::kRecord) break;
    if (node.type() == pugi::node_element && node != element) return "it has several roots";
    if (IsTextOrCdata(node) && !Trim(node.value()).empty()) return "it has text outside the root";
    if (node.type() == pugi::node_declaration && !text.starts_with("<?xml")) return "its declaration is not first";
    if (IsTextOrCdata(node) || node.type() == pugi::node_declaration) tree_.remove_child(node);
  }
  return std::nullopt;
}

std::optional<std::string_view> Document::Resolve(pugi::xml_node element, size_t depth) {
  static_assert(kMaxDepth == 1000);
  if (depth > kMaxDepth) return "its elements nest more than 1000 deep";
  if (RepeatsAnAttribute(element)) return "an element has an attribute twice";
  for (pugi::xml_attribute attribute : element.attributes()) {
    const std::string_view value = attribute.value();
    if (value.contains('<')) return "an attribute holds a <";
    if (!value.contains('&')) continue;
    scratch_.clear();
    if (!AppendResolved(value, scratch_)) return kBadReference;
    attribute.set_value(scratch_);
  }
  for (pugi::xml_node child = element.first_child(); child; child = child.next_sibling()) {
    if (IsTextOrCdata(child)) {
      child = JoinText(child, scratch_);
      if (!child) return kBadReference;
    } else if (child.type() == pugi::node_element) {
      if (const std::optional<std::string_view> fault = Resolve(child, depth + 1)) return fault;
    }
  }
  return std::nullopt;
}

void Document::DropPrefixes(bool of_declarations) { DropPrefixesBelow(root(), of_declarations); }

bool IsPlainName(std::string_view name) {
  const auto may_start = [](char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           static_cast<uint8_t>(byte) >= 0x80;
  };
  const auto may_follow = [&](char byte) {
    return may_start(byte) || (byte >= '0' && byte <= '9') || byte == '-' || byte == '.';
  };
  return !name.empty() && may_start(name.front()) && std::ranges::all_of(name, may_follow);
}

}  // namespace firesteel::core::xml
