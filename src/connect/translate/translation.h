#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "plan/unresolved_plans.h"
#include "session/session.h"

// The generated headers are slow to compile, so only the files that read messages include them.
namespace spark::connect {
class Command;
class DataType;
class ExecutePlanResponse;
class Expression;
// NOLINTBEGIN(readability-identifier-naming): Protobuf chooses these names.
class Expression_Alias;
class Expression_Literal;
class Expression_SortOrder;
// NOLINTEND(readability-identifier-naming)
class Relation;
}  // namespace spark::connect

// Spark Connect's messages to the engine's unresolved plans.
namespace firesteel::core {

namespace pb = spark::connect;

class ClientSession;
class FrameStore;

/// The request breaks the protocol's own rules, as when a required field is missing.
inline constexpr ErrorClass kInvalidPlanInput{"INVALID_PLAN_INPUT", "56K00", ErrorKind::kIllegalArgument};

/// How deep relations and expressions may nest in one request, taken together.
inline constexpr int kMaxMessageDepth = 4000;

/// Lasts for one request. Call it on a deep stack.
class Translation {
 public:
  Translation(ClientSession& client, QueryContext& context);

  ClientSession& client() const { return client_; }
  Session& session() const;
  FrameStore& frames() const;
  QueryContext& context() const { return context_; }
  const Settings& settings() const { return context_.settings(); }

  /// An unresolved plan, under a FrameTag if the relation has a plan id.
  PlanPtr Translate(const pb::Relation& relation);

  /// Translates and analyses. A translator that needs its input's columns calls this, and goes on with AsLeaf.
  AnalyzedPlan Analyze(const pb::Relation& relation);

  ExprPtr Translate(const pb::Expression& expression);
  ExprPtr Translate(const pb::Expression_Alias& alias);
  SortKey Translate(const pb::Expression_SortOrder& order);

  /// Translates each message of a repeated field.
  template <typename Messages>
  auto TranslateEach(const Messages& messages) {
    std::vector<decltype(Translate(*messages.begin()))> translated;
    translated.reserve(static_cast<size_t>(messages.size()));
    for (const auto& message : messages) translated.push_back(Translate(message));
    return translated;
  }

  /// Runs a command. If it has an answer, that is put in `response`, whose other fields are left alone.
  void Run(const pb::Command& command, pb::ExecutePlanResponse& response);

  /// Makes a reference of WithRelations known by its plan id. `relation` must outlive the translation.
  void AddReference(const pb::Relation& relation);

  /// The reference that a subquery expression names. Throws if there is none.
  const pb::Relation& Reference(int64_t plan_id) const;

 private:
  ClientSession& client_;
  QueryContext& context_;
  std::unordered_map<int64_t, const pb::Relation*> references_;
  int depth_ = 0;
  bool cacheable_ = true;  ///< Whether all that Analyze has met so far means the same in a later request.
};

/// A constant of one of the three types below tells at start-up how to translate one case of a message's oneof:
///
///   const RelationTranslator kTail(pb::Relation::kTail, TranslateTail);
///
/// Several may share a case. Each then returns nullptr, or false, for the messages that are not its own. A message
/// that none takes is reported as unsupported.
template <typename Signature>
class Translator {
 public:
  Translator(int oneof_case, Signature* translate);
};

using RelationTranslator = Translator<PlanPtr(const pb::Relation& relation, Translation& translation)>;
using ExpressionTranslator = Translator<ExprPtr(const pb::Expression& expression, Translation& translation)>;
using CommandTranslator =
    Translator<bool(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& response)>;

/// For a function that only a JVM can run. `what` names it, as in "A Scala UDF".
[[noreturn]] void FailJvmCode(std::string_view what);

/// A user-defined type reads as its SQL type. The field that has it remembers it, and SchemaToProto gives it back.
DataType TypeFromProto(const pb::DataType& type);
void TypeToProto(const DataType& type, pb::DataType& message);

/// The metadata for a field of this type: `json`, which may be empty, and what remembers a user-defined type.
std::string MetadataFromProto(std::string_view json, const pb::DataType& type);

/// The fields of a struct. Throws for any other type.
Schema SchemaFromProto(const pb::DataType& type);
void SchemaToProto(const Schema& schema, pb::DataType& message);

/// A schema as clients write it: DDL, or the JSON of a StructType.
Schema ParseSchemaText(std::string_view text, const Settings& settings = {});

/// One type or a list of columns, in DDL or JSON.
DataType ParseTypeText(std::string_view text, const Settings& settings = {});

Value ValueFromProto(const pb::Expression_Literal& literal);
void ValueToProto(const Value& value, pb::Expression_Literal& literal);

}  // namespace firesteel::core
