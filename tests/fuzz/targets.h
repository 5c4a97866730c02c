#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace firesteel::core::fuzz {

/// A file, and then a few bytes that choose how it is read.
struct Input {
  struct Choices {
    std::array<uint8_t, 3> options;
    uint8_t schema;
    uint8_t schedule;
  };

  std::string_view file;
  Choices choices;
};

struct Target {
  std::string_view name;
  void (*run)(const Input& input);
  /// For a file that has offsets in its footer: the bytes of the footer and of what follows it.
  size_t (*footer_bytes)(std::string_view file) = nullptr;
};

const Target& FindTarget(std::string_view name);

}  // namespace firesteel::core::fuzz
