#include "connect/python_state.h"

namespace firesteel::core {
namespace {

struct PythonState final : SessionState {
  std::once_flag made;
  std::shared_ptr<PythonSession> session;
};

}  // namespace

PythonSession& PythonSessionOf(ClientSession& client) {
  auto& state = client.State<PythonState>();
  std::call_once(state.made, [&] { state.session = PythonSession::Create(client.artifacts().folder()); });
  return *state.session;
}

}  // namespace firesteel::core
