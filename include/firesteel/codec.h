#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// How the elements of an RDD, and the state of its functions, become bytes.
namespace firesteel {

/// Collects bytes, within the memory budget.
class Writer {
 public:
  Writer() = default;
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  void write(const void* bytes, size_t size) {
    if (size > 0) std::memcpy(extend(size), bytes, size);
  }

  /// Seven bits a byte.
  void writeSize(size_t size) {
    for (; size >= 0x80; size >>= 7U) *extend(1) = static_cast<char>(size | 0x80U);
    *extend(1) = static_cast<char>(size);
  }

  size_t size() const { return static_cast<size_t>(next_ - begin_); }
  std::string_view view() const { return {begin_, size()}; }
  void clear() { next_ = begin_; }

 private:
  char* extend(size_t size) {
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      grow(size);
    }
    return std::exchange(next_, next_ + size);
  }
  void grow(size_t size);

  char* begin_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

/// Reads what a Writer wrote.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::string_view read(size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      failPastEnd();
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  size_t readSize() {
    size_t size = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(read(1).front());
      size |= size_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return size;
    }
  }

 private:
  [[noreturn]] static void failPastEnd();

  std::string_view rest_;
};

/// Numbers, enums, strings, and pairs, tuples, optionals, vectors, sets and maps of those have one. So has a struct
/// with `auto fields() { return std::tie(a, b); }`. For any other type, specialise it with
///
///   static void write(Writer& out, const T& value);
///   static void read(Reader& in, T& value);  // `value` may hold an earlier one, whose memory it can reuse.
template <typename T>
struct Codec {};

template <typename T>
concept Encodable = std::default_initializable<T> && requires(Writer& out, T& value) { Codec<T>::write(out, value); };

template <typename T>
void encode(Writer& out, const T& value) {
  static_assert(Encodable<T>, "This type cannot go to another process. Give it fields(), or a firesteel::Codec.");
  Codec<T>::write(out, value);
}

template <typename T>
void decode(Reader& in, T& value) {
  Codec<T>::read(in, value);
}

namespace detail {

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;
template <typename T>
concept TupleLike = requires { std::tuple_size<T>::value; };
template <typename T>
concept HasFields = requires(T& value) { value.fields(); };
template <typename T>
concept Record = TupleLike<T> || HasFields<T>;
template <typename T>
concept Associative = requires(T& items) { items.find(std::declval<typename T::key_type>()); };

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

/// `visit` gets each member in order, and does not change those of a constant.
template <typename T, typename Visit>
void forEachField(T& value, const Visit& visit) {
  const auto visit_all = [&](auto&... fields) { (visit(fields), ...); };
  if constexpr (HasFields<std::remove_const_t<T>>) {
    auto fields = const_cast<std::remove_const_t<T>&>(value).fields();
    std::apply(visit_all, fields);
  } else {
    std::apply(visit_all, value);
  }
}

template <typename T>
struct OwnedType {
  using Type = T;
};
template <>
struct OwnedType<std::string_view> {
  using Type = std::string;
};
template <typename First, typename Second>
struct OwnedType<std::pair<First, Second>> {
  using Type = std::pair<typename OwnedType<First>::Type, typename OwnedType<Second>::Type>;
};
template <typename... Items>
struct OwnedType<std::tuple<Items...>> {
  using Type = std::tuple<typename OwnedType<Items>::Type...>;
};
template <typename T>
struct OwnedType<std::optional<T>> {
  using Type = std::optional<typename OwnedType<T>::Type>;
};
template <typename T>
struct OwnedType<std::vector<T>> {
  using Type = std::vector<typename OwnedType<T>::Type>;
};

template <typename T>
std::string toBytes(const T& value) {
  Writer out;
  encode(out, value);
  return std::string(out.view());
}

template <typename T>
T fromBytes(std::string_view bytes) {
  Reader in(bytes);
  T value{};
  decode(in, value);
  return value;
}

}  // namespace detail

/// An element may be or hold a std::string_view, which is valid only during the call that it is passed to. This is the
/// same type with std::string in its place, and is what actions return.
template <typename T>
using Owned = typename detail::OwnedType<T>::Type;

template <typename T>
concept Owning = std::same_as<T, Owned<T>>;

template <detail::Number T>
struct Codec<T> {
  static void write(Writer& out, T value) { out.write(&value, sizeof(T)); }
  static void read(Reader& in, T& value) { std::memcpy(&value, in.read(sizeof(T)).data(), sizeof(T)); }
};

template <detail::Text T>
struct Codec<T> {
  static void write(Writer& out, std::string_view text) {
    out.writeSize(text.size());
    out.write(text.data(), text.size());
  }
  static void read(Reader& in, T& text) { text = in.read(in.readSize()); }
};

/// Such as a lambda that captures nothing. It takes a byte, so that elements can be counted.
template <typename T>
  requires(std::is_empty_v<T> && !detail::Record<T>)
struct Codec<T> {
  static void write(Writer& out, const T& /*value*/) { out.writeSize(0); }
  static void read(Reader& in, T& /*value*/) { in.readSize(); }
};

template <detail::Record T>
struct Codec<T> {
  static void write(Writer& out, const T& value) {
    detail::forEachField(value, [&]<typename Field>(const Field& field) {
      static_assert(detail::TupleLike<T> || Owning<Field>, "A struct must own its text. Use std::string.");
      encode(out, field);
    });
  }
  static void read(Reader& in, T& value) {
    detail::forEachField(value, [&](auto& field) { decode(in, field); });
  }
};

template <typename T>
struct Codec<std::optional<T>> {
  static void write(Writer& out, const std::optional<T>& value) {
    encode(out, value.has_value());
    if (value.has_value()) encode(out, *value);
  }
  static void read(Reader& in, std::optional<T>& value) {
    bool has_value = false;
    decode(in, has_value);
    if (!has_value) return value.reset();
    decode(in, value.has_value() ? *value : value.emplace());
  }
};

template <typename T>
struct Codec<std::vector<T>> {
  static void write(Writer& out, const std::vector<T>& items) {
    out.writeSize(items.size());
    if constexpr (detail::Number<T> && !std::same_as<T, bool>) {
      out.write(items.data(), items.size() * sizeof(T));
    } else {
      for (const T& item : items) encode(out, item);
    }
  }
  static void read(Reader& in, std::vector<T>& items) { read(in, in.readSize(), items); }

  static void read(Reader& in, size_t count, std::vector<T>& items) {
    items.resize(count);
    if constexpr (std::same_as<T, bool>) {
      for (auto&& bit : items) bit = in.read(1).front() != 0;
    } else if constexpr (detail::Number<T>) {
      if (count > 0) std::memcpy(items.data(), in.read(count * sizeof(T)).data(), count * sizeof(T));
    } else {
      for (T& item : items) decode(in, item);
    }
  }
};

template <detail::Associative T>
  requires(!detail::Record<T>)
struct Codec<T> {
  static_assert(Owning<typename T::key_type>, "A set or a map must own its text. Use std::string.");

  static void write(Writer& out, const T& items) {
    out.writeSize(items.size());
    for (const auto& item : items) {
      if constexpr (requires { typename T::mapped_type; }) {
        static_assert(Owning<typename T::mapped_type>, "A map must own its text. Use std::string.");
        encode(out, item.first);
        encode(out, item.second);
      } else {
        encode(out, item);
      }
    }
  }
  static void read(Reader& in, T& items) {
    items.clear();
    for (size_t left = in.readSize(); left > 0; --left) {
      if constexpr (requires { typename T::mapped_type; }) {
        insertNext<std::pair<typename T::key_type, typename T::mapped_type>>(in, items);
      } else {
        insertNext<typename T::key_type>(in, items);
      }
    }
  }

 private:
  template <typename Item>
  static void insertNext(Reader& in, T& items) {
    Item item{};
    decode(in, item);
    items.insert(items.end(), std::move(item));
  }
};

}  // namespace firesteel
