#include "sql/block_depth.h"

#include "sql/cursor.h"

namespace firesteel::core {

void BlockDepth::Pass(const Token& token) {
  // Only the word after END tells what it ends.
  if (after_end_ && !IsAnyOf(token, {"IF", "CASE", "WHILE", "REPEAT", "LOOP", "FOR"})) --depth_;
  const bool follows_step = previous_.kind == TokenKind::kEnd || previous_.Is(";");
  const bool follows_keyword = IsAnyOf(previous_, {":", "BEGIN", "ATOMIC", "THEN", "ELSE", "DO", "LOOP", "REPEAT"});
  if (token.Is("BEGIN") && (follows_step || (is_inside() && (follows_keyword || in_handler_)))) ++depth_;
  after_end_ = is_inside() && token.Is("END") && IsAnyOf(previous_, {";", "BEGIN", "ATOMIC"});
  in_handler_ = token.Is("HANDLER") || (in_handler_ && !IsAnyOf(token, {";", "BEGIN"}));
  previous_ = token;
}

}  // namespace firesteel::core
