#include "functions/cast.h"

#include <algorithm>
#include <vector>

#include "column/collation.h"
#include "column/nested.h"
#include "functions/casts/conversion.h"
#include "functions/strings/binary_style.h"
#include "functions/variant/casts.h"

namespace firesteel::core {
namespace {

bool ContainsTimestamp(const DataType& type) {
  if (!type.IsNested()) return type.Is(TypeId::kTimestamp);
  return std::ranges::any_of(type.fields(), [](const Field& field) { return ContainsTimestamp(field.type); });
}

/// Most queries never need a zone, and so never load one.
TimeZone ZoneFor(const DataType& from, const DataType& to, const Settings& settings) {
  return ContainsTimestamp(from) || ContainsTimestamp(to) ? SessionTimeZone(settings) : TimeZone();
}

CastKernel BindToText(const DataType& from, TextStyle style, const Settings& settings) {
  return [style, zone = ZoneFor(from, TypeId::kString, settings)](const Vector& input) {
    return ToText(input, style, zone);
  };
}

CastKernel BindNestedCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings) {
  std::vector<CastKernel> parts;
  parts.reserve(to.fields().size());
  for (size_t index = 0; index < to.fields().size(); ++index) {
    parts.push_back(BindCast(from.fields()[index].type, to.fields()[index].type, mode, settings));
  }
  return [to, parts = std::move(parts)](const Vector& input) {
    if (!to.Is(TypeId::kStruct)) {
      const Vector lists = CompactLists(input);
      return Vector::List(to, lists.size(), lists.value_buffer(), lists.null_buffer(), parts.front()(lists.child()));
    }
    std::vector<Vector> fields;
    fields.reserve(parts.size());
    for (size_t index = 0; index < parts.size(); ++index) fields.push_back(parts[index](StructField(input, index)));
    return Vector::Struct(to, input.size(), input.null_buffer(), std::move(fields));
  };
}

CastKernel BindFlatCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings) {
  if (from.IsNested()) return BindNestedCast(from, to, mode, settings);
  const Conversion conversion{.from = from, .to = to, .mode = mode, .zone = ZoneFor(from, to, settings)};
  if (from.Is(TypeId::kString)) return BindCastFromString(conversion);
  const auto is_temporal = [](const DataType& type) {
    return type.IsDatetime() || type.IsAnsiInterval() || type.Is(TypeId::kTime);
  };
  return is_temporal(from) || is_temporal(to) ? BindTemporalCast(conversion) : BindNumericCast(conversion);
}

/// A collation changes no bytes.
CastKernel BindCollatedCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings) {
  const DataType plain = WithoutCollations(from);
  return [plain, to, cast = BindCast(plain, WithoutCollations(to), mode, settings)](const Vector& input) {
    return cast(input.WithType(plain)).WithType(to);
  };
}

}  // namespace

CastKernel BindCast(const DataType& from, const DataType& to, ErrorMode mode, const Settings& settings) {
  if (from.SameAs(to)) return [to](const Vector& input) { return input.WithType(to); };
  if (from.IsCollated() || to.IsCollated()) return BindCollatedCast(from, to, mode, settings);
  if (from.Is(TypeId::kNull)) return [to](const Vector& input) { return Vector::Null(to, input.size()); };
  if (from.Is(TypeId::kVariant) || to.Is(TypeId::kVariant)) return BindVariantCast(from, to, mode, settings);
  if (to.Is(TypeId::kString)) {
    return BindToText(from, mode == ErrorMode::kLegacy ? TextStyle::kLegacyCast : TextStyle::kCast, settings);
  }
  return [to, kernel = BindFlatCast(from, to, mode, settings)](const Vector& input) {
    if (!input.is_constant()) return kernel(input.is_dictionary() ? input.Flatten() : input);
    return input.size() == 0 ? Vector::Null(to, 0) : kernel(input.base()).Repeat(0, input.size());
  };
}

CastKernel BindShow(const DataType& from, const Settings& settings) {
  return [show = BindToText(from, TextStyle::kShow, settings),
          style = SessionBinaryStyle(settings)](const Vector& input) { return show(BinariesToText(input, style)); };
}

}  // namespace firesteel::core
