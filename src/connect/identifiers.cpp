#include "connect/identifiers.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidId{"INVALID_HANDLE.FORMAT", "HY000"};
constexpr std::string_view kUuidShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

}  // namespace

std::string RandomHex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  Check(getentropy(random.data(), random.size()) == 0, "the system has random numbers");
  std::string text;
  for (const unsigned char byte : random) text += Format("{:02x}", byte);
  return text;
}

std::string NewUuid() {
  const std::string random = RandomHex(16);
  const std::string_view hex = random;
  return Format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3), hex.substr(17, 3),
                hex.substr(20));
}

void CheckUuid(std::string_view id, std::string_view what) {
  const auto fits = [](unsigned char letter, char shape) {
    return shape == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  };
  if (!std::ranges::equal(id, kUuidShape, fits)) {
    Fail(kInvalidId, "The {} id '{}' is not a UUID such as 00112233-4455-6677-8899-aabbccddeeff.", what,
         id.substr(0, 2 * kUuidShape.size()));
  }
}

}  // namespace firesteel::core
