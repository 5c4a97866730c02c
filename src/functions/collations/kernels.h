#pragma once

#include "functions/function.h"

// The CollatedKernels of the string functions whose answers depend on the collation. traits.cpp says whose each is.
namespace firesteel::core {

Kernel CollatedPredicate(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedPosition(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedFindInSet(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedReplace(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedSubstringIndex(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedSplitPart(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedSplitText(const BindRequest& request, CollationId collation, const Kernel& plain);

Kernel CollatedTranslate(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CollatedTrim(const BindRequest& request, CollationId collation, const Kernel& plain);

Kernel CollatedLetterCase(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CaseInsensitiveLike(const BindRequest& request, CollationId collation, const Kernel& plain);
Kernel CaseInsensitiveRegex(const BindRequest& request, CollationId collation, const Kernel& plain);

}  // namespace firesteel::core
