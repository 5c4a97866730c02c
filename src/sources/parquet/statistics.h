#pragma once

#include <cstdint>
#include <vector>

#include "plan/expr.h"
#include "sources/parquet/column_reader.h"
#include "sources/zones.h"

namespace parquet {
class RowGroupPageIndexReader;
}

// Finds rows that cannot pass a predicate from the least and greatest values that a file notes. The predicate reads one
// column, which is the leaf given and has the type `wanted`.
namespace firesteel::core::parquet_files {

bool RowGroupMayMatch(const RowGroup& group, const FileColumn& leaf, const DataType& wanted, const Expr& predicate);

/// The rows of the pages that cannot match, if the column has a page index.
std::vector<RowRange> PagesRuledOut(const RowGroup& group, ::parquet::RowGroupPageIndexReader& index,
                                    const FileColumn& leaf, const DataType& wanted, const Expr& predicate);

}  // namespace firesteel::core::parquet_files
