#include "sources/orc/value_writer.h"

#include "formats/calendar.h"
#include "sources/calendars.h"
#include "sources/folder_commit.h"
#include "sources/orc/run_streams.h"
#include "sources/orc/string_writer.h"

namespace firesteel::core::orc_files {
namespace {

constexpr auto kPlain = orc::ColumnEncodingKind_DIRECT;
constexpr auto kWithIntegerRuns = orc::ColumnEncodingKind_DIRECT_V2;

template <typename T>
auto SlotsOf(const Vector& values) {
  return [slots = values.values<T>()](size_t row) { return slots[row]; };
}

class StructWriter final : public ValueWriter {
 public:
  explicit StructWriter(ChunkCompressor& compressor) : ValueWriter(kPlain, compressor) {}

  void Add(const Vector& /*values*/, Summary& /*summary*/) override {}
};

class ListWriter final : public ValueWriter {
 public:
  explicit ListWriter(ChunkCompressor& compressor) : ValueWriter(kWithIntegerRuns, compressor) {}

  void Add(const Vector& values, Summary& summary) override {
    const auto length_at = [lists = values.values<ListEntry>()](size_t row) { return lists[row].size; };
    summary.AddIntegers(values.size(), length_at);
    lengths_.Add(values.size(), length_at);
  }

 private:
  IntegerStream& lengths_ = AddStream<IntegerStream>(orc::StreamKind_LENGTH, Sign::kUnsigned);
};

/// Booleans and bytes.
template <typename Runs>
class ByteWriter final : public ValueWriter {
 public:
  explicit ByteWriter(ChunkCompressor& compressor) : ValueWriter(kPlain, compressor) {}

  void Add(const Vector& values, Summary& summary) override {
    summary.AddIntegers(values.size(), SlotsOf<int8_t>(values));
    data_.Add(values.size(), SlotsOf<int8_t>(values));
  }

 private:
  Runs& data_ = AddStream<Runs>(orc::StreamKind_DATA);
};

template <typename T>
class IntegerWriter final : public ValueWriter {
 public:
  explicit IntegerWriter(ChunkCompressor& compressor) : ValueWriter(kWithIntegerRuns, compressor) {}

  void Add(const Vector& values, Summary& summary) override {
    const Vector stored = Rebase(values, Calendar::kJulian, TimeZone(), Direction::kWrite);  // If they are dates.
    summary.AddIntegers(stored.size(), SlotsOf<T>(stored));
    data_.Add(stored.size(), SlotsOf<T>(stored));
  }

 private:
  IntegerStream& data_ = AddStream<IntegerStream>(orc::StreamKind_DATA, Sign::kSigned);
};

template <typename T>
class FloatWriter final : public ValueWriter {
 public:
  explicit FloatWriter(ChunkCompressor& compressor) : ValueWriter(kPlain, compressor) {}

  void Add(const Vector& values, Summary& summary) override {
    summary.AddFloats<T>({values.values<T>(), values.size()});
    data_.Append({values.values<char>(), values.size() * sizeof(T)});
  }

 private:
  Stream& data_ = AddStream<Stream>(orc::StreamKind_DATA);
};

template <typename T>
class DecimalWriter final : public ValueWriter {
 public:
  explicit DecimalWriter(ChunkCompressor& compressor) : ValueWriter(kWithIntegerRuns, compressor) {}

  void Add(const Vector& values, Summary& summary) override {
    summary.AddIntegers(values.size(), SlotsOf<T>(values));
    for (const T value : std::span(values.values<T>(), values.size())) {
      digits_.Commit(PutVarint(Zigzag(value), digits_.Reserve(kVarintRoom)));
    }
    scales_.Add(values.size(), [scale = values.type().scale()](size_t) { return scale; });
  }

 private:
  Stream& digits_ = AddStream<Stream>(orc::StreamKind_DATA);
  IntegerStream& scales_ = AddStream<IntegerStream>(orc::StreamKind_SECONDARY, Sign::kSigned);
};

/// Readers look a stripe's zone up by name, and some take one that they do not find for UTC.
TimeZone MachineZone() {
  const std::string& id = SystemTimeZoneId();
  const TimeZone zone = TimeZone::Named(id);
  if (!id.contains('/') && id.find_first_of("+-") != std::string::npos && zone.OffsetAt(0) != 0) {
    Fail(kWriteFailed, "ORC timestamps need the machine's time zone to be a region such as Europe/Paris, not {}.", id);
  }
  return zone;
}

/// Seconds since 2015 began in the machine's zone, and nanoseconds.
class TimestampWriter final : public ValueWriter {
 public:
  explicit TimestampWriter(ChunkCompressor& compressor) : ValueWriter(kWithIntegerRuns, compressor) {}

  void Add(const Vector& values, Summary& summary) override {
    const Vector stored = Rebase(values, Calendar::kJulian, zone_, Direction::kWrite);
    const auto* const instants = stored.values<int64_t>();
    summary.AddIntegers(stored.size(), [&](size_t row) { return ClockAsReadBack(instants[row]); });
    seconds_.Add(stored.size(), [&](size_t row) { return Seconds(instants[row]) - first_second_; });
    nanos_.Add(stored.size(), [&](size_t row) { return Nanos(instants[row]); });
  }

 private:
  /// As Java does it: whole milliseconds, divided toward zero.
  static int64_t Seconds(int64_t instant) {
    return FloorDivide(instant, kMicrosPerMilli) / (kMicrosPerSecond / kMicrosPerMilli);
  }

  /// Without their trailing zeros, which the lowest three bits count from one on.
  static int64_t Nanos(int64_t instant) {
    int64_t digits = FloorModulo(instant, kMicrosPerSecond);
    if (digits == 0) return 0;
    int64_t zeros = 3;
    for (; digits % 10 == 0; digits /= 10) ++zeros;
    return (digits * 8) + zeros - 1;
  }

  /// In milliseconds. Readers cannot tell the last second before 1970 from the next one.
  int64_t ClockAsReadBack(int64_t instant) const {
    if (instant < 0 && Seconds(instant) == 0) instant += kMicrosPerSecond;
    return FloorDivide(instant, kMicrosPerMilli) + (zone_.OffsetAt(instant) * kMicrosPerSecond / kMicrosPerMilli);
  }

  TimeZone zone_ = MachineZone();
  int64_t first_second_ = Seconds(zone_.ToInstant(ToDays({2015, 1, 1}) * kMicrosPerDay).value_or(0));
  IntegerStream& seconds_ = AddStream<IntegerStream>(orc::StreamKind_DATA, Sign::kSigned);
  IntegerStream& nanos_ = AddStream<IntegerStream>(orc::StreamKind_SECONDARY, Sign::kUnsigned);
};

}  // namespace

std::unique_ptr<ValueWriter> ValueWriter::For(const DataType& type, orc::TypeKind kind, ChunkCompressor& compressor) {
  switch (kind) {
    case orc::STRUCT:
      return std::make_unique<StructWriter>(compressor);
    case orc::LIST:
    case orc::MAP:
      return std::make_unique<ListWriter>(compressor);
    case orc::BOOLEAN:
      return std::make_unique<ByteWriter<BitStream>>(compressor);
    case orc::BYTE:
      return std::make_unique<ByteWriter<ByteStream>>(compressor);
    case orc::FLOAT:
      return std::make_unique<FloatWriter<float>>(compressor);
    case orc::DOUBLE:
      return std::make_unique<FloatWriter<double>>(compressor);
    case orc::DECIMAL:
      if (type.physical() == PhysicalType::kInt64) return std::make_unique<DecimalWriter<int64_t>>(compressor);
      return std::make_unique<DecimalWriter<Int128>>(compressor);
    case orc::TIMESTAMP:
      return std::make_unique<TimestampWriter>(compressor);
    case orc::STRING:
    case orc::BINARY:
      return NewStringWriter(/*is_text=*/kind == orc::STRING, compressor);
    default:
      return VisitIntegerType(type.physical(), [&]<typename T> -> std::unique_ptr<ValueWriter> {
        return std::make_unique<IntegerWriter<T>>(compressor);
      });
  }
}

void ValueWriter::StartGroup() {
  for (const std::unique_ptr<Stream>& stream : streams_) stream->StartGroup();
}

size_t ValueWriter::Size() const {
  size_t bytes = 0;
  for (const std::unique_ptr<Stream>& stream : streams_) bytes += stream->Size();
  return bytes;
}

}  // namespace firesteel::core::orc_files
