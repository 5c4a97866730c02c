// The service firesteel.Context: what the Python package's SparkContext needs and Spark Connect lacks. Each request is
// a ConfigRequest, which names a session. Its client is python/firesteel/connection.py.

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/threads.h"
#include "connect/client_session.h"
#include "connect/python_state.h"
#include "connect/requests.h"
#include "connect/rpc.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotLaunched{"UNSUPPORTED_OPERATION", "0A000"};

/// A shared server's clients may not change its static settings.
std::shared_ptr<ClientSession> LaunchedSessionOf(const pb::ConfigRequest& request) {
  std::shared_ptr<ClientSession> client = SessionOf(request);
  if (!client->classic_binding()) Fail(kNotLaunched, "Only an engine that a program launched has a SparkContext.");
  return client;
}

/// Takes the settings that a program can give only as it starts. Answers with the number of threads, in decimal.
std::string ConfigureSession(std::string_view bytes) {
  const Parsed<pb::ConfigRequest> request(bytes);
  Settings settings;
  for (const auto& pair : request->operation().set().pairs()) settings.Set(pair.key(), pair.value());
  if (!settings.entries().contains(kThreads.key())) {
    ApplyMasterUrl(settings.Find("spark.master").value_or("local[*]"), settings);
  }
  const std::shared_ptr<ClientSession> client = LaunchedSessionOf(*request);
  for (const auto& [key, text] : settings.entries()) client->session().Set(key, text);
  const int64_t threads = settings.Get(kThreads);
  return std::to_string(threads > 0 ? static_cast<size_t>(threads) : AvailableCores());
}

/// Answers with the updates one after another: a pickle marks its own end.
std::string TakeAccumulatorUpdates(std::string_view bytes) {
  const Parsed<pb::ConfigRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = LaunchedSessionOf(*request);
  std::string updates;
  for (const std::string& update : PythonSessionOf(*client).TakeAccumulatorUpdates()) updates += update;
  return updates;
}

const RpcMethod kConfigureSession{"/firesteel.Context/ConfigureSession", ConfigureSession};
const RpcMethod kTakeAccumulatorUpdates{"/firesteel.Context/TakeAccumulatorUpdates", TakeAccumulatorUpdates};

}  // namespace
}  // namespace firesteel::core
