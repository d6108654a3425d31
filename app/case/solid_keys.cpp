// The materials of elasticity.
#include <numeric>

#include "app/case/material_entry.hpp"
#include "app/case/spec_builders.hpp"
#include "solver/model/anisotropy.hpp"

namespace dgwave {
namespace {

using namespace specs;

/// In the order of Voigt: xx yy zz yz xz xy.
using Voigt = std::array<std::array<double, 6>, 6>;

std::string stiffness_name(int i, int j) { return fmt::format("c{}{}", i + 1, j + 1); }

/// Thomsen, Geophysics 51, 1986. The tensor is a sum of products of the identity and the axis.
Voigt transversely_isotropic(const Medium& along, const std::array<double, 3>& given, const Point& axis,
                             const std::string& key) {
  const auto [epsilon, delta, gamma] = given;
  const double c33 = along.inertia * std::pow(along.speeds[0], 2),
               c44 = along.inertia * std::pow(along.speeds[1], 2);
  const double c11 = c33 * (1 + 2 * epsilon), c66 = c44 * (1 + 2 * gamma),
               square = (c33 - c44) * (c33 * (1 + 2 * delta) - c44);
  if (square < 0)
    refuse(key + ".thomsen.delta", "with these speeds it must be at least {:.4g}.", (c44 / c33 - 1) / 2);
  const double c13 = std::sqrt(square) - c44, lambda = c11 - 2 * c66;
  constexpr std::array<std::array<int, 2>, 6> pairs{{{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};
  const auto same = [](int a, int b) { return a == b ? 1.0 : 0; };
  const auto outer = [&](int a, int b) { return axis[a] * axis[b]; };
  Voigt stiffness{};
  for (int entry = 0; entry < 36; ++entry) {
    const auto [i, j] = pairs[entry / 6];
    const auto [k, l] = pairs[entry % 6];
    stiffness[entry / 6][entry % 6] = lambda * same(i, j) * same(k, l) +
                                      c66 * (same(i, k) * same(j, l) + same(i, l) * same(j, k)) +
                                      (c13 - lambda) * (same(i, j) * outer(k, l) + outer(i, j) * same(k, l)) +
                                      (c44 - c66) * (same(i, k) * outer(j, l) + same(i, l) * outer(j, k) +
                                                     same(j, k) * outer(i, l) + same(j, l) * outer(i, k)) +
                                      (c11 + c33 - 2 * c13 - 4 * c44) * outer(i, j) * outer(k, l);
  }
  return stiffness;
}

class SolidMaker {
 public:
  explicit SolidMaker(const MaterialEntry& entry)
      : key_(entry.key),
        dim_(entry.dim),
        density_(entry["density"]),
        vp_(entry["vp"]),
        vs_(entry["vs"]),
        qp_(entry["qp"]),
        qs_(entry["qs"]),
        frequency_(entry["frequency"]),
        thomsen_{entry["thomsen.epsilon"], entry["thomsen.delta"], entry["thomsen.gamma"]},
        axis_{entry["thomsen.axis.0"], entry["thomsen.axis.1"], entry["thomsen.axis.2"]} {
    for (int i = 0; i < 36; ++i)
      stiffness_[i] = entry["stiffness." + stiffness_name(std::min(i / 6, i % 6), std::max(i / 6, i % 6))];
  }

  Medium operator()(std::span<const double> values) const {
    Medium medium = vp_ == 0 ? from_stiffness(values) : from_speeds(values);
    if (qp_ != 0 || qs_ != 0) add_loss(values, medium);
    return medium;
  }

 private:
  [[nodiscard]] Medium from_stiffness(std::span<const double> values) const {
    Voigt stiffness{};
    for (int i = 0; i < 36; ++i) stiffness[i / 6][i % 6] = values[stiffness_[i]];
    return anisotropic(values[density_], stiffness, key_ + ".stiffness");
  }

  [[nodiscard]] Medium from_speeds(std::span<const double> values) const {
    const double vp = values[vp_], vs = values[vs_];
    Medium medium{values[density_], {vp, vs}};
    const std::array given{values[thomsen_[0]], values[thomsen_[1]], values[thomsen_[2]]};
    // Water above an anisotropic model is still water.
    if (thomsen_[0] != 0 && vs > 1e-4 * vp) {
      Point axis{values[axis_[0]], values[axis_[1]], values[axis_[2]]};
      if (axis_[0] == 0) axis[dim_ - 1] = 1;
      if (norm(axis) == 0)
        refuse(key_ + ".thomsen.axis", "it is zero. Give the direction of the axis of symmetry.");
      if (dim_ == 3 && axis_[0] != 0 && axis_[2] == 0)
        refuse(key_ + ".thomsen.axis", "the mesh is 3D, so give 3 numbers.");
      return anisotropic(medium.inertia, transversely_isotropic(medium, given, normalised(axis), key_),
                         key_ + ".thomsen");
    }
    if (4 * vs * vs >= 3 * vp * vp) {
      refuse(key_ + ".vs",
             "with vp = {:g} it must be below {:.6g}, or the bulk modulus is not positive. Are vp and vs "
             "swapped?",
             vp, vp * std::sqrt(0.75));
    }
    return medium;
  }

  [[nodiscard]] Medium anisotropic(double density, const Voigt& stiffness, const std::string& key) const {
    const std::vector<int> order =
        dim_ == 3 ? std::vector{0, 1, 2, 5, 4, 3} : std::vector{0, 1, 5};  // of the stress fields
    MediumResponse response{{}, 1 / density};
    for (std::size_t i = 0; i < order.size(); ++i) {
      for (std::size_t j = i; j < order.size(); ++j) response.matrix.push_back(stiffness[order[i]][order[j]]);
      if (dim_ == 2 && std::hypot(stiffness[order[i]][3], stiffness[order[i]][4]) > 1e-6 * stiffness[0][0])
        refuse(key,
               "this medium turns strain in the plane into motion out of it, which 2D cannot carry. Let the "
               "plane be one of its symmetry, or use a 3D mesh.");
    }
    const std::vector<double> sizes = symmetric_eigenvalues(response.matrix, static_cast<int>(order.size()));
    if (!(sizes.front() > 1e-9 * sizes.back()))
      refuse(key, "the stiffness is not positive definite, so the medium would give energy. {}",
             vp_ == 0
                 ? "Entries that are left out are 0, so give all that its symmetry implies, and c66 in 2D."
                 : "Check the parameters and the speeds.");
    return Anisotropy(Equation::elastic, dim_).medium_of(response);
  }

  void add_loss(std::span<const double> values, Medium& medium) const {
    const std::vector<double> stiffness = Anisotropy(Equation::elastic, dim_).response_of(medium).matrix,
                              swelling = swelling_of(stiffness, dim_);
    const bool fluid = medium.speeds[1] < 1e-4 * medium.speeds[0];
    const double shear = fluid ? 0 : 2 * (dim_ - 1.0) / dim_ * mean_shear_of(stiffness, dim_);
    const double share =
        shear / (shear + std::accumulate(swelling.begin(), swelling.begin() + dim_, 0.0) / (dim_ * dim_));
    if (qs_ != 0 && !fluid && values[qs_] < 1)
      refuse(key_ + ".qs", "it must be at least 1 in a solid, not {:g}.", values[qs_]);
    const std::array sizes{qp_ != 0 ? 1 / values[qp_] : 0, qs_ != 0 && !fluid ? 1 / values[qs_] : 0};
    // Published models round a bulk modulus with no loss to a little past this limit.
    if (qp_ != 0 && 1.05 * sizes[0] < share * sizes[1])
      refuse(key_ + ".qp",
             "with qs = {:g} it must be at most {:.4g}, or compressing the medium would give energy. Leave "
             "it out for a bulk modulus with no loss.",
             values[qs_], values[qs_] / share);
    medium.loss = {qp_ != 0 ? Loss::Law::constant_q : Loss::Law::shear_q, values[frequency_], sizes, share};
  }

  std::string key_;
  int dim_;
  std::size_t density_, vp_, vs_, qp_, qs_, frequency_;
  std::array<std::size_t, 3> thomsen_, axis_;
  std::array<std::size_t, 36> stiffness_{};
};

MediumMaker read_solid(const MaterialEntry& entry) {
  entry.refuse_with("stiffness", {"vp", "vs", "thomsen"});
  for (const char* name : {"vp", "vs"}) {
    if (!entry.has(name) && !entry.has("stiffness"))
      refuse(entry.key + "." + name, "the key is missing. Add it: the speed of {} waves, in m/s.",
             name[1] == 'p' ? 'P' : 'S');
  }
  if (entry.has("thomsen") && entry.given["vs"] == 0)
    refuse(entry.key + ".thomsen",
           "with `vs: 0` this is a fluid, which has no direction. Give the speed of S waves; half of `vp` is "
           "typical.");
  for (const char* name : {"qp", "qs"}) entry.require_with(name, "frequency", "where the speeds hold, in Hz");
  return SolidMaker(entry);
}

}  // namespace

MediumKeys solid_keys() {
  std::vector<Key> entries;
  for (int i = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j) entries.push_back(optional({stiffness_name(i, j), number(), "", "Pa"}, "0"));
  }
  const Spec thomsen = record(
      {defaulting(
           {"epsilon", number(-0.5), "P waves across the axis are √(1 + 2ε) times as fast as along it"}, 0.0),
       defaulting({"delta", number(-0.5), "sets their speed near the axis"}, 0.0),
       defaulting({"gamma", number(-0.5), "as `epsilon`, for SH waves"}, 0.0),
       optional({"axis", vector(), "of symmetry"}, "the mesh's last")});
  return {
      {required({"density", positive(), "the density", "kg/m³"}),
       optional({"vp", positive(), "the speed of P waves", "m/s"}, "required without `stiffness`"),
       optional({"vs", number(0), "the speed of S waves; 0 makes a fluid", "m/s"},
                "required without `stiffness`"),
       optional({"qp", number(1), "the constant quality factor of P waves"}, "that which `qs` alone gives"),
       optional({"qs", number(0), "that of S waves; a fluid ignores it"}, "no loss"),
       {"frequency", positive(), "at which the speeds or the stiffness hold, if there is a loss", "Hz"},
       {"thomsen", thomsen, "makes it transversely isotropic; `vp` and `vs` are then along the axis"},
       {"stiffness", record(entries),
        "in place of the speeds, in Voigt's order xx, yy, zz, yz, xz, xy; 2D uses 1, 2 and 6"}},
      read_solid};
}

}  // namespace dgwave
