#pragma once

#include <string_view>

#include "base/error.h"
#include "base/settings.h"
#include "plan/table_details.h"

namespace firesteel::core {

inline constexpr ErrorClass kModeOfTemporaryView{"UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE", "0A000",
                                                 ErrorKind::kAnalysis};

/// If false, there is no WITH SCHEMA, and every view behaves as DefaultViewSchemaMode says.
inline const Setting<bool> kViewSchemaModes{"spark.sql.legacy.viewSchemaBindingMode", "true"};
inline const Setting<bool> kViewsCompensate{"spark.sql.legacy.viewSchemaCompensation", "true"};

inline ViewSchemaMode DefaultViewSchemaMode(const Settings& settings) {
  return settings.Get(kViewsCompensate) ? ViewSchemaMode::kCompensation : ViewSchemaMode::kBinding;
}

/// The words after WITH SCHEMA.
constexpr std::string_view ViewSchemaModeName(ViewSchemaMode mode) {
  if (mode == ViewSchemaMode::kBinding) return "BINDING";
  if (mode == ViewSchemaMode::kCompensation) return "COMPENSATION";
  return mode == ViewSchemaMode::kTypeEvolution ? "TYPE EVOLUTION" : "EVOLUTION";
}

}  // namespace firesteel::core
