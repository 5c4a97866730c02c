#pragma once

#include <string_view>

#include "column/batch.h"
#include "scheduler/rdd_node.h"

namespace firesteel::core {

/// How a front end's rows look as blocks. Declare each as a constant, so that executors find it by its name.
class RowFormat {
 public:
  using Encode = Buffer (*)(const Batch& rows, const Schema& schema);

  /// Gives `emit` batches that have exactly the types of `schema`.
  using Decode = Flow (*)(const Buffer& block, const Schema& schema, const BatchCallback& emit);

  RowFormat(std::string_view name, Encode encode, Decode decode);
  RowFormat(const RowFormat&) = delete;
  RowFormat& operator=(const RowFormat&) = delete;

  /// From blocks of EncodeBatch(), which is how queries on a cluster pass rows, to blocks of this format; and back.
  RddPtr FromBatches(const RddPtr& batches, const Schema& schema) const;
  RddPtr ToBatches(const RddPtr& rows, const Schema& schema) const;

  const std::string_view name;
  const Encode encode;
  const Decode decode;
};

}  // namespace firesteel::core
