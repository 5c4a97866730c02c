#pragma once

#include <spark/connect/types.pb.h>

#include <string>
#include <string_view>

// CHAR(n) and VARCHAR(n) in messages. A DataType has only STRING for them.
namespace firesteel::core {

/// The SQL of the type with its lengths, or "" if it has none.
std::string SizedTypeSql(const ::spark::connect::DataType& type);

/// Gives the strings of `type` the lengths that they have in `ddl`, the type or list of columns that it was read from.
void RestoreLengths(std::string_view ddl, ::spark::connect::DataType& type);

}  // namespace firesteel::core
