#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "column/vector_builder.h"
#include "formats/xml/document.h"
#include "formats/xml/options.h"
#include "formats/xml/variants.h"

namespace firesteel::core::xml {

/// Reads one element at a time as a struct or a VARIANT. Belongs to one thread.
class RecordReader {
 public:
  using BinaryParser = std::function<std::optional<std::string>(std::string_view text)>;

  /// Throws if `type` has a part that XML cannot give.
  RecordReader(DataType type, ReadOptions options, BinaryParser parse_binary);

  /// Appends one row, and gives whether the record is well-formed and fits. If not, the row has the fields that came
  /// before the fault, and the text in the corrupt-record column. A VARIANT is NULL then.
  bool Read(std::string_view record, VectorBuilder& rows);

 private:
  /// A value on its way to the builder, which could not take back the start of a record that turns out not to fit.
  struct Cell {
    bool is_null = true;
    uint32_t first = 0;  ///< A struct's fields are the cells from here on. A list's elements are chained from here.
    uint32_t last = 0;
    uint32_t next = 0;  ///< Cell 0 is the record, so it ends a chain.
    Int128 integer = 0;
    double floating = 0;
    std::string_view text;
  };
  using Outcome = std::optional<Cell>;  ///< Nothing if the value does not fit.

  Cell NewStruct(size_t fields);
  void AddElement(Cell& list, const Cell& element);
  std::optional<size_t> FindField(const DataType& type, std::string_view prefix, std::string_view name) const;

  bool ReadFields(pugi::xml_node element, const DataType& type, uint32_t first);
  bool ReadChild(pugi::xml_node child, const DataType& type, uint32_t first);
  template <typename Reader>
  bool ReadInto(size_t cell, const DataType& type, const Reader& read);
  Outcome ReadElement(pugi::xml_node element, const DataType& type);
  Outcome ReadMap(pugi::xml_node element, const DataType& value_type);
  Outcome ReadText(std::string_view text, const DataType& type);
  Cell Keep(std::string bytes);
  std::string_view InnerText(pugi::xml_node element);
  void Append(const Cell& cell, VectorBuilder& builder) const;

  DataType type_;
  ReadOptions options_;
  BinaryParser parse_binary_;
  std::optional<size_t> corrupt_column_;
  Document document_;
  VariantReader variants_;
  BudgetVector<Cell> cells_;
  std::deque<std::string> made_texts_;
};

}  // namespace firesteel::core::xml
