#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "functions/registry.h"

namespace firesteel::core {

/// The collations that a function can work under.
enum class AcceptedCollations : uint8_t {
  kAny,
  kDeterminate,
  kSearchable,  ///< All but those that ignore accents and respect case, which ICU cannot search by.
  kBinaryOrLowerCase,
};

/// Makes the kernel that works under `collation`. `plain` is the function's own, and both take the same arguments.
using CollatedKernel = Kernel (*)(const BindRequest& request, CollationId collation, const Kernel& plain);

/// What a function has to do with collations. Most have nothing to declare: one that takes values of any type sees
/// the collated type, and one that asks for STRING gets the same bytes and passes its first argument's collation on.
struct CollationTraits {
  /// A letter an argument. Those with the same letter are brought to one collation, and those with '-' stay as they
  /// are. The last letter stands for all further arguments; a final '*' repeats the whole pattern instead.
  std::string_view groups = "-";
  AcceptedCollations accepts = AcceptedCollations::kAny;
  CollatedKernel kernel = nullptr;
  /// Whether the strings that it gives are new ones, with the default collation.
  bool makes_new_strings = false;
  /// Whether a generated name shows the collation that a literal argument has taken.
  bool shows_collations = true;

  char GroupOf(size_t argument) const;
};

const CollationTraits& CollationTraitsOf(const Function& function);

}  // namespace firesteel::core
