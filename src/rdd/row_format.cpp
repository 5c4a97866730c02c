#include "rdd/row_format.h"

#include <map>
#include <string>
#include <utility>

#include "column/batch_codec.h"
#include "plan/node_definition.h"
#include "plan/payload_bytes.h"

namespace firesteel::core {
namespace {

std::map<std::string_view, const RowFormat*>& Formats() {
  static std::map<std::string_view, const RowFormat*> formats;
  return formats;
}

struct RowConversion {
  static constexpr std::string_view kName = "RowConversion";
  std::string format;
  Schema schema;
  bool gives_batches = false;
};

const TaskRunner kConverter(RowConversion::kName, [](const std::string& bytes, Task& task) {
  const auto [name, schema, gives_batches] = FromBytes<RowConversion>(bytes);
  const RowFormat& format = *Formats().at(name);
  task.Read(0, task.partition(), [&](const Block& block) {
    if (!gives_batches) return task.Emit({format.encode(DecodeBatch(schema, block.view()), schema)});
    return format.decode(block.bytes, schema, [&](const Batch& rows) { return task.Emit({EncodeBatch(rows)}); });
  });
});

RddPtr Converted(const RddPtr& input, RowConversion conversion) {
  return MakeFunctionRdd(input->name(), input->partitions(),
                         {std::string(RowConversion::kName), ToBytes(std::move(conversion))}, {input});
}

}  // namespace

RowFormat::RowFormat(std::string_view name, Encode encode, Decode decode) : name(name), encode(encode), decode(decode) {
  Formats().emplace(name, this);
}

RddPtr RowFormat::FromBatches(const RddPtr& batches, const Schema& schema) const {
  return Converted(batches, {std::string(name), schema, /*gives_batches=*/false});
}

RddPtr RowFormat::ToBatches(const RddPtr& rows, const Schema& schema) const {
  return Converted(rows, {std::string(name), schema, /*gives_batches=*/true});
}

}  // namespace firesteel::core
