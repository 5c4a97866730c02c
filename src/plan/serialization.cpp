#include "plan/serialization.h"

#include <unordered_map>
#include <utility>

#include "base/hash.h"
#include "plan/plan.pb.h"
#include "plan/table.h"

namespace firesteel::core {
namespace {

/// Stands for a null pointer or an unknown origin.
constexpr int64_t kNoReference = -1;

/// The lists of a serialised plan. Each Add gives the place of its argument.
class ContentsWriter {
 public:
  int64_t Add(const ExprPtr& expr);
  int64_t Add(const PlanPtr& plan);
  int64_t Add(const TablePtr& table);
  int64_t Add(const std::shared_ptr<const std::string>& statement);
  uint32_t Add(const DataType& type);
  uint32_t Add(const Value& value);

  const wire::Contents& contents() const { return contents_; }

 private:
  /// Calls `write` only the first time that it is given an object.
  template <typename Write>
  int64_t AddOnce(const std::shared_ptr<const void>& object, const Write& write) {
    if (object == nullptr) return kNoReference;
    if (const auto found = places_.find(object); found != places_.end()) return found->second;
    const int64_t place = write();
    places_.emplace(object, place);
    return place;
  }

  int64_t Append(wire::Node node) {
    *contents_.add_nodes() = std::move(node);
    return contents_.nodes_size() - 1;
  }

  wire::Contents contents_;
  std::unordered_map<std::shared_ptr<const void>, int64_t> places_;
  std::unordered_map<std::string, uint32_t> type_places_;  ///< By their serialised bytes.
};

class NodeWriter final : public MemberWalker {
 public:
  NodeWriter(ContentsWriter& contents, wire::Node::Category category, const Payload& payload) : contents_(contents) {
    node_.set_category(category);
    node_.set_kind(payload.kind().name);
    payload.Inspect(*this);
  }

  void Visit(int64_t& number) override { Write(number); }
  void Visit(double& number) override { node_.add_reals(number); }
  void Visit(std::string& text) override { node_.add_texts(text); }
  void Visit(DataType& type) override { Write(contents_.Add(type)); }
  void Visit(Value& value) override { Write(contents_.Add(value)); }
  void Visit(ColumnId& id) override { Write(static_cast<int64_t>(id)); }
  void Visit(Origin& origin) override { Write(origin); }
  void Visit(ExprPtr& expr) override { Write(contents_.Add(expr)); }
  void Visit(PlanPtr& plan) override { Write(contents_.Add(plan)); }
  void Visit(TablePtr& table) override { Write(contents_.Add(table)); }

  void Write(int64_t number) { node_.add_numbers(number); }

  void Write(const Origin& origin) {
    Write(contents_.Add(origin.sql));
    Write(origin.begin);
    Write(origin.end);
  }

  template <typename Pointer>
  void Write(const std::vector<Pointer>& nodes) {
    Write(std::ssize(nodes));
    for (const Pointer& node : nodes) Write(contents_.Add(node));
  }

  wire::Node Finish() && { return std::move(node_); }

 private:
  ContentsWriter& contents_;
  wire::Node node_;
};

int64_t ContentsWriter::Add(const ExprPtr& expr) {
  return AddOnce(expr, [&] {
    NodeWriter node(*this, wire::Node::CATEGORY_EXPR, expr->payload());
    node.Write(expr->children());
    node.Write(Add(expr->type()));
    node.Write(expr->nullable() ? 1 : 0);
    node.Write(expr->origin());
    return Append(std::move(node).Finish());
  });
}

int64_t ContentsWriter::Add(const PlanPtr& plan) {
  return AddOnce(plan, [&] {
    NodeWriter node(*this, wire::Node::CATEGORY_PLAN, plan->payload());
    node.Write(plan->inputs());
    node.Write(plan->origin());
    return Append(std::move(node).Finish());
  });
}

int64_t ContentsWriter::Add(const TablePtr& table) {
  return AddOnce(table, [&] { return Append(NodeWriter(*this, wire::Node::CATEGORY_TABLE, table->Save()).Finish()); });
}

int64_t ContentsWriter::Add(const std::shared_ptr<const std::string>& statement) {
  return AddOnce(statement, [&] {
    contents_.add_statements(*statement);
    return contents_.statements_size() - 1;
  });
}

uint32_t ContentsWriter::Add(const DataType& type) {
  wire::Type message;
  message.set_id(std::to_underlying(type.id()));
  message.set_first_parameter(type.precision());
  message.set_second_parameter(type.scale());
  for (const Field& field : type.fields()) {
    wire::Type::Field& added = *message.add_fields();
    added.set_name(field.name);
    added.set_type(Add(field.type));
    added.set_nullable(field.nullable);
    added.set_metadata(field.metadata);
  }
  const auto [entry, is_new] = type_places_.try_emplace(message.SerializeAsString(), contents_.types_size());
  if (is_new) *contents_.add_types() = std::move(message);
  return entry->second;
}

uint32_t ContentsWriter::Add(const Value& value) {
  wire::Value message;
  message.set_type(Add(value.type()));
  if (value.is_null()) {
    message.clear_data();
  } else if (value.type().IsNested()) {
    wire::Value::Children& children = *message.mutable_children();
    for (const Value& child : value.children()) children.add_values(Add(child));
  } else if (value.type().IsFloating()) {
    message.set_floating(value.AsDouble());
  } else if (value.type().physical() == PhysicalType::kString) {
    message.set_text(value.AsString());
  } else {
    message.mutable_integer()->set_high(static_cast<int64_t>(value.AsInt128() >> 64U));
    message.mutable_integer()->set_low(static_cast<uint64_t>(value.AsInt128()));
  }
  *contents_.add_values() = std::move(message);
  return contents_.values_size() - 1;
}

}  // namespace

std::string SerializePlan(const PlanPtr& plan) {
  ContentsWriter writer;
  writer.Add(plan);
  wire::Envelope envelope;
  envelope.set_format_version(kPlanFormatVersion);
  bool fits = writer.contents().SerializeToString(envelope.mutable_contents());
  envelope.set_checksum(HashBytes(envelope.contents()));
  std::string bytes;
  fits = fits && envelope.SerializeToString(&bytes);
  if (!fits) Fail(kInvalidSerializedPlan, "The plan takes more than 2 GiB. Read its data from files instead.");
  return bytes;
}

}  // namespace firesteel::core
