// The functions in which a collation decides what upper and lower case are, or that the difference does not count.
#include "functions/strings/letter_case.h"

#include <unicode/ucasemap.h>

#include <memory>

#include "column/collation.h"
#include "functions/collations/kernels.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

using CaseMapper = int32_t (*)(UCaseMap* map, char* out, int32_t room, const char* text, int32_t size,
                               UErrorCode* status);

bool IsUpper(std::string_view function) { return function == "upper" || function == "ucase"; }

/// In Spark, upper and lower leave the locale aside for a text that is all ASCII.
decltype(&WriteLowerCase) AsciiMapperFor(std::string_view function) {
  if (function == "initcap") return nullptr;
  return IsUpper(function) ? WriteUpperCase : WriteLowerCase;
}

CaseMapper MapperFor(std::string_view function) {
  if (function == "initcap") return ucasemap_utf8ToTitle;
  if (IsUpper(function)) {
    return [](UCaseMap* map, auto... arguments) { return ucasemap_utf8ToUpper(map, arguments...); };
  }
  return [](UCaseMap* map, auto... arguments) { return ucasemap_utf8ToLower(map, arguments...); };
}

std::string_view IgnoringCase(std::string_view regex, StringWriter& out) {
  if (!regex.empty()) out.Append("(?iu)");
  out.Append(regex);
  return out.view();
}

}  // namespace

Kernel CollatedLetterCase(const BindRequest& request, CollationId collation, const Kernel& plain) {
  const Collation rules = Collation::Of(collation);
  // Under a collation, initcap finds words as Unicode does, not by spaces.
  if (rules.kind == Collation::Kind::kBytes || (rules.locale == 0 && request.name != "initcap")) return plain;
  UErrorCode opened = U_ZERO_ERROR;
  const std::shared_ptr<UCaseMap> map(ucasemap_open(rules.IcuLocale().c_str(), 0, &opened), ucasemap_close);
  Check(U_SUCCESS(opened) != 0, "ICU maps case in every locale");
  const auto convert = [map, mapper = MapperFor(request.name), for_ascii = AsciiMapperFor(request.name)](
                           std::string_view text, StringWriter& out) {
    if (for_ascii != nullptr && IsAscii(text)) return for_ascii(text, out);
    const auto size = static_cast<int32_t>(text.size());
    for (int32_t room = size;;) {
      UErrorCode status = U_ZERO_ERROR;
      out.Truncate(0);
      const int32_t needed = mapper(map.get(), out.Extend(room), room, text.data(), size, &status);
      if (needed <= room) return out.view().substr(0, needed);
      room = needed;
    }
  };
  return RowLogic(convert).MakeKernel(request.mode);
}

Kernel CaseInsensitiveLike(const BindRequest& request, CollationId /*collation*/, const Kernel& /*plain*/) {
  return GetFunction<ScalarFunction>("ilike").bind({"ilike", request.arguments, request.mode, request.settings}).kernel;
}

Kernel CaseInsensitiveRegex(const BindRequest& request, CollationId /*collation*/, const Kernel& plain) {
  return [plain, add_flags = RowLogic(Logic<IgnoringCase>()).MakeKernel(request.mode)](const KernelInput& input) {
    std::vector<Vector> arguments(input.arguments.begin(), input.arguments.end());
    const bool is_constant = arguments[1].is_constant();
    const Vector regexes = is_constant ? arguments[1].base() : arguments[1];
    const Vector flagged = add_flags({{&regexes, 1}, regexes.size(), input.position});
    arguments[1] = is_constant ? flagged.Repeat(0, input.rows) : flagged;
    return plain({arguments, input.rows, input.position});
  };
}

}  // namespace firesteel::core
