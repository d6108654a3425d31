#include "io/checkpoint.hpp"

#include "io/archive.hpp"
#include "io/directory.hpp"
#include "io/parts/stored_cells.hpp"
#include "io/parts/stored_state.hpp"
#include "io/stored_mesh.hpp"

namespace dgwave {
namespace {

/// From 2 on, the mesh has room for the corners and faces of hexahedra.
constexpr int checkpoint_version = 2;

template <class Archive, class AnyCheckpoint>
void carry_checkpoint(const Archive& archive, AnyCheckpoint& checkpoint) {
  archive("case", checkpoint.fingerprint);
  archive("plan", checkpoint.plan);
  archive("unit_of_flow", checkpoint.continuation.flow);
  auto& schedule = checkpoint.continuation.time.schedule;
  archive("first_step", schedule.first_step);
  archive("first_time", schedule.start);
  archive("last_step", schedule.steps);
  archive("last_time", schedule.end);
  archive("automatic_step", schedule.stable_step);
  auto& loop = checkpoint.loop;
  archive("step", loop.step);
  archive("snapshots", loop.snapshots);

  archive("stepping_seconds", loop.stepping_seconds);
  archive("recent_times", loop.resampler.recent.times);
  archive("recent_values", loop.resampler.recent.values);
  archive("integrals", loop.resampler.integrals);
  archive("steps_resampled", loop.resampler.pushed);
  archive("intervals_resampled", loop.resampler.intervals);
  archive("samples", loop.resampler.samples);
  archive("energy_times", checkpoint.written.energy_times);
  archive("energies", checkpoint.written.energies);
  archive("vtkhdf_bytes", checkpoint.written.vtkhdf_bytes);
}

/// What a checkpoint of commit 1323a6c lacks.
template <class Archive, class AnyCheckpoint>
void carry_additions(const Archive& archive, AnyCheckpoint& checkpoint) {
  archive("first_end", checkpoint.continuation.first_end);
  archive("energy_bound", checkpoint.loop.energy.bound);
  archive("energy_peak", checkpoint.loop.energy.peak);
  archive("early_times", checkpoint.early_traces.times);
  archive("early_values", checkpoint.early_traces.values);
}

void migrate_additions(const hdf5::Object& file, Checkpoint& checkpoint) {
  checkpoint.continuation.first_end = checkpoint.continuation.time.schedule.end;
  double norm = 0;
  hdf5::Loader{file}("norm_bound", norm);
  checkpoint.loop.energy = {norm * norm, norm * norm};
}

/// Only a case that needs such a dataset has it.
template <class Archive, class Values>
void carry_if_any(const Archive& archive, const std::string& name, Values& values) {
  if (!values.empty() || archive.group.has(name)) archive(name, values);
}

template <class Archive, class AnyResults>
void carry_series(const Archive& archive, AnyResults& written) {
  carry_if_any(archive, "flux_times", written.flux_times);
  carry_if_any(archive, "powers", written.powers);
  carry_if_any(archive, "trace_times", written.traces.times);
  carry_if_any(archive, "trace_values", written.traces.values);
  carry_if_any(archive, "port_times", written.ports.times);
  carry_if_any(archive, "port_values", written.ports.values);
}

template <class Archive, class AnyPml>
void carry_pml(const Archive& archive, AnyPml& pml) {
  archive("decays", pml.decays);
  archive("shift", pml.shift);
  archive("fastest", pml.fastest);
  for (int side = 0; side < 6; ++side) carry_if_any(archive, "slabs_" + side_name(side), pml.slabs[side]);
}

template <class Archive, class AnyMemory>
void carry_steady(const Archive& archive, AnyMemory& memory) {
  archive("first", memory.first);
  archive("last", memory.last);
  archive("plan", memory.plan);
  archive("sums", memory.sums);
  archive("earlier", memory.earlier);
  archive("earlier_step", memory.earlier_step);
  archive("change", memory.change);
}

/// Each fit's band, constant and number of pole pairs, then the pairs.
std::vector<double> flattened(const std::vector<WallFit>& fits) {
  std::vector<double> numbers;
  for (const WallFit& fit : fits) {
    numbers.insert(numbers.end(),
                   {fit.top, fit.reflection.constant, static_cast<double>(fit.reflection.pairs.size())});
    for (const fitting::PolePair& pair : fit.reflection.pairs) pair.append_to(numbers);
  }
  return numbers;
}

std::vector<WallFit> fits_from(const std::vector<double>& numbers) {
  std::vector<WallFit> fits;
  std::size_t at = 0;
  const auto next = [&] {
    return at < numbers.size() ? numbers[at++] : throw std::runtime_error("a wall's fit is cut short");
  };
  while (at < numbers.size()) {
    WallFit fit{next(), {next()}};
    for (auto pairs = static_cast<int>(next()); pairs > 0; --pairs)
      fit.reflection.pairs.push_back({{next(), next(), next(), next()}, {next(), next()}, {next(), next()}});
    fits.push_back(std::move(fit));
  }
  return fits;
}

void add_fit_plan(const hdf5::Object& group, const FitPlan& plan) {
  group.add_array("band", std::vector{plan.band.low, plan.band.high});
  std::vector<double> kinds;
  for (const MaterialFit& fit : plan.materials) {
    if (fit.kind == MaterialFit::Kind::memory) {
      const hdf5::Saver save{group.add_group(std::to_string(kinds.size()))};
      std::vector<double> poles;
      for (const fitting::Section& section : fit.poles.sections)
        poles.insert(poles.end(), {section.decay, section.turn});
      const fitting::Limits& limits = fit.limits;
      save("poles", poles);
      save("emphasis", fit.poles.emphasis);
      save("exact", std::vector<double>(fit.exact.begin(), fit.exact.end()));
      save("settings", std::vector<double>{fit.keeps_conduction ? 1.0 : 0, limits.conducts ? 1.0 : 0,
                                           limits.coupling, limits.least_constant});
    }
    kinds.push_back(static_cast<int>(fit.kind));
  }
  group.add_array("kinds", kinds);
}

FitPlan read_fit_plan(const hdf5::Object& group) {
  const std::vector<double> band = group.open("band").read();
  if (band.size() != 2) fail("the band of its media is cut short");
  FitPlan plan{{band[0], band[1]}, {}};
  for (const double kind : group.open("kinds").read()) {
    const std::string name = std::to_string(plan.materials.size());
    MaterialFit& fit = plan.materials.emplace_back(MaterialFit{MaterialFit::Kind(static_cast<int>(kind))});
    if (fit.kind != MaterialFit::Kind::memory) continue;
    const hdf5::Loader load{group.open(name)};
    std::vector<double> poles, exact, settings;
    load("poles", poles);
    load("emphasis", fit.poles.emphasis);
    load("exact", exact);
    load("settings", settings);
    if (settings.size() != 4) fail("a medium's fit is cut short");
    for (std::size_t i = 1; i < poles.size(); i += 2) fit.poles.sections.push_back({poles[i - 1], poles[i]});
    for (const double each : exact) fit.exact.push_back(each != 0);
    fit.keeps_conduction = settings[0] != 0;
    fit.limits = {.coupling = settings[2], .least_constant = settings[3], .conducts = settings[1] != 0};
  }
  return plan;
}

void add_levels(const hdf5::Object& file, const TimePlan& time) {
  file.add_array("level_ratios", std::vector<double>(time.levels.ratios.begin(), time.levels.ratios.end()));
  hdf5::Saver{file}("global_step", time.global_step);
}

void read_levels(const hdf5::Object& file, TimePlan& time) {
  const std::vector<double> ratios = file.open("level_ratios").read();
  time.levels.ratios.assign(ratios.begin(), ratios.end());
  hdf5::Loader{file}("global_step", time.global_step);
}

hdf5::Object open_checkpoint(const Path& directory) {
  return hdf5::Object::open_file(directory / output_name::checkpoint);
}

void save_state_of(Parts& parts, const Path& draft) {
  std::vector<std::uint64_t> sums(state_arrays().size());
  for (const PartAnswer& answer : parts.perform(SaveState{draft}))
    std::ranges::transform(sums, answer.checksums, sums.begin(), std::plus());
  const hdf5::Object file = hdf5::Object::open_file_to_append(draft);
  add_checksums(file, sums);
  file.flush();
}

}  // namespace

void write_checkpoint(const Path& directory, const Checkpoint& checkpoint, const Simulation& simulation,
                      Parts* parts) {
  const Space& space = simulation.space;
  const Continuation& continuation = checkpoint.continuation;
  const TimePlan& time = continuation.time;
  const bool is_whole = space.mesh.distribution.is_whole();
  replace_file_by(directory / output_name::checkpoint, [&](const Path& draft) {
    {
      const hdf5::Object file = hdf5::Object::create_checked_file(draft);
      file.set_attribute("format_version", checkpoint_version);
      carry_checkpoint(hdf5::Saver{file}, checkpoint);
      carry_additions(hdf5::Saver{file}, checkpoint);
      if (continuation.pml) carry_pml(hdf5::Saver{file.add_group("pml")}, *continuation.pml);
      if (continuation.fits) add_fit_plan(file.add_group("media"), *continuation.fits);
      if (!continuation.point_samples) hdf5::Saver{file}("averages_jumps", std::size_t{1});
      hdf5::Saver{file}("mesh_keys", checkpoint.mesh_keys);
      if (time.schedule.may_be_accurate) hdf5::Saver{file}("polynomials", std::size_t{2});
      if (time.schedule.step_before > 0) hdf5::Saver{file}("step_before", time.schedule.step_before);
      add_mesh_heading(file, space.mesh);
      if (is_whole) add_cells({file}, space.mesh, continuation);
      if (time.levels.is_local()) add_levels(file, time);
      if (!continuation.wall_fits.empty()) file.add_array("wall_fits", flattened(continuation.wall_fits));
      carry_series(hdf5::Saver{file}, checkpoint.written);
      if (!continuation.total_field) hdf5::Saver{file}("scattered_field", std::size_t{1});
      if (!checkpoint.loop.steady.plan.empty())
        carry_steady(hdf5::Saver{file.add_group("steady")}, checkpoint.loop.steady);
      parts != nullptr ? allocate_state(file, simulation) : hdf5::Saver{file}("of_survey", std::size_t{1});
      file.flush();
    }
    if (parts != nullptr && !is_whole) parts->perform(SaveCells{draft});
    if (parts != nullptr) save_state_of(*parts, draft);
    sync_file(draft);
  });
}

Checkpoint read_checkpoint(const Path& directory, CheckpointScope scope) {
  const std::string name = (directory / output_name::checkpoint).string();
  std::int64_t version = 0;
  try {
    const hdf5::Object file = open_checkpoint(directory);
    version = file.integer_attribute("format_version");
    if (version <= checkpoint_version) {
      const hdf5::Loader load{file};
      Checkpoint checkpoint;
      Continuation& continuation = checkpoint.continuation;
      carry_checkpoint(load, checkpoint);
      file.has("first_end") ? carry_additions(load, checkpoint) : migrate_additions(file, checkpoint);
      if (file.has("pml")) carry_pml(hdf5::Loader{file.open("pml")}, continuation.pml.emplace());
      if (file.has("media")) continuation.fits = read_fit_plan(file.open("media"));
      continuation.point_samples = !file.has("averages_jumps");
      continuation.step = checkpoint.loop.step;
      if (file.has("wall_fits")) continuation.wall_fits = fits_from(file.open("wall_fits").read());
      continuation.time.schedule.may_be_accurate = file.has("polynomials");
      if (file.has("step_before")) load("step_before", continuation.time.schedule.step_before);
      continuation.time.global_step = continuation.time.schedule.stable_step;
      if (file.has("mesh_keys")) load("mesh_keys", checkpoint.mesh_keys);
      if (file.has("level_ratios")) read_levels(file, continuation.time);
      carry_series(load, checkpoint.written);
      continuation.total_field = !file.has("scattered_field");
      if (file.has("steady")) carry_steady(hdf5::Loader{file.open("steady")}, checkpoint.loop.steady);
      if (scope == CheckpointScope::all) read_cells(file, continuation);
      if (scope != CheckpointScope::heading && !file.has("of_survey")) require_intact_state(file);
      return checkpoint;
    }
  } catch (const std::runtime_error& error) {
    refuse("",
           "the checkpoint is damaged or unreadable ({}). The results so far are untouched. Restore a copy "
           "of it, or start afresh with --overwrite.",
           error.what());
  }
  refuse("", "{} has format_version {}, and this dgwave reads up to {}. Use a newer dgwave.", name, version,
         checkpoint_version);
}

Mesh read_checkpoint_mesh(const Path& directory) { return read_mesh(open_checkpoint(directory)); }

void read_checkpoint_cells(const Path& directory, const Mesh& part, Continuation& continuation) {
  bool differs = false;
  try {
    read_cells_of(part, open_checkpoint(directory), continuation);
  } catch (const std::runtime_error&) {
    differs = true;
  }
  part.distribution.require_whole_if(differs, "its checkpoint holds a mesh that cannot be generated again");
}

void upload_checkpoint(const Path& directory, const Simulation& simulation, Parts& parts) {
  require_fitting_state(open_checkpoint(directory), simulation.totals);
  parts.perform(LoadState{directory / output_name::checkpoint});
}

}  // namespace dgwave
