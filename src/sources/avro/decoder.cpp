#include "sources/avro/decoder.h"

#include <utility>

#include "formats/calendar.h"
#include "sources/stored_decimals.h"

namespace firesteel::core::avro_files {
namespace {

void AppendBytes(const DataType& type, std::string_view bytes, VectorBuilder& out) {
  if (!type.Is(TypeId::kDecimal)) return out.AppendString(bytes);
  const Int128 unscaled = FromBigEndian(bytes);
  const Int128 limit = kPowersOfTen[type.precision()];
  if (unscaled >= limit || unscaled <= -limit) FailCorrupt("a decimal has more digits than its type");
  if (type.precision() > DataType::kMaxShortPrecision) return out.Append(unscaled);
  out.Append(static_cast<int64_t>(unscaled));
}

int64_t MillisToMicros(int64_t millis) {
  int64_t micros = 0;
  if (__builtin_mul_overflow(millis, kMicrosPerMilli, &micros)) FailCorrupt("a time lies beyond the range of its type");
  return micros;
}

}  // namespace

BlockDecoder::BlockDecoder(const Node& record, std::string_view bytes, uint64_t rows)
    : record_(record), in_(bytes), rows_left_(rows) {
  CheckCount(rows, record.unstored_values);
}

void BlockDecoder::ReadRows(size_t rows, std::span<VectorBuilder* const> columns) {
  const Node* const fields = record_.children.data();
  for (size_t row = 0; row < rows; ++row) {
    for (size_t index = 0; index < columns.size(); ++index) {
      if (columns[index] != nullptr) {
        ReadField(fields[index], *columns[index]);
      } else if (fields[index].is_stored) {
        Skip(fields[index]);
      }
    }
  }
  rows_left_ -= rows;
  if (rows_left_ == 0 && in_.remaining() > 0) FailCorrupt("a block has more bytes than its rows");
}

void BlockDecoder::ReadField(const Node& field, VectorBuilder& out) {
  if (field.is_stored) return Read(field, out);
  const ByteReader stored = std::exchange(in_, ByteReader(*field.default_value));
  Read(field, out);
  in_ = stored;
}

void BlockDecoder::Read(const Node& node, VectorBuilder& out) {
  const bool chooses = node.kind == Kind::kUnion && !node.has_members;
  const Node& value = chooses ? node.children[in_.Index(node.children.size())] : node;
  switch (value.kind) {
    case Kind::kNull:
      return out.AppendNull();
    case Kind::kBoolean:
      return out.Append<int8_t>(in_.Raw<uint8_t>() != 0 ? 1 : 0);
    case Kind::kInt: {
      const int64_t number = in_.Long();
      if (!std::in_range<int32_t>(number)) FailCorrupt("an int has more than 32 bits");
      return value.type.Is(TypeId::kLong) ? out.Append(number) : out.Append(static_cast<int32_t>(number));
    }
    case Kind::kLong:
      return out.Append(value.in_millis ? MillisToMicros(in_.Long()) : in_.Long());
    case Kind::kFloat:
      return value.type.Is(TypeId::kDouble) ? out.Append<double>(in_.Raw<float>()) : out.Append(in_.Raw<float>());
    case Kind::kDouble:
      return out.Append(in_.Raw<double>());
    case Kind::kString:
      return out.AppendString(in_.Bytes());
    case Kind::kBytes:
      return AppendBytes(value.type, in_.Bytes(), out);
    case Kind::kFixed:
      return AppendBytes(value.type, in_.Take(value.size), out);
    case Kind::kEnum:
      return out.AppendString(value.symbols[in_.Index(value.symbols.size())]);
    case Kind::kUnion:
      return ReadMember(value, out);
    default:
      return ReadNested(value, out);
  }
}

void BlockDecoder::ReadNested(const Node& node, VectorBuilder& out) {
  if (node.kind == Kind::kRecord) {
    for (size_t index = 0; index < node.children.size(); ++index) ReadField(node.children[index], out.child(index));
    return out.CloseNested();
  }
  VectorBuilder& items = out.child();
  while (uint64_t count = NextItemCount(node)) {
    for (; count > 0; --count) {
      if (node.kind == Kind::kArray) {
        Read(node.children.front(), items);
      } else {
        items.child(0).AppendString(in_.Bytes());
        Read(node.children.front(), items.child(1));
        items.CloseNested();
      }
    }
  }
  out.CloseNested();
}

void BlockDecoder::ReadMember(const Node& node, VectorBuilder& out) {
  const Node& chosen = node.children[in_.Index(node.children.size())];
  if (chosen.kind == Kind::kNull) return out.AppendNull();
  size_t member = 0;
  for (const Node& branch : node.children) {
    if (&branch == &chosen) {
      Read(branch, out.child(member++));
    } else if (branch.kind != Kind::kNull) {
      out.child(member++).AppendNull();
    }
  }
  out.CloseNested();
}

void BlockDecoder::Skip(const Node& node) {
  const Node& value = node.kind == Kind::kUnion ? node.children[in_.Index(node.children.size())] : node;
  switch (value.kind) {
    case Kind::kBoolean:
      in_.Take(1);
      return;
    case Kind::kInt:
    case Kind::kLong:
    case Kind::kEnum:
      in_.Long();
      return;
    case Kind::kFloat:
    case Kind::kDouble:
      in_.Take(value.kind == Kind::kFloat ? sizeof(float) : sizeof(double));
      return;
    case Kind::kString:
    case Kind::kBytes:
      in_.Bytes();
      return;
    case Kind::kFixed:
      in_.Take(value.size);
      return;
    case Kind::kArray:
    case Kind::kMap:
      while (uint64_t count = NextItemCount(value)) {
        for (; count > 0; --count) {
          if (value.kind == Kind::kMap) in_.Bytes();
          Skip(value.children.front());
        }
      }
      return;
    default:
      for (const Node& field : value.children) {
        if (field.is_stored) Skip(field);
      }
  }
}

uint64_t BlockDecoder::NextItemCount(const Node& list) {
  const int64_t stored = in_.Long();
  if (stored < 0) in_.Long();  // A negative count is followed by the size of the items.
  const uint64_t count = stored < 0 ? -static_cast<uint64_t>(stored) : static_cast<uint64_t>(stored);
  CheckCount(count, list.kind == Kind::kMap ? 0 : list.children.front().unstored_values);
  return count;
}

void BlockDecoder::CheckCount(uint64_t count, uint64_t unstored_values) {
  if (count > (unstored_values == 0 ? in_.remaining() : unstored_values_left_ / unstored_values)) {
    FailCorrupt("it counts more values than a block can hold");
  }
  unstored_values_left_ -= count * unstored_values;
}

}  // namespace firesteel::core::avro_files
