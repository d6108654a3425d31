#include "io/room_files.hpp"

#include <sndfile.hh>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"

namespace dgwave {
namespace {

constexpr std::size_t curve_points = 1000;

void write_wav(const Path& file, std::span<const std::vector<double>> channels, int rate) {
  std::vector<float> frames;
  frames.reserve(channels.size() * channels[0].size());
  for (std::size_t i = 0; i < channels[0].size(); ++i) {
    for (const std::vector<double>& channel : channels) frames.push_back(static_cast<float>(channel[i]));
  }
  replace_file_by(file, [&](const Path& draft) {
    SndfileHandle sound(draft.c_str(), SFM_WRITE, SF_FORMAT_WAV | SF_FORMAT_FLOAT,
                        static_cast<int>(channels.size()), rate);
    sound.command(SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // it holds the time of day
    if (sound.write(frames.data(), std::ssize(frames)) != std::ssize(frames))
      fail("cannot write {}: {}", file.string(), sound.strError());
  });
}

/// The datasets of /room, a row a receiver.
class RoomGroup {
 public:
  RoomGroup(const hdf5::Object& results, const Model& model, const std::vector<room::Band>& bands,
            std::size_t shot)
      : model_(model),
        is_new_(!results.has("room")),
        group_(is_new_ ? results.add_group("room") : results.open("room")),
        rate_(model.room.value().rate),
        shot_(shot) {
    if (!is_new_) return;
    group_.add_quantity("band", "Hz", transformed(bands, &room::Band::nominal));
    group_.set_attribute("rate", rate_);
  }

  void add(const Response& response) {
    const std::vector<room::Decay>& decays = response.decays;
    constexpr double bytes_a_dataset = 8192;
    group_.reserve(sizeof(float) *
                       static_cast<double>(response.channels[0].size() + (decays.size() + 2) * curve_points) +
                   (3 + room::figure_count) * bytes_a_dataset);
    append("response", "1", hdf5::Type::f32, {response.channels[0].size()}, response.channels[0]);
    if (!decays.empty()) add_decays(decays);
    is_new_ = false;
    ++receiver_;
  }

 private:
  void add_decays(const std::vector<room::Decay>& decays) const {
    const std::size_t stride = decays[0].curve.size() / curve_points + 1;
    std::vector<double> times;
    std::vector<double> curves;
    for (std::size_t i = 0; i < decays[0].curve.size(); i += stride)
      times.push_back(static_cast<double>(i) / rate_);
    for (const room::Decay& decay : decays) {
      for (std::size_t i = 0; i < times.size(); ++i) curves.push_back(decay.curve[i * stride]);
    }
    if (is_new_) {
      group_.add_quantity("decay_time", "s", times);
    }
    append("decay", "dB", hdf5::Type::f32, {decays.size(), times.size()}, curves);
    for (int figure = 0; figure < room::figure_count; ++figure) {
      const auto row = transformed(decays, [&](const room::Decay& decay) { return decay.figures[figure]; });
      append(room::figure_names[figure], room::figure_units[figure], hdf5::Type::f64, {row.size()}, row);
    }
  }

  void append(const char* name, const char* unit, hdf5::Type type, hdf5::Extent extent,
              std::span<const double> row) const {
    if (row.empty()) return;
    if (!model_.shots.empty()) {
      extent.insert(extent.begin(), {model_.shots.size(), model_.receivers.size()});
      if (is_new_) group_.add_allocated(name, type, extent).set_attribute("units", unit);
      return group_.open(name).write_at({shot_, receiver_}, row);
    }
    extent.insert(extent.begin(), 1);
    if (is_new_) group_.add_growing(name, type, extent, 0, extent).set_attribute("units", unit);
    group_.open(name).append(0, row);
  }

  const Model& model_;
  bool is_new_;
  hdf5::Object group_;
  int rate_;
  std::size_t shot_, receiver_ = 0;
};

void write_sounds(const Model& model, std::size_t shot, std::size_t receiver, const Response& response,
                  const Path& directory) {
  const room::Options& options = model.room.value();
  const Path folder = directory / output_name::room / (model.shots.empty() ? "" : shot_folder(shot));
  const std::string name = model.receivers[receiver].name + ".wav";
  std::filesystem::create_directories(options.ambisonics ? folder / output_name::ambisonics : folder);
  write_wav(folder / name, std::span(response.channels).first(1), options.rate);
  if (options.ambisonics) write_wav(folder / output_name::ambisonics / name, response.channels, options.rate);
}

}  // namespace

void add_wall_fits(const hdf5::Object& results, const Model& model, const std::vector<WallFit>& fits) {
  if (fits.empty() || !fits.front().target) return;
  const hdf5::Object all = results.add_group("walls");
  for (std::size_t number = 0; number < fits.size() && fits[number].target; ++number) {
    const WallFit& fit = fits[number];
    const Wall& wall = model.walls[fit.wall];
    const hdf5::Object group = all.add_group(std::to_string(number));
    group.set_attribute("group", wall.group);
    group.set_attribute("material", model.materials[fit.material].group);
    group.set_attribute("poles", 2 * std::ssize(fit.reflection.pairs));
    const WallComparison comparison = compare_over_band(fit);
    const std::size_t count = comparison.frequencies.size();
    group.add_quantity("frequency", "Hz", comparison.frequencies);
    for (const auto& [name, values] : {std::pair("target", &comparison.target), {"fit", &comparison.fit}}) {
      group.add_fixed(name, hdf5::Type::f64, {count, 2}, values->data());
      const auto absorption = [](fitting::Complex value) {
        return room::diffuse_absorption(room::cayley(value));
      };
      group.add_array(std::string(name) + "_absorption", transformed(*values, absorption));
    }
    if (const auto* table = std::get_if<room::Absorption>(&wall.surface.value())) {
      std::vector<double> rows;
      for (const auto& [frequency, absorption] : *table) rows.insert(rows.end(), {frequency, absorption});
      group.add_array("table", rows, {table->size(), 2});
    }
  }
}

void write_responses(const Space& space, const hdf5::Object& results, std::size_t shot,
                     const std::vector<Response>& responses, const Path& directory) {
  RoomGroup group(results, space.model, bands_of(space), shot);
  for (std::size_t receiver = 0; receiver < responses.size(); ++receiver) {
    write_sounds(space.model, shot, receiver, responses[receiver], directory);
    group.add(responses[receiver]);
  }
}

void write_room_tables(const Space& space, const hdf5::Object& results, const Path& directory) {
  const Model& model = space.model;
  const std::vector<room::Band> bands = bands_of(space);
  std::string metrics = model.shots.empty() ? "receiver,band" : "shot,receiver,band", averages = "band";
  std::vector<std::vector<double>> figures;  // each [shot][receiver][band]
  for (const char* name : room::figure_names) {
    metrics += fmt::format(",{}", name);
    averages += fmt::format(",{}", name);
    figures.push_back(bands.empty() ? std::vector<double>() : results.open("room").open(name).read());
  }
  const auto cell = [](double value) { return std::isnan(value) ? "," : fmt::format(",{:.5g}", value); };
  for (std::size_t i = 0; i < figures[0].size(); ++i) {
    const std::size_t pair = i / bands.size(), count = model.receivers.size();
    metrics += fmt::format("\n{}{},{:g}", model.shots.empty() ? "" : fmt::format("{},", pair / count),
                           csv_cell(model.receivers[pair % count].name), bands[i % bands.size()].nominal);
    for (const std::vector<double>& values : figures) metrics += cell(values[i]);
  }
  // The arithmetic means over all sources and receivers that have a figure, as in ISO 3382-1.
  for (std::size_t band = 0; band < bands.size(); ++band) {
    averages += fmt::format("\n{:g}", bands[band].nominal);
    for (const std::vector<double>& values : figures) {
      double sum = 0, count = 0;
      for (std::size_t i = band; i < values.size(); i += bands.size()) {
        sum += std::isnan(values[i]) ? 0 : values[i];
        count += std::isnan(values[i]) ? 0 : 1;
      }
      averages += cell(count > 0 ? sum / count : NAN);
    }
  }
  replace_file(directory / output_name::room_metrics, metrics + "\n");
  replace_file(directory / output_name::room_averages, averages + "\n");
}

std::vector<Warning> write_room(const Space& space, const Responses& responses, const Path& directory) {
  const hdf5::Object results = hdf5::Object::open_file_to_append(directory / output_name::results);
  results.reserve(0);
  RoomGroup group(results, space.model, bands_of(space), 0);
  std::vector<Warning> warnings = responses.finish([&](std::size_t receiver, const Response& response) {
    write_sounds(space.model, 0, receiver, response, directory);
    group.add(response);
    results.flush();
  });
  write_room_tables(space, results, directory);
  return warnings;
}

}  // namespace dgwave
