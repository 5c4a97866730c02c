#pragma once

#include <optional>
#include <span>
#include <string>

#include "analyzer/expr_binder.h"

// The hidden column _metadata. No scan has it until an expression names it: the name is bound to a column id that tells
// which scan is meant, and once the node is built, that scan and the projections above it are made to give the column.
namespace firesteel::core {

/// What a name such as _metadata.file_name or t._metadata means where no column has it. Nothing unless the input reads
/// files.
std::optional<Term> FindFileMetadata(const ExprBinder& binder, std::span<const std::string> parts,
                                     const Origin& origin);

bool NamesFileMetadata(std::span<const std::string> parts, bool case_sensitive);
bool IsFileMetadata(ColumnId id);

/// Makes the inputs of each node give the _metadata that it reads.
PlanPtr SupplyFileMetadata(const PlanPtr& plan, QueryContext& context);

}  // namespace firesteel::core
