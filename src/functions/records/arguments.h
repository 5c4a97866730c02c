#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/record_values.h"
#include "functions/function.h"

// What the functions that read and write JSON, CSV and XML have in common.
namespace firesteel::core {

inline constexpr ErrorClass kMalformedRecord{"MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "22023"};

/// The type of an argument that must be a STRING or an untyped NULL: nothing else is converted.
DataType ExpectText(const BindRequest& request, size_t index);

/// The argument types of a function whose first argument is such text, and whose others stay as they are.
std::vector<DataType> WithTextFirst(const BindRequest& request);

/// The type that a constant argument spells: as a type, as a list of columns, or as the JSON of DataType.json().
/// Everything in it is nullable.
DataType ExpectTypeText(const BindRequest& request, size_t index);

/// The same, if it is a struct.
DataType ExpectSchemaText(const BindRequest& request, size_t index);

/// The entries of a constant map of strings. Empty if the call has no such argument.
OptionMap ExpectOptions(const BindRequest& request, size_t index);

/// The constant text, not NULL, whose schema a schema_of_ function finds.
std::string ExpectSample(const BindRequest& request);

/// kPermissive, unless the option `mode` says kFailFast. A function cannot drop rows.
ParseMode ExpectFunctionMode(const BindRequest& request, const OptionMap& options);

/// For a function that gives the same text, never NULL, for every row.
ScalarBinding BindConstantText(std::string text);

/// For the corrupt-record column: the flat `texts`, NULL but for the `misfits` that are not empty.
Vector CorruptRecords(const Vector& texts, std::span<const uint32_t> misfits);

/// What FAILFAST does with a record.
[[noreturn]] void FailMalformedRecord(std::string_view record, const ErrorClass& error_class = kMalformedRecord);

/// `text`, cut short if it is too long for a message.
std::string Excerpt(std::string_view text);

}  // namespace firesteel::core
