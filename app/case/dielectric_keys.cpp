// The materials of Maxwell's equations.
#include <numbers>

#include "app/case/material_entry.hpp"
#include "app/case/spec_builders.hpp"
#include "core/lists.hpp"
#include "io/media_files.hpp"
#include "solver/model/anisotropy.hpp"

namespace dgwave {
namespace {

using namespace specs;

constexpr double most_given_poles = 20;
/// As a symmetric matrix is packed.
constexpr std::array permittivity_names{"xx", "xy", "xz", "yy", "yz", "zz"};

class DielectricMaker {
 public:
  explicit DielectricMaker(const MaterialEntry& entry)
      : key_(entry.key),
        equation_(entry.equation),
        dim_(entry.dim),
        permittivity_(entry["permittivity"]),
        permeability_(entry["permeability"]),
        conductivity_(entry["conductivity"]),
        tangent_(entry["loss_tangent"]),
        frequency_(entry["frequency"]) {
    for (std::size_t i = 0; i < tensor_.size(); ++i)
      tensor_[i] = entry[fmt::format("permittivity.{}", permittivity_names[i])];
    for (const char* name : {"debye", "drude", "lorentz"}) {
      for (std::size_t i = 0; entry.has(name) && i < entry.given[name].size(); ++i) {
        const auto place = [&](const char* part) { return entry[fmt::format("{}.{}.{}", name, i, part)]; };
        poles_.push_back({place("strength"), place("time"), place("frequency"), place("damping")});
      }
    }
    if (entry.has("file"))
      table_ = std::make_shared<IndexTable>(
          read_index_table(entry.given["file"].get<std::string>(), key_ + ".file"));
  }

  Medium operator()(std::span<const double> values) const {
    const auto [least, inverse] =
        permittivity_ != 0 ? std::pair(values[permittivity_], std::vector<double>()) : from_tensor(values);
    Medium medium = make_dielectric(least, values[permeability_], values[conductivity_]);
    if (!inverse.empty()) {
      medium.tensor = inverse;
      medium.spread = std::sqrt(symmetric_eigenvalues(inverse, dim_).front());
    }
    if (tangent_ != 0) medium.loss = {Loss::Law::tangent, values[frequency_], {values[tangent_]}};
    if (table_) medium.loss = {.law = Loss::Law::table, .table = table_};
    for (const auto& [strength, time, frequency, damping] : poles_) {
      const double turn = 2 * std::numbers::pi * values[frequency],
                   decay = 2 * std::numbers::pi * values[damping];
      medium.loss.poles.push_back(time != 0
                                      ? fitting::Section{1 / values[time], 0, {values[strength] / least}}
                                  : strength != 0 ? fitting::Section{decay, turn, {values[strength] / least}}
                                                  : fitting::Section{decay, 0, {0, 0, turn * turn / least}});
    }
    return medium;
  }

 private:
  /// The least permittivity that E meets, and that times the inverse of the matrix; or none if it is the same
  /// in every direction.
  [[nodiscard]] std::pair<double, std::vector<double>> from_tensor(std::span<const double> values) const {
    std::vector<double> matrix = transformed(tensor_, [&](std::size_t place) { return values[place]; });
    const std::string key = key_ + ".permittivity";
    if (dim_ == 2 && (matrix[2] != 0 || matrix[4] != 0))
      refuse(key,
             "xz and yz couple the two polarizations, which 2D solves apart. Remove them, or use a 3D mesh.");
    if (dim_ == 2)
      matrix = equation_ == Equation::maxwell ? std::vector{matrix[5]}
                                              : std::vector{matrix[0], matrix[1], matrix[3]};
    const int size = matrix.size() == 1 ? 1 : dim_;
    const double least = symmetric_eigenvalues(matrix, size).front();
    if (!(least > 1e-9 * std::ranges::max(matrix)))
      refuse(key,
             "the tensor is not positive definite, so the medium would give energy. Entries that are left "
             "out are 0.");
    if (size == 1) return {least, {}};
    for (double& entry : matrix) entry /= least;
    return {least, symmetric_inverse(matrix, size)};
  }

  std::string key_;
  Equation equation_;
  int dim_;
  std::size_t permittivity_, permeability_, conductivity_, tangent_, frequency_;
  std::array<std::size_t, 6> tensor_{};
  std::vector<std::array<std::size_t, 4>> poles_;
  std::shared_ptr<const IndexTable> table_;
};

MediumMaker read_dielectric(const MaterialEntry& entry) {
  entry.require_with("loss_tangent", "frequency", "where the permittivity holds, in Hz");
  entry.refuse_with("file", {"debye", "drude", "lorentz", "loss_tangent"});
  if (entry.has("file") && (entry.given["permittivity"] != 1 || entry.given["permeability"] != 1 ||
                            entry.given["conductivity"] != 0))
    refuse(entry.key + ".file",
           "the table is the whole material. Remove `permittivity`, `permeability` and `conductivity`.");
  if (entry["permittivity"] == 0 && entry.has("loss_tangent")) {
    if (entry.given["conductivity"] != 0 || entry.has("debye") || entry.has("drude") || entry.has("lorentz"))
      refuse(entry.key + ".loss_tangent",
             "with a tensor it cannot be added to poles or a conductivity. Keep one kind of loss.");
  }
  return DielectricMaker(entry);
}

}  // namespace

Medium make_dielectric(double permittivity, double permeability, double conductivity) {
  constexpr double light_speed = 299792458, vacuum_permeability = 1.25663706212e-6;
  const double inertia = permeability * vacuum_permeability,
               speed = light_speed / std::sqrt(permeability * permittivity);
  return {inertia, {speed}, conductivity * inertia * speed * speed};
}

MediumKeys dielectric_keys() {
  std::vector<Key> entries;
  for (const char* name : {"xx", "yy", "zz", "xy", "xz", "yz"})
    entries.push_back(optional({name, number(), "or a tensor's entry"}, "0"));
  Spec permittivity = positive();
  permittivity.keys = {{"", record(entries)}};
  const auto poles = [](std::vector<Key> keys) { return list(record(std::move(keys)), 0, most_given_poles); };
  const Key strength = required({"strength", number(0), "what it adds to the permittivity at rest"});
  const Key damping = defaulting(
      {"damping", number(0), "the width of the line, or the rate of collisions over 2π", "Hz"}, 0.0);
  return {
      {defaulting(
           {"permittivity", permittivity, "relative to vacuum; with poles, that at infinite frequency"}, 1.0),
       defaulting({"permeability", positive(), "relative to vacuum"}, 1.0),
       defaulting({"conductivity", number(0), "the electric conductivity", "S/m"}, 0.0),
       {"debye", poles({strength, required({"time", positive(), "of relaxation", "s"})}),
        "each adds strength / (1 + 2πi f time)"},
       {"drude", poles({required({"frequency", number(0), "the plasma frequency", "Hz"}), damping}),
        "each adds −frequency² / (f² − i f damping)"},
       {"lorentz", poles({strength, required({"frequency", positive(), "of the resonance", "Hz"}), damping}),
        "each adds strength frequency² / (frequency² − f² + i f damping)"},
       {"loss_tangent", number(0, 1), "the same at every frequency"},
       {"frequency", positive(), "at which `permittivity` holds, with a loss tangent", "Hz"},
       {"file", path(), "or a table of frequency or wavelength, with n and k or real and imag"}},
      read_dielectric};
}

}  // namespace dgwave
