#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/settings.h"
#include "column/batch.h"

// Rows to and from Arrow's IPC stream format, with the Arrow types that Spark uses. Only the server's library has this.
namespace firesteel::core {

inline constexpr ErrorClass kInvalidArrowData{"INVALID_ARROW_DATA", "22000", ErrorKind::kIllegalArgument};
inline constexpr ErrorClass kArrowTypeMismatch{"ARROW_TYPE_MISMATCH", "42K0G"};

inline const Setting<bool> kArrowLargeVarTypes{"spark.sql.execution.arrow.useLargeVarTypes", "false"};

struct ArrowOptions {
  std::string time_zone = "UTC";  ///< Named in the type of each TIMESTAMP.
  bool large_var_types = false;   ///< Strings and binary values get 64-bit offsets.
};

/// Thread-safe, and cheap to copy. Fields of one struct that share a name are called name_0, name_1 and so on, as in
/// Spark; columns keep their names.
class ArrowWriter {
 public:
  ArrowWriter(const Schema& schema, const ArrowOptions& options);

  /// A whole stream: the schema, one record batch with the rows of all `batches` (perhaps none), and the end mark.
  /// Up to `threads` share the columns.
  Buffer Write(std::span<const Batch> batches, size_t threads = 1) const;

 private:
  struct Layout;
  std::shared_ptr<const Layout> layout_;
};

/// About what the rows take in a stream. Unlike Batch::EstimateBytes, it counts the bytes of every string.
size_t EstimateArrowBytes(const Batch& batch);

struct ArrowRows {
  Schema schema;
  std::vector<Batch> batches;  ///< One for each record batch that has rows. They do not refer to the stream.
};

/// Reads a whole stream, which need not be trusted. Each column has the Spark type of its Arrow type.
ArrowRows ReadArrow(std::string_view stream);

enum class ArrowCast : uint8_t {
  kNone,  ///< Only the layout may differ: offset width, dictionary encoding, time unit, a column of NULLs.
  kSafe,  ///< Also Arrow's casts that lose nothing, such as int32 to double. Others throw kArrowTypeMismatch.
};

/// The same, as `wanted`. Columns and the fields of structs are matched by position. A NULL where `wanted` allows none
/// is an error.
std::vector<Batch> ReadArrowAs(std::string_view stream, const Schema& wanted, ArrowCast cast);

}  // namespace firesteel::core
