#include "connect/server.h"

#include "base/error.h"

namespace firesteel::core {

void RunServer(const ServerOptions& /*options*/, const Settings& /*settings*/) {
  Fail(kUnsupportedFeature, "The server has no service yet.");
}

}  // namespace firesteel::core
