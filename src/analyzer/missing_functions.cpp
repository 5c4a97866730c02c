#include "analyzer/missing_functions.h"

#include "base/error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoProtobuf{"PROTOBUF_NOT_LOADED_SQL_FUNCTIONS_UNUSABLE", "22KD3", ErrorKind::kAnalysis};

}  // namespace

void RejectMissingFunction(std::string_view name) {
  if (name == "reflect" || name == "java_method" || name == "try_reflect") {
    Fail(kUnsupportedFeature, "{} calls Java, and there is no JVM. Use a built-in function or a Python UDF.",
         QuoteName(name));
  }
  if (name == "from_protobuf" || name == "to_protobuf") {
    Fail(kNoProtobuf, "{} is not supported. Use a Python UDF with the protobuf package.", QuoteName(name));
  }
}

}  // namespace firesteel::core
