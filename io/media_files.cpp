#include "io/media_files.hpp"

#include <regex>

#include "core/error.hpp"
#include "io/table.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_index_rows = 1'000'000;
constexpr double light_speed = 299792458, hertz_an_electronvolt = 2.417989242e14;

/// One quantity, by Hz.
using Curve = std::map<double, double>;

class IndexReader {
 public:
  IndexReader(const Path& file, const std::string& key)
      : file_(file), key_(key), text_(read_table_text(file, key)) {}

  [[nodiscard]] IndexTable read() const {
    static const Column n{{"n", "refractive index", "index"}, true, "1"};
    static const Column k{{"k", "kappa", "κ", "extinction", "extinction coefficient"}, true, "1"};
    static const Column real{
        {"real", "re", "eps1", "ε1", "epsilon1", "e1", "eps'", "ε'", "e'", "eps_real", "eps real", "eps_re"},
        true,
        "1"};
    static const Column imag{{"imag", "im", "imaginary", "eps2", "ε2", "epsilon2", "e2", "eps''", "ε''",
                              "e''", "eps_imag", "eps imag", "eps_im"},
                             true,
                             "1"};
    const bool by_index = has_column(text_, n) || !has_column(text_, real);
    const Column &first = by_index ? n : real, &second = by_index ? k : imag;
    // refractiveindex.info lists k in a table of its own, below that of n, and perhaps at other wavelengths.
    static const std::regex second_header(R"(^"?(wl|wavelength)[^\n]{0,20}[,;\t ]"?k"?\s*$)",
                                          std::regex::icase);
    std::size_t cut = 0;
    for (std::size_t at = text_.find('\n'); at != std::string::npos && cut == 0;
         at = text_.find('\n', at + 1)) {
      const std::string line =
          text_.substr(at + 1, std::min(text_.find('\n', at + 1) - at - 1, std::size_t{60}));
      if (line.find_first_of("wW") < 2 && std::regex_match(line, second_header) &&
          has_column(text_.substr(0, at), n))
        cut = at + 1;
    }
    const std::string above = cut > 0 ? text_.substr(0, cut) : text_;
    const std::string below =
        cut > 0 ? std::string(std::ranges::count(above, '\n'), '\n') + text_.substr(cut) : text_;
    const Curve firsts = curve_of(above, first, second),
                seconds = by_index && !has_column(below, k) ? Curve() : curve_of(below, second, first);
    if (firsts.size() < 2)
      refuse(key_, "{} needs at least two rows. For a constant medium, give `permittivity`.", file_.string());
    return combined(firsts, seconds, by_index);
  }

 private:
  [[nodiscard]] Curve curve_of(const std::string& text, const Column& column, const Column& other) const {
    // refractiveindex.info gives `wl` in micrometres, without saying so.
    static const std::vector<Column> axes{{{"frequency", "f", "freq"}, true, "Hz"},
                                          {{"wavelength", "lambda", "λ", "wavelengths"}, true, "m"},
                                          {{"wl"}, true, "um"},
                                          {{"energy", "photon energy", "e"}, true, "eV"}};
    const auto axis = std::ranges::find_if(axes, [&](const Column& each) { return has_column(text, each); });
    if (axis == axes.end() || !has_column(text, column))
      refuse(key_,
             "{} has no header row with a frequency or a wavelength, and n and k or real and imag. Add one, "
             "such as `wavelength (nm),n,k`.",
             file_.string());
    TableForm form{{*axis, column}, max_index_rows};
    form.derived = {"real",        "imag", "eps1",  "eps2",       "ε1",        "ε2",
                    "reflectance", "r",    "alpha", "absorption", "wavenumber"};
    for (const Column& each : axes)
      form.derived.insert(form.derived.end(), each.names.begin(), each.names.end());
    form.derived.insert(form.derived.end(), other.names.begin(), other.names.end());
    Curve curve;
    read_table(text, file_, key_, form, [&](const TableRow& row) {
      const double given = row.numbers[0];
      const std::array hertz{given, light_speed / given, 1e6 * light_speed / given,
                             hertz_an_electronvolt * given};
      const double frequency = hertz[axis - axes.begin()];
      if (!(frequency > 1e-30 && frequency < 1e30) || std::abs(row.numbers[1]) > 1e15)
        refuse(key_, "{}:{}: the {} must be positive, and no value above 1e15.", file_.string(), row.line,
               axis->names[0]);
      // Published tables repeat a wavelength where two series of measurements meet.
      const auto [entry, added] = curve.emplace(frequency, row.numbers[1]);
      if (!added) entry->second = (entry->second + row.numbers[1]) / 2;
    });
    return curve;
  }

  /// Its ends hold beyond them.
  static double value_at(const Curve& curve, double frequency) {
    const auto after = curve.lower_bound(frequency);
    if (after == curve.begin()) return curve.empty() ? 0 : after->second;
    const auto before = std::prev(after);
    return after == curve.end() ? before->second
                                : std::lerp(before->second, after->second,
                                            (frequency - before->first) / (after->first - before->first));
  }

  [[nodiscard]] IndexTable combined(const Curve& firsts, const Curve& seconds, bool by_index) const {
    std::pair<double, double> least{0, 0}, most{0, 0};
    for (const auto& row : seconds) {
      if (row.second < least.second) least = row;
      if (row.second > most.second) most = row;
    }
    // Either sign of the permittivity's imaginary part stands for a loss, by the author's convention.
    if (by_index ? least.second < -1e-3 * most.second
                 : std::min(-least.second, most.second) > 1e-3 * std::max(-least.second, most.second))
      refuse(key_, "{}: {} at {:.4g} Hz. Such a medium would give energy.", file_.string(),
             by_index ? "k is negative" : "the imaginary part has both signs, and is negative", least.first);
    IndexTable table;
    for (const Curve* curve : {&firsts, &seconds}) {
      for (const auto& row : *curve) {
        if (row.first < firsts.begin()->first || row.first > firsts.rbegin()->first) continue;
        const Complex given(value_at(firsts, row.first), -std::abs(value_at(seconds, row.first)));
        if (by_index ? given.real() <= 0 : given == 0.0)
          refuse(key_, "{}: at {:.4g} Hz the refractive index is not positive.", file_.string(), row.first);
        table[row.first] = by_index ? given : std::sqrt(given);
      }
    }
    return table;
  }

  const Path& file_;
  const std::string& key_;
  std::string text_;
};

}  // namespace

IndexTable read_index_table(const Path& file, const std::string& key) {
  return IndexReader(file, key).read();
}

void add_media_fits(const hdf5::Object& results, const std::vector<FitComparison>& comparisons) {
  if (comparisons.empty()) return;
  const hdf5::Object all = results.add_group("media");
  for (std::size_t number = 0; const FitComparison& found : comparisons) {
    const hdf5::Object group = all.add_group(std::to_string(number++));
    group.set_attribute("key", found.key);
    group.set_attribute("poles", found.poles);
    group.add_quantity("frequency", "Hz", found.frequencies);
    for (const FitComparison::Curve& curve : found.curves) {
      std::vector<double> both = curve.target;
      both.insert(both.end(), curve.fit.begin(), curve.fit.end());
      group.add_quantity(curve.name, curve.unit, both, {2, curve.target.size()});
    }
  }
}

}  // namespace dgwave
