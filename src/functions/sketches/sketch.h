#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "functions/aggregate_function.h"
#include "functions/row_adapter.h"

// What the functions on Apache DataSketches share.
namespace firesteel::core {

inline constexpr ErrorClass kTypeCheckFailure{"DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT", "42K09",
                                              ErrorKind::kAnalysis};

/// Draws on the budget. Unlike BudgetAllocator it lets containers zero new numbers, which the library relies on.
template <typename T>
struct SketchAllocator {
  using value_type = T;

  SketchAllocator() = default;
  template <typename Other>
  explicit(false) SketchAllocator(const SketchAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return BudgetAllocator<T>().allocate(count); }
  void deallocate(T* memory, size_t count) noexcept { BudgetAllocator<T>().deallocate(memory, count); }

  bool operator==(const SketchAllocator&) const = default;
};

using SketchBytes = std::vector<uint8_t, SketchAllocator<uint8_t>>;

inline std::string_view ViewOf(const SketchBytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The library trusts the sizes and counts in the bytes that it reads. Ours come from users, so we check them first.
inline void ExpectWellFormed(bool holds) {
  if (!holds) throw std::invalid_argument("malformed sketch");
}

/// The little-endian number at `offset`. It is an ExpectWellFormed() that the bytes reach so far.
template <typename T>
T NumberAt(std::string_view bytes, size_t offset) {
  ExpectWellFormed(offset + sizeof(T) <= bytes.size());
  T number;
  std::memcpy(&number, bytes.data() + offset, sizeof(T));
  return number;
}

/// A family of sketches, for the error that bad bytes give.
struct SketchFormat {
  ErrorClass invalid_bytes;
  std::string_view made_by;

  /// Runs `action`, and turns what the library or ExpectWellFormed() throws into that error.
  template <typename Action>
  auto Reading(const Action& action) const {
    try {
      return action();
    } catch (const QueryError&) {
      throw;
    } catch (const std::exception&) {
      FailInvalid();
    }
  }

  [[noreturn]] void FailInvalid() const;
};

/// The state of one group of an aggregate that gives a sketch.
class Sketch {
 public:
  virtual ~Sketch() = default;

  /// A string, the bytes of a number, or those of an array's numbers.
  virtual void Add(std::string_view item) = 0;

  /// Takes what State() gave.
  virtual void Merge(std::string_view state) = 0;

  virtual SketchBytes State() const = 0;
  virtual SketchBytes Result() const { return State(); }
};

/// An aggregate that adds each value of its first argument but NULL, cast to `item_type`, to a sketch.
AggregateBinding BindSketchAggregate(const BindRequest& request, const DataType& item_type, const SketchFormat& format,
                                     std::function<std::unique_ptr<Sketch>()> new_sketch);

/// The values as Sketch::Add takes them, with the NULLs kept. A collated string is its key.
Vector SketchItems(const Vector& values);

/// The argument's type, which must be among `accepted` without any cast. An untyped NULL counts as the first of them.
DataType ExpectExactType(const BindRequest& request, size_t index, std::initializer_list<DataType> accepted);

/// A RowFunction whose arguments get no casts.
ScalarFunction ExactRowFunction(const RowLogic& logic);

/// An argument that must be a constant INT from `least` to `most`: the logarithm of a sketch's size.
struct SizeParameter {
  int least;
  int most;
  ErrorClass out_of_range;
  ErrorClass not_constant;

  uint8_t Checked(int64_t value) const;
  uint8_t Expect(const BindRequest& request, size_t index) const;
};

/// As Java's Math.round, for an estimate that is not negative.
int64_t RoundEstimate(double estimate);

}  // namespace firesteel::core
