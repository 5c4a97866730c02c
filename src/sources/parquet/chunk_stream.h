#pragma once

#include <memory>

#include "sources/file_system.h"

namespace arrow::io {
class InputStream;
}

namespace firesteel::core::parquet_files {

/// The bytes of a column chunk, for the library's page reader. It is lent each page where that was read to, until it
/// asks for the next; its own buffered stream would copy them. `file` must outlive the result.
std::shared_ptr<arrow::io::InputStream> OpenChunkStream(const InputFile& file, ByteRange chunk);

}  // namespace firesteel::core::parquet_files
