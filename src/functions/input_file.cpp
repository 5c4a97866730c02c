#include "functions/input_file.h"

#include <cctype>
#include <utility>

#include "base/file_uri.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

thread_local InputBlock current_block;

std::string EscapedPath() {
  std::string uri;
  for (const char character : current_block.path) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain =
        byte >= 0x80 || std::isalnum(byte) != 0 || std::string_view("/-_.!~*'():@&=+$,;").contains(character);
    uri += is_plain ? std::string(1, character) : Format("%{:02X}", byte);
  }
  return uri;
}

Value CurrentUri() { return Value::String(current_block.path.empty() ? "" : FileUri(EscapedPath())); }
Value CurrentStart() { return Value::Long(current_block.start); }
Value CurrentLength() { return Value::Long(current_block.length); }

ScalarFunction Describing(const DataType& type, Value (*describe)()) {
  const auto bind = [type, describe](const BindRequest& /*request*/) {
    return ScalarBinding{.signature = {{}, type, false}, .kernel = [describe](const KernelInput& input) {
                           return Vector::Constant(describe(), input.rows);
                         }};
  };
  return {.bind = bind, .deterministic = false};
}

Value CurrentMetadata() {
  if (current_block.path.empty()) {
    Fail(kUnsupportedFeature, "These rows no longer know their file. Use the column _metadata, which they keep.");
  }
  return Value::FromChildren(InputBlockType(), DescribeInputBlock());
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
  functions.push_back({.names = {"input_file_metadata"},
                       .summary = "As in the column _metadata, the path, size and time of the file that is being read.",
                       .example = "SELECT if(input_file_name() = '', 'none', input_file_metadata().file_name)",
                       .result = "none",
                       .body = Describing(InputBlockType(), CurrentMetadata)});
}

const FunctionFamily kInputFile{"Miscellaneous", Declare};

}  // namespace

InputBlock CurrentInputBlock() { return current_block; }

DataType InputBlockType() {
  return DataType::Struct({{"file_path", TypeId::kString, false},
                           {"file_name", TypeId::kString, false},
                           {"file_size", TypeId::kLong, false},
                           {"file_block_start", TypeId::kLong, false},
                           {"file_block_length", TypeId::kLong, false},
                           {"file_modification_time", TypeId::kTimestamp, false}});
}

std::vector<Value> DescribeInputBlock() {
  const std::string path = EscapedPath();
  return {Value::String(ShortFileUri(path)),
          Value::String(path.substr(path.rfind('/') + 1)),
          Value::Long(current_block.file_size),
          CurrentStart(),
          CurrentLength(),
          Value::FromInteger(TypeId::kTimestamp, current_block.modified_micros)};
}

ScopedInputBlock::ScopedInputBlock(InputBlock block) : outer_(std::exchange(current_block, block)) {}

ScopedInputBlock::~ScopedInputBlock() { current_block = outer_; }

}  // namespace firesteel::core
