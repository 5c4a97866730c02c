#pragma once

#include <optional>
#include <string_view>
#include <type_traits>

#include "column/vector_builder.h"
#include "functions/function.h"

namespace firesteel::core {

/// `start(partition)` gives a function that is called for each row of that partition in turn, and gives a number or a
/// string_view.
template <typename Start>
ScalarBinding BindSeries(TypeId type, Start start) {
  using Next = std::invoke_result_t<Start, uint32_t>;
  const auto kernel = [type, start, partition = uint32_t{0},
                       next = std::optional<Next>(start(0))](const KernelInput& input) mutable {
    if (input.position.partition != partition) {
      partition = input.position.partition;
      next.emplace(start(partition));
    }
    using T = std::invoke_result_t<Next&>;
    if constexpr (std::is_same_v<T, std::string_view>) {
      VectorBuilder texts(type, input.rows);
      for (size_t row = 0; row < input.rows; ++row) texts.AppendString((*next)());
      return texts.Finish();
    } else {
      Buffer values = Buffer::Allocate<T>(input.rows);
      for (T& value : std::span(values.mutable_data<T>(), input.rows)) value = (*next)();
      return Vector::Flat(type, input.rows, std::move(values));
    }
  };
  return {.signature = {{}, type, false}, .kernel = kernel};
}

}  // namespace firesteel::core
