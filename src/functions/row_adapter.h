#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "functions/function.h"
#include "functions/row_batch.h"

// Turns the logic of one row into a function. The adapter handles NULLs, encodings and error modes:
//
//   .body = RowFunction([](double base, double exponent) { return std::pow(base, exponent); })
//   .body = RowFunction(RowLogic([](int32_t days) { return days + 1; }).Takes({TypeId::kDate}).Gives(TypeId::kDate))
//
// The logic is a lambda, which may be mutable: each thread has its own copy. It is never called for a row with a NULL.
//   It takes:   bool, a slot type or std::string_view for each argument, and optionally a last StringWriter&.
//   It returns: one of those as T, std::optional<T>, RowResult<T> or RowResult<std::optional<T>>.
// A RowError is raised in ANSI mode, and gives NULL with ANSI mode off or under a name that starts with "try_". A
// returned string is copied at once, unless it is part of the first argument.
namespace firesteel::core {
namespace row_adapter {

/// The SQL type that a C++ type stands for unless RowLogic is told otherwise.
template <typename T>
constexpr TypeId DefaultType() {
  if (std::is_same_v<T, bool>) return TypeId::kBoolean;
  if (std::is_same_v<T, int8_t>) return TypeId::kByte;
  if (std::is_same_v<T, int16_t>) return TypeId::kShort;
  if (std::is_same_v<T, int32_t>) return TypeId::kInt;
  if (std::is_same_v<T, int64_t>) return TypeId::kLong;
  if (std::is_same_v<T, float>) return TypeId::kFloat;
  if (std::is_same_v<T, double>) return TypeId::kDouble;
  if (std::is_same_v<T, Int128>) return TypeId::kCalendarInterval;
  return TypeId::kString;
}

template <typename T>
using Slot = std::conditional_t<std::is_same_v<T, bool>, int8_t,
                                std::conditional_t<std::is_same_v<T, std::string_view>, StringRef, T>>;

/// Gives the logic one of its parameters for each row.
template <typename T>
class Parameter {
 public:
  Parameter(RowBatch& batch, size_t index) : values_(batch.argument(index).values<Slot<T>>()) {}
  T operator[](size_t row) const { return static_cast<T>(values_[row]); }

 private:
  const Slot<T>* values_;
};

template <>
class Parameter<std::string_view> {
 public:
  Parameter(RowBatch& batch, size_t index) {
    const Vector& strings = batch.argument(index);
    values_ = (strings.is_constant() ? strings.base() : strings).values<StringRef>();
    row_mask_ = strings.is_constant() ? 0 : ~size_t{0};
  }
  std::string_view operator[](size_t row) const { return values_[row & row_mask_].view(); }

 private:
  const StringRef* values_;
  size_t row_mask_;
};

template <>
class Parameter<StringWriter&> {
 public:
  Parameter(RowBatch& batch, size_t /*index*/) : batch_(&batch) {}
  StringWriter& operator[](size_t /*row*/) const { return batch_->NewWriter(); }

 private:
  RowBatch* batch_;
};

/// Describes and stores what the logic returns.
template <typename T>
struct Outcome {
  using Plain = T;
  static constexpr bool kMayBeNull = false;
  static constexpr bool kMayFail = false;

  static void Store(RowBatch& batch, Slot<T>* results, size_t row, T value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      results[row] = batch.Keep(value, row);
    } else {
      results[row] = static_cast<Slot<T>>(value);
    }
  }
};

template <typename T>
struct Outcome<std::optional<T>> : Outcome<T> {
  static constexpr bool kMayBeNull = true;

  static void Store(RowBatch& batch, Slot<T>* results, size_t row, const std::optional<T>& value) {
    if (value) {
      Outcome<T>::Store(batch, results, row, *value);
    } else {
      batch.SetNull(row);
    }
  }
};

template <typename T>
struct Outcome<RowResult<T>> : Outcome<T> {
  static constexpr bool kMayFail = true;

  static void Store(RowBatch& batch, Slot<typename Outcome<T>::Plain>* results, size_t row, const RowResult<T>& value) {
    if (value) [[likely]] {
      Outcome<T>::Store(batch, results, row, *value);
    } else {
      batch.SetError(row, *value.error());
    }
  }
};

/// What the call operator of a lambda takes and returns.
template <typename CallOperator>
struct Shape;

template <typename Lambda, typename Returned, typename... Parameters>
struct Shape<Returned (Lambda::*)(Parameters...)> : Outcome<Returned> {
  static constexpr size_t kArguments = (size_t{!std::is_same_v<Parameters, StringWriter&>} + ... + 0);
  static constexpr std::array<TypeId, sizeof...(Parameters)> kParameterTypes{DefaultType<Parameters>()...};

  static void Run(Lambda& logic, RowBatch& batch) {
    [&]<size_t... kIndices>(std::index_sequence<kIndices...>) {
      Loop(logic, batch, Parameter<Parameters>(batch, kIndices)...);
    }(std::index_sequence_for<Parameters...>());
  }

  static void RunStateless(RowBatch& batch) {
    Lambda logic;
    Run(logic, batch);
  }

  // The compiler makes a copy of this loop for batches without NULLs, and vectorises it if the logic allows.
  static void Loop(Lambda& logic, RowBatch& batch, Parameter<Parameters>... parameters) {
    auto* results = batch.results<Slot<typename Outcome<Returned>::Plain>>();
    const uint8_t* nulls = batch.null_inputs();
    const size_t rows = batch.rows();
    for (size_t row = 0; row < rows; ++row) {
      if (nulls == nullptr || nulls[row] == 0) Outcome<Returned>::Store(batch, results, row, logic(parameters[row]...));
    }
  }
};

template <typename Lambda, typename Returned, typename... Parameters>
struct Shape<Returned (Lambda::*)(Parameters...) const> : Shape<Returned (Lambda::*)(Parameters...)> {};

}  // namespace row_adapter

/// Lets a plain function be the logic: `RowFunction(Logic<Reverse>())`.
template <auto kFunction>
struct Logic;

template <typename Returned, typename... Parameters, Returned (*kFunction)(Parameters...)>
struct Logic<kFunction> {
  Returned operator()(Parameters... parameters) const { return kFunction(parameters...); }
};

/// One row's logic with its SQL types. They follow from the lambda's own types unless Takes() or Gives() says
/// otherwise.
class RowLogic {
 public:
  template <typename Lambda, typename Shape = row_adapter::Shape<decltype(&Lambda::operator())>>
  explicit(false) RowLogic(Lambda logic)
      : RowLogic({Shape::kParameterTypes.data(), Shape::kArguments}, row_adapter::DefaultType<typename Shape::Plain>(),
                 Shape::kMayBeNull, Shape::kMayFail) {
    if constexpr (std::is_empty_v<Lambda> && std::is_default_constructible_v<Lambda>) {
      loop_ = &Shape::RunStateless;  // A plain pointer spares the compiler a std::function for each lambda.
    } else {
      loop_ = [logic = std::move(logic)](RowBatch& batch) mutable { Shape::Run(logic, batch); };
    }
  }
  RowLogic(const RowLogic& other);
  RowLogic& operator=(const RowLogic& other);
  ~RowLogic();

  RowLogic& Takes(std::vector<DataType> argument_types);
  RowLogic& Gives(DataType result_type);

  /// For a function that Spark calls nullable even if no argument is.
  RowLogic& AlwaysNullable();

  const std::vector<DataType>& argument_types() const { return argument_types_; }

  /// Throws unless each argument converts implicitly to its type. For functions that choose their logic when bound.
  ScalarBinding Bind(const BindRequest& request) const;

  /// The kernel alone. Its arguments must be stored as the logic's parameters are.
  Kernel MakeKernel(ErrorMode mode) const;

 private:
  RowLogic(std::span<const TypeId> argument_types, TypeId result_type, bool may_be_null, bool may_fail);

  std::vector<DataType> argument_types_;
  DataType result_type_;
  bool always_nullable_;
  bool may_fail_;
  std::function<void(RowBatch&)> loop_;
};

ScalarFunction RowFunction(const RowLogic& logic);

/// Of the overloads that take as many arguments as the call has, uses the first of those whose leading types match the
/// most arguments exactly.
ScalarFunction OverloadedRowFunction(std::vector<RowLogic> overloads);

}  // namespace firesteel::core
