// Reads a Python data source: one task for each of its partitions.
#include <utility>

#include "analyzer/expr_binder.h"
#include "plan/divisible_table.h"
#include "plan/filtered_scan.h"
#include "plan/node_definition.h"
#include "plan/python_source_nodes.h"
#include "plan/table_sample.h"
#include "python/data_source.h"
#include "python/source_filters.h"

namespace firesteel::core {
namespace {

const Setting<bool> kPushesFilters{"spark.sql.python.filterPushdown.enabled", "false"};

/// A source does not tell its size. This keeps it from being taken for a small table.
constexpr double kAssumedRows = 1e7;

struct SavedPythonSource {
  static constexpr std::string_view kName = "SavedPythonSource";
  SourceObject object;
  Schema schema;
};

/// What a DataSourceReader said about one scan.
struct ReadPlan {
  SourceObject reader;
  Value partitions;           ///< An array of pickles.
  uint32_t first_number = 0;  ///< Of those partitions, for the TaskContext.
};

struct SavedPythonPartition {
  static constexpr std::string_view kName = "SavedPythonPartition";
  ReadPlan plan;
  Schema schema;
};

class PartitionSource final : public Source {
 public:
  PartitionSource(const ReadPlan& plan, const Schema& schema, std::span<const size_t> ordinals, QueryContext& context)
      : partitions_(plan.partitions.children()),
        first_number_(plan.first_number),
        ordinals_(ordinals.begin(), ordinals.end()),
        call_(MakeSourceCall(plan.reader, {&partitions_.front(), 1}, DataType::Struct(schema))),
        job_(JobKind::kRead, {&call_, 1}, schema, context) {}

  size_t MorselCount() const override { return partitions_.size(); }
  uint32_t PartitionCount() const override { return static_cast<uint32_t>(partitions_.size()); }
  uint32_t PartitionOf(size_t morsel) const override { return static_cast<uint32_t>(morsel); }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(PartitionSource& source) : source_(source) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      const Batch partition({Vector::Constant(source_.partitions_[morsel], 1)}, 1);
      RunSourceTask(source_.job_, source_.first_number_ + source_.PartitionOf(morsel), partition,
                    [&](const Batch& rows) {
                      std::vector<Vector> columns;
                      for (const size_t ordinal : source_.ordinals_) columns.push_back(rows.column(ordinal));
                      return emit(Batch(std::move(columns), rows.size()));
                    });
    }

   private:
    PartitionSource& source_;
  };

  std::vector<Value> partitions_;
  uint32_t first_number_;
  std::vector<size_t> ordinals_;
  ExprPtr call_;
  PythonJob job_;
};

/// What one task on a cluster reads.
class PythonPartitionTable final : public Table {
 public:
  explicit PythonPartitionTable(SavedPythonPartition saved) : saved_(std::move(saved)) {}

  const Schema& schema() const override { return saved_.schema; }
  std::string Describe() const override { return "a partition of " + saved_.plan.reader.source.name; }
  TableSize Size() const override { return {.rows = kAssumedRows}; }
  Payload Save() const override { return Payload::Of(saved_); }

  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    return std::make_unique<PartitionSource>(saved_.plan, schema(), ordinals, context);
  }

 private:
  SavedPythonPartition saved_;
};

class PythonSourceTable final : public Table, public FiltersRows, public DivisibleTable {
 public:
  explicit PythonSourceTable(SavedPythonSource saved) : saved_(std::move(saved)) {}

  const Schema& schema() const override { return saved_.schema; }
  std::string Describe() const override { return "Python data source " + saved_.object.source.name; }
  TableSize Size() const override { return {.rows = kAssumedRows}; }
  Payload Save() const override { return Payload::Of(saved_); }

  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    return std::make_unique<PartitionSource>(PlanRead({}, context).plan, schema(), ordinals, context);
  }

  std::unique_ptr<Source> OpenFiltered(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                       QueryContext& context) const override {
    return std::make_unique<PartitionSource>(PlanFiltered(scan, conjuncts, context), schema(), scan.ordinals, context);
  }

  std::vector<TablePtr> Divide(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                               QueryContext& context) const override {
    const ReadPlan plan = PlanFiltered(scan, conjuncts, context);
    std::vector<TablePtr> parts;
    for (const Value& partition : plan.partitions.children()) {
      const ReadPlan own{.reader = plan.reader,
                         .partitions = Value::FromChildren(plan.partitions.type(), {partition}),
                         .first_number = static_cast<uint32_t>(parts.size())};
      parts.push_back(std::make_shared<PythonPartitionTable>(SavedPythonPartition{own, schema()}));
    }
    return parts;
  }

 private:
  struct Answer {
    ReadPlan plan;
    Value applied;  ///< For each filter that the reader was offered, whether all its rows will pass.
  };

  ReadPlan PlanFiltered(const Scan& scan, std::vector<ExprPtr>& conjuncts, const QueryContext& context) const {
    if (conjuncts.empty() || !context.settings().Get(kPushesFilters)) return PlanRead({}, context).plan;
    std::vector<Attribute> columns = scan.columns;
    for (size_t i = 0; i < columns.size(); ++i) columns[i].name = schema()[scan.ordinals[i]].name;
    AddNullTests(conjuncts, columns, context.settings());
    std::vector<ExprPtr> offered;
    std::vector<Value> filters;
    for (const ExprPtr& conjunct : conjuncts) {
      if (std::optional<Value> filter = AsSourceFilter(conjunct, columns)) {
        offered.push_back(conjunct);
        filters.push_back(*std::move(filter));
      }
    }
    const Answer answer = PlanRead(filters, context);
    for (size_t i = 0; i < offered.size(); ++i) {
      if (answer.applied.children()[i].AsBoolean()) std::erase(conjuncts, offered[i]);
    }
    return answer.plan;
  }

  Answer PlanRead(std::span<const Value> filters, const QueryContext& context) const {
    // The user's code runs only for the real scan. A source without rows would be taken for an empty table.
    if (context.settings().Get(kReadsSample)) Fail(kUnsupportedFeature, "A Python data source gives no sample.");
    std::vector<Value> arguments{SchemaArgument(schema()), Value::Boolean(context.settings().Get(kPushesFilters))};
    arguments.insert(arguments.end(), filters.begin(), filters.end());
    const std::vector<Value> answer = AskSource("plan a read", JobKind::kPlanRead, saved_.object, arguments,
                                                {{"reader", TypeId::kBinary},
                                                 {"partitions", DataType::Array(TypeId::kBinary)},
                                                 {"applied", DataType::Array(TypeId::kBoolean)}},
                                                context);
    return {.plan = {.reader = {saved_.object.source, answer[0].AsString()}, .partitions = answer[1]},
            .applied = answer[2]};
  }

  SavedPythonSource saved_;
};

Relation BindPythonRead(const PlanBinder& query, const UnresolvedPythonRead& read, const Plan& /*node*/) {
  SourceInstance instance = InstantiateSource(read.source, read.request, query.analysis.context);
  return MakeRelation(MakeScan(std::make_shared<PythonSourceTable>(
      SavedPythonSource{.object = std::move(instance.object), .schema = std::move(instance.schema)})));
}

const PlanRule kPythonReadRule(BindPythonRead);

const TableLoader kLoader(KindOf<SavedPythonSource>(), [](const Payload& saved) -> TablePtr {
  return std::make_shared<PythonSourceTable>(*saved.As<SavedPythonSource>());
});

const TableLoader kPartitionLoader(KindOf<SavedPythonPartition>(), [](const Payload& saved) -> TablePtr {
  return std::make_shared<PythonPartitionTable>(*saved.As<SavedPythonPartition>());
});

}  // namespace
}  // namespace firesteel::core
