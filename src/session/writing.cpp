#include "session/writing.h"

#include "base/threads.h"
#include "exec/executor.h"
#include "scheduler/prepare.h"
#include "session/path_caching.h"
#include "sources/file_write.h"

namespace firesteel::core {

void WriteFiles(const PlanPtr& analyzed, const WriteRequest& request, QueryContext& context) {
  Schema schema;
  for (const Attribute& column : analyzed->output()) {
    schema.push_back({column.name, column.type, column.nullable, column.metadata});
  }
  RunOnDeepStack([&] {
    const std::optional<std::string> written = WriteFolder(request, schema, context, [&](const Sink& sink) {
      const PlanPtr plan = PreparePlan(analyzed, context);
      Executor executor(context);
      executor.Run(executor.Start(plan), sink);
    });
    if (written) RefreshReadersOfPath(*written, context);
  });
}

}  // namespace firesteel::core
