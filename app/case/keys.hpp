// Every key of a case file.
#pragma once

#include "app/case/schema.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

constexpr int max_receivers = 100'000;

/// Refuses an unknown one.
Equation equation_of(const Node& document);

Spec case_spec(Equation equation);

}  // namespace dgwave
