#include "plan/listed_partitions.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kListingKey = "firesteel.internal.partitions";

std::string Escape(std::string_view text) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\\x7F{[]^";
  std::string escaped;
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ' || kEscaped.contains(byte)) {
      escaped += Format("%{:02X}", static_cast<int>(byte));
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

}  // namespace

std::string PartitionFolderName(std::string_view column, std::string_view value) {
  std::string name = Format("{}={}", Escape(column), value.empty() ? std::string(kNullPartition) : Escape(value));
  // Readers would take these for hidden folders.
  if (name.ends_with("._COPYING_")) name.replace(name.rfind('.'), 1, "%2E");
  if (name.starts_with('.')) name.replace(0, 1, "%2E");
  return name;
}

/// Folders hold no colon, and paths no zero byte.
Option ListingOption(std::span<const ListedPartition> partitions) {
  std::vector<std::string> entries;
  for (const auto& [folders, location] : partitions) entries.push_back(Format("{}:{}", folders, location));
  return {std::string(kListingKey), JoinText(entries, std::string_view("\0", 1))};
}

std::optional<std::vector<ListedPartition>> TakeListedPartitions(std::vector<Option>& options) {
  const auto option = std::ranges::find(options, kListingKey, &Option::key);
  if (option == options.end()) return std::nullopt;
  std::vector<ListedPartition> partitions;
  for (const auto part : std::views::split(option->value, '\0')) {
    const std::string entry(part.begin(), part.end());
    const size_t colon = entry.find(':');
    partitions.push_back({entry.substr(0, colon), entry.substr(colon + 1)});
  }
  options.erase(option);
  return partitions;
}

}  // namespace firesteel::core
