#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "sources/csv/records.h"
#include "sources/file_morsels.h"
#include "sources/file_shares.h"

namespace firesteel::core::csv {

/// One pass over some files. A file is open only from its first morsel to its last. Thread-safe.
class FileSet {
 public:
  /// `columns` are the names in the schema that stand for fields. `files` and `context` outlive the set.
  FileSet(std::span<const ListedFile> files, ReadOptions options, std::vector<std::string> columns,
          double bytes_per_record, QueryContext& context);

  const ReadOptions& options() const { return options_; }
  const FileMorsels& morsels() const { return morsels_; }

  /// See ReadsShares. To be sure where a share starts would take reading all before it. So, unless multiLine is set, it
  /// starts at a guess, which the reader of the share before it checks.
  void ReadOnly(std::span<const PieceRange> pieces);

  /// Belongs to one thread.
  class Reader {
   public:
    explicit Reader(FileSet& set);

    /// Gives `consume` the records of a morsel, a chunk at a time. `wanted` are indices into the set's columns.
    void Read(size_t morsel, std::span<const size_t> wanted, const std::function<Flow(Records&)>& consume);

   private:
    void ReadChunk(CsvFile& file, size_t index);
    void StartShare(CsvFile& file, size_t index);
    void CheckNextShare(CsvFile& file, size_t index);

    FileSet& set_;
    Chunk chunk_;
    Chunk earlier_chunk_;
    Records records_;
  };

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<CsvFile> file;
    size_t started_morsels = 0;
  };

  std::shared_ptr<CsvFile> StartMorselOf(size_t file);

  std::span<const ListedFile> files_;
  ReadOptions options_;
  std::vector<std::string> columns_;
  QueryContext& context_;
  uint64_t chunk_bytes_;
  bool trusts_guesses_;  ///< To confirm where one chunk starts takes reading all those before it.
  FileMorsels morsels_;
  std::vector<Slot> slots_;
  std::span<const PieceRange> guessed_shares_;
};

}  // namespace firesteel::core::csv
