#include "column/integer_codec.h"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace firesteel::core {
namespace {

/// Shorter runs save too little to pay for their branches.
constexpr size_t kLeastAverageRun = 16;

/// Calls `visit` with the narrowest unsigned type that holds every offset from the minimum.
template <typename Visitor>
void VisitOffsetType(const Bounds& bounds, const Visitor& visit) {
  const uint64_t range = static_cast<uint64_t>(bounds.max) - static_cast<uint64_t>(bounds.min);
  if (range <= std::numeric_limits<uint8_t>::max()) return visit.template operator()<uint8_t>();
  if (range <= std::numeric_limits<uint16_t>::max()) return visit.template operator()<uint16_t>();
  if (range <= std::numeric_limits<uint32_t>::max()) return visit.template operator()<uint32_t>();
  visit.template operator()<uint64_t>();
}

template <typename T>
Bounds BoundsOf(std::span<const T> values) {
  if (values.empty()) return {};
  T min = values.front();
  T max = values.front();
  for (const T value : values) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  return {min, max};
}

template <typename T>
void WritePacked(std::span<const T> values, ByteWriter& out) {
  const Bounds bounds = BoundsOf(values);
  out.Put(bounds);
  VisitOffsetType(bounds, [&]<typename Offset> {
    if constexpr (sizeof(Offset) >= sizeof(T)) {
      std::ranges::copy(values, out.AddArray<T>(values.size()));
    } else {
      std::ranges::transform(values, out.AddArray<Offset>(values.size()),
                             [min = static_cast<T>(bounds.min)](T value) { return static_cast<Offset>(value - min); });
    }
  });
}

template <typename T>
DecodedIntegers ReadPacked(size_t count, ByteReader& in) {
  DecodedIntegers result{.bounds = in.Take<Bounds>()};
  VisitOffsetType(result.bounds, [&]<typename Offset> {
    if constexpr (sizeof(Offset) >= sizeof(T)) {
      result.values = in.TakeArray<T>(count);
    } else {
      const Buffer offsets = in.TakeArray<Offset>(count);
      result.values = Buffer::Allocate<T>(count);
      std::transform(offsets.data<Offset>(), offsets.data<Offset>() + count, result.values.mutable_data<T>(),
                     [min = static_cast<T>(result.bounds.min)](Offset offset) { return static_cast<T>(min + offset); });
    }
  });
  return result;
}

template <typename T>
size_t CountRuns(std::span<const T> values) {
  size_t runs = values.empty() ? 0 : 1;
  for (size_t i = 1; i < values.size(); ++i) runs += values[i] != values[i - 1] ? 1 : 0;
  return runs;
}

template <typename T>
void WriteRuns(std::span<const T> values, ByteWriter& out) {
  BudgetVector<T> run_values;
  BudgetVector<int64_t> run_lengths;
  for (size_t begin = 0, end = 0; begin < values.size(); begin = end) {
    while (end < values.size() && values[end] == values[begin]) ++end;
    run_values.push_back(values[begin]);
    run_lengths.push_back(static_cast<int64_t>(end - begin));
  }
  WritePacked<T>(run_values, out);
  WritePacked<int64_t>(run_lengths, out);
}

template <typename T>
DecodedIntegers ReadRuns(size_t count, size_t runs, ByteReader& in) {
  const DecodedIntegers run_values = ReadPacked<T>(runs, in);
  const Buffer run_lengths = ReadPacked<int64_t>(runs, in).values;
  Buffer values = Buffer::Allocate<T>(count);
  T* next = values.mutable_data<T>();
  for (size_t run = 0; run < runs; ++run) {
    const T value = run_values.values.data<T>()[run];
    next = std::fill_n(next, run_lengths.data<int64_t>()[run], value);
  }
  return {.values = std::move(values), .bounds = run_values.bounds};
}

}  // namespace

template <typename T>
void WriteIntegers(std::span<const T> values, ByteWriter& out) {
  const size_t runs = CountRuns(values);
  const bool as_runs = runs > 0 && runs * kLeastAverageRun <= values.size();
  out.Put(static_cast<uint32_t>(as_runs ? runs : 0));
  if (as_runs) {
    WriteRuns(values, out);
  } else {
    WritePacked(values, out);
  }
}

template <typename T>
DecodedIntegers ReadIntegers(size_t count, ByteReader& in) {
  const auto runs = in.Take<uint32_t>();
  return runs > 0 ? ReadRuns<T>(count, runs, in) : ReadPacked<T>(count, in);
}

template void WriteIntegers(std::span<const int8_t>, ByteWriter&);
template void WriteIntegers(std::span<const int16_t>, ByteWriter&);
template void WriteIntegers(std::span<const int32_t>, ByteWriter&);
template void WriteIntegers(std::span<const int64_t>, ByteWriter&);
template DecodedIntegers ReadIntegers<int8_t>(size_t, ByteReader&);
template DecodedIntegers ReadIntegers<int16_t>(size_t, ByteReader&);
template DecodedIntegers ReadIntegers<int32_t>(size_t, ByteReader&);
template DecodedIntegers ReadIntegers<int64_t>(size_t, ByteReader&);

}  // namespace firesteel::core
