#include "formats/snappy.h"

#include <gtest/gtest.h>
#include <snappy.h>

#include <random>

#include "base/simd_targets.h"
// It must come after ours.
#include <hwy/targets.h>

namespace firesteel::core {
namespace {

/// Noise, runs, and repeats of earlier bytes from near and far.
std::string RandomText(std::mt19937& random) {
  std::string text;
  for (const size_t size = random() % (size_t{1} << (random() % 14)); text.size() < size;) {
    const size_t distance = text.empty() ? 0 : random() % (std::min<size_t>(text.size(), 2U << (random() % 13)) + 1);
    for (size_t count = random() % (2U << (random() % 8)); count > 0; --count) {
      text += distance == 0 ? static_cast<char>(random()) : text[text.size() - distance];
    }
  }
  return text;
}

std::string SortedNumbers(std::mt19937& random) {
  std::string text;
  const uint64_t steps = 2U << (random() % 10);
  for (uint64_t number = uint64_t{random()} << (random() % 32), count = random() % 2000; count > 0; --count) {
    number += random() % steps;
    text.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  return text;
}

std::string SmallNumbers(std::mt19937& random) {
  std::string text(random() % 8, 'x');
  const uint64_t limit = uint64_t{2} << (random() % 36);
  for (size_t count = random() % (2U << (random() % 14)); count > 0; --count) {
    const uint64_t number = std::uniform_int_distribution<uint64_t>(0, limit)(random);
    text.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  return text;
}

std::optional<std::string> Ours(const std::string& block) {
  const std::vector<char> unpadded(block.begin(), block.end());
  const std::optional<Buffer> bytes = DecompressSnappy({unpadded.data(), unpadded.size()});
  return bytes.transform([](const Buffer& buffer) { return std::string(buffer.data(), buffer.size()); });
}

std::optional<std::string> Theirs(const std::string& block) {
  std::string text;
  const bool is_valid = snappy::IsValidCompressedBuffer(block.data(), block.size());
  return is_valid && snappy::Uncompress(block.data(), block.size(), &text) ? std::optional(text) : std::nullopt;
}

class SnappyTest : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(SnappyTest, AgreesWithTheLibraryOnWholeAndDamagedBlocks) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string text = std::array{SortedNumbers, SmallNumbers, RandomText}[round % 3](random);
    std::string block;
    snappy::Compress(text.data(), text.size(), &block);
    ASSERT_EQ(Ours(block), text);
    block[random() % block.size()] = static_cast<char>(random());
    ASSERT_EQ(Ours(block), Theirs(block));
    block.resize(random() % block.size());
    ASSERT_EQ(Ours(block), Theirs(block));
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, SnappyTest, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()));

}  // namespace
}  // namespace firesteel::core
