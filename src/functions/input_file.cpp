#include "functions/input_file.h"

#include <cctype>
#include <utility>

#include "functions/registry.h"

namespace firesteel::core {
namespace {

thread_local InputBlock current_block;

Value CurrentUri() {
  if (current_block.path.empty()) return Value::String("");
  std::string uri = "file://";
  for (const char character : current_block.path) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain =
        byte >= 0x80 || std::isalnum(byte) != 0 || std::string_view("/-_.!~*'():@&=+$,;").contains(character);
    uri += is_plain ? std::string(1, character) : Format("%{:02X}", byte);
  }
  return Value::String(std::move(uri));
}

Value CurrentStart() { return Value::Long(current_block.start); }
Value CurrentLength() { return Value::Long(current_block.length); }

ScalarFunction Describing(TypeId type, Value (*describe)()) {
  const auto bind = [type, describe](const BindRequest& /*request*/) {
    return ScalarBinding{.signature = {{}, type, false}, .kernel = [describe](const KernelInput& input) {
                           return Vector::Constant(describe(), input.rows);
                         }};
  };
  return {.bind = bind, .deterministic = false};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"input_file_name"},
                       .summary = "The URI of the file that the row is being read from, or the empty string.",
                       .example = "SELECT length(input_file_name())",
                       .result = "0",
                       .body = Describing(TypeId::kString, CurrentUri)});
  functions.push_back({.names = {"input_file_block_start"},
                       .summary = "The offset of the part of that file that is being read, or -1.",
                       .example = "SELECT input_file_block_start()",
                       .result = "-1",
                       .body = Describing(TypeId::kLong, CurrentStart)});
  functions.push_back({.names = {"input_file_block_length"},
                       .summary = "The size of the part of that file that is being read, or -1.",
                       .example = "SELECT input_file_block_length()",
                       .result = "-1",
                       .body = Describing(TypeId::kLong, CurrentLength)});
}

const FunctionFamily kInputFile{"Miscellaneous", Declare};

}  // namespace

InputBlock CurrentInputBlock() { return current_block; }

ScopedInputBlock::ScopedInputBlock(InputBlock block) : outer_(std::exchange(current_block, block)) {}

ScopedInputBlock::~ScopedInputBlock() { current_block = outer_; }

}  // namespace firesteel::core
