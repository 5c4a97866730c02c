#pragma once

#include <string_view>
#include <type_traits>
#include <vector>

#include "firesteel/rdd/lineage.h"

// Elements as the rows of a DataFrame. Each number or string in an element is a column, in order.
namespace firesteel::detail {

template <typename T>
constexpr std::string_view sqlTypeOf() {
  static_assert(Text<T> || std::same_as<T, bool> || (std::is_signed_v<T> && !std::same_as<T, char> && sizeof(T) <= 8),
                "A column is a bool, a signed integer, a float, a double or a string, or an optional of one.");
  if (Text<T>) return "string";
  if (std::same_as<T, bool>) return "boolean";
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float" : "double";
  if (sizeof(T) <= 2) return sizeof(T) == 1 ? "tinyint" : "smallint";
  return sizeof(T) == 4 ? "int" : "bigint";
}

template <typename T>
void forEachColumn(T& element, const auto& visit) {
  if constexpr (Record<T>) {
    forEachField(element, [&](auto& field) { forEachColumn(field, visit); });
  } else {
    visit(element);
  }
}

template <typename T>
std::vector<ColumnType> columnTypesOf() {
  std::vector<ColumnType> types;
  T element{};
  forEachColumn(element, [&]<typename Cell>(Cell& /*cell*/) {
    if constexpr (kIsOptional<Cell>) {
      types.push_back({sqlTypeOf<typename Cell::value_type>(), true});
    } else {
      types.push_back({sqlTypeOf<Cell>(), false});
    }
  });
  return types;
}

/// Reads blocks in which every column is encoded as an optional.
template <typename T>
struct Rows {
  void operator()(Task& task, const auto& emit) const {
    T element{};
    task.read(0, task.partition(), [&](std::string_view block) {
      for (Reader in(block); !in.empty() && !task.stopped();) {
        forEachColumn(element, [&]<typename Cell>(Cell& cell) {
          if (!kIsOptional<Cell> && in.read(1).front() == 0)
            failArgument("A column has a NULL. Read it as an optional.");
          decode(in, cell);
        });
        emit(std::as_const(element));
      }
    });
  }
};

}  // namespace firesteel::detail
