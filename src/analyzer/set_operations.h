#pragma once

#include "analyzer/relation.h"

namespace firesteel::core {

/// One of each different row. Throws if a column holds a map.
Relation Distinct(Relation relation);

}  // namespace firesteel::core
