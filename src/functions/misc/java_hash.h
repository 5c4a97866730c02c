#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "column/data_type.h"

namespace firesteel::core {

/// The hashCode() of the Java object that holds a boolean or a number, from the bytes of its slot.
inline int32_t JavaHashOfSlot(const DataType& type, std::string_view slot) {
  const auto read = [&]<typename T>(size_t offset, T number) {
    std::memcpy(&number, slot.data() + offset, sizeof(T));
    return number;
  };
  if (type.Is(TypeId::kBoolean)) return slot[0] != 0 ? 1231 : 1237;
  if (slot.size() == sizeof(int8_t)) return read(0, int8_t{});
  if (slot.size() == sizeof(int16_t)) return read(0, int16_t{});
  int32_t hash = 0;
  for (size_t offset = 0; offset < slot.size(); offset += sizeof(hash)) hash ^= read(offset, int32_t{});
  return hash;
}

}  // namespace firesteel::core
