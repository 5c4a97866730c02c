#include "plan/serialization.h"

#include <gtest/gtest.h>

#include "base/threads.h"
#include "plan/expr_nodes.h"
#include "plan/memory_table.h"
#include "plan/plan_nodes.h"
#include "plan/validation.h"

namespace firesteel::core {
namespace {

PlanPtr Numbers() { return MakeScan(MakeRangeTable(0, 10, 1, 2)); }

PlanPtr Select(const Value& value) { return MakePlan(Project{{NameExpr("x", MakeLiteral(value))}}, {Numbers()}); }

TEST(SerializationTest, KeepsValuesAndTypes) {
  const DataType decimal = DataType::Decimal(38, 2);
  const DataType record = DataType::Struct({{"d", decimal, false, R"({"comment":"c"})"}, {"b", TypeId::kBinary}});
  const Value nested = Value::FromChildren(DataType::Array(record),
                                           {Value::FromChildren(record, {Value::FromInteger(decimal, -kPowersOfTen[37]),
                                                                         Value::FromBytes(TypeId::kBinary, "\xff")}),
                                            Value::Null(record)});
  for (const Value& value : {nested, Value::Double(-0.0), Value::String(""), Value(),
                             Value::FromChildren(DataType::Map(TypeId::kInt, TypeId::kDate, false), {})}) {
    const PlanPtr read = DeserializePlan(SerializePlan(Select(value)));
    EXPECT_EQ(read->As<Project>()->columns[0].expr->As<Literal>()->value, value);
  }
}

TEST(SerializationTest, StoresASharedSubtreeOnce) {
  PlanPtr plan = Numbers();
  for (int level = 0; level < 50; ++level) plan = MakePlan(Union{plan->output()}, {plan, plan});
  const PlanPtr read = DeserializePlan(SerializePlan(plan));
  EXPECT_EQ(read->input(0), read->input(1));
}

TEST(SerializationTest, ReadsADeepPlan) {
  RunOnDeepStack([] {
    PlanPtr plan = Numbers();
    while (plan->depth() < kMaxTreeDepth) plan = MakePlan(Limit{.count = 5}, {plan});
    EXPECT_EQ(DeserializePlan(SerializePlan(plan))->depth(), kMaxTreeDepth);
  });
}

TEST(SerializationTest, RefusesDamagedBytes) {
  const std::string bytes = SerializePlan(Select(Value::Int(1)));
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string damaged = bytes;
    damaged[place] ^= 2;
    EXPECT_THROW(DeserializePlan(damaged), QueryError);
    EXPECT_THROW(DeserializePlan(bytes.substr(0, place)), QueryError);
  }
}

TEST(ValidationTest, FindsUndefinedAndTwiceDefinedColumns) {
  const PlanPtr numbers = Numbers();
  const ExprPtr stray = MakeColumnRef(NewAttribute("stray", TypeId::kBoolean));
  EXPECT_NO_THROW(ValidatePlan(*MakePlan(Join{}, {numbers, Numbers()}), "Test"));
  EXPECT_THROW(ValidatePlan(*MakePlan(Join{}, {numbers, numbers}), "Test"), QueryError);
  EXPECT_THROW(ValidatePlan(*MakePlan(Filter{stray}, {numbers}), "Test"), QueryError);
  EXPECT_THROW(ValidateRewrite(*numbers, *Numbers(), "Test"), QueryError);
}

}  // namespace
}  // namespace firesteel::core
