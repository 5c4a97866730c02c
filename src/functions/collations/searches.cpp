// The functions that look for one text in another, under a collation.
#include <utility>

#include "column/collator.h"
#include "column/vector_builder.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collations/kernels.h"
#include "functions/collations/text_search.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"

namespace firesteel::core {
namespace {

using OptionalMatch = std::optional<TextMatch>;

/// A search, with the collation's rule for trailing spaces.
class Searcher {
 public:
  explicit Searcher(CollationId collation)
      : search_(TextSearch::For(collation)), trims_(Collation::Of(collation).ignores_trailing_spaces) {}

  std::string_view Trimmed(std::string_view text) const { return trims_ ? WithoutTrailingSpaces(text) : text; }

  OptionalMatch First(std::string_view text, std::string_view sought, size_t offset = 0) const {
    return search_->First(text, sought, offset);
  }
  OptionalMatch After(const TextMatch& match) const { return search_->From(match.end); }
  OptionalMatch Overlapping(std::string_view text, const TextMatch& match) const {
    return search_->From(SkipCharacters(text, match.begin, 1));
  }

 private:
  std::shared_ptr<TextSearch> search_;
  bool trims_;
};

enum class Place : uint8_t { kAnywhere, kStart, kEnd };

bool IsFound(const Searcher& searcher, std::string_view text, std::string_view part, Place place) {
  if (part.empty()) return true;
  OptionalMatch match = searcher.First(text, part);
  while (place == Place::kEnd && match && match->end < text.size()) match = searcher.Overlapping(text, *match);
  return match && (place != Place::kStart || match->begin == 0);
}

int32_t Locate(const Searcher& searcher, std::string_view part, std::string_view text, int32_t start) {
  if (start < 1) return 0;
  part = searcher.Trimmed(part);
  if (part.empty()) return 1;
  const OptionalMatch match = searcher.First(text, part, SkipCharacters(text, 0, static_cast<size_t>(start) - 1));
  return match ? static_cast<int32_t>(CountCharacters(text.substr(0, match->begin))) + 1 : 0;
}

/// Into at most `limit` parts, if that is positive.
void Split(const Searcher& searcher, std::string_view text, std::string_view delimiter, int32_t limit,
           BudgetVector<std::string_view>& parts) {
  parts.clear();
  size_t start = 0;
  for (OptionalMatch match = searcher.First(text, searcher.Trimmed(delimiter)); match && std::ssize(parts) + 1 != limit;
       match = searcher.After(*match)) {
    parts.push_back(text.substr(start, match->begin - start));
    start = match->end;
  }
  parts.push_back(text.substr(start));
}

DataType PartsType() { return DataType::Array(TypeId::kString, /*contains_null=*/false); }

ScalarBinding BindSplitText(const BindRequest& request) {
  std::vector<DataType> types{ExpectType(request, 0, TypeId::kString), ExpectType(request, 1, TypeId::kString),
                              ExpectType(request, 2, TypeId::kInt)};
  return {.signature = {std::move(types), PartsType(), AnyNullable(request)},
          .kernel = CollatedSplitText(request, CollationId::kBinary, {}),
          .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"split_text"},
       .summary = "split_text(text, delimiter, limit): as split, but at plain text, under any collation.",
       .example = "SELECT split_text('1x2X3' COLLATE unicode_ci, 'x', -1)",
       .result = "[1, 2, 3]",
       .min_arguments = 3,
       .body = ScalarFunction{BindSplitText}});
}

const FunctionFamily kSplitText{"Collations", Declare};

/// `results`, but `others` in the rows where `decider` is NULL.
Vector WhereNull(const Vector& decider, const Vector& others, const Vector& results) {
  VectorBuilder merged(results.type(), results.size());
  for (size_t row = 0; row < results.size(); ++row) merged.AppendRow(decider.IsNull(row) ? others : results, row);
  return merged.Finish();
}

}  // namespace

Kernel CollatedPredicate(const BindRequest& request, CollationId collation, const Kernel& /*plain*/) {
  Place place = request.name == "contains" ? Place::kAnywhere : Place::kStart;
  if (request.name == "endswith") place = Place::kEnd;
  const auto test = [searcher = Searcher(collation), place](std::string_view text, std::string_view part) {
    return IsFound(searcher, searcher.Trimmed(text), searcher.Trimmed(part), place);
  };
  return RowLogic(test).MakeKernel(request.mode);
}

Kernel CollatedPosition(const BindRequest& request, CollationId collation, const Kernel& plain) {
  const Searcher searcher(collation);
  if (request.name == "instr") {
    const auto find = [=](std::string_view text, std::string_view part) { return Locate(searcher, part, text, 1); };
    return RowLogic(find).MakeKernel(request.mode);
  }
  const auto find = [=](std::string_view part, std::string_view text, int32_t start) {
    return Locate(searcher, part, text, start);
  };
  return [plain, locate = RowLogic(find).MakeKernel(request.mode)](const KernelInput& input) {
    const Vector& starts = input.arguments[2];
    return starts.MayHaveNulls() ? WhereNull(starts, plain(input), locate(input)) : locate(input);
  };
}

Kernel CollatedFindInSet(const BindRequest& request, CollationId collation, const Kernel& /*plain*/) {
  const auto find = [collation](std::string_view word, std::string_view list) -> int32_t {
    if (word.contains(',')) return 0;
    for (int32_t position = 1;; ++position) {
      const size_t comma = list.find(',');
      if (CompareCollated(collation, word, list.substr(0, comma)) == 0) return position;
      if (comma == std::string_view::npos) return 0;
      list.remove_prefix(comma + 1);
    }
  };
  return RowLogic(find).MakeKernel(request.mode);
}

Kernel CollatedReplace(const BindRequest& request, CollationId collation, const Kernel& /*plain*/) {
  const auto replace = [searcher = Searcher(collation)](std::string_view text, std::string_view sought,
                                                        std::string_view replacement, StringWriter& out) {
    size_t copied = 0;
    for (OptionalMatch match = searcher.First(text, sought); match; match = searcher.After(*match)) {
      out.Append(text.substr(copied, match->begin - copied));
      out.Append(replacement);
      copied = match->end;
    }
    out.Append(text.substr(copied));
    return out.view();
  };
  return RowLogic(replace).MakeKernel(request.mode);
}

Kernel CollatedSubstringIndex(const BindRequest& request, CollationId collation, const Kernel& /*plain*/) {
  const auto cut = [searcher = Searcher(collation), matches = BudgetVector<TextMatch>()](
                       std::string_view text, std::string_view delimiter, int32_t count) mutable -> std::string_view {
    delimiter = searcher.Trimmed(delimiter);
    if (delimiter.empty() || count == 0) return {};
    matches.clear();
    for (OptionalMatch match = searcher.First(text, delimiter); match; match = searcher.Overlapping(text, *match)) {
      matches.push_back(*match);
      if (std::cmp_equal(matches.size(), count)) return text.substr(0, match->begin);
    }
    const int64_t index = std::ssize(matches) + count;
    return count > 0 || index < 0 ? text : text.substr(matches[index].end);
  };
  return RowLogic(cut).MakeKernel(request.mode);
}

Kernel CollatedSplitText(const BindRequest& /*request*/, CollationId collation, const Kernel& /*plain*/) {
  return [searcher = Searcher(collation), type = PartsType()](const KernelInput& input) {
    const VectorReader<StringRef> texts(input.arguments[0]);
    const VectorReader<StringRef> delimiters(input.arguments[1]);
    const VectorReader<int32_t> limits(input.arguments[2]);
    BudgetVector<std::string_view> parts;
    return BuildRows(input, type, [&](size_t row, VectorBuilder& lists) {
      Split(searcher, texts[row].view(), delimiters[row].view(), limits[row], parts);
      for (const std::string_view part : parts) lists.child().AppendString(part);
      lists.CloseNested();
    });
  };
}

Kernel CollatedSplitPart(const BindRequest& request, CollationId collation, const Kernel& /*plain*/) {
  const auto split = [searcher = Searcher(collation), parts = BudgetVector<std::string_view>()](
                         std::string_view text, std::string_view delimiter, int32_t number) mutable {
    if (number == 0) Fail(kPositionIsZero, "Parts count from 1, or from -1 backwards, so there is no part 0.");
    Split(searcher, text, delimiter, -1, parts);
    const int64_t index = number > 0 ? number - 1 : std::ssize(parts) + number;
    return index >= 0 && index < std::ssize(parts) ? parts[index] : std::string_view();
  };
  return RowLogic(split).MakeKernel(request.mode);
}

}  // namespace firesteel::core
