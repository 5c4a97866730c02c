// Writes what LazySimpleSerDe reads.
#include "column/nested.h"
#include "formats/base64.h"
#include "functions/cast.h"
#include "sources/hive/serdes.h"

namespace firesteel::core::hive_files {
namespace {

/// Turns a column into text from its leaves outwards.
class Encoder {
 public:
  Encoder(const TextOptions& options, const Settings& settings) : options_(options), settings_(settings) {}

  /// No result is NULL. `level` is that of the first separator that the values may use.
  Vector Encode(const Vector& values, size_t level) const {
    if (values.type().Is(TypeId::kStruct)) return EncodeStructs(values, level);
    return values.type().IsNested() ? EncodeLists(CompactLists(values), level) : EncodeScalars(values, level);
  }

 private:
  template <typename Write>
  Vector WriteUnlessNull(const Vector& values, const Write& write) const {
    return WriteEachRow(values.size(), [&](size_t row, TextOutput& out) {
      values.IsNull(row) ? out.Append(options_.null_text) : write(row, out);
    });
  }

  /// A map's entries are structs too, whose separator is the one between key and value.
  Vector EncodeStructs(const Vector& structs, size_t level) const {
    std::vector<VectorReader<StringRef>> fields;
    for (size_t index = 0; index < structs.type().fields().size(); ++index) {
      fields.emplace_back(Encode(StructField(structs, index), level + 1));
    }
    return WriteUnlessNull(structs, [&](size_t row, TextOutput& out) {
      for (size_t index = 0; index < fields.size(); ++index) {
        if (index > 0) out.Append(options_.separators[level]);
        out.Append(fields[index][row].view());
      }
    });
  }

  Vector EncodeLists(const Vector& lists, size_t level) const {
    const VectorReader<StringRef> items(Encode(lists.child(), level + 1));
    return WriteUnlessNull(lists, [&](size_t row, TextOutput& out) {
      const ListEntry list = lists.values<ListEntry>()[row];
      for (size_t item = 0; item < list.size; ++item) {
        if (item > 0) out.Append(options_.separators[level]);
        out.Append(items[list.offset + item].view());
      }
    });
  }

  Vector EncodeScalars(const Vector& values, size_t level) const {
    const VectorReader<StringRef> texts(
        values.type().Is(TypeId::kBinary)
            ? ToBase64(values)
            : BindCast(values.type(), TypeId::kString, ErrorMode::kAnsi, settings_)(values));
    std::string special = options_.separators.substr(0, level) + "\n\r";
    if (options_.escape.has_value()) special += *options_.escape;
    return WriteUnlessNull(values,
                           [&](size_t row, TextOutput& out) { AppendEscaped(texts[row].view(), special, out); });
  }

  Vector ToBase64(const Vector& values) const {
    const VectorReader<StringRef> bytes(values);
    return WriteUnlessNull(values, [&](size_t row, TextOutput& out) {
      out.Commit(WriteBase64(bytes[row].view(), out.Reserve(Base64Size(bytes[row].size()))));
    });
  }

  void AppendEscaped(std::string_view text, std::string_view special, TextOutput& out) const {
    if (text.find_first_of(special) == std::string_view::npos) return out.Append(text);
    if (!options_.escape.has_value()) {
      if (options_.mode != ParseMode::kPermissive) FailAmbiguousValue(text, "Add ESCAPED BY to the ROW FORMAT");
      return out.Append(text);
    }
    for (const char byte : text) {
      if (special.contains(byte)) out.Append(*options_.escape);
      out.Append(byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte);
    }
  }

  const TextOptions& options_;
  const Settings& settings_;
};

}  // namespace

Vector EncodeDelimited(const Vector& rows, const TextOptions& options, const Settings& settings) {
  return Encoder(options, settings).Encode(rows, 0);
}

}  // namespace firesteel::core::hive_files
