#include "functions/variant/path.h"

#include <algorithm>
#include <ranges>

#include "formats/numbers.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidPath{"INVALID_VARIANT_GET_PATH", "22023", ErrorKind::kRuntime};

}  // namespace

VariantPath::VariantPath(std::string_view text) {
  const auto require = [text](bool holds) {
    if (!holds) Fail(kInvalidPath, "'{}' is no path into a variant. Write one such as $.name[0]['other name'].", text);
  };
  require(text.starts_with('$'));
  for (std::string_view rest = text.substr(1); !rest.empty();) {
    if (rest.starts_with('.')) {
      const size_t end = std::min(rest.find_first_of(".[", 1), rest.size());
      require(end > 1);
      steps_.emplace_back(std::string(rest.substr(1, end - 1)));
      rest.remove_prefix(end);
    } else if (rest.starts_with("['") || rest.starts_with("[\"")) {
      const size_t quote = rest.find(rest[1], 2);
      require(quote != std::string_view::npos && rest.substr(quote + 1).starts_with(']'));
      steps_.emplace_back(std::string(rest.substr(2, quote - 2)));
      rest.remove_prefix(quote + 2);
    } else {
      const size_t bracket = rest.find(']');
      require(rest.starts_with('[') && bracket != std::string_view::npos);
      const std::optional<int64_t> index = ParseInteger(rest.substr(1, bracket - 1));
      require(index && IsDigit(rest[1]));
      steps_.emplace_back(static_cast<size_t>(*index));
      rest.remove_prefix(bracket + 1);
    }
  }
}

VariantView VariantPath::Follow(VariantView value) const {
  for (const auto& step : steps_) {
    const auto* name = std::get_if<std::string>(&step);
    if (!value.exists() || value.type() != (name != nullptr ? TypeId::kStruct : TypeId::kArray)) return {};
    const VariantView::Parts parts = value.parts();
    if (name == nullptr && std::get<size_t>(step) >= parts.size()) return {};
    value = name != nullptr ? parts.Find(*name) : parts[std::get<size_t>(step)];
  }
  return value;
}

std::optional<std::string> VariantPath::LastName() const {
  for (const auto& step : std::views::reverse(steps_)) {
    if (const auto* name = std::get_if<std::string>(&step)) return *name;
  }
  return std::nullopt;
}

}  // namespace firesteel::core
