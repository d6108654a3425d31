#include "app/sweep/collection.hpp"

#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "room/decay.hpp"

namespace dgwave::sweep {
namespace {

/// Rows with named cells; a column appears where it is first used.
class SweepTable {
 public:
  void start_row() { rows_.emplace_back(); }

  void put(const std::string& column, const std::string& text) {
    const auto [entry, added] = columns_.try_emplace(column, columns_.size());
    if (added) header_.push_back(csv_cell(column));
    std::vector<std::string>& row = rows_.back();
    row.resize(std::max(row.size(), entry->second + 1));
    row[entry->second] = csv_cell(text);
  }

  [[nodiscard]] std::string csv() {
    std::string text = join(header_, ",") + '\n';
    for (std::vector<std::string>& row : rows_) {
      row.resize(header_.size());
      text += join(row, ",") + '\n';
    }
    return text;
  }

 private:
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> header_;
  std::vector<std::vector<std::string>> rows_;
};

/// By dotted key, and then by member; NaN where a member has none.
using Figures = std::map<std::string, std::vector<double>>;

void put_summary(SweepTable& table, Figures& figures, const Json& summary, std::size_t member,
                 std::size_t members) {
  for (std::string key :
       {"elements", "nodes", "time_step", "steps", "seconds/stepping", "node_stages_per_second",
        "energy/initial", "energy/final", "error/l2", "error/relative_l2"}) {
    const Json::json_pointer pointer("/" + key);
    std::replace(key.begin(), key.end(), '/', '.');
    if (!summary.contains(pointer) || !summary[pointer].is_number()) continue;
    table.put(key, summary[pointer].dump());
    figures.try_emplace(key, members, NAN).first->second[member] = summary[pointer];
  }
}

void put_receivers(SweepTable& table, const hdf5::Object& receivers) {
  const std::vector<std::string> names = receivers.open("name").read_texts();
  const std::size_t samples = receivers.open("time").extent().at(0);
  std::map<std::string, std::vector<double>> fields;
  for (const std::string& field : receivers.members()) {
    if (field != "name" && field != "time" && field != "position")
      fields[field] = receivers.open(field).read();
  }
  for (std::size_t receiver = 0; receiver < names.size(); ++receiver) {
    for (const auto& [field, values] : fields) {
      // Over all shots.
      double peak = 0, squares = 0, count = 0;
      for (std::size_t first = receiver * samples; first < values.size(); first += names.size() * samples) {
        for (const double value : std::span(values).subspan(first, samples)) {
          peak = std::max(peak, std::abs(value));
          squares += value * value;
          ++count;
        }
      }
      table.put(fmt::format("{}.{}.peak", names[receiver], field), fmt::format("{}", peak));
      table.put(fmt::format("{}.{}.rms", names[receiver], field),
                fmt::format("{}", std::sqrt(squares / count)));
    }
  }
}

void put_room(SweepTable& table, const hdf5::Object& results) {
  if (!results.has("room")) return;
  const hdf5::Object group = results.open("room");
  const std::vector<double> bands = group.open("band").read();
  if (bands.empty()) return;
  const std::vector<std::string> names = results.open("receivers/name").read_texts();
  for (const char* figure : room::figure_names) {
    const std::vector<double> values = group.open(figure).read();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t pair = i / bands.size();
      table.put(
          fmt::format("{}{}.{}.{:g}", results.has("shots") ? shot_folder(pair / names.size()) + "." : "",
                      names.at(pair % names.size()), figure, bands[i % bands.size()]),
          std::isnan(values[i]) ? "" : fmt::format("{:.5g}", values[i]));
    }
  }
}

/// As numbers where all are.
void add_parameters(const hdf5::Object& group, const Manifest& manifest) {
  group.add_texts("key", manifest.keys);
  group.add_texts("units", manifest.units);
  for (std::size_t key = 0; key < manifest.keys.size(); ++key) {
    std::vector<std::string> texts;
    std::vector<double> numbers;
    for (const Member& member : manifest.members) {
      texts.push_back(member.values[key]);
      if (const std::optional<double> number = parse_number(texts.back())) numbers.push_back(*number);
    }
    std::string name = manifest.keys[key];
    std::replace(name.begin(), name.end(), '/', '|');
    numbers.size() == texts.size() ? group.add_array(name, numbers) : group.add_texts(name, texts);
  }
}

}  // namespace

std::vector<Outcome> collect(const SweepDirectory& directory, const Manifest& manifest) {
  std::vector<Outcome> outcomes;
  SweepTable table;
  replace_file_by(directory.traces(), [&](const Path& draft) {
    const hdf5::Object file = hdf5::Object::create_file(draft);
    file.set_attribute("format_version", format_version);
    add_parameters(file.add_group("parameters"), manifest);
    const hdf5::Object members = file.add_group("members");
    std::vector<std::string> statuses;
    Figures figures;
    for (std::size_t member = 0; member < manifest.members.size(); ++member) {
      const std::string name = member_name(member);
      Outcome& outcome = outcomes.emplace_back(directory.outcome(manifest, member));
      table.start_row();
      table.put("member", std::to_string(member));
      table.put("status", outcome.status);
      for (std::size_t key = 0; key < manifest.keys.size(); ++key)
        table.put(manifest.keys[key], manifest.members[member].values[key]);
      if (outcome.status == "completed") {
        std::optional<hdf5::Object> results;
        try {
          results = hdf5::Object::open_file(directory.results(name) / output_name::results);
          put_summary(table, figures, outcome.summary, member, manifest.members.size());
          put_receivers(table, results->open("receivers"));
          put_room(table, *results);
        } catch (const std::runtime_error& error) {
          outcome = {
              "failed", fmt::format("{}. Remove the member's directory to run it again.", error.what()), {}};
          table.put("status", outcome.status);
          results.reset();
        }
        if (results) members.add_copy(name, *results);
      }
      if (!outcome.summary.is_null()) outcome.summary = {{"warnings", outcome.summary["warnings"]}};
      statuses.push_back(outcome.status);
    }
    file.add_texts("status", statuses);
    const hdf5::Object group = file.add_group("figures");
    for (const auto& [key, values] : figures) group.add_array(key, values);
    file.flush();
  });
  replace_file(directory.table(), table.csv());
  return outcomes;
}

}  // namespace dgwave::sweep
