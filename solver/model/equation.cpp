#include "solver/model/equation.hpp"

#include "core/lists.hpp"

namespace dgwave {
namespace {

void add_vector(std::vector<Field>& fields, const std::string& name, const std::string& unit, bool is_force,
                int dim) {
  for (int axis = 0; axis < dim; ++axis)
    fields.push_back({name + "xyz"[axis], unit, is_force, name, axis, 3});
}

EquationTraits acoustics(int dim) {
  std::vector<Field> fields{{"p", "Pa", true, "p", 0, 1}};
  add_vector(fields, "v", "m/s", false, dim);
  return {Equation::acoustics, "acoustics", "", fields, [](const Medium& medium, int /*dim*/) {
            const double modulus = medium.modulus(0);
            return std::vector{modulus, 1 / medium.inertia, 1 / modulus, medium.inertia};
          }};
}

EquationTraits maxwell(Equation equation, int dim) {
  std::vector<Field> fields;
  add_vector(fields, "E", "V/m", true, 3);
  add_vector(fields, "H", "A/m", false, 3);
  const bool te = equation == Equation::maxwell_te;
  std::erase_if(fields, [&](const Field& field) {
    return dim == 2 && (field.component == 2) == (field.is_force == te);
  });
  return {equation, "maxwell",
          dim == 3 ? ""
          : te     ? " TE"
                   : " TM",
          fields, [](const Medium& medium, int /*dim*/) {
            const double inverse = medium.modulus(0);
            return std::vector{inverse, 1 / medium.inertia, 1 / inverse, medium.inertia, medium.damping, 0.0};
          }};
}

EquationTraits elastic(int dim) {
  std::vector<Field> fields;
  add_vector(fields, "v", "m/s", false, dim);
  // VTK orders a symmetric tensor xx yy zz xy yz xz.
  for (const auto& [axes, component] :
       {std::pair("xx", 0), {"yy", 1}, {"zz", 2}, {"xy", 3}, {"xz", 5}, {"yz", 4}}) {
    if (dim == 3 || axes[1] != 'z')
      fields.push_back({std::string("s") + axes, "Pa", true, "stress", component, 6});
  }
  return {Equation::elastic, "elastic", "", fields, [](const Medium& medium, int space) {
            const double rho = medium.inertia, mu = medium.modulus(1), lambda = medium.modulus(0) - 2 * mu;
            return std::vector{
                lambda, mu, 1 / rho, rho, 1 / (space * (space * lambda + 2 * mu)), mu > 0 ? 1 / (2 * mu) : 0};
          }};
}

}  // namespace

std::vector<std::string> EquationTraits::field_names() const { return transformed(fields, &Field::name); }

const std::vector<Equation>& all_equations() {
  static const std::vector<Equation> all{Equation::acoustics, Equation::maxwell, Equation::elastic};
  return all;
}

std::vector<Equation> equations_in(int dim) {
  std::vector<Equation> equations = all_equations();
  if (dim == 2) equations.push_back(Equation::maxwell_te);
  return equations;
}

EquationTraits traits_of(Equation equation, int dim) {
  if (equation == Equation::acoustics) return acoustics(dim);
  return equation == Equation::elastic ? elastic(dim) : maxwell(equation, dim);
}

}  // namespace dgwave
