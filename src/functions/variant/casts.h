#pragma once

#include <functional>
#include <span>

#include "column/variant.h"
#include "functions/cast.h"

namespace firesteel::core {

class VariantBuilder;

/// Whether a variant can hold the values of this type. A cast to VARIANT takes no structs or maps, since objects forget
/// the order of their fields.
bool HasVariantForm(const DataType& type, bool allows_objects = true);

/// One of the two types is VARIANT.
CastKernel BindVariantCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings);

/// Requires HasVariantForm.
Vector ToVariants(const Vector& values);

/// NULL where `rows` is, and elsewhere what `add` gives the builder.
Vector BuildVariants(const Vector& rows, const std::function<void(size_t row, VariantBuilder&)>& add);

/// For each row, a view that is valid while `flat` is, and does not exist for NULL.
BudgetVector<VariantView> ViewVariants(const Vector& flat);

/// Converts to a type that HasVariantForm. A part that does not convert is NULL under kTry, and an error otherwise.
Vector FromVariants(std::span<const VariantView> values, const DataType& type, ErrorMode mode,
                    const Settings& settings);

}  // namespace firesteel::core
