#include "column/batch_codec.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <random>

#include "column/vector_builder.h"
#include "formats/type_strings.h"

namespace firesteel::core {
namespace {

/// Columns of every shape that the codec tells apart: few or many values, narrow or wide ones, runs and NULLs.
class RandomColumns {
 public:
  explicit RandomColumns(uint64_t seed) : random_(seed) {}

  std::vector<Value> Make(const DataType& type, size_t rows) {
    bits_ = Pick<unsigned>({1, 7, 8, 9, 16, 17, 32, 33, 64});
    base_ = Pick<uint64_t>({0, ~uint64_t{0} - 100, random_()});
    null_percent_ = Pick<uint64_t>({0, 0, 20, 100});
    const size_t run = Pick<size_t>({1, 1, 40});
    std::vector<Value> values;
    for (size_t row = 0; row < rows; ++row) values.push_back(row % run == 0 ? Next(type) : values.back());
    return values;
  }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

 private:
  Value Next(const DataType& type) {
    if (type.Is(TypeId::kNull) || random_() % 100 < null_percent_) return Value::Null(type);
    if (type.IsNested()) return NextNested(type);
    const uint64_t number = base_ + (random_() >> (64 - bits_));
    return VisitScalarType(type.physical(), [&]<typename T> {
      if constexpr (std::is_same_v<T, StringRef>) {
        return Value::FromBytes(type,
                                number % 7 == 0 ? "" : std::string(number % 30, 'x') + std::to_string(number % 9973));
      } else if constexpr (std::is_floating_point_v<T>) {
        const auto choices = std::to_array<T>({0.0, -0.0, std::numeric_limits<T>::quiet_NaN(), static_cast<T>(number)});
        return Value::FromFloating(type, choices[std::min<uint64_t>(number % 8, 3)]);
      } else if constexpr (std::is_same_v<T, Int128>) {
        return Value::FromInteger(type, Int128{static_cast<int64_t>(number)} * (bits_ > 32 ? 1000 : 1));
      } else {
        return Value::FromInteger(type, static_cast<T>(number));
      }
    });
  }

  Value NextNested(const DataType& type) {
    std::vector<Value> children;
    if (type.Is(TypeId::kStruct)) {
      for (const Field& field : type.fields()) children.push_back(Next(field.type));
    } else {
      for (uint64_t count = random_() % 4; count > 0; --count) children.push_back(Next(type.fields().front().type));
    }
    return Value::FromChildren(type, std::move(children));
  }

  std::mt19937_64 random_;
  unsigned bits_ = 1;
  uint64_t base_ = 0;
  uint64_t null_percent_ = 0;
};

std::string_view BytesOf(const Buffer& bytes) { return {bytes.data(), bytes.size()}; }

void ExpectWithinBounds(const Vector& vector) {
  if (!vector.bounds().has_value()) return;
  for (size_t row = 0; row < vector.size(); ++row) {
    if (vector.IsNull(row)) continue;
    ASSERT_GE(vector.GetValue(row).AsInt64(), vector.bounds()->min);
    ASSERT_LE(vector.GetValue(row).AsInt64(), vector.bounds()->max);
  }
}

TEST(BatchCodecTest, GivesBackEveryTypeAndShape) {
  const Schema schema = ParseSchema(
      "a VOID, b TINYINT, c SMALLINT, d INT, e BIGINT, f DECIMAL(38, 2), g FLOAT, h DOUBLE, i STRING, j INTERVAL, "
      "k ARRAY<STRING>, l MAP<INT, ARRAY<DOUBLE>>, m STRUCT<x: INT, y: STRUCT<z: STRING, w: DECIMAL(30, 0)>>");
  for (uint64_t seed = 0; seed < 100; ++seed) {
    RandomColumns random(seed);
    const size_t rows = random.Pick<size_t>({0, 1, 2, 9, 64, 700});
    for (const Field& field : schema) {
      SCOPED_TRACE(Format("seed {}, {}", seed, field.type.ToString()));
      const std::vector<Value> values = random.Make(field.type, rows);
      const Buffer bytes = EncodeVector(Vector::FromValues(field.type, values));
      const Vector decoded = DecodeVector(field.type, rows, bytes);
      ASSERT_EQ(decoded.size(), rows);
      for (size_t row = 0; row < rows; ++row) ASSERT_TRUE(decoded.GetValue(row) == values[row]) << "row " << row;
      ExpectWithinBounds(decoded);
      // The decoded vector has other encodings, and other slots under its NULLs.
      ASSERT_EQ(BytesOf(EncodeVector(decoded)), BytesOf(bytes));
    }
  }
}

template <typename MakeValue>
double BytesPerRow(const DataType& type, const MakeValue& make) {
  constexpr int64_t kRows = 20'000;
  VectorBuilder builder(type);
  for (int64_t row = 0; row < kRows; ++row) builder.AppendValue(make(row));
  return static_cast<double>(EncodeVector(builder.Finish()).size()) / kRows;
}

TEST(BatchCodecTest, IsCompact) {
  EXPECT_LT(BytesPerRow(TypeId::kLong, [](int64_t row) { return Value::Long(1'700'000'000'000 + row); }), 2.1);
  EXPECT_LT(BytesPerRow(TypeId::kLong, [](int64_t row) { return Value::Long(row / 100); }), 0.1);
  EXPECT_LT(BytesPerRow(TypeId::kDouble, [](int64_t row) { return Value::Double(static_cast<double>(row % 10) / 2); }),
            1.1);
  EXPECT_LT(
      BytesPerRow(TypeId::kString, [](int64_t row) { return Value::String(Format("a long label {}", row % 50)); }),
      1.1);
  EXPECT_LT(BytesPerRow(TypeId::kString,
                        [](int64_t row) { return Value::String(Format("https://example.org/films/{}", row)); }),
            10);
}

TEST(BatchCodecTest, KeepsOnlyTheSelectedRows) {
  const Schema schema = ParseSchema("n INT, text STRING");
  const std::vector<Value> numbers{Value::Int(1), Value::Int(2), Value::Int(3)};
  const Batch batch({Vector::FromValues(TypeId::kInt, numbers), Vector::Constant(Value::String("same"), 3)}, 3);
  const Batch decoded = DecodeBatch(schema, BytesOf(EncodeBatch(batch.Select(Selection({2, 0})))));
  ASSERT_EQ(decoded.size(), 2);
  EXPECT_EQ(decoded.column(0).GetValue(0).AsInt64(), 3);
  EXPECT_EQ(decoded.column(1).GetValue(1).AsString(), "same");
  EXPECT_EQ(DecodeBatch({}, BytesOf(EncodeBatch(Batch({}, 5)))).size(), 5);
}

TEST(BatchCodecTest, RefusesDamagedBytes) {
  const Schema schema = ParseSchema("text STRING");
  const std::string bytes(BytesOf(EncodeBatch({{Vector::Constant(Value::String("some long enough text"), 9)}, 9})));
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string flipped = bytes;
    flipped[place] = static_cast<char>(~flipped[place]);
    EXPECT_THROW(DecodeBatch(schema, flipped), QueryError);
    EXPECT_THROW(DecodeBatch(schema, bytes.substr(0, place)), QueryError);
  }
}

}  // namespace
}  // namespace firesteel::core
