#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace firesteel::core {

/// `bytes` random bytes in hexadecimal, fit to be a secret.
std::string RandomHex(size_t bytes);

std::string NewUuid();

/// Throws unless `id` is a UUID. `what` names it, as in "session".
void CheckUuid(std::string_view id, std::string_view what);

}  // namespace firesteel::core
