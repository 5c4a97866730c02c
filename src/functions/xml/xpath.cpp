#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "formats/numbers.h"
#include "formats/xml/document.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"

namespace firesteel::core::xml {
namespace {

// Spark gives these two no class.
constexpr ErrorClass kInvalidPath{"INVALID_XPATH", "22023", ErrorKind::kRuntime};
constexpr ErrorClass kInvalidDocument{"INVALID_XML_DOCUMENT", "2200N", ErrorKind::kRuntime};

/// Whether the path calls `function`, and not one whose name ends so.
bool Calls(std::string_view path, std::string_view function) {
  for (size_t at = path.find(function); at != std::string_view::npos; at = path.find(function, at + 1)) {
    if ((at == 0 || path[at - 1] != '-') && Trim(path.substr(at + function.size())).starts_with('(')) return true;
  }
  return false;
}

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return static_cast<uint8_t>(byte) < 0x80; });
}

/// A path, and the document that it was last asked about.
class Query {
 public:
  explicit Query(const std::string& path)
      : path_(path),
        compiled_(Compile(path)),
        shows_prefixes_(Calls(path, "name")),
        counts_characters_(Calls(path, "string-length") || Calls(path, "substring") || Calls(path, "translate")) {}

  const pugi::xpath_query& compiled() const { return compiled_; }

  const pugi::xml_document& Load(std::string_view text) {
    if (const std::optional<std::string_view> fault = document_.Parse(text, Document::Use::kXPath)) {
      Fail(kInvalidDocument, "This text is not well-formed XML ({}): {}", *fault, Excerpt(text));
    }
    // Spark matches names without their prefixes.
    if (!shows_prefixes_ && text.contains(':')) document_.DropPrefixes(/*of_declarations=*/false);
    if (counts_characters_ && (!IsAscii(path_) || !IsAscii(text) || text.contains("&#"))) {
      Fail(kUnsupportedFeature, "XPath's string-length, substring and translate take only ASCII. Use those of SQL.");
    }
    return document_.tree();
  }

 private:
  static pugi::xpath_query Compile(const std::string& path) {
    try {
      return pugi::xpath_query(path.c_str());
    } catch (const pugi::xpath_exception& error) {
      Fail(kInvalidPath, "'{}' is not a valid XPath ({}).", path, error.what());
    }
  }

  std::string path_;
  pugi::xpath_query compiled_;
  bool shows_prefixes_;
  bool counts_characters_;
  Document document_;
};

/// As Java narrows a double: NaN is 0, the largest INT or BIGINT is the limit, and a SMALLINT then wraps around.
template <typename T>
T Narrow(double number) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(number);
  } else {
    using Limits = std::numeric_limits<std::common_type_t<T, int32_t>>;
    if (std::isnan(number)) return 0;
    if (number >= static_cast<double>(Limits::max())) return static_cast<T>(Limits::max());
    return static_cast<T>(static_cast<int64_t>(std::max(number, static_cast<double>(Limits::min()))));
  }
}

/// With the shortest digits that read back, and no exponent. The library would round to 15 digits.
std::string NumberText(double number) {
  if (!std::isfinite(number)) return Written(WriteDouble, number);
  if (number == 0) return "0";
  const ShortestDigits shortest = FindShortestDigits(number);
  std::string text = std::to_string(shortest.digits);
  if (shortest.exponent >= 0) {
    text.append(static_cast<size_t>(shortest.exponent), '0');
  } else {
    const auto scale = static_cast<size_t>(-shortest.exponent);
    text.insert(0, std::max(scale + 1, text.size()) - text.size(), '0');
    text.insert(text.size() - scale, ".");
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  return number < 0 ? "-" + text : text;
}

using Answer = void (*)(const pugi::xpath_query& query, const pugi::xml_document& tree, VectorBuilder& results);

template <typename T>
void AppendNumber(const pugi::xpath_query& query, const pugi::xml_document& tree, VectorBuilder& results) {
  results.Append(Narrow<T>(query.evaluate_number(tree)));
}

void AppendBoolean(const pugi::xpath_query& query, const pugi::xml_document& tree, VectorBuilder& results) {
  results.Append(int8_t{query.evaluate_boolean(tree)});
}

void AppendString(const pugi::xpath_query& query, const pugi::xml_document& tree, VectorBuilder& results) {
  const bool is_number = query.return_type() == pugi::xpath_type_number;
  results.AppendString(is_number ? NumberText(query.evaluate_number(tree)) : query.evaluate_string(tree));
}

/// An element has no value of its own.
void AppendNodeValues(const pugi::xpath_query& query, const pugi::xml_document& tree, VectorBuilder& results) {
  if (query.return_type() != pugi::xpath_type_node_set) {
    Fail(kInvalidPath, "xpath needs a path that selects nodes. Use xpath_string or xpath_double for a value.");
  }
  pugi::xpath_node_set nodes = query.evaluate_node_set(tree);
  nodes.sort();
  for (const pugi::xpath_node& found : nodes) {
    if (found.attribute()) {
      results.child().AppendString(found.attribute().value());
    } else if (found.node().type() == pugi::node_element || found.node() == tree) {
      results.child().AppendNull();
    } else {
      results.child().AppendString(found.node().value());
    }
  }
  results.CloseNested();
}

ScalarBinding BindXPath(const BindRequest& request, const DataType& type, Answer answer) {
  const DataType text = ExpectText(request, 0);
  const DataType path_type = ExpectText(request, 1);
  const Value path = ExpectConstant(request, 1, path_type);
  const bool has_path = !path.is_null() && !path.AsString().empty();
  const auto kernel =
      [type, answer, query = has_path ? std::make_shared<Query>(path.AsString()) : nullptr](const KernelInput& input) {
        const VectorReader<StringRef> texts(input.arguments[0]);
        return BuildRows(input, type, [&](size_t row, VectorBuilder& results) {
          if (query == nullptr || texts[row].size() == 0) {
            results.AppendNull();
          } else {
            answer(query->compiled(), query->Load(texts[row].view()), results);
          }
        });
      };
  return {.signature = {{text, path_type}, type}, .kernel = kernel, .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  const auto declare = [&](const DataType& type, Answer answer, Function function) {
    function.min_arguments = function.max_arguments = 2;
    function.body = ScalarFunction{[=](const BindRequest& request) { return BindXPath(request, type, answer); }};
    functions.push_back(std::move(function));
  };
  declare(DataType::Array(TypeId::kString), AppendNodeValues,
          {.names = {"xpath"},
           .summary = "The values of the text nodes and attributes that an XPath selects, and NULL for an element.",
           .example = "SELECT xpath('<r><n>1</n><n>2</n></r>', 'r/n/text()')",
           .result = "[1, 2]"});
  declare(TypeId::kBoolean, AppendBoolean,
          {.names = {"xpath_boolean"},
           .summary = "Whether an XPath is true, or selects a node.",
           .example = "SELECT xpath_boolean('<r><n>1</n></r>', 'r/n > 0')",
           .result = "true"});
  declare(TypeId::kString, AppendString,
          {.names = {"xpath_string"},
           .summary = "The value of an XPath as text: that of the first node that it selects.",
           .example = "SELECT xpath_string('<r id=\"a\"/>', 'r/@id')",
           .result = "a"});
  declare(TypeId::kDouble, AppendNumber<double>,
          {.names = {"xpath_double", "xpath_number"},
           .summary = "The value of an XPath as a DOUBLE, or NaN.",
           .example = "SELECT xpath_double('<r>1.5</r>', 'r * 3')",
           .result = "4.5"});
  declare(TypeId::kFloat, AppendNumber<float>,
          {.names = {"xpath_float"},
           .summary = "The value of an XPath as a FLOAT, or NaN.",
           .example = "SELECT xpath_float('<r>1.5</r>', 'r')",
           .result = "1.5"});
  declare(TypeId::kLong, AppendNumber<int64_t>,
          {.names = {"xpath_long"},
           .summary = "The value of an XPath as a BIGINT, or 0.",
           .example = "SELECT xpath_long('<r><n/><n/></r>', 'count(//n)')",
           .result = "2"});
  declare(TypeId::kInt, AppendNumber<int32_t>,
          {.names = {"xpath_int"},
           .summary = "The value of an XPath as an INT, or 0.",
           .example = "SELECT xpath_int('<r>7.9</r>', 'r')",
           .result = "7"});
  declare(TypeId::kShort, AppendNumber<int16_t>,
          {.names = {"xpath_short"},
           .summary = "The value of an XPath as a SMALLINT, or 0.",
           .example = "SELECT xpath_short('<r>seven</r>', 'r')",
           .result = "0"});
}

const FunctionFamily kXPath{"XML", Declare};

}  // namespace
}  // namespace firesteel::core::xml
