#include "plan/sql_scripts.h"

#include <algorithm>
#include <set>

#include "sql/command_grammar.h"
#include "sql/parameters.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kScriptingIsOff{"UNSUPPORTED_FEATURE.SQL_SCRIPTING", "0A000"};
constexpr ErrorClass kPositionalMarker{"UNSUPPORTED_FEATURE.SQL_SCRIPTING_WITH_POSITIONAL_PARAMETERS", "0A000"};
constexpr ErrorClass kContinueHandler{"UNSUPPORTED_FEATURE.CONTINUE_EXCEPTION_HANDLER", "0A000"};
constexpr ErrorClass kLateVariable{"INVALID_VARIABLE_DECLARATION.ONLY_AT_BEGINNING", "42K0M"};
constexpr ErrorClass kVariableOutsideBlock{"INVALID_VARIABLE_DECLARATION.NOT_ALLOWED_IN_SCOPE", "42K0M"};
constexpr ErrorClass kLateHandler{"INVALID_HANDLER_DECLARATION.WRONG_PLACE_OF_DECLARATION", "42K0Q"};
constexpr ErrorClass kLateCondition{"INVALID_ERROR_CONDITION_DECLARATION.NOT_AT_START_OF_COMPOUND_STATEMENT", "42K0R"};
constexpr ErrorClass kConditionTwice{"DUPLICATE_CONDITION_IN_SCOPE", "42734"};
constexpr ErrorClass kHandledTwice{"DUPLICATE_EXCEPTION_HANDLER.CONDITION", "42734"};
constexpr ErrorClass kStateHandledTwice{"DUPLICATE_EXCEPTION_HANDLER.SQLSTATE", "42734"};
constexpr ErrorClass kInvalidState{"INVALID_SQLSTATE", "428B3"};
constexpr ErrorClass kLabelsDiffer{"LABELS_MISMATCH", "42K0L"};
constexpr ErrorClass kOnlyEndLabel{"END_LABEL_WITHOUT_BEGIN_LABEL", "42K0L"};
constexpr ErrorClass kLabelExists{"LABEL_OR_FOR_VARIABLE_ALREADY_EXISTS", "42K0L"};
constexpr ErrorClass kReservedLabel{"LABEL_OR_FOR_VARIABLE_NAME_FORBIDDEN", "42K0L"};
constexpr ErrorClass kUnknownLabel{"INVALID_LABEL_USAGE.DOES_NOT_EXIST", "42K0L"};
constexpr ErrorClass kIteratesBlock{"INVALID_LABEL_USAGE.ITERATE_IN_COMPOUND", "42K0L"};

const Setting<bool> kScripting{"spark.sql.scripting.enabled", "true"};

/// What the steps of a block have got to. Declarations come in this order.
enum class Part : uint8_t { kVariables, kHandlers, kStatements };

class ScriptParser {
 public:
  /// `parameters` must outlive it.
  ScriptParser(Cursor& sql, const SqlParameters& parameters) : sql_(sql), parameters_(parameters) {}

  /// Starts after BEGIN.
  PlanPtr ParseBlock(uint32_t begin, const std::string& label) {
    sql_.Accept({"NOT", "ATOMIC"});
    ScriptBlock block{.label = label};
    std::vector<PlanPtr> steps;
    std::set<std::string> conditions;
    for (Part part = Part::kVariables; !sql_.Accept("END"); sql_.Expect(";")) {
      const bool declares = sql_.At("DECLARE");
      if (declares && sql_.Peek(2).Is("HANDLER")) {
        if (part == Part::kStatements) FailHere(kLateHandler, "Handlers come before the statements of a block.");
        part = Part::kHandlers;
        ParseHandler(block);
      } else if (declares && sql_.Peek(2).Is("CONDITION")) {
        if (part != Part::kVariables) FailHere(kLateCondition, "Conditions come at the start of a block.");
        ParseCondition(conditions);
      } else if (declares) {
        if (part != Part::kVariables) FailHere(kLateVariable, "Variables come at the start of a block.");
        steps.push_back(ParseStatement());
      } else {
        part = Part::kStatements;
        steps.push_back(ParseStep());
      }
    }
    return MakeStatement(sql_, begin, std::move(block), std::move(steps));
  }

 private:
  struct Label {
    std::string name;
    enum class Of : uint8_t { kBlock, kLoop, kRow } of;
  };

  [[noreturn]] void FailHere(const ErrorClass& error, std::string_view message) const {
    FailAt(sql_.OriginOf(sql_.Peek()), error, "{}", message);
  }

  PlanPtr ParseStep() {
    const Cursor::Nesting nesting(sql_);
    const uint32_t begin = sql_.offset();
    if (sql_.At("DECLARE")) FailHere(kVariableOutsideBlock, "DECLARE can stand only directly inside BEGIN ... END.");
    if (sql_.Accept("IF")) return ParseChoice(begin, {}, "ELSEIF", "IF");
    if (sql_.Accept("CASE")) {
      ScriptChoice choice;
      if (!sql_.At("WHEN")) choice.subject = ParseTest();
      sql_.Expect("WHEN");
      return ParseChoice(begin, std::move(choice), "WHEN", "CASE");
    }
    if (sql_.At("LEAVE") || sql_.At("ITERATE")) return ParseJump();
    const bool has_label = sql_.Peek(1).Is(":") && StartsLabelled(sql_.Peek(2));
    return has_label || StartsLabelled(sql_.Peek()) ? ParseLabelled(has_label) : ParseStatement();
  }

  static bool StartsLabelled(const Token& token) { return IsAnyOf(token, {"BEGIN", "WHILE", "REPEAT", "LOOP", "FOR"}); }

  /// The steps up to the word that ends a branch or a loop's body.
  PlanPtr ParseSteps() {
    const uint32_t begin = sql_.offset();
    std::vector<PlanPtr> steps;
    do {
      steps.push_back(ParseStep());
      sql_.Expect(";");
    } while (!IsAnyOf(sql_.Peek(), {"END", "ELSE", "ELSEIF", "WHEN", "UNTIL"}));
    return MakeStatement(sql_, begin, ScriptBlock{}, std::move(steps));
  }

  /// Checks the statement that ends at `stop`, or at a semicolon.
  Origin ParseUpTo(std::string_view stop) {
    const uint32_t begin = sql_.offset();
    for (int depth = 0; !AtStatementEnd(sql_) && (depth > 0 || !sql_.Peek().Is(stop)); sql_.Take()) {
      depth += static_cast<int>(sql_.Peek().Is("(")) - static_cast<int>(sql_.Peek().Is(")"));
    }
    Origin text = sql_.Since(begin);
    ParseScriptStatement(text, sql_.settings(), parameters_);
    return text;
  }

  PlanPtr ParseStatement() {
    const Origin text = ParseUpTo(";");
    return MakePlan(ScriptStatement{text}, {}, text);
  }

  Origin ParseTest() {
    const uint32_t begin = sql_.offset();
    ParseExpr(sql_);
    return sql_.Since(begin);
  }

  /// Starts at the first test.
  PlanPtr ParseChoice(uint32_t begin, ScriptChoice choice, std::string_view next_test, std::string_view end) {
    std::vector<PlanPtr> branches;
    do {
      choice.tests.push_back(ParseTest());
      sql_.Expect("THEN");
      branches.push_back(ParseSteps());
    } while (sql_.Accept(next_test));
    if (sql_.Accept("ELSE")) branches.push_back(ParseSteps());
    sql_.Expect("END");
    sql_.Expect(end);
    return MakeStatement(sql_, begin, std::move(choice), std::move(branches));
  }

  PlanPtr ParseJump() {
    const Token keyword = sql_.Take();
    ScriptJump jump{.label = AsciiLower(ParseName(sql_)), .iterates = keyword.Is("ITERATE")};
    const auto label = std::ranges::find(labels_, jump.label, &Label::name);
    if (label == labels_.end() || label->of == Label::Of::kRow) {
      FailAt(sql_.Since(keyword.begin), kUnknownLabel, "Nothing around this has the label {}.", QuoteName(jump.label));
    }
    if (jump.iterates && label->of == Label::Of::kBlock) {
      FailAt(sql_.Since(keyword.begin), kIteratesBlock, "ITERATE takes the label of a loop, not of a block.");
    }
    return MakeStatement(sql_, keyword.begin, std::move(jump));
  }

  std::string ParseNewLabel(Label::Of of) {
    const uint32_t begin = sql_.offset();
    std::string name = AsciiLower(ParseName(sql_));
    if (name == "session" || name == "builtin" || name.starts_with("sys")) {
      FailAt(sql_.Since(begin), kReservedLabel, "The name {} is reserved.", QuoteName(name));
    }
    if (std::ranges::contains(labels_, name, &Label::name)) {
      FailAt(sql_.Since(begin), kLabelExists, "The name {} is in use around this already.", QuoteName(name));
    }
    labels_.push_back({name, of});
    return name;
  }

  PlanPtr ParseLabelled(bool has_label) {
    const uint32_t begin = sql_.offset();
    const size_t outer_labels = labels_.size();
    std::string label;
    if (has_label) {
      label = ParseNewLabel(sql_.Peek(2).Is("BEGIN") ? Label::Of::kBlock : Label::Of::kLoop);
      sql_.Take();
    }
    PlanPtr step = sql_.Accept("BEGIN") ? ParseBlock(begin, label) : ParseLoop(begin, label);
    labels_.resize(outer_labels);
    if (!sql_.Peek().IsName()) return step;
    if (!has_label) FailHere(kOnlyEndLabel, "This has no label at its start.");
    const Origin end_label = sql_.OriginOf(sql_.Peek());
    if (AsciiLower(ParseName(sql_)) != label) FailAt(end_label, kLabelsDiffer, "Its label is {}.", QuoteName(label));
    return step;
  }

  PlanPtr ParseLoop(uint32_t begin, const std::string& label) {
    const Token keyword = sql_.Take();
    ScriptLoop loop{.label = label};
    if (keyword.Is("WHILE")) loop.while_true = ParseTest();
    if (keyword.Is("FOR")) {
      if (sql_.Peek(1).Is("AS")) loop.row_name = ParseNewLabel(Label::Of::kRow);
      if (!loop.row_name.empty()) sql_.Take();
      loop.query = ParseUpTo("DO");
    }
    if (keyword.Is("WHILE") || keyword.Is("FOR")) sql_.Expect("DO");
    PlanPtr body = ParseSteps();
    if (keyword.Is("REPEAT")) {
      sql_.Expect("UNTIL");
      loop.until_true = ParseTest();
    }
    sql_.Expect("END");
    if (!EqualsIgnoreCase(sql_.Peek().text, keyword.text)) sql_.FailExpecting(AsciiUpper(keyword.text));
    sql_.Take();
    return MakeStatement(sql_, begin, std::move(loop), {std::move(body)});
  }

  /// Starts after SQLSTATE.
  std::string ParseState() {
    sql_.Accept("VALUE");
    const uint32_t begin = sql_.offset();
    std::string state = AsciiUpper(ParseString(sql_));
    const bool is_well_formed =
        state.size() == 5 && state.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos;
    if (!is_well_formed || state.starts_with("00") || state.starts_with("01") || state.starts_with("XX")) {
      FailAt(sql_.Since(begin), kInvalidState, "A SQLSTATE has five letters or digits, and not 00, 01 or XX first.");
    }
    return state;
  }

  /// As in Spark, no statement raises a condition that is declared, so only its name is kept.
  void ParseCondition(std::set<std::string>& declared) {
    const uint32_t begin = sql_.Take().begin;
    if (!declared.insert(AsciiUpper(ParseName(sql_))).second) {
      FailAt(sql_.Since(begin), kConditionTwice, "This block declares that condition already.");
    }
    sql_.Expect("CONDITION");
    if (sql_.Accept({"FOR", "SQLSTATE"})) ParseState();
  }

  void ParseHandled(ScriptBlock& block) {
    const uint32_t begin = sql_.offset();
    const bool is_state = sql_.Accept("SQLSTATE");
    std::string condition(ScriptHandler::kNotFound);
    if (is_state) {
      condition = ParseState();
    } else if (!sql_.Accept({"NOT", "FOUND"})) {
      condition = AsciiUpper(JoinText(ParseNameParts(sql_), "."));
    }
    for (const ScriptHandler& handler : block.handlers) {
      if (!std::ranges::contains(handler.conditions, condition)) continue;
      FailAt(sql_.Since(begin), is_state ? kStateHandledTwice : kHandledTwice, "This block handles {} already.",
             condition);
    }
    block.handlers.back().conditions.push_back(std::move(condition));
  }

  void ParseHandler(ScriptBlock& block) {
    sql_.Take();
    if (sql_.At("CONTINUE")) FailHere(kContinueHandler, "Use an EXIT handler, in a block around the statement.");
    for (const std::string_view word : {"EXIT", "HANDLER", "FOR"}) sql_.Expect(word);
    block.handlers.emplace_back();
    do {
      ParseHandled(block);
    } while (sql_.Accept(","));
    block.handlers.back().step = ParseStep();
  }

  Cursor& sql_;
  const SqlParameters& parameters_;
  std::vector<Label> labels_;  ///< Of what is around the cursor's place.
};

}  // namespace

PlanPtr ParseSqlScript(Cursor& sql, uint32_t begin) {
  if (!sql.settings().Get(kScripting))
    FailAt(sql.Since(begin), kScriptingIsOff, "Scripts need {}=true.", kScripting.key());
  const SqlParameters* given = sql.parameters();
  if (!given->positional.empty()) FailAt(sql.Since(begin), kPositionalMarker, "A script takes :name, not ?.");
  SqlScript script;
  for (const auto& [name, value] : given->named) script.parameters.push_back({name, value});

  // No variable exists yet, and any name will do to check the syntax.
  const SqlParameters checking{.named = given->named,
                               .evaluate = [](const ExprPtr& /*expr*/) { return Value::String("unknown"); }};
  sql.set_parameters(&checking);
  PlanPtr block = ScriptParser(sql, checking).ParseBlock(begin, "");
  sql.set_parameters(given);
  return MakeStatement(sql, begin, std::move(script), {std::move(block)});
}

PlanPtr ParseScriptStatement(const Origin& text, const Settings& settings, const SqlParameters& parameters) {
  Cursor sql(text, settings);
  sql.set_parameters(&parameters);
  const bool sets_variables = !sql.At({"SET", "TIME", "ZONE"}) && sql.Accept("SET");
  if (sets_variables) AcceptVariableWord(sql);
  PlanPtr statement = sets_variables ? ParseSetVariables(sql, text.begin) : ParseCommandOrQuery(sql);
  if (!AtStatementEnd(sql)) sql.FailExpecting("';'");
  return statement;
}

ExprPtr ParseScriptExpression(const Origin& text, const Settings& settings, const SqlParameters& parameters) {
  Cursor sql(text, settings);
  sql.set_parameters(&parameters);
  return ParseExpr(sql);
}

}  // namespace firesteel::core
