#include "sources/file_faults.h"

#include "formats/option_map.h"
#include "sources/file_listing.h"

namespace firesteel::core {
namespace {

const Setting<bool> kIgnoresMissingFiles{"spark.sql.files.ignoreMissingFiles", "false"};
const Setting<bool> kIgnoresCorruptFiles{"spark.sql.files.ignoreCorruptFiles", "false"};

}  // namespace

void FailVanished(std::string_view path) {
  Fail(kFileVanished, "{} no longer exists. If it was replaced, read it again or REFRESH TABLE.", path);
}

void FailChanged(std::string_view path) {
  throw RecordError(kFailedReadFile,
                    Format("{} has changed since it was listed. Read it again or REFRESH TABLE.", path));
}

IgnoredFaults::IgnoredFaults(std::span<const Option> options, const Settings& settings)
    : missing_files_(OptionMap(options).FindBoolean("ignoreMissingFiles").value_or(settings.Get(kIgnoresMissingFiles))),
      corrupt_files_(
          OptionMap(options).FindBoolean("ignoreCorruptFiles").value_or(settings.Get(kIgnoresCorruptFiles))) {}

bool IgnoredFaults::Covers(const QueryError& error) const {
  const std::string_view name = error.error_class().name;
  if (name == kFileVanished.name) return missing_files_;
  // A column of another type is a fault of the schema.
  const bool is_damage = name.starts_with("FAILED_READ_FILE") && !name.ends_with("MISMATCH");
  return corrupt_files_ && is_damage && dynamic_cast<const RecordError*>(&error) == nullptr;
}

}  // namespace firesteel::core
