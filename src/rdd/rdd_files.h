#pragma once

#include <cstdint>
#include <string>

#include "scheduler/job_scheduler.h"
#include "sources/compression.h"

// RDDs from files, and files from RDDs.
namespace firesteel::core {

enum class FileReading : uint8_t {
  /// Hadoop's splits. A block is the size of a separator as a uint32_t, the separator, and one or more lines with it
  /// between them. It is Hadoop's record delimiter, or else LF whatever ended the lines in the file. They are
  /// decompressed, and not checked to be UTF-8.
  kLines,
  /// Files are grouped as by Spark's wholeTextFiles. Each gives two blocks: its URI, and its decompressed bytes.
  kWholeText,
  /// The same as by binaryFiles, with the bytes as they are stored.
  kWholeBinary,
  /// Hadoop's splits, for a format with sync marks. The blocks are the text "BEGIN END URI", the first 64 KiB of the
  /// file, and then pieces from BEGIN towards the end of the file, for as long as they are asked for.
  kSplitBytes,
};

/// `paths` are files, folders or globs, separated by commas. They are listed now: throws PATH_NOT_FOUND.
RddPtr MakeFileRdd(const std::string& paths, FileReading reading, uint32_t min_partitions, QueryContext& context);

/// Writes the bytes of each partition's blocks to part-00000 and so on, adds _SUCCESS, and publishes the folder once
/// all are complete. Throws if it exists, unless spark.hadoop.validateOutputSpecs is false.
void SaveRdd(JobScheduler& scheduler, const RddPtr& rdd, const std::string& folder, Codec codec,
             const JobLabels& labels, QueryContext& context);

/// Computes `rdd` now into a new `folder`, which it reads from then on, and forgets its lineage.
void CheckpointRdd(JobScheduler& scheduler, const RddPtr& rdd, const std::string& folder, const JobLabels& labels,
                   QueryContext& context);

}  // namespace firesteel::core
