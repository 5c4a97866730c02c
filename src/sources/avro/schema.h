#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "column/data_type.h"

namespace firesteel::core::avro_files {

enum class Kind : uint8_t {
  kNull,
  kBoolean,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBytes,
  kString,
  kFixed,
  kEnum,
  kArray,
  kMap,
  kRecord,
  kUnion,
};

/// An Avro type, with every name in it replaced by what it stands for.
struct Node {
  Kind kind = Kind::kNull;
  DataType type;             ///< As Spark reads it. Everything in it is nullable.
  bool in_millis = false;    ///< Of a timestamp.
  bool has_members = false;  ///< Of a union: it is a struct, with a field for each branch but null.
  size_t size = 0;           ///< Of a fixed.
  /// If its values take no bytes, the number of types in it; else 0.
  uint64_t unstored_values = 0;
  std::vector<std::string> symbols;
  std::optional<std::string> default_symbol;
  /// A record's fields, a union's branches, an array's items or a map's values.
  std::vector<Node> children;

  // As a field of a record.
  std::string name;
  std::vector<std::string> aliases;
  std::optional<std::string> default_value;  ///< Encoded.
  bool is_stored = true;                     ///< If not, every row has the default.
};

/// The record that a file's header describes, without defaults. Use it within NamingFile.
Node ParseStoredSchema(std::string_view json);

/// The record that the option avroSchema describes.
Node ParseGivenSchema(std::string_view json);

/// Gives a file's schema the field names and defaults of the reader's. Use it within NamingFile.
void Evolve(Node& stored, const Node& given);

/// Reads plain integers as days, milliseconds or intervals where `wanted` has those, and the reverse, as Spark does.
void Reinterpret(Node& stored, const DataType& wanted, bool is_case_sensitive);

/// The schema, as JSON, that Spark gives these columns. Throws if Avro cannot hold one of them.
std::string ToAvroSchema(const Schema& schema, const std::string& name, const std::string& name_space);

}  // namespace firesteel::core::avro_files
