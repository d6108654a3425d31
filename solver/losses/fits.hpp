// The media of a scene as they are stepped. One with a loss responds at once as its fit does at infinite
// frequency, and its memory does the rest.
#pragma once

#include <mutex>

#include "solver/losses/material_fit.hpp"
#include "solver/model/anisotropy.hpp"
#include "solver/scene/scene.hpp"

namespace dgwave {

/// All that a checkpoint keeps of them.
struct FitPlan {
  LossBand band;
  std::vector<MaterialFit> materials;
};

/// Any thread may use it.
class MediaFits {
 public:
  MediaFits(const Scene& scene, FitPlan plan, bool has_moments);

  /// Whether any source is a moment.
  [[nodiscard]] bool has_moments() const { return has_moments_; }
  [[nodiscard]] const FitPlan& plan() const { return plan_; }
  [[nodiscard]] MaterialFit::Kind kind(Index material) const { return plan_.materials[material].kind; }
  [[nodiscard]] bool is_metal(Index material) const { return kind(material) >= MaterialFit::Kind::metal; }
  [[nodiscard]] bool has_memory(Index material) const { return kind(material) == MaterialFit::Kind::memory; }

  /// These two need a material with memory.
  [[nodiscard]] Relaxation relaxation(Index material, const Medium& given) const;
  /// For the table of kernels/physics/memory.hpp, with times in that unit.
  [[nodiscard]] std::vector<double> memory_rows(Index material, const Medium& medium, double time_unit) const;

  [[nodiscard]] Medium stepped(Index material, Medium medium) const;

 private:
  [[nodiscard]] Medium instant(Medium medium, const Relaxation& relaxation) const;

  FitPlan plan_;
  FitGoal goal_;
  Equation equation_;
  int dim_;
  Anisotropy anisotropy_;
  std::vector<bool> varying_;
  bool has_moments_;
  struct Cache {
    std::mutex mutex;
    std::map<std::tuple<Index, double, Loss>, Relaxation> known;
  };
  std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
};

}  // namespace dgwave
