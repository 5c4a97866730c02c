#include "cli/progress_bar.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <mutex>

namespace firesteel::core {
namespace {

constexpr std::chrono::milliseconds kFirstDelay{500};
constexpr std::chrono::milliseconds kRedrawDelay{100};

/// False if the thread was asked to stop.
bool Sleep(const std::stop_token& stop, std::chrono::milliseconds delay) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, delay, [] { return false; });
  return !stop.stop_requested();
}

void Draw(const std::stop_token& stop, const QueryContext& query) {
  if (!Sleep(stop, kFirstDelay)) return;
  namespace option = indicators::option;
  indicators::ProgressBar bar(option::BarWidth{40}, option::ShowPercentage{true}, option::Stream{std::cerr});
  do {
    bar.set_progress(static_cast<size_t>(query.Progress() * 99));  // At 100 the library would end the line.
  } while (Sleep(stop, kRedrawDelay));
  std::cerr << "\r\033[K" << std::flush;
}

}  // namespace

std::jthread StartProgressBar(const QueryContext& query) {
  if (isatty(STDERR_FILENO) != 1) return {};
  return std::jthread(Draw, std::cref(query));
}

}  // namespace firesteel::core
