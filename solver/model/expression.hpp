// A user's formula, through muparser.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "mesh/point.hpp"

namespace mu {
class Parser;
}

namespace dgwave {

/// One thread at a time may evaluate it; copies are independent.
class Expression {
 public:
  /// `variables` are those of "xyzt" that it may use. Refuses, under `key`, what cannot be evaluated.
  Expression(std::string text, std::string variables, std::string key);
  Expression(const Expression& other) : Expression(other.text_, other.variables_, other.key_) {}
  Expression& operator=(const Expression&) = delete;
  ~Expression();

  double operator()(const Point& position, double time) const;
  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string text_, variables_, key_;
  mutable std::array<double, 4> values_{};
  std::unique_ptr<mu::Parser> parser_;
};

}  // namespace dgwave
