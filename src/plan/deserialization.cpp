#include <utility>
#include <variant>
#include <vector>

#include "base/hash.h"
#include "plan/column_ids.h"
#include "plan/plan.pb.h"
#include "plan/serialization.h"
#include "plan/table.h"

namespace firesteel::core {
namespace {

void Require(bool holds, std::string_view problem) {
  if (!holds) Fail(kInvalidSerializedPlan, "The serialised plan cannot be read: {}.", problem);
}

template <typename Items>
const auto& At(const Items& items, int64_t place) {
  Require(place >= 0 && place < std::ssize(items), "it refers to an item that it does not hold");
  return *(items.begin() + place);
}

/// The lists of a serialised plan, as far as they have been read.
struct Contents {
  std::vector<std::shared_ptr<const std::string>> statements;
  std::vector<DataType> types;
  std::vector<Value> values;
  std::vector<std::variant<ExprPtr, PlanPtr, TablePtr>> nodes;

  template <typename Pointer>
  Pointer NodeAt(int64_t place) const {
    const auto* node = std::get_if<Pointer>(&At(nodes, place));
    Require(node != nullptr, "a node is of the wrong category");
    return *node;
  }
};

IntervalField ReadIntervalField(uint32_t number) {
  Require(number <= std::to_underlying(IntervalField::kSecond), "an interval has an unknown field");
  return static_cast<IntervalField>(number);
}

DataType ReadType(const wire::Type& message, const Contents& contents) {
  Require(message.id() <= std::to_underlying(TypeId::kStruct), "a type is unknown");
  Schema fields;
  for (const wire::Type::Field& field : message.fields()) {
    fields.emplace_back(field.name(), At(contents.types, field.type()), field.nullable(), field.metadata());
  }
  switch (const auto id = static_cast<TypeId>(message.id())) {
    case TypeId::kDecimal:
      return DataType::Decimal(static_cast<int>(message.first_parameter()),
                               static_cast<int>(message.second_parameter()));
    case TypeId::kString:
      return DataType::String(static_cast<CollationId>(message.first_parameter() | (message.second_parameter() << 8U)));
    case TypeId::kTime:
      return DataType::Time(static_cast<int>(message.first_parameter()));
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      return DataType::Interval(ReadIntervalField(message.first_parameter()),
                                ReadIntervalField(message.second_parameter()));
    case TypeId::kArray:
      return DataType::Array(At(fields, 0).type, At(fields, 0).nullable);
    case TypeId::kMap: {
      const std::span<const Field> entry = At(fields, 0).type.fields();
      return DataType::Map(At(entry, 0).type, At(entry, 1).type, At(entry, 1).nullable);
    }
    case TypeId::kStruct:
      return DataType::Struct(std::move(fields));
    default:
      return id;
  }
}

Value ReadValue(const wire::Value& message, const Contents& contents) {
  const DataType& type = At(contents.types, message.type());
  switch (message.data_case()) {
    case wire::Value::kInteger:
      return Value::FromInteger(type, (Int128{message.integer().high()} << 64U) | message.integer().low());
    case wire::Value::kFloating:
      return Value::FromFloating(type, message.floating());
    case wire::Value::kText:
      return Value::FromBytes(type, message.text());
    case wire::Value::kChildren: {
      std::vector<Value> children;
      for (const uint32_t child : message.children().values()) children.push_back(At(contents.values, child));
      return Value::FromChildren(type, std::move(children));
    }
    default:
      return Value::Null(type);
  }
}

class NodeReader final : public MemberWalker {
 public:
  NodeReader(const wire::Node& node, const Contents& contents) : node_(node), contents_(contents) {}

  std::variant<ExprPtr, PlanPtr, TablePtr> Read() {
    Payload payload = ReadPayload();
    if (node_.category() == wire::Node::CATEGORY_TABLE) return LoadTable(payload);
    if (node_.category() == wire::Node::CATEGORY_PLAN) {
      std::vector<PlanPtr> inputs = ReadNodes<PlanPtr>();
      return std::make_shared<const Plan>(std::move(payload), std::move(inputs), ReadOrigin());
    }
    std::vector<ExprPtr> children = ReadNodes<ExprPtr>();
    const DataType& type = At(contents_.types, ReadNumber());
    const bool nullable = ReadNumber() != 0;
    return std::make_shared<const Expr>(std::move(payload), std::move(children), type, nullable, ReadOrigin());
  }

  void Visit(int64_t& number) override { number = ReadNumber(); }
  void Visit(double& number) override { number = At(node_.reals(), next_real_++); }
  void Visit(std::string& text) override { text = At(node_.texts(), next_text_++); }
  void Visit(DataType& type) override { type = At(contents_.types, ReadNumber()); }
  void Visit(Value& value) override { value = At(contents_.values, ReadNumber()); }
  void Visit(ColumnId& id) override {
    id = static_cast<ColumnId>(ReadNumber());
    ReserveColumnId(id);
  }
  void Visit(Origin& origin) override { origin = ReadOrigin(); }
  void Visit(ExprPtr& expr) override { expr = ReadOptionalNode<ExprPtr>(); }
  void Visit(PlanPtr& plan) override { plan = ReadOptionalNode<PlanPtr>(); }
  void Visit(TablePtr& table) override { table = ReadOptionalNode<TablePtr>(); }

 private:
  int64_t ReadNumber() { return At(node_.numbers(), next_number_++); }

  Payload ReadPayload() {
    const NodeKind* kind = FindNodeKind(node_.kind());
    Require(kind != nullptr, "a kind of node is unknown");
    std::shared_ptr<void> members = kind->create();
    kind->walk(members.get(), *this);
    return {*kind, std::move(members)};
  }

  Origin ReadOrigin() {
    const int64_t statement = ReadNumber();
    const auto begin = static_cast<uint32_t>(ReadNumber());
    const auto end = static_cast<uint32_t>(ReadNumber());
    return {statement < 0 ? nullptr : At(contents_.statements, statement), begin, end};
  }

  template <typename Pointer>
  Pointer ReadOptionalNode() {
    const int64_t place = ReadNumber();
    return place < 0 ? nullptr : contents_.NodeAt<Pointer>(place);
  }

  template <typename Pointer>
  std::vector<Pointer> ReadNodes() {
    std::vector<Pointer> nodes;
    for (int64_t left = ReadNumber(); left > 0; --left) nodes.push_back(contents_.NodeAt<Pointer>(ReadNumber()));
    return nodes;
  }

  const wire::Node& node_;
  const Contents& contents_;
  int64_t next_number_ = 0;
  int64_t next_real_ = 0;
  int64_t next_text_ = 0;
};

/// Nodes trust their members, so the checksum is what keeps damaged ones from being built.
wire::Contents OpenEnvelope(std::string_view bytes) {
  wire::Envelope envelope;
  Require(envelope.ParseFromString(bytes) && envelope.format_version() != 0, "these bytes are not a plan");
  Require(envelope.format_version() == kPlanFormatVersion, "another version of Firesteel wrote it");
  wire::Contents message;
  Require(envelope.checksum() == HashBytes(envelope.contents()) && message.ParseFromString(envelope.contents()),
          "it is damaged");
  return message;
}

}  // namespace

PlanPtr DeserializePlan(std::string_view bytes) {
  const wire::Contents message = OpenEnvelope(bytes);
  Contents contents;
  for (const std::string& text : message.statements())
    contents.statements.push_back(std::make_shared<std::string>(text));
  for (const wire::Type& type : message.types()) contents.types.push_back(ReadType(type, contents));
  for (const wire::Value& value : message.values()) contents.values.push_back(ReadValue(value, contents));
  for (const wire::Node& node : message.nodes()) contents.nodes.push_back(NodeReader(node, contents).Read());
  return contents.NodeAt<PlanPtr>(std::ssize(contents.nodes) - 1);
}

}  // namespace firesteel::core
