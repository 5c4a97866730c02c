#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/settings.h"
#include "column/data_type.h"

// Types as SQL spells them. CHAR(n) and VARCHAR(n) read as STRING. Bad text throws an error that points into it.
namespace firesteel::core {

inline constexpr ErrorClass kParseSyntaxError{"PARSE_SYNTAX_ERROR", "42601", ErrorKind::kParse};

/// "array<struct<a: int>>".
DataType ParseType(std::string_view text, const Settings& settings = {});

/// "a INT, b STRING NOT NULL COMMENT '...'", or a whole STRUCT<...>.
Schema ParseSchema(std::string_view text, const Settings& settings = {});

/// These read from `offset` in a statement, skipping blanks and comments, and move it just past the last token read.
DataType ParseTypeAt(const std::shared_ptr<const std::string>& sql, size_t& offset, const Settings& settings);

/// Columns separated by commas, without the parentheses around them.
Schema ParseColumnsAt(const std::shared_ptr<const std::string>& sql, size_t& offset, const Settings& settings);

}  // namespace firesteel::core
