#pragma once

#include "analyzer/calls.h"

namespace firesteel::core {

/// `text` with spaces added, or cut, to that many characters.
ExprPtr PadTo(const ExprPtr& text, int characters, const Settings& settings);

/// A CHAR column is stored with trailing spaces, so where it is compared with constants or other such columns, all
/// are padded to one length. Any other call is left as it is.
void PadComparedChars(CallSite& site, const Settings& settings);

}  // namespace firesteel::core
