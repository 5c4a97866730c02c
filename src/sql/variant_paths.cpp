#include "sql/variant_paths.h"

#include <algorithm>
#include <string>
#include <utility>

#include "formats/numbers.h"
#include "functions/variant/path.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

/// Other subscripts, such as [i + 1], are no part of a path.
bool AtPathSubscript(Cursor& sql) {
  if (!sql.At("[") || !sql.Peek(2).Is("]")) return false;
  return sql.Peek(1).kind == TokenKind::kString || std::ranges::all_of(sql.Peek(1).text, IsDigit);
}

std::string ParsePathSubscript(Cursor& sql) {
  sql.Expect("[");
  std::string key = sql.Peek().kind == TokenKind::kString ? ParseOneString(sql) : "";
  if (sql.Peek().kind == TokenKind::kNumber) {
    key = sql.Take().text;
  } else {
    key = Format("{0}{1}{0}", key.contains('\'') ? '"' : '\'', key);
  }
  sql.Expect("]");
  return Format("[{}]", key);
}

}  // namespace

ExprPtr ParseVariantPath(Cursor& sql, ExprPtr variant, uint32_t begin) {
  std::string path = "$" + (AtPathSubscript(sql) ? ParsePathSubscript(sql) : "." + ParseName(sql));
  while (AtPathSubscript(sql) || sql.At(".")) path += sql.Accept(".") ? "." + ParseName(sql) : ParsePathSubscript(sql);

  const Origin origin = sql.Since(begin);
  const std::optional<std::string> name = WithOrigin(origin, [&] { return VariantPath(path).LastName(); });
  ExprPtr call =
      MakeUnresolvedCall("variant_get", {std::move(variant), MakeLiteral(Value::String(path), origin)}, origin);
  return name ? MakeUnresolved(Alias{.names = {*name}}, {std::move(call)}, origin) : call;
}

bool IsVariantPath(const Expr& alias) {
  const auto* call = alias.child()->As<UnresolvedCall>();
  return call != nullptr && call->name == "variant_get" && alias.origin().end == alias.child()->origin().end;
}

}  // namespace firesteel::core
