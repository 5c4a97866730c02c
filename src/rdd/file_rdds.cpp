#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "rdd/rdd_files.h"
#include "scheduler/attempt.h"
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

/// With one spare byte after them.
Buffer ReadBytes(const TextFile& file, uint64_t begin, uint64_t end, Attempt& attempt) {
  attempt.context().ThrowIfCancelled();
  Buffer bytes = Buffer::Allocate(end - begin + 1);
  file.Read(begin, {bytes.mutable_data(), end - begin});
  attempt.counters().input += end - begin;
  return bytes.Slice(0, end - begin);
}

/// Where the first line starts that starts after `offset`, or else the size of the text.
uint64_t NextLineStart(const TextFile& file, uint64_t offset) {
  constexpr uint64_t kProbeBytes = 1024;
  std::string probe;
  for (uint64_t size = kProbeBytes;; offset += probe.size(), size = std::min(2 * size, kBlockBytes)) {
    const uint64_t end = file.Clamp(offset + size);
    if (end <= offset) return end;
    probe.resize(end - offset);
    file.Read(offset, probe);
    const size_t found = probe.find_first_of("\r\n");
    if (found == std::string::npos) continue;
    const uint64_t next = offset + found + 1;
    char following = 0;
    if (probe[found] == '\r' && file.HasByteAt(next)) file.Read(next, {&following, 1});
    return following == '\n' ? next + 1 : next;
  }
}

/// Rewrites whole lines in place so that each ends with one LF. It may use the spare byte.
Buffer EndWithLineFeeds(Buffer lines) {
  char* text = lines.mutable_data();
  size_t size = lines.size();
  if (std::memchr(text, '\r', size) != nullptr) {
    size = 0;
    bool follows_return = false;
    for (const char letter : std::string_view(text, lines.size())) {
      if (letter != '\n' || !follows_return) text[size++] = letter == '\r' ? '\n' : letter;
      follows_return = letter == '\r';
    }
  }
  if (text[size - 1] != '\n') text[size++] = '\n';
  return lines.Slice(0, size);
}

/// As in Hadoop, a split has the lines that start after its beginning, up to and including its end.
Flow ReadLines(const Split& split, Attempt& attempt, const BlockCallback& emit) {
  const TextFile file(split.file, "UTF-8", attempt.context());
  const uint64_t last = file.is_decoded() ? kEndOfFile : split.end;
  for (uint64_t begin = split.begin == 0 ? 0 : NextLineStart(file, split.begin);
       begin <= last && file.HasByteAt(begin);) {
    const uint64_t end = NextLineStart(file, std::min(begin + kBlockBytes, last));
    Buffer lines = EndWithLineFeeds(ReadBytes(file, begin, end, attempt));
    if (begin == 0 && std::string_view(lines.data(), lines.size()).starts_with(kByteOrderMark)) {
      lines = lines.Slice(kByteOrderMark.size(), lines.size() - kByteOrderMark.size());
    }
    if (emit({std::move(lines)}) == Flow::kEnough) return Flow::kEnough;
    begin = end;
  }
  return Flow::kMore;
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

class FileRecipe final : public Recipe {
 public:
  FileRecipe(Partitions partitions, FileReading reading) : partitions_(std::move(partitions)), reading_(reading) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    for (const Split& split : partitions_[partition]) {
      if (Read(split, attempt, emit) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

 private:
  Flow Read(const Split& split, Attempt& attempt, const BlockCallback& emit) const {
    switch (reading_) {
      case FileReading::kLines:
        return ReadLines(split, attempt, emit);
      case FileReading::kWholeText:
        return ReadWhole(TextFile(split.file, "UTF-8", attempt.context()), split, attempt, emit);
      case FileReading::kWholeBinary:
        return ReadWhole(TextFile(split.file), split, attempt, emit);
      case FileReading::kSplitBytes:
        return ReadSplitBytes(split, attempt, emit);
    }
    std::unreachable();
  }

  Partitions partitions_;
  FileReading reading_;
};

}  // namespace

RddPtr MakeFileRdd(const std::string& paths, FileReading reading, uint32_t min_partitions, QueryContext& context) {
  if (reading == FileReading::kLines && !context.settings().Get(kRecordDelimiter).empty()) {
    Fail(kUnsupportedFeature, "{} is not supported. Use spark.read.text() with the option lineSep.",
         kRecordDelimiter.key());
  }
  Partitions partitions = Divide(ListInOrder(paths, context), reading, std::max(min_partitions, 1U), context);
  const size_t count = partitions.size();
  return std::make_shared<RddNode>(paths, count, std::make_shared<FileRecipe>(std::move(partitions), reading));
}

}  // namespace firesteel::core
