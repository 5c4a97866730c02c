#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "functions/sketches/sketch.h"

namespace firesteel::core {

/// The frequent-items sketch of Apache DataSketches, with a count of NULLs beside it. Its hashes and its order are
/// those of the library for Java, so that it drops the same items as Spark and breaks ties in the same way.
///
/// An item is what SketchItems() gives for a value of the type.
class FrequentItems {
 public:
  struct Entry {
    std::optional<std::string_view> item;  ///< Nothing for NULL. Valid until the sketch changes.
    int64_t count;
  };

  FrequentItems(const DataType& type, int32_t most_items);
  FrequentItems(FrequentItems&& other) noexcept;
  FrequentItems& operator=(FrequentItems&& other) noexcept;
  ~FrequentItems();

  /// Spark's bytes. Read() throws as ExpectWellFormed() does.
  static FrequentItems Read(const DataType& type, std::string_view bytes);
  SketchBytes Write() const;

  void Add(std::string_view item, int64_t count = 1);
  void AddNull() { ++nulls_; }
  void Merge(const FrequentItems& other);

  /// Up to `limit` items that are surely frequent, the most frequent first. A count may be too high.
  std::vector<Entry> Top(size_t limit) const;

 private:
  class Table;

  FrequentItems(const DataType& type, uint8_t log_size, uint8_t most_log_size);

  DataType type_;
  std::unique_ptr<Table> table_;
  int64_t total_ = 0;
  int64_t deducted_ = 0;  ///< What was taken from every count to make room.
  int64_t nulls_ = 0;
};

}  // namespace firesteel::core
