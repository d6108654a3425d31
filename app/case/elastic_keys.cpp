// Walls of solids, forces, moment tensors and finite faults.
#include "app/case/equation_keys.hpp"
#include "app/case/open_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "core/lists.hpp"
#include "io/table.hpp"
#include "solver/model/moment_tensor.hpp"

namespace dgwave {
namespace {

using namespace specs;

/// In the order of the stress fields.
constexpr std::array tensor_names{"xx", "yy", "zz", "xy", "xz", "yz"};

constexpr std::array angle_names{"strike", "dip", "rake", "moment"};
constexpr std::size_t max_fault_points = 2'000'000;

/// `given` holds what angle_names lists.
MomentTensor double_couple(const double* given, const Json& axes) {
  const FaultAxes fault = FaultAxes::of(given[0], given[1], given[2]);
  return (axes == "enu" ? fault.east_north_up() : fault).tensor(given[3]);
}

void set_moment(Emitter& emitter, const MomentTensor& tensor, int dim, const std::string& key) {
  if (dim == 3) {
    std::copy(tensor.begin(), tensor.end(), &emitter.strength[3]);
    return;
  }
  // Plane strain bears zz without moving; xz and yz would drive a motion that it lacks.
  if (std::hypot(tensor[4], tensor[5]) > 1e-12 * std::hypot(tensor[0], tensor[1], tensor[3])) {
    refuse(key,
           "this moment has xz or yz components, which plane strain cannot carry. In 2D give `tensor` with "
           "xx, yy and xy.");
  }
  std::copy_n(std::array{tensor[0], tensor[1], tensor[3]}.begin(), 3, &emitter.strength[2]);
}

void read_moment(const Json& entry, const Shape& shape, Source& source) {
  std::vector<double> angles;
  for (const char* name : angle_names) {
    if (entry.contains(name)) angles.push_back(entry[name]);
  }
  if (angles.size() != (entry.contains("tensor") ? 0 : angle_names.size())) {
    refuse(source.key, "give either `tensor`, or all of `strike`, `dip`, `rake` and `moment`.");
  }
  MomentTensor tensor{};
  for (std::size_t i = 0; i < tensor.size() && angles.empty(); ++i)
    tensor[i] = entry["tensor"][tensor_names[i]];
  source.is_moment = true;
  set_moment(add_emitter(entry, shape, source),
             angles.empty() ? tensor : double_couple(angles.data(), entry["axes"]), shape.dim, source.key);
}

void read_fault(const Json& entry, const Shape& shape, Source& source) {
  const Path file = entry["file"].get<std::string>();
  const std::string key = source.key + ".file";
  std::vector<Column> columns{{{"delay"}, true, "s"}};
  for (int axis = 0; axis < shape.dim; ++axis) columns.push_back({{std::string(1, "xyz"[axis])}, true, "m"});
  std::string table = read_table_text(file, key);
  const bool by_angles = has_column(table, {{"strike"}});
  if (by_angles && has_column(table, {{"xx", "mxx"}}))
    refuse(key, "{} gives both angles and components. Remove one set.", file.string());
  std::vector<std::size_t> components;
  for (std::size_t i = 0; i < tensor_names.size() && !by_angles; ++i) {
    if (shape.dim == 2 && tensor_names[i][1] == 'z') continue;
    columns.push_back({{tensor_names[i], std::string("m") + tensor_names[i]}, true, "N m"});
    components.push_back(i);
  }
  for (std::size_t i = 0; i < angle_names.size() && by_angles; ++i)
    columns.push_back({{angle_names[i]}, true, i < 3 ? "deg" : "N m"});

  source.is_moment = true;
  TableForm form{columns, max_fault_points, false, "a row is a moment tensor, and all share one signal"};
  if (shape.dim == 2) {
    form.why_unused += " in a 2D mesh";
    form.derived = {"zz", "mzz"};
  }
  read_table(std::move(table), file, key, form, [&](const TableRow& row) {
    Emitter& emitter = source.emitters.emplace_back(Emitter{{}, row.numbers[0], {}, row.line});
    std::copy_n(&row.numbers[1], shape.dim, emitter.position.begin());
    const double* mechanism = &row.numbers[1 + shape.dim];
    MomentTensor tensor = by_angles ? double_couple(mechanism, entry["axes"]) : MomentTensor{};
    for (const std::size_t component : components) tensor[component] = *mechanism++;
    set_moment(emitter, tensor, shape.dim, key);
  });
}

}  // namespace

EquationKeys elastic_keys() {
  const std::vector<Key> components = transformed(tensor_names, [](const char* name) {
    return defaulting({name, number(), "", "N m"}, 0.0);
  });
  const Key axes = defaulting(
      {"axes", choice({"enu", "ned"}), "for the angles: x, y, z are east, north, up; or north, east, down"},
      "enu");
  return {
      solid_keys(),
      {{"free", "no traction", Exterior::no_force},
       {"fixed", "no motion; a fluid slips along it", Exterior::no_flow},
       {"absorbing", "exact for waves that arrive head-on", Exterior::matched}},
      {point_force("force", "a point force", 0),
       {"moment",
        "a moment tensor; s(t) is the moment's history, not its rate",
        {position_key(),
         {"tensor", record(components), "its components along the mesh's axes; per metre in 2D"},
         {"strike", number(), "or a double couple: clockwise from north", "degrees"},
         {"dip", number(0, 90), "down from the horizontal, to the right of the strike", "degrees"},
         {"rake", number(), "of the hanging wall's slip, anticlockwise from the strike", "degrees"},
         {"moment", number(), "its scalar moment", "N m"},
         axes},
        read_moment},
       {"fault",
        "many moment tensors, each with s(t − its delay)",
        {required({"file", path(),
                   "a CSV table of x, y, z, delay, and either strike, dip, rake, moment or xx, yy, zz, xy, "
                   "xz, yz"}),
         axes},
        read_fault},
       cmt_type(),
       srf_type(),
       transducer_type(),
       plane_wave_type(Equation::elastic)},
      {},
      {defaulting({"displacement", flag(), "adds ux, uy, uz: the velocity's integral over time"}, false)}};
}

}  // namespace dgwave
