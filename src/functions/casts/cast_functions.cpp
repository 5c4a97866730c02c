// Casts that are written as calls, such as double(x).
#include "functions/call_printers.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

struct CastFunction {
  std::string_view name;
  std::string_view sql;
  std::string_view example;
  std::string_view result;
};

constexpr CastFunction kCastFunctions[] = {
    {"boolean", "CAST(_1 AS BOOLEAN)", "SELECT boolean('yes')", "true"},
    {"tinyint", "CAST(_1 AS TINYINT)", "SELECT tinyint('7')", "7"},
    {"smallint", "CAST(_1 AS SMALLINT)", "SELECT smallint('700')", "700"},
    {"int", "CAST(_1 AS INT)", "SELECT int(7.9)", "7"},
    {"bigint", "CAST(_1 AS BIGINT)", "SELECT bigint('7000000000')", "7000000000"},
    {"float", "CAST(_1 AS FLOAT)", "SELECT float(7)", "7.0"},
    {"double", "CAST(_1 AS DOUBLE)", "SELECT double('nan')", "NaN"},
    {"decimal", "CAST(_1 AS DECIMAL)", "SELECT decimal(7.5)", "8"},
    {"date", "CAST(_1 AS DATE)", "SELECT date('2024-2-9')", "2024-02-09"},
    {"timestamp", "CAST(_1 AS TIMESTAMP_LTZ)", "SELECT timestamp('2024-02-09')", "2024-02-09 00:00:00"},
    {"time", "CAST(_1 AS TIME)", "SELECT time(TIME '1:02 PM')", "13:02:00"},
    {"binary", "CAST(_1 AS BINARY)", "SELECT length(binary('é'))", "2"},
    {"string", "CAST(_1 AS STRING)", "SELECT string(7.50)", "7.50"},
};

void Declare(std::vector<Function>& functions) {
  for (const CastFunction& cast : kCastFunctions) {
    functions.push_back({.names = {cast.name},
                         .summary = "The value, cast to the type of this name.",
                         .example = cast.example,
                         .result = cast.result,
                         .min_arguments = 1,
                         .print = PrintAs("{0}"),
                         .body = MacroFunction{cast.sql}});
  }
}

const FunctionFamily kCasts{"Casts", Declare};

}  // namespace
}  // namespace firesteel::core
