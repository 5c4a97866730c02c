#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <optional>
#include <system_error>

#include "cli/engine_flags.h"
#include "cluster/application.h"
#include "cluster/executor/executor_process.h"
#include "connect/server.h"

namespace firesteel::core {
namespace {

void AddServerOptions(CLI::App& app, ServerOptions& options) {
  CLI::Option* host =
      app.add_option("--host", options.host, "The address to listen on; the default is loopback")->type_name("ADDRESS");
  CLI::Option* port =
      app.add_option("--port", options.port, "The default is 15002; 0 picks a free one")->type_name("N");
  CLI::Option* token = app.add_option("--token", options.token, "What clients must send; the default is a random one")
                           ->type_name("TOKEN");
  app.add_flag("--no-auth", options.no_auth, "Let every user of this machine in without a token")->excludes(token);
  CLI::Option* certificate = app.add_option("--tls-cert", options.certificate_file, "The certificate chain, as PEM");
  CLI::Option* key = app.add_option("--tls-key", options.key_file, "The certificate's private key, as PEM");
  certificate->check(CLI::ExistingFile)->needs(key);
  key->check(CLI::ExistingFile)->needs(certificate);
  app.add_option("--socket", options.socket, "Listen on a Unix socket that only this user can open")
      ->type_name("PATH")
      ->excludes(host, port, certificate);
  app.add_flag("--exit-with-stdin", options.exit_with_stdin, "Stop when standard input is closed");
}

/// The folder that the launcher made for this engine. Its socket may be named through a descriptor, in /proc.
std::filesystem::path PrivateFolderOf(const std::filesystem::path& socket) {
  std::error_code ignored;
  std::filesystem::path folder = std::filesystem::canonical(socket.parent_path(), ignored);
  if (!folder.filename().string().starts_with("firesteel-")) {
    throw CLI::ValidationError("--remove-socket-folder", "the socket must be in a folder named firesteel-*");
  }
  return folder;
}

int Run(int argc, char** argv) {
  CLI::App app("Serves Spark Connect clients.", "firesteel server");
  ServerOptions server;
  EngineOptions engine;
  AddServerOptions(app, server);
  AddEngineOptions(app, engine);
  // For the launcher alone, which cannot clean up if it is killed.
  const CLI::Option* removes_folder = app.add_flag("--remove-socket-folder")->needs("--socket")->group("");
  // For Ray's actors: an executor needs the same libraries as a server.
  app.add_option_function<int>("--executor", ServeAsExecutor)->group("");
  std::optional<std::filesystem::path> private_folder;
  try {
    app.parse(argc, argv);
    if (server.socket && removes_folder->count() > 0) private_folder = PrivateFolderOf(*server.socket);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == EXIT_SUCCESS ? EXIT_SUCCESS : kUsageExitCode;
  }
  RunServer(server, ApplyEngineOptions(engine));
  std::error_code ignored;
  if (private_folder) std::filesystem::remove_all(*private_folder, ignored);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace firesteel::core

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  int exit_code = EXIT_FAILURE;
  try {
    exit_code = firesteel::core::Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  std::fflush(stdout);
  firesteel::core::LeaveCluster();
  std::_Exit(exit_code);  // Cancelled queries may still be unwinding, so globals must stay as they are.
}
