#include "solver/model/expression.hpp"

#include <muParser.h>

#include <mutex>
#include <numbers>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

void define_functions(mu::Parser& parser) {
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("e", std::numbers::e);
  using Unary = double (*)(double);
  const std::initializer_list<std::pair<const char*, Unary>> unary{
      {"log", std::log},   {"erf", std::erf}, {"erfc", std::erfc}, {"floor", std::floor},
      {"ceil", std::ceil}, {"j0", ::j0},      {"j1", ::j1}};
  for (const auto& [name, function] : unary) parser.DefineFun(name, function);
  parser.DefineFun("pow", static_cast<double (*)(double, double)>(std::pow));
  parser.DefineFun(
      "jn", +[](double order, double x) { return ::jn(static_cast<int>(std::clamp(order, -1e3, 1e3)), x); });
}

}  // namespace

Expression::Expression(std::string text, std::string variables, std::string key)
    : text_(std::move(text)), variables_(std::move(variables)), key_(std::move(key)) {
  static std::mutex muparser_statics;
  const std::scoped_lock lock(muparser_statics);
  parser_ = std::make_unique<mu::Parser>();
  const std::string formula = std::regex_replace(lower_case(text_), std::regex(R"(\*\*)"), "^");
  if (std::regex_search(formula, std::regex("[^<>=!]=[^=]"))) {
    refuse(key_, "'=' would assign to a variable. Give only the right-hand side, and compare with '=='.");
  }
  try {
    define_functions(*parser_);
    for (const char name : variables_)
      parser_->DefineVar(std::string(1, name), &values_[std::string_view("xyzt").find(name)]);
    parser_->SetExpr(formula);
    parser_->Eval();
  } catch (const mu::ParserError& error) {
    std::vector<std::string> names;
    for (const char name : variables_) names.emplace_back(1, name);
    refuse(
        key_,
        "cannot read the expression '{}': {} It may use {}, pi, + - * / ^ and functions such as sin and exp.",
        text_.substr(0, 200), error.GetMsg().ends_with('.') ? error.GetMsg() : error.GetMsg() + '.',
        join(names));
  }
  if (parser_->GetNumResults() != 1) {
    refuse(key_, "the comma makes '{}' a list of expressions. Write decimals with a point.",
           text_.substr(0, 200));
  }
}

Expression::~Expression() = default;

double Expression::operator()(const Point& position, double time) const {
  values_ = {position[0], position[1], position[2], time};
  return parser_->Eval();
}

}  // namespace dgwave
