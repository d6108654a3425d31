#include "solver/equation.hpp"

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
  return {Equation::acoustics, "acoustics", fields, [](const Medium& medium) {
            const double modulus = medium.inertia * medium.speeds[0] * medium.speeds[0];
            return std::vector{modulus, 1 / medium.inertia, 1 / modulus, medium.inertia};
          }};
}

}  // namespace

std::vector<std::string> EquationTraits::field_names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

const std::vector<Equation>& all_equations() {
  static const std::vector<Equation> all{Equation::acoustics};
  return all;
}

EquationTraits traits_of(Equation /*equation*/, int dim) { return acoustics(dim); }

}  // namespace dgwave
