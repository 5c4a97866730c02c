#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "cli/engine_flags.h"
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

int Run(int argc, char** argv) {
  CLI::App app("Serves Spark Connect clients.", "firesteel server");
  ServerOptions server;
  EngineOptions engine;
  AddServerOptions(app, server);
  AddEngineOptions(app, engine);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == EXIT_SUCCESS ? EXIT_SUCCESS : kUsageExitCode;
  }
  RunServer(server, ApplyEngineOptions(engine));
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
  std::_Exit(exit_code);  // Cancelled queries may still be unwinding, so globals must stay as they are.
}
