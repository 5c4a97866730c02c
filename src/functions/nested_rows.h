#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "column/vector_builder.h"
#include "functions/function.h"

// For kernels that take or give arrays and maps, which row_adapter.h does not.
namespace firesteel::core {

inline constexpr ErrorClass kCollectionTooLarge{"COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER", "54000",
                                                ErrorKind::kRuntime};

/// Throws if the lists of one batch cannot have this many elements.
void CheckElementCount(uint64_t elements);

/// Calls `append` to add the result of each row without a NULL argument. The other rows are NULL.
Vector BuildRows(const KernelInput& input, const DataType& type,
                 const std::function<void(size_t row, VectorBuilder& results)>& append);

/// The lists or maps of a vector in any encoding.
class ListReader : public VectorReader<ListEntry> {
 public:
  using VectorReader::VectorReader;

  /// What the entries refer to.
  const Vector& elements() const { return flat().child(); }
};

/// A vector of values chosen from another, or NULL, without copying any.
class ValuePicker {
 public:
  explicit ValuePicker(size_t rows);

  /// Rows that pick nothing are NULL.
  void Pick(size_t row, size_t source_row) {
    source_rows_.mutable_data<uint32_t>()[row] = static_cast<uint32_t>(source_row);
    nulls_.mutable_data<uint8_t>()[row] = 0;
  }

  Vector Finish(const Vector& source) const;

 private:
  size_t rows_;
  Buffer source_rows_;
  Buffer nulls_;
};

/// The source rows that make up the lists of a result, one list after another.
using PickedElements = BudgetVector<uint32_t>;

/// Lists of elements chosen from `source`, without copying any. `pick` appends the elements of one row, or returns
/// false for NULL. Rows with a 1 in `nulls`, which may not exist, are NULL without being asked.
Vector PickLists(const DataType& type, size_t rows, const Buffer& nulls, const Vector& source,
                 const std::function<bool(size_t row, PickedElements& picked)>& pick);

}  // namespace firesteel::core
