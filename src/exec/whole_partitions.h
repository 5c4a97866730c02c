#pragma once

#include "exec/pipeline.h"

namespace firesteel::core {

/// Makes each partition one morsel, even if it is empty, so that a consumer learns where a partition ends.
Stream InWholePartitions(Stream stream);

}  // namespace firesteel::core
