#include "analyzer/file_metadata.h"

#include "analyzer/columns.h"
#include "plan/plan_identity.h"
#include "plan/unresolved_exprs.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kColumn = "_metadata";

/// Whether each row of `plan` comes while its own file is being read.
bool StreamsFromFiles(const Plan& plan) {
  if (plan.Is<Project>() || plan.Is<Filter>()) return StreamsFromFiles(*plan.input());
  const auto* scan = plan.As<Scan>();
  return scan != nullptr && dynamic_cast<const ReadsFiles*>(scan->table.get()) != nullptr;
}

}  // namespace

std::optional<Term> FindFileMetadata(const ExprBinder& binder, std::span<const std::string> parts,
                                     const Origin& origin) {
  const bool is_named =
      binder.query.case_sensitive ? parts.front() == kColumn : EqualsIgnoreCase(parts.front(), kColumn);
  if (!is_named || !StreamsFromFiles(*binder.input.plan)) return std::nullopt;
  Term column =
      ExprBinder(binder.query, binder.input, binder.clause).Bind(MakeUnresolvedCall("input_file_metadata", {}, origin));
  column.text = kColumn;
  column.field_name = kColumn;
  return ExtractFields(binder.query, std::move(column), parts.subspan(1), origin);
}

}  // namespace firesteel::core
