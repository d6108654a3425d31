// Apart from the equations themselves, so that a change to one rebuilds only the code that computes with it.
#pragma once

namespace dgwave {

/// In 2D `maxwell` is TM; `maxwell_te` exists in 2D alone.
enum class Equation { acoustics, maxwell, maxwell_te, elastic };

}  // namespace dgwave
