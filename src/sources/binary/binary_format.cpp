// The format `binaryFile`: a row for each file that is not empty.
#include <algorithm>

#include "base/file_uri.h"
#include "sources/file_system.h"
#include "sources/file_table.h"
#include "sources/text_window.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFixedSchema{"INVALID_SCHEMA.BINARY_FILE", "42K07", ErrorKind::kIllegalArgument};

enum Column : uint8_t { kPath, kModificationTime, kLength, kContent };

Vector ReadContent(const ListedFile& file) {
  if (file.size > TextWindow::kMaxBytes) {
    Fail(kUnsupportedFeature,
         "{} is larger than 1 GiB, the limit for one value. Leave it out with the option pathGlobFilter.", file.path);
  }
  Buffer bytes = Buffer::Allocate(file.size);
  OpenInputFile(file)->Read(0, {bytes.mutable_data(), file.size});
  Buffer slots = Buffer::Allocate<StringRef>(1);
  *slots.mutable_data<StringRef>() = StringRef::FromPadded(bytes.data(), file.size);
  return Vector::Strings(TypeId::kBinary, 1, std::move(slots), {}, {bytes});
}

Vector ReadColumn(const ListedFile& file, size_t ordinal) {
  if (ordinal == kContent) return ReadContent(file);
  if (ordinal == kPath) return Vector::Constant(Value::String(ShortFileUri(file.path)), 1);
  if (ordinal == kLength) return Vector::Constant(Value::Long(static_cast<int64_t>(file.size)), 1);
  return Vector::Constant(Value::Long(ModifiedMicros(file)), 1).Flatten().WithType(TypeId::kTimestamp);
}

class BinaryScan final : public FileSource {
 public:
  BinaryScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context)
      : read_(read),
        context_(context),
        ordinals_(ordinals.begin(), ordinals.end()),
        morsels_(read.files, FileMorsels::kWholeFiles, context) {}

  const FileMorsels& morsels() const override { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const BinaryScan& scan) : scan_(scan) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      const ListedFile& file = scan_.read_.files[scan_.morsels_[morsel].file];
      std::vector<Vector> columns;
      for (const size_t ordinal : scan_.ordinals_) columns.push_back(ReadColumn(file, ordinal));
      scan_.context_.CompleteWork(file.size);
      emit(Batch(std::move(columns), 1));
    }

   private:
    const BinaryScan& scan_;
  };

  const FileRead& read_;
  QueryContext& context_;
  std::vector<size_t> ordinals_;
  FileMorsels morsels_;
};

void InspectBinary(FileRead& read, bool has_schema, QueryContext& /*context*/) {
  const Schema schema = {{"path", TypeId::kString},
                         {"modificationTime", TypeId::kTimestamp},
                         {"length", TypeId::kLong},
                         {"content", TypeId::kBinary}};
  const auto is_same = [](const Field& left, const Field& right) {
    return EqualsIgnoreCase(left.name, right.name) && left.type == right.type;
  };
  if (has_schema && !std::ranges::equal(read.schema, schema, is_same)) {
    Fail(kFixedSchema, "The format binaryFile always has the schema {}. Leave it unset.",
         DataType::Struct(schema).ToSql());
  }
  read.schema = schema;
  read.bytes_per_record =
      static_cast<double>(TotalBytes(read.files) + 1) / static_cast<double>(std::max<size_t>(1, read.files.size()));
}

std::unique_ptr<FileSource> ScanBinary(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<BinaryScan>(read, ordinals, context);
}

const FileFormat kReading("binaryfile", InspectBinary, ScanBinary);

}  // namespace
}  // namespace firesteel::core
