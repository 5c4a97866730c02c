#include "scheduler/query/stage_builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/diverted_updates.h"
#include "exec/stopwatch.h"
#include "formats/time_zone.h"
#include "plan/payload_bytes.h"
#include "plan/plan_text.h"
#include "plan/table.h"
#include "scheduler/query/sizing.h"

namespace firesteel::core {
namespace {

class Label final : public Table {
 public:
  explicit Label(std::string text) : text_(std::move(text)) {}

  const Schema& schema() const override { return schema_; }
  std::string Describe() const override { return text_; }
  TableSize Size() const override { return {}; }
  Payload Save() const override { FailInternally("a label is only shown"); }
  std::unique_ptr<Source> Open(std::span<const size_t> /*ordinals*/, QueryContext& /*context*/) const override {
    FailInternally("a label is only shown");
  }

 private:
  std::string text_;
  Schema schema_;
};

std::optional<uint32_t> HoleOf(const Plan& node) {
  if (const auto* read = node.As<ReadTable>()) return read->hole;
  if (const auto* read = node.As<ReadStage>()) return read->hole;
  if (const auto* read = node.As<ReadFragments>()) return read->hole;
  return std::nullopt;
}

void AddFilterStages(const Plan& node, std::set<uint32_t>& stages) {
  if (const auto* read = node.As<ReadTable>()) {
    for (const WantedKeys& wanted : read->wanted) stages.insert(wanted.keys.stage);
  }
  for (const PlanPtr& input : node.inputs()) AddFilterStages(*input, stages);
}

std::string Destination(const Exchange& exchange, const Plan& fragment) {
  std::string keys;
  for (const size_t key : exchange.keys) {
    const Attribute& column = fragment.output()[key];
    keys += Format("{}{}#{}", keys.empty() ? "" : ", ", column.name, std::to_underlying(column.id));
  }
  switch (exchange.kind) {
    case Exchange::Kind::kToDriver:
      return "to the driver";
    case Exchange::Kind::kToFiles:
      return "to files";
    case Exchange::Kind::kTogether:
    case Exchange::Kind::kByColumn:
      return "kept on the executors";
    case Exchange::Kind::kByHash:
      return Format("shuffled by the hash of [{}] into {}", keys, exchange.count);
    case Exchange::Kind::kByRange:
      return Format("shuffled by ranges of [{}] into {}", keys, exchange.count);
    case Exchange::Kind::kByNumber:
      return Format("shuffled by [{}] into {}", keys, exchange.count);
    case Exchange::Kind::kInTurn:
      break;
  }
  return Format("shuffled round-robin into {}", exchange.count);
}

StageSizes EstimateSizes(const DividedRows& rows, const Exchange& exchange) {
  const double count = std::clamp(rows.estimated_rows, 1.0, 0x1p56);
  const auto bytes = static_cast<uint64_t>(EstimateBytes(count, rows.plan->output()));
  return {.rows = static_cast<uint64_t>(count),
          .bytes = bytes,
          .task_bytes = std::vector(rows.pieces.size(), bytes / rows.pieces.size()),
          .partition_bytes = std::vector(exchange.count, bytes / exchange.count)};
}

std::string Measures(const DividedRows& rows, const std::string& output, uint64_t nanoseconds) {
  return Format("  (tasks={}, {}time={:.2f} ms)", rows.pieces.size(), output, static_cast<double>(nanoseconds) / 1e6);
}

}  // namespace

StageBuilder::StageBuilder(Cluster& cluster, QueryContext& context, Purpose purpose)
    : cluster_(cluster), context_(context), purpose_(purpose), task_settings_(context.settings()) {
  // An executor's machine may be in another zone.
  if (task_settings_.Get(kSessionTimeZone).empty()) task_settings_.Set(kSessionTimeZone.key(), SystemTimeZoneId());
}

uint32_t StageBuilder::AddFragment(PlanPtr plan) {
  fragments_.push_back(std::move(plan));
  return static_cast<uint32_t>(fragments_.size() - 1);
}

uint32_t StageBuilder::AddStage(StagePtr stage) {
  stages_.push_back({.stage = std::move(stage), .is_narrow = true});
  return static_cast<uint32_t>(stages_.size() - 1);
}

void StageBuilder::Show(uint32_t hole, const std::function<PlanPtr()>& make) {
  if (purpose_ != Purpose::kRun) shown_.emplace(hole, make());
}

PlanPtr StageBuilder::Shown(const PlanPtr& fragment) const {
  return RewriteUp(fragment, [&](const PlanPtr& node) -> PlanPtr {
    if (node->Is<BroadcastJoin>()) return node->input();
    const std::optional<uint32_t> hole = HoleOf(*node);
    return hole ? shown_.at(*hole) : nullptr;
  });
}

/// The inputs of `reads` are the numbers of stages.
void StageBuilder::AddNeeds(const FragmentRun& run, Needs& needs, std::vector<TaskOfInput>& reads) const {
  if (needs.fragments.insert(run.fragment).second) AddFilterStages(*fragments_[run.fragment], needs.stages);
  for (const Filling& filling : run.fillings) {
    for (const StageRange& range : filling.ranges) {
      needs.stages.insert(range.stage);
      if (range.tasks.end == range.tasks.begin + 1) reads.push_back({range.stage, range.tasks.begin});
    }
    for (const FragmentRun& inner : filling.runs) AddNeeds(inner, needs, reads);
  }
}

StagePtr StageBuilder::Declare(const DividedRows& rows, const Exchange& exchange, StorageLevel level) {
  StageSpec spec{.name = Format("{}, {}", rows.plan->payload().kind().name, Destination(exchange, *rows.plan)),
                 .kind = std::string(kFragmentProgram),
                 .settings = task_settings_,
                 .partitions = exchange.PartitionCount(),
                 .level = level,
                 .compresses = false,
                 .on_update = [](uint32_t /*task*/, int64_t session, std::string updates) {
                   SessionUpdates::Add(session, std::move(updates));
                 }};
  const uint32_t root = AddFragment(rows.plan);
  Needs needs;
  for (const Piece& piece : rows.pieces) {
    TaskPlan plan{.partition = piece.partition, .run = {root, piece.fillings}};
    TaskSpec& task = spec.tasks.emplace_back();
    AddNeeds(plan.run, needs, task.reads);
    task.argument = ToBytes(std::move(plan));
  }

  StagePlan plan{.inputs = {needs.stages.begin(), needs.stages.end()}, .exchange = exchange};
  for (const uint32_t number : needs.fragments) plan.fragments.push_back({number, fragments_[number]});
  for (const uint32_t number : plan.inputs) spec.inputs.push_back(stages_[number]);
  for (TaskSpec& task : spec.tasks) {
    for (TaskOfInput& read : task.reads) {
      read.input = static_cast<uint32_t>(std::ranges::lower_bound(plan.inputs, read.input) - plan.inputs.begin());
    }
  }
  spec.code = ToBytes(std::move(plan));
  return cluster_.NewStage(std::move(spec));
}

StageOutput StageBuilder::Store(const DividedRows& rows, const Exchange& exchange) {
  const auto kept = std::span(rows.plan->output()).first(exchange.column_count);
  StageOutput stored{.stage = static_cast<uint32_t>(stages_.size()), .columns = {kept.begin(), kept.end()}};
  if (!runs()) {
    stored.sizes = EstimateSizes(rows, exchange);
    Record(rows, exchange, "");
    stages_.emplace_back();
    return stored;
  }

  Stopwatch stopwatch;
  StagePtr stage = Declare(rows, exchange);
  cluster_.Complete({&stage, 1}, context_);
  context_.CompleteWork(rows.table_bytes);
  StageSizes& sizes = stored.sizes = stage->Sizes();
  if (!exchange.filter_keys.empty()) {
    sizes.partition_bytes.resize(exchange.count);
    sizes.bytes = std::reduce(sizes.partition_bytes.begin(), sizes.partition_bytes.end());
  }
  Record(rows, exchange, Measures(rows, Format("rows={}, bytes={}, ", sizes.rows, sizes.bytes), stopwatch.Lap()));
  stages_.push_back({.stage = std::move(stage)});
  return stored;
}

void StageBuilder::Collect(const DividedRows& rows, const Exchange& exchange, const Cluster::ResultCallback& emit) {
  Stopwatch stopwatch;
  if (runs()) cluster_.Collect(Declare(rows, exchange), context_, emit);
  context_.CompleteWork(rows.table_bytes);
  Record(rows, exchange, runs() ? Measures(rows, "", stopwatch.Lap()) : "");
  stages_.emplace_back();
}

void StageBuilder::Record(const DividedRows& rows, const Exchange& exchange, const std::string& measures) {
  if (purpose_ == Purpose::kRun) return;
  text_ += Format("{}Stage {}, {}{}\n{}", text_.empty() ? "" : "\n", stages_.size(), Destination(exchange, *rows.plan),
                  measures, PlanText(*Shown(rows.plan)));
}

PlanPtr ShowSource(std::vector<Attribute> columns, std::string place) {
  return MakePlan(Scan{.table = std::make_shared<Label>(std::move(place)), .columns = std::move(columns)});
}

}  // namespace firesteel::core
