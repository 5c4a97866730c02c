#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "column/data_type.h"
#include "formats/json/tape.h"

namespace firesteel::core {

/// The text of an object that leads from one value to the next, such as `, "id": `, or to the object's end. A file has
/// few of them, in a steady order, so one comparison takes the place of parsing and looking up a key.
struct MemberLead {
  static constexpr uint32_t kOtherKey = std::numeric_limits<uint32_t>::max() - 1;
  static constexpr uint32_t kEnd = kOtherKey + 1;
  static constexpr size_t kHeadBytes = 32;

  std::array<char, kHeadBytes> head{};  ///< The start of `text`.
  uint32_t head_mask = 0;               ///< A bit for each byte of it that is used.
  uint32_t field = kEnd;
  MemberLead* next = nullptr;  ///< The one that followed it last.
  std::string text;
};

/// The leads seen so far. Belongs to one thread.
class MemberLeads {
 public:
  MemberLeads(std::span<const Field> fields, const JsonDialect& dialect);
  MemberLeads(const MemberLeads&) = delete;
  MemberLeads& operator=(const MemberLeads&) = delete;

  /// Stands before an object's first lead.
  MemberLead& start() { return start_; }

  /// The lead at the start of `text`, which becomes the next of `previous`. nullptr for text that is wrong or unusual,
  /// and once there are too many leads.
  MemberLead* Follow(MemberLead& previous, std::string_view text);

 private:
  MemberLead* Add(std::string_view text);

  std::unordered_map<std::string, uint32_t> fields_;
  JsonTape keys_;
  MemberLead unknown_;  ///< It is the next of each new lead, and matches nothing.
  MemberLead start_;
  std::deque<MemberLead> leads_;
  std::unordered_map<std::string_view, MemberLead*> by_text_;
};

}  // namespace firesteel::core
