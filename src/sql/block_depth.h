#pragma once

#include "sql/lexer.h"

namespace firesteel::core {

/// Follows BEGIN and END through a run of statements without parsing them, to tell which semicolons end one.
class BlockDepth {
 public:
  /// Call for each token in turn.
  void Pass(const Token& token);

  bool is_inside() const { return depth_ > 0; }

 private:
  int depth_ = 0;
  Token previous_;
  bool after_end_ = false;   ///< Whether the previous token is an END that starts a step.
  bool in_handler_ = false;  ///< Between HANDLER and the statement that it runs.
};

}  // namespace firesteel::core
