#include "sources/avro/schema.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "sources/avro/defaults.h"
#include "sources/column_matching.h"
#include "sources/module_support.h"
#include "sources/stored_schemas.h"

namespace firesteel::core::avro_files {
namespace {

using nlohmann::json;

constexpr ErrorClass kBadSchema{"AVRO_INVALID_SCHEMA", "42K03", ErrorKind::kIllegalArgument};
constexpr int kMostLevels = 200;
/// A short schema that uses its names again and again can stand for a huge one.
constexpr size_t kMostExpandedBytes = size_t{64} << 20U;

struct Primitive {
  std::string_view name;
  Kind kind;
  TypeId type;
};

constexpr Primitive kPrimitives[] = {
    {"null", Kind::kNull, TypeId::kNull},     {"boolean", Kind::kBoolean, TypeId::kBoolean},
    {"int", Kind::kInt, TypeId::kInt},        {"long", Kind::kLong, TypeId::kLong},
    {"float", Kind::kFloat, TypeId::kFloat},  {"double", Kind::kDouble, TypeId::kDouble},
    {"bytes", Kind::kBytes, TypeId::kBinary}, {"string", Kind::kString, TypeId::kString},
};

constexpr Primitive kLogicalTypes[] = {
    {"date", Kind::kInt, TypeId::kDate},
    {"timestamp-millis", Kind::kLong, TypeId::kTimestamp},
    {"timestamp-micros", Kind::kLong, TypeId::kTimestamp},
    {"local-timestamp-millis", Kind::kLong, TypeId::kTimestampNtz},
    {"local-timestamp-micros", Kind::kLong, TypeId::kTimestampNtz},
};

// Parts of the JSON are only ever referred to: copying or printing one would recurse as deep as it nests.
const json::array_t& ListAt(const json& object, const std::string& key) {
  return object.at(key).get_ref<const json::array_t&>();
}

std::string_view TextAt(const json& object, const std::string& key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get_ref<const std::string&>() : std::string_view();
}

int64_t NumberAt(const json& object, const std::string& key, int64_t otherwise) {
  const auto found = object.find(key);
  return found != object.end() && found->is_number_integer() ? found->get<int64_t>() : otherwise;
}

/// As the specification says, a logical type that makes no sense is ignored.
void ApplyLogicalType(const json& text, Node& node) {
  const std::string_view name = TextAt(text, "logicalType");
  const Primitive* logical = std::ranges::find(kLogicalTypes, name, &Primitive::name);
  if (logical != std::end(kLogicalTypes) && logical->kind == node.kind) {
    node.type = logical->type;
    node.in_millis = name.ends_with("millis");
  } else if (name == "decimal" && (node.kind == Kind::kBytes || node.kind == Kind::kFixed)) {
    const int64_t precision = NumberAt(text, "precision", 0);
    const int64_t scale = NumberAt(text, "scale", 0);
    if (precision < 1 || scale < 0 || scale > precision) return;
    if (precision > DataType::kMaxPrecision) FailCorrupt("a decimal has more than 38 digits");
    node.type = DataType::Decimal(static_cast<int>(precision), static_cast<int>(scale));
  } else if (name.empty()) {
    node.type = WithNotedType(node.type, TextAt(text, kSparkTypeKey));
  }
}

void SetUnionType(Node& node) {
  std::vector<Node*> values;
  for (Node& branch : node.children) {
    if (branch.kind != Kind::kNull) values.push_back(&branch);
  }
  node.has_members = false;
  if (values.size() <= 1) {
    node.type = values.empty() ? DataType() : values.front()->type;
    return;
  }
  const auto has = [&](Kind kind) { return std::ranges::contains(values, kind, &Node::kind); };
  if (values.size() == 2 && ((has(Kind::kInt) && has(Kind::kLong)) || (has(Kind::kFloat) && has(Kind::kDouble)))) {
    node.type = has(Kind::kInt) ? TypeId::kLong : TypeId::kDouble;
    for (Node* branch : values) *branch = {.kind = branch->kind, .type = node.type};
    return;
  }
  Schema members;
  for (const Node* branch : values) members.push_back({Format("member{}", members.size()), branch->type});
  node.type = DataType::Struct(std::move(members));
  node.has_members = true;
}

/// Works out a nested type from its children.
void SetNestedType(Node& node) {
  if (node.kind == Kind::kUnion) SetUnionType(node);
  if (node.kind == Kind::kArray) node.type = DataType::Array(node.children.front().type);
  if (node.kind == Kind::kMap) node.type = DataType::Map(TypeId::kString, node.children.front().type);
  if (node.kind != Kind::kRecord) return;
  Schema fields;
  for (const Node& field : node.children) fields.push_back({field.name, field.type});
  node.type = DataType::Struct(std::move(fields));
}

class SchemaParser {
 public:
  explicit SchemaParser(bool reads_defaults) : reads_defaults_(reads_defaults) {}

  Node ParseRecord(std::string_view text) {
    const json parsed = json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    Node node = Parse(parsed, "", 0);
    if (node.kind != Kind::kRecord) FailCorrupt("its rows are not records");
    return node;
  }

 private:
  struct Definition {
    const json* text;
    std::string name_space;
    bool is_open = false;
  };

  void Charge(size_t bytes) {
    expanded_bytes_ += bytes;
    if (expanded_bytes_ > kMostExpandedBytes) FailCorrupt("its schema is too large");
  }

  std::string Copy(const json& text) {
    const auto& copied = text.get_ref<const std::string&>();
    Charge(sizeof(std::string) + copied.size());
    return copied;
  }

  Node Parse(const json& text, const std::string& name_space, int depth) {
    if (depth > kMostLevels) FailCorrupt("its schema nests too deeply");
    Charge(sizeof(Node) + name_space.size());
    Node node;
    if (text.is_array()) {
      node.kind = Kind::kUnion;
      for (const json& branch : text) node.children.push_back(Parse(branch, name_space, depth + 1));
      if (std::ranges::contains(node.children, Kind::kUnion, &Node::kind)) FailCorrupt("a union holds another");
    } else if (const std::string name = Copy(text.is_string() ? text : text.at("type"));
               name == "array" || name == "map") {
      node.kind = name == "array" ? Kind::kArray : Kind::kMap;
      node.children.push_back(Parse(text.at(name == "array" ? "items" : "values"), name_space, depth + 1));
    } else if (const Primitive* primitive = std::ranges::find(kPrimitives, name, &Primitive::name);
               primitive != std::end(kPrimitives)) {
      node = {.kind = primitive->kind, .type = primitive->type, .unstored_values = name == "null" ? 1U : 0U};
      ApplyLogicalType(text, node);
    } else {
      const bool defines =
          text.is_object() && (name == "record" || name == "error" || name == "enum" || name == "fixed");
      return Expand(defines ? Define(text, name_space) : Find(name, name_space), depth);
    }
    SetNestedType(node);
    return node;
  }

  Definition& Define(const json& text, const std::string& outer_space) {
    std::string name = Copy(text.at("name"));
    std::string name_space = text.contains("namespace") ? std::string(TextAt(text, "namespace")) : outer_space;
    Charge(name_space.size());
    if (const size_t dot = name.rfind('.'); dot != std::string::npos) {
      name_space = name.substr(0, dot);
    } else if (!name_space.empty()) {
      name = name_space + "." + name;
    }
    Definition& definition = definitions_.try_emplace(name, &text, name_space).first->second;
    if (definition.text != &text) FailCorrupt(Format("its schema defines {} twice", QuoteName(name)));
    return definition;
  }

  Definition& Find(const std::string& name, const std::string& name_space) {
    auto found = definitions_.find(name_space + "." + name);
    if (found == definitions_.end()) found = definitions_.find(name);
    if (found == definitions_.end()) FailCorrupt(Format("its schema does not define {}", QuoteName(name)));
    if (found->second.is_open) FailCorrupt(Format("{} contains itself, which no column can", QuoteName(name)));
    return found->second;
  }

  Node Expand(Definition& definition, int depth) {
    const json& text = *definition.text;
    if (TextAt(text, "type") == "fixed") return Fixed(text);
    if (TextAt(text, "type") == "enum") return Enum(text);
    definition.is_open = true;
    Node record{.kind = Kind::kRecord, .unstored_values = 1};
    for (const json& field : ListAt(text, "fields")) {
      const Node& child = record.children.emplace_back(ParseField(field, definition.name_space, depth + 1));
      const bool takes_bytes = record.unstored_values == 0 || child.unstored_values == 0;
      record.unstored_values = takes_bytes ? 0 : record.unstored_values + child.unstored_values;
    }
    definition.is_open = false;
    SetNestedType(record);
    return record;
  }

  Node ParseField(const json& text, const std::string& name_space, int depth) {
    Node field = Parse(text.at("type"), name_space, depth);
    field.name = Copy(text.at("name"));
    if (!reads_defaults_) return field;
    if (text.contains("aliases")) {
      for (const json& alias : ListAt(text, "aliases")) field.aliases.push_back(Copy(alias));
    }
    if (text.contains("default")) field.default_value = EncodeDefault(field, text.at("default"));
    if (field.default_value.has_value()) Charge(field.default_value->size());
    return field;
  }

  static Node Fixed(const json& text) {
    const int64_t size = NumberAt(text, "size", -1);
    if (size < 0 || size > INT32_MAX) FailCorrupt("a fixed type has an impossible size");
    Node node{.kind = Kind::kFixed,
              .type = TypeId::kBinary,
              .size = static_cast<size_t>(size),
              .unstored_values = size == 0 ? 1U : 0U};
    ApplyLogicalType(text, node);
    return node;
  }

  Node Enum(const json& text) {
    Node node{.kind = Kind::kEnum, .type = TypeId::kString};
    for (const json& symbol : ListAt(text, "symbols")) node.symbols.push_back(Copy(symbol));
    if (text.contains("default")) node.default_symbol = Copy(text.at("default"));
    return node;
  }

  bool reads_defaults_;
  size_t expanded_bytes_ = 0;
  std::map<std::string, Definition> definitions_;
};

void EvolveRecord(Node& stored, const Node& given) {
  const size_t stored_fields = stored.children.size();
  for (const Node& field : given.children) {
    const std::span in_file(stored.children.data(), stored_fields);
    auto found = std::ranges::find(in_file, field.name, &Node::name);
    if (found == in_file.end()) found = std::ranges::find_first_of(in_file, field.aliases, {}, &Node::name);
    if (found != in_file.end()) {
      found->name = field.name;
      Evolve(*found, field);
    } else if (field.default_value.has_value()) {
      stored.children.emplace_back(field).is_stored = false;
    } else {
      FailCorrupt(Format("it lacks the field {}, for which avroSchema has no valid default", QuoteName(field.name)));
    }
  }
}

/// A union that is read as one type stands for its first branch that is not null.
template <typename SomeNode>
SomeNode& ValueOf(SomeNode& node) {
  SomeNode* value = &node;
  if (node.kind == Kind::kUnion && !node.has_members) {
    const auto branch = std::ranges::find_if(node.children, [](const Node& each) { return each.kind != Kind::kNull; });
    if (branch != node.children.end()) value = &*branch;
  }
  return *value;
}

bool HasOneKindOfValue(const Node& node) {
  const auto is_value = [](const Node& branch) { return branch.kind != Kind::kNull; };
  return node.kind != Kind::kUnion || std::ranges::count_if(node.children, is_value) == 1;
}

bool IsDatetimeOrInterval(const DataType& type) {
  return type.Is(TypeId::kDate) || type.Is(TypeId::kTimestamp) || type.Is(TypeId::kTimestampNtz) ||
         type.Is(TypeId::kYearMonthInterval) || type.Is(TypeId::kDayTimeInterval);
}

/// Whether one is a plain integer, and the other a count of time of the same width.
bool DiffersInMeaning(const DataType& left, const DataType& right) {
  return left.physical() == right.physical() &&
         ((left.IsIntegral() && IsDatetimeOrInterval(right)) || (right.IsIntegral() && IsDatetimeOrInterval(left)));
}

}  // namespace

Node ParseStoredSchema(std::string_view json) { return SchemaParser(/*reads_defaults=*/false).ParseRecord(json); }

Node ParseGivenSchema(std::string_view json) {
  try {
    return SchemaParser(/*reads_defaults=*/true).ParseRecord(json);
  } catch (const QueryError&) {
    throw;
  } catch (const std::exception& error) {
    Fail(kBadSchema, "The Avro schema cannot be used: {}", error.what());
  }
}

void Evolve(Node& stored, const Node& given) {
  Node& from = ValueOf(stored);
  const Node& to = ValueOf(given);
  if (from.has_members || to.has_members) {
    if (from.type != to.type) FailCorrupt("avroSchema changes the branches of a union, which is not supported");
  } else if (from.kind == Kind::kRecord && to.kind == Kind::kRecord) {
    EvolveRecord(from, to);
  } else if (from.kind == to.kind && (from.kind == Kind::kArray || from.kind == Kind::kMap)) {
    Evolve(from.children.front(), to.children.front());
  } else if (from.kind == Kind::kEnum && to.default_symbol.has_value()) {
    std::ranges::replace_if(
        from.symbols, [&](const std::string& symbol) { return !std::ranges::contains(to.symbols, symbol); },
        *to.default_symbol);
  } else if (HasOneKindOfValue(stored) &&
             (DiffersInMeaning(from.type, to.type) || (from.kind == Kind::kBytes && to.kind == Kind::kString))) {
    from.type = to.type;
    from.in_millis = to.in_millis;
  }
  SetNestedType(from);
  SetNestedType(stored);
}

void Reinterpret(Node& stored, const DataType& wanted, bool is_case_sensitive) {
  if (!HasOneKindOfValue(stored)) return;
  Node& value = ValueOf(stored);
  if (value.kind == Kind::kRecord && wanted.Is(TypeId::kStruct)) {
    for (const Field& field : wanted.fields()) {
      const std::optional<size_t> place = FindStoredField(value.type.fields(), field.name, is_case_sensitive);
      if (place.has_value()) Reinterpret(value.children[*place], field.type, is_case_sensitive);
    }
  } else if (value.type.IsNested() && value.type.id() == wanted.id()) {
    Reinterpret(value.children.front(), wanted.Is(TypeId::kMap) ? wanted.value() : wanted.element(), is_case_sensitive);
  } else if (DiffersInMeaning(value.type, wanted)) {
    value.type = wanted;
    value.in_millis = wanted.Is(TypeId::kTimestamp) || wanted.Is(TypeId::kTimestampNtz);
  }
  SetNestedType(value);
  SetNestedType(stored);
}

}  // namespace firesteel::core::avro_files
