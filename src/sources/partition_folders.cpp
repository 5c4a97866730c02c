#include "sources/partition_folders.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>
#include <utility>

#include "column/vector_builder.h"
#include "formats/datetime_pattern.h"
#include "formats/datetime_settings.h"
#include "formats/decimals.h"
#include "functions/cast.h"
#include "plan/path_errors.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kConflictingColumns{"CONFLICTING_PARTITION_COLUMN_NAMES", "KD009", ErrorKind::kRuntime};
constexpr ErrorClass kInvalidValue{"INVALID_PARTITION_VALUE", "42846", ErrorKind::kRuntime};

const Setting<bool> kInfersTypes{"spark.sql.sources.partitionColumnTypeInference.enabled", "true"};

std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t place = 0; place < text.size(); ++place) {
    const std::string_view digits = text.substr(place + 1, 2);
    uint8_t byte = 0;
    if (text[place] == '%' && std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() == 2) {
      plain += static_cast<char>(byte);
      place += 2;
    } else {
      plain += text[place];
    }
  }
  return plain;
}

struct Folders {
  std::vector<std::string> columns;
  std::vector<std::string> values;
};

Folders ParseFolders(std::string_view path) {
  Folders folders;
  for (const auto part : std::views::split(path, '/')) {
    const std::string_view name(part);
    const size_t equals = name.find('=');
    if (equals == std::string_view::npos) continue;
    folders.columns.push_back(Unescape(name.substr(0, equals)));
    folders.values.push_back(Unescape(name.substr(equals + 1)));
  }
  return folders;
}

DataType TypeOf(std::string_view text) {
  static const DatetimePattern kDate("yyyy-MM-dd", DatetimePattern::Use::kParse);
  static const DatetimePattern kTimestamp("yyyy-MM-dd HH:mm:ss[.S]", DatetimePattern::Use::kParse);
  if (const std::optional<int64_t> integer = ParseInteger(text)) {
    return std::in_range<int32_t>(*integer) ? TypeId::kInt : TypeId::kLong;
  }
  const std::expected<DecimalLiteral, DecimalFault> decimal = ParseDecimalLiteral(text);
  if (decimal && decimal->scale == 0 && text.find_first_of("eE") == std::string_view::npos) {
    return DataType::Decimal(decimal->precision, 0);
  }
  if (ParseDouble(text)) return TypeId::kDouble;
  if (kDate.ParseDate(text)) return TypeId::kDate;
  return kTimestamp.ParseParts(text) ? TypeId::kTimestamp : TypeId::kString;
}

/// A type that loses nothing of either.
DataType Unite(const DataType& left, const DataType& right) {
  constexpr int kLongDigits = 20;
  if (left.id() > right.id()) return Unite(right, left);
  if (left.Is(TypeId::kNull) || left == right) return right;
  if (right.Is(TypeId::kDecimal)) {
    return DataType::Decimal(std::max({left.precision(), right.precision(), left.Is(TypeId::kLong) ? kLongDigits : 0}),
                             0);
  }
  const bool widens = left.Is(TypeId::kInt) ? right.IsNumeric() : left.IsDatetime() && right.IsDatetime();
  return widens ? right : TypeId::kString;
}

DataType InferType(const Vector& texts, const Settings& settings) {
  DataType type;
  for (size_t file = 0; file < texts.size(); ++file) {
    if (!texts.IsNull(file)) type = Unite(type, TypeOf(texts.values<StringRef>()[file].view()));
  }
  return type.Is(TypeId::kTimestamp) ? DefaultTimestampType(settings) : type;
}

Vector TextsOf(std::span<const Folders> files, size_t column) {
  VectorBuilder texts(TypeId::kString, files.size());
  for (const Folders& folders : files) {
    if (folders.values[column] == kNullPartition) {
      texts.AppendNull();
    } else {
      texts.AppendString(folders.values[column]);
    }
  }
  return texts.Finish();
}

Field FieldOf(const std::string& name, const Vector& texts, const Schema& given, const Settings& settings) {
  const auto found =
      std::ranges::find_if(given, [&](const Field& field) { return EqualsIgnoreCase(field.name, name); });
  if (found != given.end()) return *found;
  return {name, settings.Get(kInfersTypes) ? InferType(texts, settings) : TypeId::kString};
}

}  // namespace

std::string_view PartitionFoldersOf(const ListedFile& file) {
  return std::string_view(file.partition_folders).substr(file.partition_folders.starts_with('/') ? 1 : 0);
}

std::vector<std::optional<std::string>> PartitionValuesIn(std::string_view folders) {
  std::vector<std::optional<std::string>> values;
  for (const std::string& value : ParseFolders(folders).values) {
    values.push_back(value == kNullPartition ? std::nullopt : std::optional(value));
  }
  return values;
}

std::vector<ListedFile> ListFilesIfAny(const ReadRequest& request, const QueryContext& context) {
  try {
    return ListFiles(request, context);
  } catch (const QueryError& error) {
    if (!error.error_class().name.starts_with(kPathNotFound.name)) throw;
    return {};
  }
}

std::vector<ListedFile> ListPartitionFiles(ReadRequest request, std::span<const ListedPartition> partitions,
                                           const QueryContext& context) {
  // One listing for all that lie in their usual places, so that it has all of a write or none.
  std::set<std::string_view> usual;
  for (const ListedPartition& partition : partitions) {
    if (partition.location.empty()) usual.insert(partition.folders);
  }
  std::vector<ListedFile> files = usual.empty() ? std::vector<ListedFile>() : ListFilesIfAny(request, context);
  std::erase_if(files, [&](const ListedFile& file) { return !usual.contains(PartitionFoldersOf(file)); });
  for (const auto& [folders, location] : partitions) {
    if (location.empty()) continue;
    request.paths = {location};
    for (ListedFile& file : ListFilesIfAny(request, context)) {
      if (std::exchange(file.partition_folders, folders).empty()) files.push_back(std::move(file));
    }
  }
  std::ranges::stable_sort(files, std::greater(), &ListedFile::size);
  return files;
}

PartitionColumns FindPartitionColumns(std::span<const ListedFile> files, const Schema& given,
                                      const Settings& settings) {
  std::vector<Folders> folders;
  for (const ListedFile& file : files) {
    folders.push_back(ParseFolders(file.partition_folders));
    if (!std::ranges::equal(folders.front().columns, folders.back().columns, EqualsIgnoreCase)) {
      Fail(kConflictingColumns,
           "{} and {} lie in folders that name different partition columns. Read them separately, or set the option "
           "recursiveFileLookup to ignore the folders' names.",
           files.front().path, file.path);
    }
  }
  PartitionColumns found{.values_by_file = std::vector<std::vector<Value>>(files.size())};
  for (size_t column = 0; !folders.empty() && column < folders.front().columns.size(); ++column) {
    const Vector texts = TextsOf(folders, column);
    const Field& field = found.columns.emplace_back(FieldOf(folders.front().columns[column], texts, given, settings));
    const Vector values = field.type.Is(TypeId::kNull)
                              ? Vector::Null(field.type, files.size())
                              : BindCast(TypeId::kString, field.type, ErrorMode::kTry, settings)(texts);
    for (size_t file = 0; file < files.size(); ++file) {
      if (values.IsNull(file) && !texts.IsNull(file)) {
        Fail(kInvalidValue, "The folder of {} gives the column {} the value '{}', which is not a valid {}.",
             files[file].path, QuoteName(field.name), folders[file].values[column], field.type.ToSql());
      }
      found.values_by_file[file].push_back(values.GetValue(file));
    }
  }
  return found;
}

}  // namespace firesteel::core
