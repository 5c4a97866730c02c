#include "sources/parquet/shredding.h"

#include <limits>
#include <numeric>

#include "column/variant.h"

namespace firesteel::core::parquet_files {
namespace {

/// For an entry that ends above this point, in a NULL or an empty list.
constexpr uint32_t kNoRow = std::numeric_limits<uint32_t>::max();

/// The entries so far, and the row of the vector at hand that each leads to.
struct Descent {
  Entries entries;
  BudgetVector<uint32_t> rows;
  int16_t lists_entered = 0;

  void Add(uint32_t row, int definition, int repetition) {
    rows.push_back(row);
    entries.definitions.push_back(static_cast<int16_t>(definition));
    entries.repetitions.push_back(static_cast<int16_t>(repetition));
  }
};

void StopAtNulls(const Field& field, const Vector& flat, Descent& descent) {
  const uint8_t* const nulls = flat.nulls();
  for (size_t entry = 0; entry < descent.rows.size(); ++entry) {
    uint32_t& row = descent.rows[entry];
    if (row == kNoRow) continue;
    if (nulls != nullptr && nulls[row] != 0) {
      Check(field.nullable, "a field that cannot be NULL is not");
      row = kNoRow;
    } else if (field.nullable) {
      ++descent.entries.definitions[entry];
    }
  }
}

Descent EnterLists(const Vector& lists, const Descent& outer) {
  Descent inner{.lists_entered = static_cast<int16_t>(outer.lists_entered + 1)};
  for (size_t entry = 0; entry < outer.rows.size(); ++entry) {
    const int definition = outer.entries.definitions[entry];
    const int repetition = outer.entries.repetitions[entry];
    const ListEntry list = outer.rows[entry] == kNoRow ? ListEntry{} : lists.values<ListEntry>()[outer.rows[entry]];
    if (list.size == 0) inner.Add(kNoRow, definition, repetition);
    for (uint32_t index = 0; index < list.size; ++index) {
      inner.Add(list.offset + index, definition + 1, index == 0 ? repetition : inner.lists_entered);
    }
  }
  return inner;
}

void Descend(const Field& field, const Vector& values, Descent descent, const LeafCallback& write) {
  if (field.type.Is(TypeId::kVariant)) {
    Descend({field.name, VariantStructType(), field.nullable}, VariantsToStructs(values), std::move(descent), write);
    return;
  }
  const Vector flat = values.Flatten();
  StopAtNulls(field, flat, descent);
  if (field.type.Is(TypeId::kStruct)) {
    for (size_t index = 0; index < field.type.fields().size(); ++index) {
      Descend(field.type.fields()[index], flat.child(index), descent, write);
    }
  } else if (field.type.IsNested()) {
    Descend(field.type.fields().front(), flat.child(), EnterLists(flat, descent), write);
  } else {
    std::erase(descent.rows, kNoRow);
    write(descent.entries, flat.Select(Selection(std::move(descent.rows))).Flatten());
  }
}

}  // namespace

void Shred(const Field& column, const Vector& values, const LeafCallback& write) {
  Descent descent;
  if (!column.type.IsNested() && !column.type.Is(TypeId::kVariant) && !values.MayHaveNulls()) {
    descent.entries.definitions.assign(values.size(), column.nullable ? 1 : 0);
    write(descent.entries, values.Flatten());
    return;
  }
  descent.rows.resize(values.size());
  std::iota(descent.rows.begin(), descent.rows.end(), 0);
  descent.entries.definitions.assign(values.size(), 0);
  descent.entries.repetitions.assign(values.size(), 0);
  Descend(column, values, std::move(descent), write);
}

}  // namespace firesteel::core::parquet_files
