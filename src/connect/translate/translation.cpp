#include "connect/translate/translation.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <spark/connect/commands.pb.h>

#include <map>

#include "base/hash.h"
#include "connect/client_session.h"
#include "connect/translate/analysis_cache.h"
#include "connect/translate/frame_store.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kJvmCode{"UNSUPPORTED_FEATURE.JVM_CODE", "0A000", ErrorKind::kUnsupported};

template <typename Signature>
std::multimap<int, Signature*>& Translators() {
  static std::multimap<int, Signature*> translators;
  return translators;
}

/// What the first translator to take `message` makes of it; nullptr or false if none does.
template <typename Result, typename Message, typename... Rest>
Result Dispatch(int oneof_case, const Message& message, Rest&... rest) {
  const auto [first, last] = Translators<Result(const Message&, Rest&...)>().equal_range(oneof_case);
  for (auto entry = first; entry != last; ++entry) {
    if (Result result = entry->second(message, rest...)) return result;
  }
  return {};
}

std::string_view Advice(std::string_view field) {
  if (field.contains("stream") || field.ends_with("with_state")) return " Structured Streaming is not available yet.";
  if (field.starts_with("ml_")) return " pyspark.ml is not available yet.";
  if (field.starts_with("pipeline")) return " Declarative pipelines are not available: run their steps as a job.";
  if (field == "extension") return " Firesteel loads no server plugins.";
  return "";
}

[[noreturn]] void FailUntranslated(const google::protobuf::Message& message, int oneof_case, std::string_view what) {
  const google::protobuf::FieldDescriptor* field = message.GetDescriptor()->FindFieldByNumber(oneof_case);
  if (field == nullptr) {
    Fail(kInvalidPlanInput, "The request holds a {} that is empty, or from a Spark newer than 4.1.", what);
  }
  const std::string_view name = field->name();
  Fail(kUnsupportedFeature, "The Spark Connect {} {} is not supported.{}", what, QuoteName(name), Advice(name));
}

/// Whether the relation looks a name up, or does its work while it is translated.
bool MustBeTranslatedAnew(const pb::Relation& relation) {
  return relation.read().has_named_table() || relation.has_sql() || relation.has_with_relations() ||
         relation.has_catalog() || relation.has_cached_remote_relation() || relation.has_show_string() ||
         relation.has_html_string();
}

/// Plan ids alone do not tell relations apart: two programs may share a session.
uint64_t Fingerprint(const pb::Relation& relation, const Session& session) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    relation.SerializePartialToCodedStream(&stream);
  }
  uint64_t hash = HashBytes(bytes);
  const Settings settings = session.settings();
  for (const auto& [key, text] : settings.entries()) {
    hash = CombineHashes(CombineHashes(hash, HashBytes(key)), HashBytes(text));
  }
  return hash;
}

/// One level of nesting, for as long as it lives.
class Level {
 public:
  explicit Level(int& depth) : depth_(depth) {
    if (depth_ == kMaxMessageDepth) {
      Fail(kNestedTooDeeply,
           "The plan nests more than {} steps deep. Make several changes in one select() or withColumns(), or cut the "
           "chain with localCheckpoint().",
           kMaxMessageDepth);
    }
    ++depth_;
  }
  ~Level() { --depth_; }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

 private:
  int& depth_;
};

}  // namespace

template <typename Signature>
Translator<Signature>::Translator(int oneof_case, Signature* translate) {
  Translators<Signature>().emplace(oneof_case, translate);
}

template class Translator<PlanPtr(const pb::Relation&, Translation&)>;
template class Translator<ExprPtr(const pb::Expression&, Translation&)>;
template class Translator<bool(const pb::Command&, Translation&, pb::ExecutePlanResponse&)>;

Translation::Translation(ClientSession& client, QueryContext& context) : client_(client), context_(context) {}

Session& Translation::session() const { return client_.session(); }
FrameStore& Translation::frames() const { return client_.State<FrameStore>(); }

PlanPtr Translation::Translate(const pb::Relation& relation) {
  context_.ThrowIfCancelled();
  const Level level(depth_);
  if (relation.common().has_plan_id()) {
    const auto cached = client_.State<AnalysisCache>().Find(relation.common().plan_id());
    if (cached.has_value() && cached->fingerprint == Fingerprint(relation, session())) {
      if (depth_ == 1) cacheable_ = false;  // It is there already.
      return AsLeaf(cached->analyzed);
    }
  }
  if (MustBeTranslatedAnew(relation)) cacheable_ = false;
  PlanPtr plan = Dispatch<PlanPtr>(relation.rel_type_case(), relation, *this);
  if (plan == nullptr) FailUntranslated(relation, relation.rel_type_case(), "relation");
  if (!relation.common().has_plan_id()) return plan;
  return MakePlan(FrameTag{relation.common().plan_id()}, {std::move(plan)});
}

AnalyzedPlan Translation::Analyze(const pb::Relation& relation) {
  const bool is_root = depth_ == 0;
  AnalyzedPlan analyzed = session().Analyze(Translate(relation), context_);
  if (is_root && cacheable_ && relation.common().has_plan_id() && settings().Get(kAnalysisCacheEnabled)) {
    client_.State<AnalysisCache>().Add(relation.common().plan_id(), {Fingerprint(relation, session()), analyzed});
  }
  return analyzed;
}

ExprPtr Translation::Translate(const pb::Expression& expression) {
  const Level level(depth_);
  ExprPtr expr = Dispatch<ExprPtr>(expression.expr_type_case(), expression, *this);
  if (expr == nullptr) FailUntranslated(expression, expression.expr_type_case(), "expression");
  return expr;
}

SortKey Translation::Translate(const pb::Expression_SortOrder& order) {
  using Order = pb::Expression_SortOrder;
  const bool ascending = order.direction() != Order::SORT_DIRECTION_DESCENDING;
  const bool nulls_first = order.null_ordering() == Order::SORT_NULLS_UNSPECIFIED
                               ? ascending
                               : order.null_ordering() == Order::SORT_NULLS_FIRST;
  return {Translate(order.child()), {ascending, nulls_first}};
}

void Translation::Run(const pb::Command& command, pb::ExecutePlanResponse& response) {
  // A command may change files or functions. SQL knows whether it is one.
  if (!command.has_sql_command()) client_.State<AnalysisCache>().Clear();
  cacheable_ = false;
  if (!Dispatch<bool>(command.command_type_case(), command, *this, response)) {
    FailUntranslated(command, command.command_type_case(), "command");
  }
}

void Translation::AddReference(const pb::Relation& relation) { references_[relation.common().plan_id()] = &relation; }

const pb::Relation& Translation::Reference(int64_t plan_id) const {
  const auto found = references_.find(plan_id);
  if (found == references_.end()) Fail(kInvalidPlanInput, "The request lacks the subquery with plan id {}.", plan_id);
  return *found->second;
}

void FailJvmCode(std::string_view what) {
  Fail(kJvmCode,
       "{} is JVM code, and Firesteel has no JVM. Write it with columns and built-in functions, in SQL, or as a Python "
       "function.",
       what);
}

}  // namespace firesteel::core
