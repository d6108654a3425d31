// The rational function that stands for a material's loss in a run.
#pragma once

#include "fitting/pole_search.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

/// The poles of one material. Its strengths follow from the medium at each point.
struct MaterialFit {
  enum class Kind {
    plain,  // it has no memory, though it may conduct
    memory,
    metal,   // it stands still, and its surface impedance is a wall to the others
    perfect  // the same with no impedance, which only a checkpoint of format_version 1 asks for
  };

  Kind kind = Kind::plain;
  std::vector<bool> exact{};  // [pole of the case]: whether it is stepped as it is
  bool keeps_conduction = true;
  /// For the law, and whatever else is too stiff. With nothing to fit, the emphasis is empty.
  fitting::Poles poles{};
  fitting::Limits limits{};

  [[nodiscard]] bool is_fitted() const { return !poles.emphasis.empty(); }
};

/// A medium's compliance or permittivity over its own, in rad/s. For a solid the first is that of the bulk
/// modulus, and the second that of shear. The two have the same poles, with the pairs first.
using Relaxation = std::array<fitting::PassiveSum, 2>;

/// What a material's fit is to meet.
struct FitGoal {
  LossBand band;
  LossFit errors;
};

/// For a material that takes these media. `rate` is the bound on the operator that its poles must not add
/// much to.
MaterialFit fit_material(const std::vector<Medium>& media, const FitGoal& goal, double rate,
                         bool is_electric);

Relaxation relaxation_of(const MaterialFit& fit, const Medium& medium, const FitGoal& goal);

/// As Medium::compliance.
Complex compliance_of(const Relaxation& relaxation, const Medium& medium, int wave, double omega);

/// The part of a band that a medium is fitted in, which is less where its table ends.
LossBand band_for(const Medium& medium, LossBand band);

}  // namespace dgwave
