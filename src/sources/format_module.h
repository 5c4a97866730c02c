#pragma once

#include "plan/data_sink.h"
#include "sources/file_table.h"

namespace firesteel::core {

/// A format with large dependencies lives in a library of its own, which is loaded when the format is first used: that
/// takes longer than a small query does. The library `firesteel_NAME` has one of these as `extern "C"
/// kFiresteelFormat`.
struct FormatModule {
  FileFormat::Inspect inspect;
  FileFormat::Scan scan;
  DataSinkFormat::Prepare prepare;
};

}  // namespace firesteel::core
