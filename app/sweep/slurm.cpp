#include "app/sweep/slurm.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <set>
#include <sstream>

#include "app/console.hpp"
#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"

namespace dgwave::sweep {
namespace {

constexpr std::size_t default_array_size = 1001;
constexpr std::string_view plain_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";

/// Each of `special` gains `escape` before it.
std::string escaped(std::string_view text, std::string_view special, std::string_view escape) {
  std::string result;
  for (const char letter : text)
    result.append(special.find(letter) == std::string::npos ? "" : escape).append(1, letter);
  return result;
}

std::string for_shell(const Words& words) {
  Words quoted;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && word.find_first_not_of(plain_letters) == std::string::npos;
    quoted.push_back(plain ? word : "'" + escaped(word, "'", "'\\'") + "'");
  }
  return join(quoted, " ");
}

std::string checked(const std::string& key, const std::string& option) {
  if (std::any_of(option.begin(), option.end(), [](unsigned char c) { return c < ' '; }))
    refuse(key, "it must be one line of text.");
  if (!option.starts_with("--")) refuse(key, "write an option in its long form, such as --mem=8G.");
  return option;
}

std::string script_heading(const Words& options) {
  std::string text = "#!/bin/bash\n";
  for (const std::string& option : options) {
    const bool plain = option.find_first_not_of(plain_letters) == std::string::npos;
    text += "#SBATCH " + (plain ? option : '"' + escaped(option, "\"\\", "\\") + '"') + '\n';
  }
  return text;
}

/// From minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S.
double seconds_of(const std::string& time) {
  const std::size_t dash = time.find('-');
  std::vector<double> parts;
  std::istringstream clock(time.substr(dash + 1) + ':');
  for (std::string part; std::getline(clock, part, ':');) parts.push_back(parse_number(part).value_or(NAN));
  double seconds = dash == std::string::npos ? 0 : 86400 * parse_number(time.substr(0, dash)).value_or(NAN);
  double unit = dash != std::string::npos || parts.size() == 3 ? 3600 : 60;
  for (const double part : parts) seconds += part * std::exchange(unit, unit / 60);
  if (!(seconds > 0) || parts.size() > 3 || time.find_first_not_of("0123456789:-") != std::string::npos) {
    refuse("slurm.time",
           "'{}' is not a time that Slurm reads. Write it like 01:30:00, or 2-00:00:00 for two days.", time);
  }
  return seconds;
}

std::string job_name(const SweepDirectory& directory) {
  return "dgwave-" + digest(directory.path.string()).substr(0, 12);
}

/// These would hide jobs, or spare them from scancel.
void unset_filters() {
  for (const char* filter : {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES", "SQUEUE_PARTITION",
                             "SQUEUE_QOS", "SQUEUE_STATES", "SCANCEL_ACCOUNT", "SCANCEL_NAME",
                             "SCANCEL_PARTITION", "SCANCEL_QOS", "SCANCEL_STATE"})
    unsetenv(filter);
}

struct SiteLimits {
  std::size_t array_size;  // of its indices and tasks
  std::size_t jobs;        // that the sweep may add
};

/// A sweep takes at most half of the room that MaxJobCount leaves, which all users share. It must be asked
/// for beforehand, since sbatch answers a full queue by waiting.
SiteLimits site_limits() {
  const std::string configuration = ask_program({"scontrol", "show", "config"});
  const auto value_of = [&](const char* name) -> std::size_t {
    const std::size_t at = configuration.find(name);
    return at == std::string::npos ? SIZE_MAX
                                   : std::stoul(configuration.substr(configuration.find('=', at) + 1, 20));
  };
  const std::size_t size = std::min(value_of("MaxArraySize"), value_of("max_array_tasks")),
                    most = value_of("MaxJobCount");
  if (size == 0) fail("this Slurm allows no job arrays (MaxArraySize is 0)");
  unset_filters();
  const std::size_t present =
      most == SIZE_MAX
          ? 0
          : std::ranges::count(
                ask_program({"squeue", "--noheader", "--all", "--array", "--states=all", "--format=%i"}),
                '\n');
  return {size == SIZE_MAX ? default_array_size : size,
          std::max<std::size_t>(1, (most - std::min(most, present)) / 2)};
}

/// Those of associations and QOS are too many to look up, so a refusal tells of them.
bool is_submit_limit(const std::runtime_error& error) {
  const std::string text = error.what();
  return text.find("SubmitJob") != std::string::npos || text.find("job submit limit") != std::string::npos;
}

std::string job_number(const std::string& answer) {
  return std::string(trim(answer.substr(0, answer.find(';'))));
}

/// Follows the directives, and the variables `directory`, `program` and `options`.
constexpr const char* member_body = R"script(
members=$((${1:-0} + SLURM_ARRAY_TASK_ID))
[[ $2 ]] && members=$(sed -n "$((members + 1))p" "$directory/slurm/$2")
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}

# USR1 warns of the time limit. TERM is a cancellation, or a pre-emption, which Slurm requeues itself.
trap 'signalled=1 late=1; kill -USR1 "$run"' USR1
trap 'signalled=1 ended=1; kill -TERM "$run"' TERM
late= ended= advanced= worst=0
for number in $members; do
  if [[ $late$ended ]]; then worst=75; break; fi
  member=$(printf %04d "$number")
  results=$directory/members/$member
  touch "$results/.started"
  "${program[@]}" run "$directory/cases/$member.yaml" --output "$results" "${options[@]}" >>"$results/log.txt" 2>&1 &
  run=$!
  [[ $late$ended ]] && kill -TERM "$run"  # the signal came just before it
  signalled=1
  while [[ $signalled ]]; do
    signalled=
    wait "$run"
    status=$?
  done
  ((status == 138 || status == 143)) && [[ $late ]] && status=75
  if ((status > 128)) && [[ ! $ended ]]; then
    echo "error: it was ended by signal $((status - 128))" >>"$results/log.txt"
  fi
  ((status == 0)) && [[ $results/summary.json -nt $results/.started ]] && advanced=1
  ((status == 75)) && [[ $(find "$results" -maxdepth 2 -name checkpoint.h5 -newer "$results/.started") ]] && advanced=1
  ((status == 0)) || worst=$status
  ((status == 75)) && break
done

if ((worst == 75)) && [[ $advanced && ! $ended ]]; then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$worst"
)script";

}  // namespace

Queue queue_of(const SweepDirectory& directory) {
  Queue queue;
  if (!std::filesystem::exists(directory.slurm())) return queue;
  unset_filters();
  struct stat script {};
  const uid_t submitter =
      stat((directory.slurm() / "member.sh").c_str(), &script) == 0 ? script.st_uid : getuid();
  // Jobs are known by their working directory, since users may name them.
  std::istringstream lines(
      ask_program({"squeue", "--noheader", "--all", "--array",
                   fmt::format("--user={},{}", getuid(), submitter), "--format=%F %T %K %k %Z"}));
  std::set<std::string> arrays;
  std::map<std::string, Words> lists;
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(' ' + directory.slurm().string())) continue;
    std::istringstream words(line);
    std::string number;
    std::string state;
    std::size_t index = 0;
    std::size_t offset = 0;
    if (words >> number >> state >> index >> offset) {
      std::string list;
      if (words.get() == ':') words >> list;
      if (!list.empty() && !lists.contains(list)) {
        std::ifstream file(directory.slurm() / list);
        for (std::string each; std::getline(file, each);) lists[list].push_back(each);
      }
      std::istringstream own(offset + index < lists[list].size() ? lists[list][offset + index]
                                                                 : std::to_string(offset + index));
      for (std::size_t member = 0; own >> member;) queue.members[member] = lower_case(state);
      arrays.insert(number);
    } else if (state == "PENDING") {
      queue.collectors.push_back(number);
    }
  }
  queue.arrays.assign(arrays.begin(), arrays.end());
  return queue;
}

Submission::Submission(const SweepDirectory& directory, const Json& options, DeviceArguments device,
                       std::size_t members)
    : directory_(directory), max_parallel_(options.value("max_parallel", 0)) {
  for (const std::string key : {"partition", "account", "time"}) {
    if (options.contains(key))
      collect_options_.push_back(
          checked("slurm." + key, fmt::format("--{}={}", key, options[key].get<std::string>())));
  }
  const int tasks = options.value("tasks", 1);
  const int gpus = options.value("gpus", 0);
  const double warning =
      options.contains("time") ? std::clamp(seconds_of(options["time"]) / 10, 15.0, 600.0) : 120;
  member_options_ = collect_options_;
  collect_options_.push_back("--job-name=" + job_name(directory) + "-collect");
  member_options_.insert(member_options_.end(),
                         {"--job-name=" + job_name(directory), fmt::format("--ntasks={}", tasks), "--requeue",
                          fmt::format("--signal=B:USR1@{:.0f}", warning)});
  // Every cluster knows --gres, which counts by node. --gpus may leave a node with more ranks than cards.
  if (gpus > 0)
    member_options_.push_back(tasks == 1          ? fmt::format("--gres=gpu:{}", gpus)
                              : gpus % tasks == 0 ? fmt::format("--gpus-per-task={}", gpus / tasks)
                                                  : fmt::format("--gpus={}", gpus));
  if (const int cpus = options.value("cpus", device.threads); cpus > 0)
    member_options_.push_back(fmt::format("--cpus-per-task={}", cpus));
  for (const Json& option : options.value("options", Json::array())) {
    member_options_.push_back(checked("slurm.options", option));
    collect_options_.push_back(member_options_.back());
  }
  if (gpus > 0 && lower_case(device.device) == "auto") device.device = "cuda";

  const Words program =
      tasks > 1 ? Words{"srun", "--kill-on-bad-exit", this_program()} : Words{this_program()};
  member_script_ = script_heading(member_options_) +
                   fmt::format("directory={}\nprogram=({})\noptions=({})\n", for_shell({directory.path}),
                               for_shell(program), for_shell(directory.run_options(device, members))) +
                   member_body;
  collect_script_ = script_heading(collect_options_) + "exec " +
                    for_shell({this_program(), "sweep", directory.path, "--collect"}) + '\n';
}

std::vector<Submission::Array> Submission::arrays_of(const std::vector<std::size_t>& members,
                                                     std::size_t limit) const {
  std::map<std::size_t, Words> ranges;
  for (auto first = members.begin(), last = first; first != members.end(); first = ++last) {
    while (last + 1 != members.end() && last[1] == *last + 1 && last[1] % limit != 0) ++last;
    ranges[*first / limit * limit].push_back(
        first == last ? std::to_string(*first % limit) : fmt::format("{}-{}", *first % limit, *last % limit));
  }
  std::vector<Array> arrays;
  arrays.reserve(ranges.size());
  for (const auto& [offset, list] : ranges)
    arrays.push_back(
        {offset, join(list, ",") + (max_parallel_ > 0 ? fmt::format("%{}", max_parallel_) : "")});
  return arrays;
}

std::vector<Submission::Array> Submission::arrays_within(const std::vector<std::size_t>& members,
                                                         std::size_t jobs, std::size_t limit) const {
  if (members.size() <= jobs) return arrays_of(members, limit);
  Words lines(jobs);
  for (std::size_t i = 0; i < members.size(); ++i) lines[i % jobs] += fmt::format("{} ", members[i]);
  const std::string text = join(lines, "\n") + '\n', name = "members-" + digest(text);
  replace_file(directory_.slurm() / name, text);
  std::vector<Array> arrays = arrays_of(sequence<std::size_t>(jobs), limit);
  for (Array& array : arrays) array.list = name;
  return arrays;
}

/// A script's options are repeated here, since SBATCH_ variables override those in the script.
Words Submission::sbatch(Words words, const std::vector<std::string>& after) const {
  words.insert(words.begin(), "sbatch");
  words.insert(words.end(), {"--parsable", "--chdir=" + directory_.slurm().string(),
                             "--output=" + escaped(directory_.slurm().string(), "%", "%") + "/%j.log",
                             "--open-mode=append"});
  if (!after.empty()) words.push_back("--dependency=afterany:" + join(after, ":"));
  return words;
}

/// Slurm's limit on members at once holds for each array, so then they run one after the other.
Words Submission::command_for(const Array& array, const Words& earlier, Words cancelled) const {
  if (max_parallel_ > 0) cancelled.insert(cancelled.end(), earlier.begin(), earlier.end());
  Words words = sbatch(member_options_, cancelled);
  const std::string offset = std::to_string(array.offset);
  words.insert(words.end(), {"--array=" + array.indices,
                             "--comment=" + offset + (array.list.empty() ? "" : ":" + array.list),
                             directory_.slurm() / "member.sh", offset});
  if (!array.list.empty()) words.push_back(array.list);
  return words;
}

std::string Submission::preview(const std::vector<std::size_t>& members) const {
  std::size_t limit = default_array_size;
  std::string text = member_script_ + '\n';
  const auto comment = [&](std::string_view lines) {
    std::istringstream stream{std::string(lines)};
    for (std::string line; std::getline(stream, line);) text += "# " + line + '\n';
  };
  try {
    const SiteLimits site = site_limits();
    limit = site.array_size;
    if (members.size() > site.jobs)
      comment(
          fmt::format("MaxJobCount leaves room for {} jobs, so that many would share the members, in the "
                      "place of the arrays below.",
                      site.jobs));
  } catch (const std::runtime_error& error) {
    comment(fmt::format("Arrays are taken to hold {}, since {}.", limit, error.what()));
  }
  Words earlier;
  for (const Array& array : arrays_of(members, limit)) {
    comment(for_shell(command_for(array, earlier)));
    earlier.push_back(fmt::format("ARRAY{}", earlier.size()));
  }
  comment(for_shell(sbatch(collect_options_, earlier)) + " collect.sh, which is:\n" + collect_script_);
  return text;
}

std::vector<std::string> Submission::submit(const std::vector<std::size_t>& members,
                                            const Queue& queue) const {
  const SiteLimits site = site_limits();
  std::filesystem::create_directories(directory_.slurm());
  replace_file(directory_.slurm() / "member.sh", member_script_);
  replace_file(directory_.slurm() / "collect.sh", collect_script_);
  for (const std::size_t member : members) directory_.make_ready(member);
  Words collectors = queue.collectors, cancelled;
  for (std::size_t jobs = std::min(members.size(), site.jobs);; jobs /= 2) {
    const std::vector<Array> arrays = arrays_within(members, jobs, site.array_size);
    Words all = queue.arrays, added;
    try {
      for (const Array& array : arrays)
        all.push_back(added.emplace_back(job_number(ask_program(command_for(array, all, cancelled)))));
      for (const std::string& collector : std::exchange(collectors, {})) ask_program({"scancel", collector});
      Words collect = sbatch(collect_options_, all);
      collect.push_back(directory_.slurm() / "collect.sh");
      ask_program(collect);
    } catch (const std::runtime_error& error) {
      if (jobs > 1 && is_submit_limit(error)) {
        for (const std::string& array : added) ask_program({"scancel", cancelled.emplace_back(array)});
        continue;
      }
      if (added.size() < arrays.size())
        fail("{}. Running this again submits what is not yet queued.", error.what());
      print_warning(
          fmt::format("no job will collect the results, since {}. Use --collect when the members have ended.",
                      error.what()));
    }
    if (jobs < members.size())
      print_line(fmt::format("The site limits the number of jobs, so {} of them share the members.", jobs));
    return added;
  }
}

}  // namespace dgwave::sweep
