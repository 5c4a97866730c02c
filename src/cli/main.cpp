#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <map>
#include <string>

#include "base/query_context.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/hand_over.h"
#include "cli/python_command.h"
#include "cli/sql_command.h"

namespace firesteel::core {
namespace {

void AddSqlCommand(CLI::App& app, SqlOptions& options) {
  static const std::map<std::string, ResultFormat> kFormats{
      {"table", ResultFormat::kTable}, {"csv", ResultFormat::kCsv}, {"json", ResultFormat::kJson}};

  CLI::App& command = *app.add_subcommand("sql", "Run SQL from -e, -f or a pipe, or else open a shell");
  CLI::Option* text = command.add_option("-e", options.text, "Statements, separated by semicolons")->type_name("SQL");
  command.add_option("-f", options.file, "A file of statements")->type_name("FILE")->excludes(text);
  const auto set_format = [&options](const std::string& name) { options.format = kFormats.at(name); };
  command.add_option_function<std::string>("--format", set_format, "How results are printed; the default is table")
      ->check(CLI::IsMember(kFormats));
  AddEngineOptions(command, options.engine);
  command.callback([&options] { RunSqlCommand(options); });
}

/// The server is a program of its own, which reads its own flags.
void AddServerCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("server", "Serve Spark Connect clients");
  command.prefix_command()->set_help_flag();
  command.callback([&command] { HandOverTo(ProgramBesideThis("firesteel-server"), command.remaining()); });
}

/// The Python package reads the flags of these, so it gets the command line as it was typed.
void AddPythonCommand(CLI::App& app, const char* name, const char* summary, std::span<char* const> arguments) {
  app.add_subcommand(name, summary)->preparse_callback([arguments](size_t /*remaining*/) {
    RunPythonCommand(arguments);
  });
}

int Run(int argc, char** argv) {
  CLI::App app("Firesteel runs Spark programs without a JVM.", "firesteel");
  app.set_version_flag("--version", "firesteel " FIRESTEEL_VERSION);
  app.require_subcommand(1);
  SqlOptions sql;
  AddSqlCommand(app, sql);
  AddPythonCommand(app, "submit", "Run a PySpark script or a C++ application", {argv + 1, argv + argc});
  AddPythonCommand(app, "pyspark", "Open a Python shell with a SparkSession", {argv + 1, argv + argc});
  AddServerCommand(app);
  AddPythonCommand(app, "cluster", "Start, list or stop a cluster's master and workers", {argv + 1, argv + argc});
  try {
    app.parse(argc, argv);
    return EXIT_SUCCESS;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == EXIT_SUCCESS ? EXIT_SUCCESS : kUsageExitCode;
  }
}

/// A command that was stopped from outside exits as shells report death by that signal.
int Report(const QueryError& error) {
  constexpr int kSignalled = 128;
  if (error.error_class().name == kOutputClosed.name) return kSignalled + SIGPIPE;
  PrintError(error);
  return error.error_class().name == kCancelled.name ? kSignalled + SIGINT : EXIT_FAILURE;
}

}  // namespace
}  // namespace firesteel::core

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe then unwinds the query like any other error.
  try {
    return firesteel::core::Run(argc, argv);
  } catch (const firesteel::core::QueryError& error) {
    return firesteel::core::Report(error);
  } catch (const std::exception& error) {
    firesteel::core::PrintError(error);
    return EXIT_FAILURE;
  }
}
