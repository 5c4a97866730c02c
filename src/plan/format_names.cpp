#include "plan/format_names.h"

#include <map>

#include "base/text.h"

namespace firesteel::core {

std::string ShortFormatName(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kLongNames = {
      {"com.databricks.spark.avro", "avro"},
      {"com.databricks.spark.csv", "csv"},
      {"com.databricks.spark.xml", "xml"},
      {"org.apache.spark.sql.avro", "avro"},
      {"org.apache.spark.sql.avro.avrofileformat", "avro"},
      {"org.apache.spark.sql.execution.datasources.csv.csvfileformat", "csv"},
      {"org.apache.spark.sql.execution.datasources.json", "json"},
      {"org.apache.spark.sql.execution.datasources.json.jsonfileformat", "json"},
      {"org.apache.spark.sql.execution.datasources.orc", "orc"},
      {"org.apache.spark.sql.execution.datasources.orc.orcfileformat", "orc"},
      {"org.apache.spark.sql.execution.datasources.parquet", "parquet"},
      {"org.apache.spark.sql.execution.datasources.parquet.parquetfileformat", "parquet"},
      {"org.apache.spark.sql.execution.datasources.text.textfileformat", "text"},
      {"org.apache.spark.sql.execution.datasources.xml", "xml"},
      {"org.apache.spark.sql.execution.datasources.xml.xmlfileformat", "xml"},
      {"org.apache.spark.sql.hive.orc", "orc"},
      {"org.apache.spark.sql.json", "json"},
      {"org.apache.spark.sql.parquet", "parquet"}};
  constexpr std::string_view kUsualClass = ".defaultsource";
  std::string lower = AsciiLower(name);
  if (lower.ends_with(kUsualClass)) lower.resize(lower.size() - kUsualClass.size());
  const auto found = kLongNames.find(lower);
  return found == kLongNames.end() ? lower : std::string(found->second);
}

}  // namespace firesteel::core
