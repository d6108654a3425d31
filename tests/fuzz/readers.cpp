// libFuzzer's target: the reader that $DGWAVE_READER names must accept any bytes or refuse them as bad input.
#include <fstream>

#include "app/case/case.hpp"
#include "app/sweep/sweep_file.hpp"
#include "core/process.hpp"
#include "io/grids/grid_file.hpp"
#include "io/media_files.hpp"
#include "io/seismic/cmt_file.hpp"
#include "io/seismic/layer_table.hpp"
#include "io/seismic/srf_file.hpp"
#include "io/seismic/stations_file.hpp"
#include "io/surface_file.hpp"
#include "io/table.hpp"
#include "mesh/screening.hpp"

namespace dgwave {
namespace {

const Path& scratch() {
  static const TemporaryDirectory directory;
  return directory.path();
}

Path saved(const char* name, std::string_view content) {
  std::ofstream(scratch() / name, std::ios::binary) << content;
  return scratch() / name;
}

void require(bool holds) {
  if (!holds) std::abort();
}

/// A last line that starts with `--set ` is one. What is accepted must come back the same from its case.yaml.
void feed_case(std::string_view text) {
  CaseArguments arguments;
  if (const std::size_t at = text.rfind("\n--set "); at != std::string_view::npos) {
    arguments.settings.emplace_back(text.substr(at + 7));
    text = text.substr(0, at);
  }
  arguments.file = saved("case.yaml", text);
  Case given(arguments);
  try {
    given.validate();
    // The files that it names are the other readers' business.
    if (given.inputs().size() == (given.values()["mesh"].contains("file") ? 2 : 1))
      std::ignore = given.make_model(text.size() % 2 == 0 ? 2 : 3, nullptr);
  } catch (const InputError& error) {
    throw InputError("", given.cite(error.key(), error.what()));
  }
  try {
    Case again({saved("resolved.yaml", given.resolved_text()), {}, {}});
    again.validate();
    const nlohmann::json changes = nlohmann::json::diff(given.values(), again.values());
    if (!changes.empty()) fail("case.yaml differs: {}", json_text(changes));
  } catch (const InputError& error) {
    fail("case.yaml is refused: {}: {}", error.key(), error.what());
  }
}

void feed_sweep(std::string_view text) {
  saved("wave.yaml", "");
  const sweep::SweepFile file(saved("sweep.yaml", text));
  Node document{Node::Kind::map, "", "", {}, 1};
  for (const sweep::Setting* setting : file.settings(file.size() - 1))
    apply_setting(document, file.keys()[setting->key] + "=" + setting->yaml);
}

void feed_table(std::string_view text) {
  const Path file = saved("table.csv", text);
  const bool named = has_column(read_table_text(file, ""), {{"name"}});
  std::vector<Column> columns(named ? 3 : 2);
  columns[0] = {{named ? "x" : "t"}, true, named ? "m" : "s"};
  columns[1].names = {named ? "y" : "value"};
  if (named) columns[2] = {{"name"}, false};
  std::size_t line = 0;
  read_table(read_table_text(file, ""), file, "", {columns, 50, true}, [&](const TableRow& row) {
    require(std::exchange(line, row.line) < row.line && row.texts.size() + 2 == columns.size());
    require(std::isfinite(row.numbers.at(0)) && std::isfinite(row.numbers.at(1)));
  });
}

void feed_surface(std::string_view text) {
  const room::Surface surface = read_surface_file(saved("surface.csv", text), "").back().surface;
  const fitting::Rational fit = room::Target(surface, {1.2, 343}).fit(500, 1e4);
  for (const double frequency : {0.0, 30.0, 700.0, 1e5}) require(std::abs(fit.at({0, frequency})) <= 1);
}

void feed_index(std::string_view text) {
  for (const auto& [frequency, index] : read_index_table(saved("index.csv", text), ""))
    require(frequency > 0 && index.real() >= 0 && index.imag() <= 0);
}

void feed_cmt(std::string_view text) {
  for (const CmtEvent& event : read_cmt_file(saved("CMTSOLUTION", text), ""))
    require(event.half_duration >= 0 &&
            std::isfinite(event.depth + event.moment[0] + event.origin_time.value_or(0)));
}

void feed_srf(std::string_view text) {
  read_srf_file(saved("a.srf", text), "", [](const SrfPoint& point) {
    require(point.area >= 0 && std::isfinite(point.rigidity) &&
            (point.rates[0].empty() || point.interval > 0));
  });
}

void feed_stations(std::string_view text) {
  const Path file = saved("STATIONS", text);
  if (is_stations_file(file, ""))
    read_stations_file(file, "", [](const Station& station) { require(std::isfinite(station.burial)); });
}

void feed_layers(std::string_view text) {
  require(
      std::ranges::is_sorted(read_layer_table(saved("layers.csv", text), "", true), {}, &FlatLayer::depth));
}

void feed_grid(const char* name, std::string_view bytes, int dim) {
  const Grid grid = read_grid({"", saved(name, bytes), "", dim, "m/s"});
  require(grid.values.size() == grid.axes[0].size() * grid.axes[1].size() * grid.axes[2].size());
}
void feed_segy(std::string_view bytes) {
  feed_grid("model.sgy", bytes, bytes.size() > 40 && bytes[40] == '3' ? 3 : 2);
}
void feed_geotiff(std::string_view bytes) { feed_grid("model.tif", bytes, 2); }

void feed_expression(std::string_view text) {
  std::ignore = Expression(std::string(text), "xyzt", "")({0.5, -2, 1e9}, 3);
}

void feed_mesh(std::string_view text) {
  std::filesystem::remove(scratch() / "mesh.msh");
  if (text.find("$MeshFormat") != std::string_view::npos) {
    screen({saved("given.msh", text), {}, {}}, scratch());
  } else if (text.find("\"/") == std::string_view::npos && text.find("..") == std::string_view::npos) {
    // An Include stays in the scratch directory.
    screen({saved("given.geo", text), {}, {{"length", 1}}}, scratch());
  }
}

}  // namespace
}  // namespace dgwave

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace dgwave;
  static const auto feed =
      std::map<std::string, void (*)(std::string_view)>{
          {"case", feed_case},         {"sweep", feed_sweep},   {"table", feed_table},
          {"surface", feed_surface},   {"index", feed_index},   {"expression", feed_expression},
          {"mesh", feed_mesh},         {"cmt", feed_cmt},       {"srf", feed_srf},
          {"stations", feed_stations}, {"layers", feed_layers}, {"segy", feed_segy},
          {"geotiff", feed_geotiff}}
          .at(environment_variable("DGWAVE_READER"));
  try {
    feed({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
