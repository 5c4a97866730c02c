#pragma once

#include <optional>
#include <span>
#include <string>

#include "analyzer/expr_binder.h"

namespace firesteel::core {

/// What a name that starts with _metadata means where no column has that name. Nothing unless the input reads files.
std::optional<Term> FindFileMetadata(const ExprBinder& binder, std::span<const std::string> parts,
                                     const Origin& origin);

}  // namespace firesteel::core
