#include "sql/default_collation.h"

#include "column/collation.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCollationOfDatabase{"UNSUPPORTED_FEATURE.SCHEMA_LEVEL_COLLATIONS", "0A000", ErrorKind::kParse};

}  // namespace

std::optional<std::string> AcceptDefaultCollation(Cursor& sql) {
  if (!sql.Accept({"DEFAULT", "COLLATION"})) return std::nullopt;
  return CollationName(ParseCollation(JoinText(ParseNameParts(sql), ".")));
}

void RefuseDefaultCollation(Cursor& sql) {
  if (!sql.At({"DEFAULT", "COLLATION"})) return;
  FailAt(sql.OriginOf(sql.Peek()), kCollationOfDatabase, "A database has no collation. Give its tables and views one.");
}

}  // namespace firesteel::core
