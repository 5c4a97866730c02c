#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/csv/field_column.h"
#include "formats/json/member_leads.h"

namespace firesteel::core {

enum class CellKind : uint8_t {
  kAbsent,
  kNull,
  kTrue,
  kFalse,
  kInteger,    ///< Of at most 18 bytes, and not -0.
  kFraction,   ///< Without an exponent.
  kString,     ///< Without escapes.
  kUnescaped,  ///< A string that lies in JsonGrid::unescaped() instead of the text.
  kOnTape,     ///< Any other value.
};

/// A set of kinds.
template <typename... Kinds>
constexpr uint32_t CellKinds(Kinds... kinds) {
  return ((1U << static_cast<uint32_t>(kinds)) | ...);
}

/// The text of a value lies strictly between two places, as in csv::FieldColumn. It is empty for null and on the tape.
struct JsonCell {
  uint32_t before;
  uint32_t end;
  uint32_t tag;  ///< The kind. For kOnTape, plus the place on the tape.

  CellKind kind() const { return static_cast<CellKind>(std::min(tag, static_cast<uint32_t>(CellKind::kOnTape))); }
};

/// Finds the values of some fields in records that are each one object, without making nodes of them. It takes only the
/// usual spelling, and accepts nothing that JsonTape would refuse or read otherwise. Belongs to one thread.
class JsonGrid {
 public:
  JsonGrid(std::span<const Field> fields, const JsonDialect& dialect, bool keeps_sources)
      : width_(fields.size()), leads_(fields, dialect), tape_(dialect, keeps_sources) {}

  /// False if some record is left to JsonTape; nothing else may then be asked. The records are UTF-8, and lie in `text`
  /// in order, after at least 64 bytes and before a line feed.
  bool Read(const Buffer& text, std::span<const std::string_view> records);

  /// An empty record gives no row.
  const BudgetVector<uint32_t>& record_of_row() const { return record_of_row_; }
  size_t rows() const { return record_of_row_.size(); }
  bool has_other_keys() const { return has_other_keys_; }

  /// Whether each value that the field has is of one of these CellKinds, or is null.
  bool HasOnly(size_t field, uint32_t kinds) const {
    return (kinds_[field] & ~(kinds | CellKinds(CellKind::kNull))) == 0;
  }
  bool HasAny(size_t field, uint32_t kinds) const { return (kinds_[field] & kinds) != 0; }

  const JsonCell& At(size_t row, size_t field) const { return cells_[(row * width_) + field]; }
  csv::FieldColumn Column(size_t field) const;

  /// The value as JsonTape would give it, perhaps made in `room`. nullptr if it is absent.
  const JsonNode* NodeOf(const JsonCell& cell, JsonNode& room) const;

  const Buffer& unescaped() const { return unescaped_; }
  const JsonTape& tape() const { return tape_; }

  /// What the scanner, which is compiled for each instruction set, works on.
  struct Work {
    const Buffer& text;
    std::span<const std::string_view> records;
    size_t width;
    MemberLeads& leads;
    JsonTape& tape;
    Buffer& unescaped;
    JsonCell* cells;
    uint32_t* kinds;
    bool& has_other_keys;
  };

 private:
  size_t width_;
  MemberLeads leads_;
  JsonTape tape_;
  const Buffer* text_ = nullptr;
  Buffer unescaped_;
  BudgetVector<uint32_t> record_of_row_;
  BudgetVector<JsonCell> cells_;  ///< Row by row.
  BudgetVector<uint32_t> kinds_;
  bool has_other_keys_ = false;
};

}  // namespace firesteel::core
