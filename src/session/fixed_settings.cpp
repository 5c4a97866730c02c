// Settings that would bring back an older Spark's answers. Firesteel has only today's, so it refuses to change them.
#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"

namespace firesteel::core {
namespace {

void ExpectDefault(std::string_view key, std::string_view text) {
  const std::string_view fixed = FindSetting(key)->default_text();
  if (EqualsIgnoreCase(text, fixed)) return;
  Fail(kUnsupportedFeature, "{} can only be {}: the older behaviour is not supported.", key, fixed);
}

const Setting<std::string> kFixedSettings[] = {
    {"spark.sql.defaultColumn.useNullsForMissingDefaultValues", "true", ExpectDefault},
    {"spark.sql.legacy.keepCommandOutputSchema", "false", ExpectDefault},
    {"spark.sql.legacy.keepPartitionSpecAsStringLiteral", "false", ExpectDefault},
    {"spark.sql.legacy.storeAnalyzedPlanForView", "false", ExpectDefault},
    {"spark.sql.legacy.useCurrentConfigsForView", "false", ExpectDefault},
    {"spark.sql.collation.objectLevel.enabled", "true", ExpectDefault},
    {"spark.sql.collation.schemaLevel.enabled", "false", ExpectDefault},
    {"spark.sql.collation.trim.enabled", "true", ExpectDefault},
    {"spark.sql.legacy.collationAwareHashFunctions", "false", ExpectDefault},
    {"spark.sql.legacy.inSubqueryNullability", "false", ExpectDefault},
    {"spark.sql.icu.caseMappings.enabled", "true", ExpectDefault},
    {"spark.sql.legacy.createEmptyCollectionUsingStringType", "false", ExpectDefault},
    {"spark.sql.legacy.followThreeValuedLogicInArrayExists", "true", ExpectDefault},
    {"spark.sql.legacy.lpadRpadAlwaysReturnString", "false", ExpectDefault},
    {"spark.sql.legacy.castComplexTypesToString.enabled", "false", ExpectDefault},
    {"spark.sql.legacy.decimal.retainFractionDigitsOnTruncate", "false", ExpectDefault},
    {"spark.sql.legacy.exponentLiteralAsDecimal.enabled", "false", ExpectDefault},
    {"spark.sql.legacy.fromDayTimeString.enabled", "false", ExpectDefault},
    {"spark.sql.legacy.literal.pickMinimumPrecision", "true", ExpectDefault},
    {"spark.sql.legacy.typeCoercion.datetimeToString.enabled", "false", ExpectDefault},
    {"spark.sql.legacy.scalarSubqueryCountBugBehavior", "false", ExpectDefault},
    {"spark.sql.optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled", "false", ExpectDefault},
    {"spark.sql.optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled", "false", ExpectDefault},
    {"spark.sql.preserveCharVarcharTypeInfo", "false", ExpectDefault},
    {"spark.sql.json.enablePartialResults", "true", ExpectDefault},
    {"spark.sql.legacy.json.allowEmptyString.enabled", "false", ExpectDefault},
    {"spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv", "false", ExpectDefault},
};

}  // namespace
}  // namespace firesteel::core
