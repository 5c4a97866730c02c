#pragma once

#include "plan/data_sink.h"
#include "plan/plan.h"
#include "plan/table_details.h"
#include "sources/file_write.h"

namespace firesteel::core {

/// Runs an analysed plan and writes its rows as `request` says. Readers see all of the write or none of it. It may be
/// called on any stack. With buckets, each gets one file in each partition folder.
void WriteFiles(const PlanPtr& analyzed, const WriteRequest& request, QueryContext& context,
                const TableLayout& layout = {}, const BeforePublishing& before_publishing = {});

}  // namespace firesteel::core
