#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "plan/node_definition.h"
#include "plan/payload_bytes.h"
#include "rdd/rdd_files.h"
#include "rdd/store_access.h"
#include "scheduler/rdd_stages.h"
#include "sources/line_scan.h"
#include "sources/text_file.h"

namespace firesteel::core {
namespace {

const Setting<ByteSize> kMinSplitBytes{"spark.hadoop.mapreduce.input.fileinputformat.split.minsize", "1"};
const Setting<ByteSize> kHadoopBlockBytes{"spark.hadoop.fs.local.block.size", "32m"};
const Setting<bool> kIgnoreEmptySplits{"spark.hadoopRDD.ignoreEmptySplits", "true"};
const Setting<bool> kRecursiveInput{"spark.hadoop.mapreduce.input.fileinputformat.input.dir.recursive", "false"};
const Setting<std::string> kRecordDelimiter{"spark.hadoop.textinputformat.record.delimiter", ""};
const Setting<ByteSize> kMostBinaryBytes{"spark.files.maxPartitionBytes", "128m"};
const Setting<ByteSize> kOpenCostBytes{"spark.files.openCostInBytes", "4m"};

constexpr uint64_t kBlockBytes = uint64_t{256} << 10U;
constexpr uint64_t kHeaderBytes = uint64_t{64} << 10U;
constexpr uint64_t kSyncIntervalBytes = uint64_t{100} << 10U;  // Hadoop splits a SequenceFile no finer.
constexpr uint64_t kEndOfFile = uint64_t{1} << 62U;

struct Split {
  ListedFile file;
  uint64_t begin = 0;
  uint64_t end = 0;
};
using Partitions = std::vector<std::vector<Split>>;

/// A comma inside the braces of a glob separates nothing.
std::vector<std::string> SplitPaths(std::string_view paths) {
  std::vector<std::string> each(1);
  int braces = 0;
  for (const char letter : paths) {
    if (letter == '{') ++braces;
    if (letter == '}') --braces;
    if (letter == ',' && braces == 0) {
      each.emplace_back();
    } else {
      each.back() += letter;
    }
  }
  return each;
}

std::vector<ListedFile> ListInOrder(std::string_view paths, const QueryContext& context) {
  std::vector<ListedFile> all;
  for (const std::string& path : SplitPaths(paths)) {
    ReadRequest request{.paths = {path}};
    if (context.settings().Get(kRecursiveInput)) request.options.push_back({"recursiveFileLookup", "true"});
    std::vector<ListedFile> files = ListFiles(request, context);
    std::ranges::sort(files, {}, &ListedFile::path);
    all.insert(all.end(), files.begin(), files.end());
  }
  return all;
}

Partitions HadoopSplits(const std::vector<ListedFile>& files, uint32_t wanted, uint64_t least_bytes,
                        const Settings& settings) {
  constexpr double kSlack = 1.1;  // The last split of a file may be this much larger.
  const uint64_t goal = std::min<uint64_t>(TotalBytes(files) / wanted, settings.Get(kHadoopBlockBytes).bytes);
  const auto size = std::max<uint64_t>({goal, static_cast<uint64_t>(settings.Get(kMinSplitBytes).bytes), least_bytes});
  Partitions splits;
  for (const ListedFile& file : files) {
    if (file.size == 0 && settings.Get(kIgnoreEmptySplits)) continue;
    const bool can_split = CodecOfFile(file.path) == Codec::kNone;
    uint64_t begin = 0;
    for (; can_split && static_cast<double>(file.size - begin) / static_cast<double>(size) > kSlack; begin += size) {
      splits.push_back({{file, begin, begin + size}});
    }
    splits.push_back({{file, begin, file.size}});
  }
  return splits;
}

/// A partition is closed as soon as it has `bytes`.
Partitions GroupFiles(const std::vector<ListedFile>& files, uint64_t bytes) {
  Partitions groups;
  uint64_t held = 0;
  for (const ListedFile& file : files) {
    if (groups.empty() || (bytes > 0 && held >= bytes)) {
      groups.emplace_back();
      held = 0;
    }
    groups.back().push_back({file, 0, file.size});
    held += file.size;
  }
  return groups;
}

Partitions Divide(const std::vector<ListedFile>& files, FileReading reading, uint32_t wanted,
                  const QueryContext& context) {
  const Settings& settings = context.settings();
  if (reading == FileReading::kWholeText) return GroupFiles(files, (TotalBytes(files) + wanted - 1) / wanted);
  if (reading == FileReading::kLines) return HadoopSplits(files, wanted, 1, settings);
  if (reading == FileReading::kSplitBytes) return HadoopSplits(files, wanted, kSyncIntervalBytes, settings);
  const auto open_cost = static_cast<uint64_t>(settings.Get(kOpenCostBytes).bytes);
  const uint64_t share = (TotalBytes(files) + (files.size() * open_cost)) / std::max<size_t>(wanted, context.threads());
  return GroupFiles(files, std::min<uint64_t>(settings.Get(kMostBinaryBytes).bytes, std::max(open_cost, share)));
}

std::string UriOf(const ListedFile& file) { return file.path.starts_with('/') ? "file:" + file.path : file.path; }

Buffer ReadBytes(const TextFile& file, uint64_t begin, uint64_t end, Attempt& attempt) {
  attempt.context().ThrowIfCancelled();
  Buffer bytes = Buffer::Allocate(end - begin);
  file.Read(begin, {bytes.mutable_data(), end - begin});
  attempt.counters().input += end - begin;
  return bytes;
}

Buffer JoinLines(std::span<const std::string_view> lines, std::string_view separator) {
  const auto header = std::bit_cast<std::array<char, sizeof(uint32_t)>>(static_cast<uint32_t>(separator.size()));
  size_t size = header.size();
  for (const std::string_view line : lines) size += separator.size() + line.size();
  Buffer joined = Buffer::Allocate(size);
  char* out = std::ranges::copy(header, joined.mutable_data()).out;
  for (const std::string_view line : lines) out = std::ranges::copy(line, std::ranges::copy(separator, out).out).out;
  return joined;
}

/// As in Hadoop, a split has the lines that start after its beginning, up to and including its end.
Flow ReadLines(const Split& split, const std::string& separator, Attempt& attempt, const BlockCallback& emit) {
  const LineOptions options{.separator = separator, .encoding = "UTF-8", .requires_utf8 = false};
  LineReader reader({&split.file, 1}, options, attempt.context());
  Flow flow = Flow::kMore;
  const auto read = [&](uint64_t begin, uint64_t end) {
    reader.Read({.file = 0, .piece = 0, .begin = begin, .end = end}, [&](const Lines& lines) {
      Buffer block = JoinLines(lines.texts, separator.empty() ? std::string_view("\n") : separator);
      attempt.counters().input += block.size() - sizeof(uint32_t);
      return flow = emit({std::move(block)});
    });
  };
  if (!CanSplit(options) || CodecOfFile(split.file.path) != Codec::kNone) {
    if (split.begin == 0) read(0, split.file.size);
    return flow;
  }
  const uint64_t end = std::min(split.end + 1, split.file.size);
  for (uint64_t begin = split.begin == 0 ? 0 : split.begin + 1; begin < end && flow == Flow::kMore;
       begin += options.morsel_bytes) {
    read(begin, std::min(begin + options.morsel_bytes, end));
  }
  return flow;
}

Flow ReadWhole(const TextFile& file, const Split& split, Attempt& attempt, const BlockCallback& emit) {
  if (emit({CopyToBuffer(UriOf(split.file))}) == Flow::kEnough) return Flow::kEnough;
  return emit({ReadBytes(file, 0, file.Clamp(kEndOfFile), attempt)});
}

Flow ReadSplitBytes(const Split& split, Attempt& attempt, const BlockCallback& emit) {
  const TextFile file(split.file);
  Flow flow = emit({CopyToBuffer(Format("{} {} {}", split.begin, split.end, UriOf(split.file)))});
  if (flow == Flow::kMore) flow = emit({ReadBytes(file, 0, file.Clamp(kHeaderBytes), attempt)});
  for (uint64_t begin = split.begin; flow == Flow::kMore && file.HasByteAt(begin); begin += kBlockBytes) {
    flow = emit({ReadBytes(file, begin, file.Clamp(begin + kBlockBytes), attempt)});
  }
  return flow;
}

struct RddSplits {
  static constexpr std::string_view kName = "RddSplits";
  Partitions partitions;
  FileReading reading = FileReading::kLines;
  std::string separator;
  StoreAccess access;
};

class FileRecipe final : public Recipe {
 public:
  explicit FileRecipe(RddSplits splits) : splits_(std::move(splits)) {}

  static std::shared_ptr<const Recipe> Load(const std::string& bytes, std::vector<RddPtr> /*inputs*/) {
    auto splits = FromBytes<RddSplits>(bytes);
    splits.access.Connect();
    return std::make_shared<FileRecipe>(std::move(splits));
  }

  ShippedRecipe Ship(RddStages& /*stages*/) const override { return {std::string(RddSplits::kName), ToBytes(splits_)}; }

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    for (const Split& split : splits_.partitions[partition]) {
      if (Read(split, attempt, emit) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

 private:
  Flow Read(const Split& split, Attempt& attempt, const BlockCallback& emit) const {
    switch (splits_.reading) {
      case FileReading::kLines:
        return ReadLines(split, splits_.separator, attempt, emit);
      case FileReading::kWholeText:
        return ReadWhole(TextFile(split.file, "UTF-8", attempt.context()), split, attempt, emit);
      case FileReading::kWholeBinary:
        return ReadWhole(TextFile(split.file), split, attempt, emit);
      case FileReading::kSplitBytes:
        return ReadSplitBytes(split, attempt, emit);
    }
    std::unreachable();
  }

  RddSplits splits_;
};

const RecipeKind kKind(RddSplits::kName, FileRecipe::Load);

}  // namespace

RddPtr MakeFileRdd(const std::string& paths, FileReading reading, uint32_t min_partitions, QueryContext& context) {
  const std::vector<ListedFile> files = ListInOrder(paths, context);
  RddSplits splits{Divide(files, reading, std::max(min_partitions, 1U), context), reading,
                   context.settings().Get(kRecordDelimiter)};
  for (const ListedFile& file : files) splits.access.Add(file);
  const size_t count = splits.partitions.size();
  return std::make_shared<RddNode>(paths, count, std::make_shared<FileRecipe>(std::move(splits)));
}

}  // namespace firesteel::core
