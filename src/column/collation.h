#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/data_type.h"

// What collations there are, their names, and their places in types. collator.h compares by them.
namespace firesteel::core {

/// What a CollationId stands for.
struct Collation {
  enum class Kind : uint8_t {
    kBytes,          ///< UTF8_BINARY
    kLowerCase,      ///< UTF8_LCASE
    kIndeterminate,  ///< Of a value made from strings with different collations. It cannot be compared.
    kIcu,
  };

  Kind kind = Kind::kBytes;
  bool ignores_trailing_spaces = false;
  // For kIcu only.
  bool ignores_case = false;
  bool ignores_accents = false;
  uint16_t locale = 0;  ///< 0 is UNICODE, and the rest count ICU's locales in the order of their names.

  static constexpr Collation Of(CollationId id) {
    const auto bits = static_cast<unsigned>(id);
    return {.kind = static_cast<Kind>(bits & 3U),
            .ignores_trailing_spaces = (bits & 4U) != 0,
            .ignores_case = (bits & 8U) != 0,
            .ignores_accents = (bits & 16U) != 0,
            .locale = static_cast<uint16_t>(bits >> 5U)};
  }

  constexpr CollationId id() const {
    return static_cast<CollationId>(static_cast<unsigned>(kind) | (ignores_trailing_spaces ? 4U : 0U) |
                                    (ignores_case ? 8U : 0U) | (ignores_accents ? 16U : 0U) | (unsigned{locale} << 5U));
  }

  /// ICU's name for the locale: "sr_Cyrl_RS". Empty if there is none.
  const std::string& IcuLocale() const;
};

inline constexpr CollationId kLowerCaseCollation = Collation{.kind = Collation::Kind::kLowerCase}.id();
inline constexpr CollationId kIndeterminateCollation = Collation{.kind = Collation::Kind::kIndeterminate}.id();

/// "unicode_ci" or "SYSTEM.BUILTIN.de_AUT_AI", in any case. Throws if there is no such collation.
CollationId ParseCollation(std::string_view name);

/// As Spark spells it: "UTF8_LCASE", "de_AUT_CI_AI_RTRIM".
std::string CollationName(CollationId id);

std::vector<CollationId> ListCollations();

/// Of each string in `type`, in the order in which the type is written.
std::vector<CollationId> CollationsIn(const DataType& type);

/// `type` with one of `collations` for each string in it.
DataType WithCollations(const DataType& type, std::span<const CollationId> collations);

/// `type` with one collation for every string in it.
DataType WithCollation(const DataType& type, CollationId collation);

inline DataType WithoutCollations(const DataType& type) {
  return type.IsCollated() ? WithCollation(type, CollationId::kBinary) : type;
}

/// Whether SlotsEqual and SlotLess compare values of this type. CompareRows and EncodedKeys take any type.
inline bool ComparesBySlots(const DataType& type) { return !type.IsNested() && !type.IsCollated(); }

}  // namespace firesteel::core
