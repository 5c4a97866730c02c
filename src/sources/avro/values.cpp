// Single values, outside any file. Each is treated as a record of one field, which has the same bytes.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "sources/avro/decoder.h"
#include "sources/avro/encoder.h"
#include "sources/avro_functions.h"
#include "sources/column_matching.h"

namespace firesteel::core::avro_files {
namespace {

constexpr ErrorClass kMalformedMessage{"MALFORMED_AVRO_MESSAGE", "KD000"};

Node ParseAsField(const std::string& schema) {
  // Text that is not JSON is left to the parser of schemas to refuse.
  const bool is_json = nlohmann::json::accept(schema, /*ignore_comments=*/true);
  return ParseGivenSchema(!is_json
                              ? schema
                              : R"({"type": "record", "name": "_one_value", "fields": [{"name": "value", "type": )" +
                                    schema + "\n}]}");
}

bool TakesNull(const Node& node) {
  return node.kind == Kind::kNull ||
         (node.kind == Kind::kUnion && std::ranges::contains(node.children, Kind::kNull, &Node::kind));
}

/// The node's type, in which only what the schema lets be NULL is nullable.
DataType ExactType(const Node& node) {
  if (!node.type.IsNested()) return node.type;
  if (node.kind == Kind::kArray) return DataType::Array(ExactType(node.children[0]), TakesNull(node.children[0]));
  if (node.kind == Kind::kMap) {
    return DataType::Map(TypeId::kString, ExactType(node.children[0]), TakesNull(node.children[0]));
  }
  Schema fields;
  for (const Node& part : node.children) {
    if (node.kind == Kind::kUnion && part.kind == Kind::kNull) continue;
    if (node.kind == Kind::kUnion && !node.has_members) return ExactType(part);
    fields.push_back({node.type.fields()[fields.size()].name, ExactType(part), node.has_members || TakesNull(part)});
  }
  return DataType::Struct(std::move(fields));
}

class MessageDecoder {
 public:
  MessageDecoder(Node record, bool is_lenient) : record_(std::move(record)), is_lenient_(is_lenient) {}

  const DataType& type() const { return record_.children.front().type; }

  Vector Decode(const Vector& bytes) const {
    try {
      return DecodeAll(bytes);
    } catch (const QueryError&) {
      throw;
    } catch (const std::exception& error) {
      if (is_lenient_) return DecodeEach(bytes);
      Fail(kMalformedMessage, "A value is not Avro of this schema: {}. Set the option mode to PERMISSIVE to get NULL.",
           error.what());
    }
  }

 private:
  Vector DecodeAll(const Vector& bytes) const {
    const VectorReader<StringRef> messages(bytes);
    VectorBuilder values(type(), bytes.size());
    VectorBuilder* const column = &values;
    for (size_t row = 0; row < bytes.size(); ++row) {
      messages.IsNull(row) ? values.AppendNull()
                           : BlockDecoder(record_, messages[row].view(), 1).ReadRows(1, {&column, 1});
    }
    return values.Finish();
  }

  /// A value that fails leaves its builder half filled, so each gets one of its own.
  Vector DecodeEach(const Vector& bytes) const {
    VectorBuilder values(type(), bytes.size());
    for (size_t row = 0; row < bytes.size(); ++row) {
      try {
        values.AppendVector(DecodeAll(bytes.Slice(row, 1)));
      } catch (const QueryError&) {
        throw;
      } catch (const std::exception&) {
        AppendNothing(values);
      }
    }
    return values.Finish();
  }

  /// As in Spark, a struct has NULL in each field.
  void AppendNothing(VectorBuilder& values) const {
    if (!type().Is(TypeId::kStruct)) return values.AppendNull();
    for (size_t index = 0; index < type().fields().size(); ++index) values.child(index).AppendNull();
    values.CloseNested();
  }

  Node record_;
  bool is_lenient_;
};

AvroValues::Decoder BindDecoder(const std::string& schema, const OptionMap& options, bool is_lenient,
                                const Settings& settings) {
  options.Refuse("avroSchemaUrl");
  options.Refuse("positionalFieldMatching", "false");
  options.Refuse("enableStableIdentifiersForUnionType", "false");
  options.Refuse("recursiveFieldMaxDepth", "-1");
  const ColumnMatcher matcher{settings, FindCalendar("avro", options, "datetimeRebaseMode", "Read", settings),
                              SessionTimeZone(settings)};
  Node written = ParseAsField(schema);
  const Node wanted = ParseAsField(options.Find("avroSchema").value_or(schema));
  const Node& value = wanted.children.front();
  try {
    Evolve(written, wanted);
    const CastKernel match = matcher.Bind("value", written.children.front().type, value.type);
    const DataType type = is_lenient ? value.type : ExactType(value);
    const auto decoder = std::make_shared<const MessageDecoder>(std::move(written), is_lenient);
    return {type, [=](const Vector& bytes) { return match(decoder->Decode(bytes)).WithType(type); }};
  } catch (const QueryError&) {
    throw;
  } catch (const std::exception& error) {
    Fail(kMalformedMessage, "The option avroSchema cannot read values of this schema: {}.", error.what());
  }
}

CastKernel BindEncoder(const Field& column, const std::optional<std::string>& schema, const Settings& settings) {
  const auto record = std::make_shared<const Node>(
      schema.has_value() ? ParseAsField(*schema) : ParseGivenSchema(ToAvroSchema({column}, "topLevelRecord", "")));
  return
      [record, encoder = ValueEncoder(record->children.front(), column.type, "the value", settings.Get(kCaseSensitive)),
       calendar = FindCalendar("avro", {}, "datetimeRebaseMode", "Write", settings),
       zone = SessionTimeZone(settings)](const Vector& given) mutable {
        const Vector values = given.Flatten();
        encoder.Load(values, calendar, zone);
        VectorBuilder messages(TypeId::kBinary, values.size());
        ByteWriter bytes;
        for (size_t row = 0; row < values.size(); ++row) {
          bytes.Clear();
          if (!values.IsNull(row)) encoder.Encode(row, bytes);
          values.IsNull(row) ? messages.AppendNull() : messages.AppendString(bytes.view());
        }
        return messages.Finish();
      };
}

}  // namespace

extern "C" const AvroValues kFiresteelAvroValues{.bind_decoder = BindDecoder, .bind_encoder = BindEncoder};

}  // namespace firesteel::core::avro_files
