#include "exec/user_partitions.h"

#include "functions/misc/xorshift_random.h"

namespace firesteel::core {

Placer PlaceByNumber(size_t column, uint32_t count) {
  return {count, [column, count](size_t /*index*/, const Batch& batch, uint32_t* partitions) {
            const VectorReader<int32_t> numbers(batch.column(column));
            for (size_t row = 0; row < batch.size(); ++row) {
              const int32_t remainder = numbers.IsNull(row) ? 0 : numbers[row] % static_cast<int32_t>(count);
              partitions[row] = static_cast<uint32_t>(remainder) + (remainder < 0 ? count : 0);
            }
          }};
}

uint32_t FirstTurn(uint32_t partition, uint32_t count) {
  return static_cast<uint32_t>((static_cast<uint64_t>(XorShiftRandom(partition).NextBelow(count)) + 1) % count);
}

uint32_t TakeTurns(uint32_t turn, uint32_t count, std::span<uint32_t> partitions) {
  for (uint32_t& partition : partitions) {
    partition = turn;
    turn = turn + 1 == count ? 0 : turn + 1;
  }
  return turn;
}

uint32_t MergedPartition(uint32_t partition, uint32_t before, uint32_t after) {
  return static_cast<uint32_t>((((uint64_t{partition} + 1) * after) - 1) / before);
}

}  // namespace firesteel::core
