#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "session/session.h"

namespace firesteel::core {

/// A statement's result, with each value cast to STRING.
struct TextResult {
  using Cell = std::optional<std::string>;

  Schema schema;
  std::vector<std::vector<Cell>> rows;
};

TextResult ToText(const Schema& schema, const std::vector<Batch>& batches, const Settings& settings);
TextResult RunToText(Session& session, std::string_view sql);

/// The heading and a line for each row, as logic tests hold them.
std::vector<std::string> ToLines(const TextResult& result);

}  // namespace firesteel::core
