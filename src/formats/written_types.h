#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "column/data_type.h"

// What the SQL of a type says about its strings beyond the DataType: their lengths, and whether a collation is given.
namespace firesteel::core {

extern const Setting<bool> kCharVarcharAsString;

struct WrittenString {
  enum class Form : uint8_t { kString, kStringCollate, kChar, kVarchar };

  Form form = Form::kString;
  int length = 0;  ///< In characters.

  bool HasLength() const { return form == Form::kChar || form == Form::kVarchar; }
};

struct WrittenType {
  DataType type;
  std::vector<WrittenString> strings;  ///< One for each string in `type`, in order.

  bool HasLengths() const;

  /// `type`, with `collation` for each STRING that names none.
  DataType WithDefaultCollation(CollationId collation) const;

  /// As DataType's, but with CHAR(n) and VARCHAR(n). ParseWrittenType reads both.
  std::string ToString() const;
  std::string ToSql() const;
};

/// These take what ParseType and ParseSchema do. A schema gives a struct.
WrittenType ParseWrittenType(std::string_view text);
WrittenType ParseWrittenSchema(std::string_view text);

/// For a valid schema or type, as SQL or JSON, that is not a table's: nothing would enforce a length there. Throws if
/// it has one, unless kCharVarcharAsString is set.
void RefuseLengths(std::string_view text, const Settings& settings);

}  // namespace firesteel::core
