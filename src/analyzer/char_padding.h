#pragma once

#include "analyzer/calls.h"

namespace firesteel::core {

/// `value` as a column with CHAR or VARCHAR in its type stores it.
ExprPtr FitLength(ExprPtr value, const Field& column, const Settings& settings);

/// The rows of `scan` with their CHAR columns padded, for files that another program may have written.
PlanPtr PadScannedChars(const PlanPtr& scan, const Settings& settings);

/// A CHAR column is stored with trailing spaces, so where it is compared with constants or other such columns, all
/// are padded to one length. Any other call is left as it is.
void PadComparedChars(CallSite& site, const Settings& settings);

}  // namespace firesteel::core
