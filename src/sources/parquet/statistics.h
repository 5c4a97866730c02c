#pragma once

#include <cstdint>
#include <vector>

#include "plan/expr.h"
#include "sources/parquet/column_reader.h"

namespace parquet {
class RowGroupPageIndexReader;
}

// Finds rows that cannot pass a predicate from the least and greatest values that a file notes. The predicate reads one
// column, which is the leaf given and has the type `wanted`.
namespace firesteel::core::parquet_files {

struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

/// Whether statistics could ever rule a row out.
bool CanUseStatistics(const Expr& predicate);

bool RowGroupMayMatch(const RowGroup& group, const FileColumn& leaf, const DataType& wanted, const Expr& predicate);

/// The rows of the pages that cannot match, if the column has a page index.
std::vector<RowRange> PagesRuledOut(const RowGroup& group, ::parquet::RowGroupPageIndexReader& index,
                                    const FileColumn& leaf, const DataType& wanted, const Expr& predicate);

}  // namespace firesteel::core::parquet_files
