#include <utility>

#include "exec/diverted_updates.h"
#include "python/python_session.h"

namespace firesteel::core {
namespace {

const SessionUpdates kDelivery([](int64_t session, std::string updates) {
  PythonSession::Find(session)->AddAccumulatorUpdates(std::move(updates));
});

}  // namespace
}  // namespace firesteel::core
