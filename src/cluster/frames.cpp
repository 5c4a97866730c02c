#include "cluster/frames.h"

#include <sys/socket.h>

#include <cerrno>

namespace firesteel::core {
namespace {

/// Up to this size, copying a body costs less than waking the reader twice.
constexpr size_t kMostBytesToCopy = size_t{64} << 10U;

struct Header {
  FrameKind kind = FrameKind::kMessage;
  ExecutorId executor = 0;
  uint64_t size = 0;
};

bool WriteAll(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

bool ReadAll(int socket, char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t received = recv(socket, bytes + done, size - done, MSG_WAITALL);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    if (received > 0) done += received;
  }
  return true;
}

}  // namespace

bool WriteFrame(int socket, FrameKind kind, ExecutorId executor, std::string_view body) {
  const Header header{kind, executor, body.size()};
  std::string first(reinterpret_cast<const char*>(&header), sizeof(header));
  first += body.substr(0, kMostBytesToCopy);
  return WriteAll(socket, first) && WriteAll(socket, body.substr(first.size() - sizeof(header)));
}

std::optional<BridgeFrame> ReadFrame(int socket) {
  Header header;
  if (!ReadAll(socket, reinterpret_cast<char*>(&header), sizeof(header))) return std::nullopt;
  BridgeFrame frame{header.kind, header.executor, std::string(header.size, '\0')};
  if (!ReadAll(socket, frame.body.data(), header.size)) return std::nullopt;
  return frame;
}

}  // namespace firesteel::core
