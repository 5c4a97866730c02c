#pragma once

#include "exec/pipeline.h"

namespace firesteel::core {

/// A source with one morsel for each partition that it gives. It leaves any other partitions to other tasks.
class WholePartitionSource : public Source {};

/// Makes each partition one morsel, even if it is empty, so that a consumer learns where a partition ends.
Stream InWholePartitions(Stream stream);

}  // namespace firesteel::core
