#include "formats/json/member_leads.h"

#include <algorithm>

namespace firesteel::core {
namespace {

constexpr size_t kMostOtherLeads = 4096;
constexpr size_t kMostLeadBytes = 512;

/// The size of the lead that `text` starts with, or 0.
size_t MeasureLead(std::string_view text, bool is_first) {
  size_t place = 0;
  const auto skip_blanks = [&] {
    while (place < text.size() && (text[place] == ' ' || text[place] == '\t')) ++place;
  };
  const auto take = [&](char wanted) {
    const bool is_there = place < text.size() && text[place] == wanted;
    place += is_there ? 1 : 0;
    if (is_there && wanted != '"') skip_blanks();
    return is_there;
  };
  skip_blanks();
  if (is_first && !take('{')) return 0;
  if (place < text.size() && text[place] == '}') return place + 1;
  if ((!is_first && !take(',')) || !take('"')) return 0;
  while (place < text.size() && text[place] != '"') place += text[place] == '\\' ? 2 : 1;
  if (!take('"')) return 0;
  skip_blanks();
  return take(':') ? place : 0;
}

}  // namespace

MemberLeads::MemberLeads(std::span<const Field> fields, const JsonDialect& dialect) : keys_(dialect) {
  for (uint32_t index = 0; index < fields.size(); ++index) fields_.emplace(fields[index].name, index);
  // No UTF-8 has this byte.
  unknown_ = {.head = {'\xFF'}, .head_mask = 1};
  start_.next = &unknown_;
}

MemberLead* MemberLeads::Follow(MemberLead& previous, std::string_view text) {
  text = text.substr(0, MeasureLead(text.substr(0, kMostLeadBytes), &previous == &start_));
  const auto known = by_text_.find(text);
  MemberLead* const lead = known != by_text_.end() ? known->second : Add(text);
  if (lead != nullptr) previous.next = lead;
  return lead;
}

MemberLead* MemberLeads::Add(std::string_view text) {
  // A field may come first or later, and with or without blanks.
  if (text.empty() || leads_.size() > (4 * fields_.size()) + kMostOtherLeads) return nullptr;
  MemberLead lead{.next = &unknown_, .text = std::string(text)};
  lead.head_mask = static_cast<uint32_t>((uint64_t{1} << text.copy(lead.head.data(), lead.head.size())) - 1);
  if (!text.ends_with('}')) {
    const JsonNode& key = keys_.Parse(text.substr(text.find('"')));
    if (!key.Is(JsonKind::kString)) return nullptr;
    const auto field = fields_.find(std::string(key.text()));
    lead.field = field == fields_.end() ? MemberLead::kOtherKey : field->second;
  }
  MemberLead& kept = leads_.emplace_back(std::move(lead));
  by_text_.emplace(kept.text, &kept);
  return &kept;
}

}  // namespace firesteel::core
