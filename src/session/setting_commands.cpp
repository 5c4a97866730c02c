#include "base/secrets.h"
#include "catalog/column_names.h"
#include "plan/statements.h"
#include "session/command.h"
#include "session/redaction.h"
#include "session/warehouse.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kVariableAsSetting{"UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET", "0A000", ErrorKind::kAnalysis};

PlanPtr SettingsResult(const ResultRows& rows) { return CommandResult({TextField("key"), TextField("value")}, rows); }

std::vector<Value> ShownSetting(const std::string& key, const std::string& value, const Settings& settings) {
  return {Value::String(key), Value::String(Redact(key, value, settings))};
}

PlanPtr RunSet(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [key, value] = *statement.As<SetSetting>();
  if (!key.contains('`') && session.catalog().variables().Find(SplitColumnName(key), context.settings()).has_value()) {
    Fail(kVariableAsSetting, "{} is a variable, not a setting. Use SET VAR.", key);
  }
  if (key == kWarehouseKey || key == kCatalogPathKey) {
    Fail(kStaticSetting, "The setting \"{}\" is static. Pass it with --conf at the start.", key);
  }
  constexpr std::string_view kHivePrefix = "hivevar:";
  session.Set(key.starts_with(kHivePrefix) ? key.substr(kHivePrefix.size()) : key, value);
  // Spark echoes even a secret, and so puts it in the log of a script.
  const std::string shown = NamesSecret(key) ? std::string(kRedacted) : RedactUrls(value);
  return SettingsResult({{Value::String(key), Value::String(shown)}});
}

PlanPtr RunShowSettings(const Plan& statement, Session& session, QueryContext& /*context*/) {
  const Settings settings = session.settings();
  if (const std::optional<std::string>& key = statement.As<ShowSettings>()->key) {
    return SettingsResult({ShownSetting(*key, settings.Find(*key).value_or("<undefined>"), settings)});
  }
  ResultRows rows;
  for (const auto& [key, value] : settings.entries()) rows.push_back(ShownSetting(key, value, settings));
  return SettingsResult(rows);
}

PlanPtr RunReset(const Plan& statement, Session& session, QueryContext& /*context*/) {
  if (const std::optional<std::string>& key = statement.As<ResetSettings>()->key) {
    session.Reset(*key);
  } else {
    session.ResetAll();
  }
  return NoResult();
}

const Command kSet(KindOf<SetSetting>(), RunSet);
const Command kShowSettings(KindOf<ShowSettings>(), RunShowSettings);
const Command kReset(KindOf<ResetSettings>(), RunReset);

}  // namespace
}  // namespace firesteel::core
