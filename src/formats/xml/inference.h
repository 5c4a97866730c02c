#pragma once

#include <optional>
#include <string_view>

#include "column/data_type.h"
#include "formats/xml/options.h"

namespace firesteel::core::xml {

/// The struct that fits one record, with VOID where it has no value. Nothing if the record is not well-formed.
std::optional<DataType> InferRecordType(std::string_view record, const ReadOptions& options);

/// The type that fits the values of both.
DataType UniteTypes(const DataType& left, const DataType& right, const ReadOptions& options);

}  // namespace firesteel::core::xml
