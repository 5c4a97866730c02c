#pragma once

#include <memory>
#include <string_view>

namespace firesteel::core {

/// An object of OpenSSL's that a kernel keeps between rows. A copy starts without one.
template <typename T, void (*kFree)(T*)>
class OpenSslObject : public std::unique_ptr<T, decltype([](T* object) { kFree(object); })> {
 public:
  OpenSslObject() = default;
  OpenSslObject(const OpenSslObject& /*other*/) {}
  OpenSslObject& operator=(const OpenSslObject&) = delete;
  ~OpenSslObject() = default;
};

inline const unsigned char* Unsigned(const char* bytes) { return reinterpret_cast<const unsigned char*>(bytes); }
inline unsigned char* Unsigned(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

}  // namespace firesteel::core
