// libFuzzer's entry points. tools/fuzz_files.py makes the seeds and runs this.

#include <algorithm>
#include <cstring>
#include <random>
#include <span>

#include "base/memory.h"
#include "base/threads.h"
#include "fuzz/targets.h"

using firesteel::core::fuzz::Input;

namespace {

/// Below libFuzzer's limit on one allocation, so that it reports only those which the budget does not see.
constexpr size_t kBudgetBytes = size_t{200} << 20U;
constexpr size_t kChoiceBytes = sizeof(Input::Choices);

const firesteel::core::fuzz::Target* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
extern "C" size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t most_bytes);

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  constexpr std::string_view kFlag = "--target=";
  std::string_view name;
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (argument.starts_with(kFlag)) name = argument.substr(kFlag.size());
  }
  target = &firesteel::core::fuzz::FindTarget(name);
  firesteel::core::MemoryBudget::SetLimit(kBudgetBytes);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  if (size < kChoiceBytes) return -1;
  Input input{.file = {reinterpret_cast<const char*>(bytes), size - kChoiceBytes}};
  std::memcpy(&input.choices, bytes + input.file.size(), kChoiceBytes);
  firesteel::core::RunOnDeepStack([&] { target->run(input); });
  return 0;
}

/// Changes the choices or the file, never both. In a file with a footer, nothing moves, and most changes fall on pages.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t most_bytes, unsigned seed) {
  if (size <= kChoiceBytes) return LLVMFuzzerMutate(bytes, size, most_bytes);
  std::mt19937 random(seed);
  size_t file_bytes = size - kChoiceBytes;
  if (random() % 10 == 0) {
    bytes[file_bytes + (random() % kChoiceBytes)] = static_cast<uint8_t>(random());
  } else if (target->footer_bytes != nullptr) {
    const size_t footer = target->footer_bytes({reinterpret_cast<const char*>(bytes), file_bytes});
    const size_t end = footer < file_bytes && random() % 8 != 0 ? file_bytes - footer : file_bytes;
    const size_t begin = random() % end;
    const size_t length = std::min<size_t>(1 + (random() % 16), end - begin);
    LLVMFuzzerMutate(bytes + begin, length, length);
  } else {
    std::array<uint8_t, kChoiceBytes> choices{};
    std::copy_n(bytes + file_bytes, kChoiceBytes, choices.data());
    file_bytes = LLVMFuzzerMutate(bytes, file_bytes, most_bytes - kChoiceBytes);
    std::ranges::copy(choices, bytes + file_bytes);
  }
  return file_bytes + kChoiceBytes;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
