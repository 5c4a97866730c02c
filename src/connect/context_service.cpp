// The service firesteel.Context: what the sessions of the Python package's SparkContext need and Spark Connect lacks.
// Each request is a ConfigRequest, which names a session. Its client is python/firesteel/client.py.

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "connect/client_session.h"
#include "connect/context_state.h"
#include "connect/python_state.h"
#include "connect/requests.h"
#include "connect/rpc.h"

namespace firesteel::core {
namespace {

std::string ConfigureSession(std::string_view bytes) {
  const Parsed<pb::ConfigRequest> request(bytes);
  Settings settings;
  for (const auto& pair : request->operation().set().pairs()) settings.Set(pair.key(), pair.value());
  ConfigureLaunched(*SessionOf(*request), std::move(settings));
  return {};
}

/// Answers with the updates one after another: a pickle marks its own end.
std::string TakeAccumulatorUpdates(std::string_view bytes) {
  const Parsed<pb::ConfigRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  CheckLaunched(*client);
  std::string updates;
  for (const std::string& update : PythonSessionOf(*client).TakeAccumulatorUpdates()) updates += update;
  return updates;
}

const RpcMethod kConfigureSession{"/firesteel.Context/ConfigureSession", ConfigureSession};
const RpcMethod kTakeAccumulatorUpdates{"/firesteel.Context/TakeAccumulatorUpdates", TakeAccumulatorUpdates};

}  // namespace
}  // namespace firesteel::core
