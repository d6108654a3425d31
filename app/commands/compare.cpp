// A difference is the largest absolute one over the largest magnitude of its quantity in either run. A
// vector's components share that magnitude, so one that is zero but for rounding does not count as wholly
// different.
#include <set>
#include <span>
#include <utility>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "io/stored_run.hpp"

namespace dgwave {
namespace {

struct Difference {
  double largest = 0, magnitude = 0;
  std::string where;

  void include(double value) { magnitude = std::max(magnitude, std::abs(value)); }
  template <class Where>
  void add(double a, double b, const Where& describe) {
    include(a);
    include(b);
    const double difference = std::isfinite(a - b) ? std::abs(a - b) : HUGE_VAL;
    if (difference <= largest) return;
    largest = difference;
    where = describe();
  }
  [[nodiscard]] double relative() const {
    return largest == 0 || std::isinf(largest) ? largest : largest / magnitude;
  }
};

bool same_time(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(a); }

bool same_times(std::span<const double> a, std::span<const double> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_time);
}

struct Trace {
  std::span<const double> times, values;
};

/// Where the times differ, the denser is interpolated.
void compare_trace(Difference& difference, const std::string& what, Trace a, Trace b) {
  const bool aligned = same_times(a.times, b.times);
  if (a.times.size() > b.times.size()) std::swap(a, b);
  if (!aligned && b.times.size() < 2) return;
  const Signal dense =
      aligned ? Signal{}
              : sampled_signal({b.times.begin(), b.times.end()}, {b.values.begin(), b.values.end()});
  for (std::size_t i = 0; i < a.times.size() && (aligned || a.times[i] <= b.times.back()); ++i) {
    difference.add(a.values[i], aligned ? b.values[i] : dense.at(a.times[i]),
                   [&] { return fmt::format("{}, t = {:.6g} s", what, a.times[i]); });
  }
}

class Comparison {
 public:
  Comparison(const StoredRun& a, const StoredRun& b) : a_(a), b_(b) {
    for (const char* key : {"status", "equation", "dimension", "time"}) {
      if (fact(a, key) != fact(b, key)) mismatches.push_back(fmt::format("the runs differ in {}", key));
    }
    compare_traces();
    compare_energy();
    compare_snapshots();
    compare_far_field();
    compare_flux();
    compare_maps();
    compare_s_parameters();
  }

  static std::string fact(const StoredRun& run, const std::string& key) {
    return run.summary.contains(key) ? run.summary.at(key) : "none";
  }

  std::map<std::string, Difference> differences;
  std::vector<std::string> mismatches;  // which fail the comparison
  std::vector<std::string> notes;

 private:
  void compare_traces() {
    std::map<std::string, std::size_t> in_b;
    for (const std::string& name : b_.receivers) in_b.emplace(name, in_b.size());
    std::size_t shared = 0;
    const bool aligned = same_times(a_.times, b_.times);
    for (std::size_t receiver = 0; receiver < a_.receivers.size(); ++receiver) {
      const auto other = in_b.find(a_.receivers[receiver]);
      if (other == in_b.end()) continue;
      ++shared;
      for (const auto& [field, values] : a_.traces) {
        if (!b_.traces.contains(field)) continue;
        compare_trace(
            differences["receivers " + field.substr(0, 1)],
            fmt::format("{} at '{}'", field, a_.receivers[receiver]),
            {a_.times, std::span(values).subspan(receiver * a_.times.size(), a_.times.size())},
            {b_.times,
             std::span(b_.traces.at(field)).subspan(other->second * b_.times.size(), b_.times.size())});
      }
    }
    if (shared != a_.receivers.size() || shared != b_.receivers.size()) {
      mismatches.push_back(fmt::format("the runs have {} and {} receivers, {} of them in common",
                                       a_.receivers.size(), b_.receivers.size(), shared));
    }
    if (!aligned && shared > 0)
      notes.emplace_back("The sample times differ, so the denser traces were interpolated.");
  }

  /// At the times that both have, which include the start and the end. The peak may lie between those.
  void compare_energy() {
    for (const StoredRun* run : {&a_, &b_}) {
      for (const double value : run->energy.values) differences["energy"].include(value);
    }
    const std::vector<double>& times = b_.energy.times;
    for (std::size_t i = 0; i < a_.energy.times.size(); ++i) {
      const double time = a_.energy.times[i];
      const auto match = std::lower_bound(times.begin(), times.end(), time * (1 - 1e-9));
      if (match == times.end() || !same_time(time, *match)) continue;
      differences["energy"].add(a_.energy.values[i], b_.energy.values[match - times.begin()],
                                [&] { return fmt::format("t = {:.6g} s", time); });
    }
  }

  void compare_snapshots() {
    if (!same_times(a_.snapshot_times, b_.snapshot_times)) {
      notes.emplace_back("Snapshots were not compared: their times differ.");
      return;
    }
    for (std::size_t number = 0; number < a_.snapshot_times.size(); ++number) {
      const std::string where = fmt::format("t = {:.6g} s", a_.snapshot_times[number]);
      if (compare_grids("snapshots", where, a_.snapshot(number), b_.snapshot(number))) continue;
      notes.emplace_back("Snapshots were not compared: their points differ.");
      return;
    }
  }

  /// False if their points differ.
  bool compare_grids(const std::string& kind, const std::string& where, StoredSnapshot a, StoredSnapshot b) {
    if (std::exchange(a["Points"], {}) != std::exchange(b["Points"], {})) return false;
    for (const auto& [name, values] : a) {
      const std::vector<double>& other = b[name];
      for (std::size_t i = 0; i < other.size() && other.size() == values.size(); ++i) {
        if (std::isnan(values[i]) && std::isnan(other[i])) continue;  // outside the mesh
        differences[fmt::format("{} {}", kind, name)].add(values[i], other[i], [&] { return where; });
      }
    }
    return true;
  }

  void compare_s_parameters() {
    const StoredSeries &a = a_.s_parameters, &b = b_.s_parameters;
    if (a.times != b.times || a.values.size() != b.values.size()) {
      notes.emplace_back("S-parameters were not compared: their frequencies or ports differ.");
      return;
    }
    for (std::size_t i = 0; i < a.values.size(); ++i)
      differences["S-parameters"].add(a.values[i], b.values[i], [&] {
        return fmt::format("{:.6g} Hz", a.times[i / (a.values.size() / a.times.size())]);
      });
  }

  void compare_maps() {
    if (!compare_grids("grid", "", a_.grid(), b_.grid()))
      notes.emplace_back("Grids were not compared: their points differ.");
    if (!compare_grids("peak", "", a_.peaks(), b_.peaks()))
      notes.emplace_back("Peaks were not compared: their points differ.");
    bool alike = a_.spectra_frequencies == b_.spectra_frequencies;
    for (std::size_t number = 0; number < a_.spectra_frequencies.size() && alike; ++number)
      alike = compare_grids("spectra", fmt::format("{:.6g} Hz", a_.spectra_frequencies[number]),
                            a_.spectrum(number), b_.spectrum(number));
    if (!alike) notes.emplace_back("Spectra were not compared: their frequencies or points differ.");
  }

  void compare_far_field() {
    if (a_.far_places != b_.far_places || a_.far_amplitudes.size() != b_.far_amplitudes.size()) {
      notes.emplace_back("Far fields were not compared: their frequencies or angles differ.");
      return;
    }
    for (std::size_t i = 0; i < a_.far_amplitudes.size(); ++i) {
      differences["far field"].add(a_.far_amplitudes[i], b_.far_amplitudes[i], [&] {
        const double* place = &a_.far_places[3 * (i / (3 * a_.far_amplitudes.size() / a_.far_places.size()))];
        return fmt::format("{:.6g} Hz, theta = {:g}, phi = {:g}", place[0], place[1], place[2]);
      });
    }
  }

  void compare_flux() {
    if (a_.flux_surfaces != b_.flux_surfaces) {
      notes.emplace_back("Fluxes were not compared: their surfaces differ.");
      return;
    }
    for (std::size_t i = 0; i < a_.flux_surfaces.size(); ++i) {
      const auto row = [&](const StoredSeries& flux) {
        return Trace{flux.times, std::span(flux.values).subspan(i * flux.times.size(), flux.times.size())};
      };
      compare_trace(differences["flux"], fmt::format("through '{}'", a_.flux_surfaces[i]), row(a_.flux),
                    row(b_.flux));
    }
  }

  const StoredRun& a_;
  const StoredRun& b_;
};

void print_provenance(const StoredRun& a, const StoredRun& b) {
  std::set<std::string> keys;
  for (const StoredRun* run : {&a, &b}) {
    for (const auto& entry : run->summary) keys.insert(entry.first);
  }
  std::erase_if(keys, [&](const std::string& key) {
    const bool outcome = key.starts_with("seconds") || key.starts_with("energy") ||
                         key.starts_with("warnings") || key.ends_with("stepping_seconds") ||
                         key == "node_stages_per_second";
    return outcome || Comparison::fact(a, key) == Comparison::fact(b, key);
  });
  print_line(keys.empty() ? "Provenance: the same." : "Provenance:");
  for (const std::string& key : keys)
    print_line(fmt::format("  {:<26}{} | {}", key, Comparison::fact(a, key), Comparison::fact(b, key)));
}

}  // namespace

int compare_command(const Path& first, const Path& second, double tolerance) {
  const StoredRun a(first);
  const StoredRun b(second);
  print_provenance(a, b);
  const Comparison comparison(a, b);
  double worst = 0;
  print_line("Largest differences, relative to each quantity's peak:");
  for (const auto& [quantity, difference] : comparison.differences) {
    print_line(fmt::format("  {:<26}{:<11.3g}{}", quantity, difference.relative(), difference.where));
    worst = std::max(worst, difference.relative());
  }
  for (const std::string& note : comparison.notes) print_line(note);
  for (const std::string& mismatch : comparison.mismatches) print_line("Not alike: " + mismatch + ".");
  print_line(fmt::format("The largest, {:.3g}, is {} the tolerance of {:g}.", worst,
                         worst <= tolerance ? "within" : "above", tolerance));
  return worst <= tolerance && comparison.mismatches.empty() ? exit_done : exit_failed;
}

}  // namespace dgwave
