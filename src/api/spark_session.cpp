#include "firesteel/spark_session.h"

#include <cstdlib>
#include <mutex>

#include "api/internals.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/type_strings.h"
#include "plan/memory_table.h"
#include "sql/parser.h"

namespace firesteel {
namespace {

constexpr core::ErrorClass kWrongRowLength{"FIELD_STRUCT_LENGTH_MISMATCH", "42K09"};
constexpr core::ErrorClass kNullInNotNullColumn{"NOT_NULL_CONSTRAINT_VIOLATION", "42000"};

constexpr std::string_view kMemory = "spark.firesteel.memory";

using Entries = std::vector<std::pair<std::string, std::string>>;

core::Settings MakeSettings(const Entries& entries) {
  core::Settings settings;
  Guarded([&] {
    for (const auto& [key, text] : entries) settings.Set(key, text);
    if (const std::optional<std::string> url = settings.Find("spark.master")) core::ApplyMasterUrl(*url, settings);
    if (const std::optional<std::string> size = settings.Find(kMemory)) {
      const int64_t bytes = core::ParseSetting<core::ByteSize>(kMemory, *size).bytes;
      if (bytes <= 0) core::FailInvalidSetting(kMemory, *size, "a size above zero");
      core::MemoryBudget::SetLimit(static_cast<size_t>(bytes));
    }
  });
  return settings;
}

/// `firesteel submit` passes KEY=VALUE in FIRESTEEL_CONF_0, FIRESTEEL_CONF_1 and so on. The program's own come last.
Entries AfterSubmittedEntries(const Entries& own) {
  Entries entries;
  while (const char* variable = std::getenv(core::Format("FIRESTEEL_CONF_{}", entries.size()).c_str())) {
    const std::string_view entry = variable;
    const size_t equals = entry.find('=');
    if (equals == std::string_view::npos) break;
    entries.emplace_back(entry.substr(0, equals), entry.substr(equals + 1));
  }
  entries.insert(entries.end(), own.begin(), own.end());
  return entries;
}

std::vector<core::Value> ConvertRow(const std::vector<Value>& row, const core::Schema& schema,
                                    const core::Settings& settings) {
  if (row.size() != schema.size()) {
    Raise(kWrongRowLength, "A row has {} values, but the schema has {} columns.", row.size(), schema.size());
  }
  std::vector<core::Value> converted;
  converted.reserve(row.size());
  for (size_t index = 0; index < row.size(); ++index) {
    const core::Field& field = schema[index];
    if (row[index].isNull() && !field.nullable) {
      Raise(kNullInNotNullColumn, "The column {} is NOT NULL, but a row has NULL in it.", core::QuoteName(field.name));
    }
    converted.push_back(ConvertValue(Internals::Unwrap(row[index]), field.type, settings));
  }
  return converted;
}

}  // namespace

void RuntimeConfig::set(const std::string& key, const Value& value) const {
  Guarded([&] { session_->Set(key, value.toString()); });
}

void RuntimeConfig::unset(const std::string& key) const { session_->Unset(key); }

std::optional<std::string> RuntimeConfig::get(const std::string& key) const { return session_->settings().Find(key); }

DataFrameReader DataFrameReader::format(std::string name) const {
  DataFrameReader reader = *this;
  reader.format_ = std::move(name);
  return reader;
}

DataFrameReader DataFrameReader::option(std::string key, const Value& value) const {
  DataFrameReader reader = *this;
  reader.options_.emplace_back(std::move(key), value.toString());
  return reader;
}

DataFrameReader DataFrameReader::schema(std::string columns) const {
  DataFrameReader reader = *this;
  reader.schema_ = std::move(columns);
  return reader;
}

DataFrame DataFrameReader::load(const Strings& paths) const {
  core::ReadRequest request{.format = format_, .paths = paths.items};
  for (const auto& [key, value] : options_) request.options.emplace_back(key, value);
  if (schema_.has_value()) request.schema = Guarded([&] { return core::ParseSchema(*schema_); });
  return Internals::NewFrame(session_, core::MakePlan(core::UnresolvedRead{std::move(request)}));
}

SparkSession::Builder& SparkSession::Builder::config(std::string key, const Value& value) {
  settings_.emplace_back(std::move(key), value.toString());
  return *this;
}

SparkSession SparkSession::Builder::create() const {
  return SparkSession(std::make_shared<core::Session>(MakeSettings(AfterSubmittedEntries(settings_))));
}

SparkSession SparkSession::Builder::getOrCreate() const {
  static std::mutex mutex;
  static std::weak_ptr<core::Session> current;
  const std::scoped_lock lock(mutex);
  if (std::shared_ptr<core::Session> existing = current.lock()) {
    const core::Settings added = MakeSettings(settings_);
    for (const auto& [key, text] : added.entries()) existing->Set(key, text);
    return SparkSession(std::move(existing));
  }
  SparkSession created = create();
  current = created.session_;
  return created;
}

DataFrame SparkSession::sql(const std::string& statement) const {
  return Guarded(
      [&] { return Internals::NewFrame(session_, core::AsLeaf(session_->Sql(statement, *session_->NewQuery()))); });
}

DataFrame SparkSession::table(const std::string& name) const {
  return Guarded([&] {
    return Internals::NewFrame(session_, core::MakePlan(core::UnresolvedRelation{core::ParseQualifiedName(name)}));
  });
}

DataFrame SparkSession::range(int64_t start, int64_t end, int64_t step) const {
  const core::ExprPtr call =
      core::MakeUnresolvedCall("range", Internals::Unwrap(std::vector<ColumnOrValue>{start, end, step}));
  return Internals::NewFrame(session_, core::MakePlan(core::UnresolvedTableFunction{call}));
}

DataFrame SparkSession::createDataFrame(const std::vector<std::vector<Value>>& rows, const std::string& schema) const {
  return Guarded([&] {
    const core::Schema fields = core::ParseSchema(schema);
    const core::Settings settings = session_->settings();
    std::vector<std::vector<core::Value>> converted;
    converted.reserve(rows.size());
    for (const std::vector<Value>& row : rows) converted.push_back(ConvertRow(row, fields, settings));
    return Internals::NewFrame(session_,
                               core::MakePlan(core::UnresolvedTable{core::MakeValuesTable(fields, converted)}));
  });
}

}  // namespace firesteel
