#include "solver/ports/eigenmodes.hpp"

#include <Eigen/SparseCholesky>
#include <random>

#include "core/lists.hpp"
#include "fitting/algebra.hpp"

namespace dgwave {
namespace {

using Field3 = std::vector<Point>;
using Sparse = Eigen::SparseMatrix<double>;
using Column = Eigen::VectorXd;

/// A piece's shape functions, in the section's width.
struct PieceShapes {
  std::array<Point, 3> gradients{};
  std::array<Index, 3> edges{};  // edge i runs from corner i to the next
  std::array<double, 3> signs{};
  double area = 0;

  /// Edge i's function, where the corners have these weights.
  [[nodiscard]] Point edge_function(int i, const std::array<double, 3>& weights) const {
    const int j = (i + 1) % 3;
    return signs[i] * (weights[i] * gradients[j] - weights[j] * gradients[i]);
  }
};

class ModeProblem {
 public:
  ModeProblem(const PortSection& section, Equation equation, int dim, const std::vector<GuideMedium>& media,
              double k)
      : section_(section),
        media_(media),
        k_(k),
        corners_(dim),
        is_vector_(dim == 3 && equation == Equation::maxwell),
        is_dual_(equation == Equation::maxwell_te) {
    for (const GuideMedium& medium : media) slowest_ = std::max(slowest_, k * k * medium.b / medium.a);
    number_unknowns();
    std::vector<Eigen::Triplet<double>> left, right;
    for (std::size_t piece = 0; piece < shapes_.size(); ++piece) add_piece(piece, left, right);
    Sparse shifted(size_, size_);
    shifted.setFromTriplets(left.begin(), left.end());
    right_.resize(size_, size_);
    right_.setFromTriplets(right.begin(), right.end());
    factors_.compute(shifted);  // it is quasi-definite, and needs no pivots
  }

  [[nodiscard]] Eigen::Index size() const { return size_; }
  /// The largest beta^2 that the media allow.
  [[nodiscard]] double slowest() const { return slowest_; }
  [[nodiscard]] double shift() const { return slowest_ + 0.3; }
  /// Its eigenvalues are 1 / (shift - beta^2).
  [[nodiscard]] Column applied(const Column& x) const { return factors_.solve(right_ * x); }

  [[nodiscard]] Eigenmode mode_of(const Column& x, double beta_squared) const {
    Eigenmode mode{beta_squared, {}, {}};
    const auto value = [&](Index unknown) { return unknown == no_index ? 0 : x[unknown]; };
    for (std::size_t number = 0; number < shapes_.size(); ++number) {
      const PortSection::Piece& piece = section_.pieces[number];
      const auto [a, b] = media_[piece.medium];
      Point u{}, gradient{}, mean{};
      for (int i = 0; i < corners_; ++i) {
        mean[0] += value(nodes_[piece.nodes[i]]) / corners_;
        gradient = gradient + value(nodes_[piece.nodes[i]]) * shapes_[number].gradients[i];
        if (is_vector_)
          u = u +
              value(shapes_[number].edges[i]) * shapes_[number].edge_function(i, {1.0 / 3, 1.0 / 3, 1.0 / 3});
      }
      mode.force.push_back(is_vector_ ? k_ * u - gradient : is_dual_ ? 1 / b * mean : mean);
      mode.flow.push_back(is_vector_ ? k_ * a * u : is_dual_ ? k_ * k_ / beta_squared * mean : a * mean);
    }
    return mode;
  }

  /// The modes that have no cut-off.
  [[nodiscard]] int line_modes() const {
    return is_vector_ ? std::max(conductors_, 1) - 1 : section_.fixed_sides.empty() ? 1 : 0;
  }

  [[nodiscard]] double current_of(const Eigenmode& mode) const {
    std::vector<double> currents(std::max(conductors_, 1));
    for (std::size_t number = 0; number < shapes_.size(); ++number) {
      const PieceShapes& shapes = shapes_[number];
      if (!is_vector_)
        currents[0] +=
            norm(section_.points[number].at.normal) * mode.flow[number][0] / (is_dual_ ? section_.area : 1);
      for (int i = 0; i < 3 && is_vector_; ++i) {
        if (const int conductor = conductor_of_[section_.pieces[number].nodes[i]]; conductor >= 0)
          currents[conductor] += section_.width * shapes.area * dot(mode.flow[number], shapes.gradients[i]);
      }
    }
    return std::abs(std::ranges::max(currents, {}, [](double each) { return std::abs(each); }));
  }

 private:
  void number_unknowns() {
    std::vector<std::vector<Index>> joined(section_.nodes);
    std::map<std::array<Index, 2>, Index> edges;
    for (const auto& [from, to] : section_.fixed_sides) {
      joined[from].push_back(to);
      joined[to].push_back(from);
      edges[{from, to}] = no_index;
    }
    conductor_of_.assign(section_.nodes, -1);
    for (Index node = 0; node < section_.nodes; ++node) {
      nodes_.push_back(joined[node].empty() ? static_cast<Index>(size_++) : no_index);
      if (joined[node].empty() || conductor_of_[node] >= 0) continue;
      for (std::vector<Index> reached{node}; !reached.empty();) {
        const Index next = reached.back();
        reached.pop_back();
        if (std::exchange(conductor_of_[next], conductors_) < 0)
          reached.insert(reached.end(), joined[next].begin(), joined[next].end());
      }
      ++conductors_;
    }
    for (const PortSection::Piece& piece : section_.pieces) {
      PieceShapes& shapes = shapes_.emplace_back();
      const auto side = [&](int i) {
        return 1 / section_.width * (piece.corners[(i + 1) % 3] - piece.corners[i % 3]);
      };
      if (corners_ == 2) {
        shapes.area = norm(side(0));
        shapes.gradients = {-1 / dot(side(0), side(0)) * side(0), 1 / dot(side(0), side(0)) * side(0)};
        continue;
      }
      const Point normal = cross(side(0), side(1));
      shapes.area = norm(normal) / 2;
      for (int i = 0; i < 3; ++i) {
        shapes.gradients[i] = 1 / dot(normal, normal) * cross(normal, side(i + 1));
        if (!is_vector_) continue;
        const Index from = piece.nodes[i], to = piece.nodes[(i + 1) % 3];
        const auto [entry, added] = edges.try_emplace({std::min(from, to), std::max(from, to)}, size_);
        size_ += added ? 1 : 0;
        shapes.edges[i] = entry->second;
        shapes.signs[i] = from < to ? 1 : -1;
      }
    }
  }

  void add_piece(std::size_t number, std::vector<Eigen::Triplet<double>>& left,
                 std::vector<Eigen::Triplet<double>>& right) const {
    const PortSection::Piece& piece = section_.pieces[number];
    const PieceShapes& shapes = shapes_[number];
    const GuideMedium given = media_[piece.medium];
    const double a = is_dual_ ? 1 / given.b : given.a, b = is_dual_ ? 1 / given.a : given.b;
    const auto add = [&](auto& to, Index row, Index column, double value) {
      if (row != no_index && column != no_index) to.emplace_back(row, column, shapes.area * value);
    };
    const auto curl = [&](int i) {
      return 2 * shapes.signs[i] * cross(shapes.gradients[i], shapes.gradients[(i + 1) % 3]);
    };
    for (int i = 0; i < corners_; ++i) {
      for (int j = 0; j < corners_; ++j) {
        const Index row = nodes_[piece.nodes[i]], column = nodes_[piece.nodes[j]];
        const double slopes = dot(shapes.gradients[i], shapes.gradients[j]),
                     mass = (i == j ? 2.0 : 1) / (corners_ * (corners_ + 1));
        if (!is_vector_) {
          add(left, row, column, a * slopes + (shift() * a - k_ * k_ * b) * mass);
          add(right, row, column, a * mass);
          continue;
        }
        double edge_mass = 0;
        for (const auto& middle : {std::array{0.5, 0.5, 0.0}, {0.0, 0.5, 0.5}, {0.5, 0.0, 0.5}})
          edge_mass += dot(shapes.edge_function(i, middle), shapes.edge_function(j, middle)) / 3;
        const double coupling =
            dot(shapes.gradients[i], shapes.edge_function(j, {1.0 / 3, 1.0 / 3, 1.0 / 3}));
        add(left, shapes.edges[i], shapes.edges[j],
            a * dot(curl(i), curl(j)) + (shift() * a - k_ * k_ * b) * edge_mass);
        add(left, row, column, -b * (slopes + shift() * mass));
        add(left, row, shapes.edges[j], k_ * b * coupling);
        add(left, shapes.edges[j], row, k_ * b * coupling);
        // Tested with E alone, which leaves out the false modes that have none.
        add(right, shapes.edges[i], shapes.edges[j], a * edge_mass);
        add(right, row, shapes.edges[j], -a * coupling / k_);
      }
    }
  }

  const PortSection& section_;
  const std::vector<GuideMedium>& media_;
  double k_, slowest_ = 0;
  int corners_, conductors_ = 0;
  bool is_vector_, is_dual_;
  Eigen::Index size_ = 0;
  std::vector<Index> nodes_;  // their unknowns
  std::vector<int> conductor_of_;
  std::vector<PieceShapes> shapes_;
  Sparse right_;
  Eigen::SimplicialLDLT<Sparse> factors_;
};

void orthonormalise(std::vector<Column>& columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t j = 0; j < 2 * i; ++j) columns[i] -= columns[i].dot(columns[j % i]) * columns[j % i];
    columns[i].normalize();
  }
}

/// By subspace iteration, which unlike a Krylov method cannot miss one of two equal modes.
std::vector<Eigenmode> leading_modes(const ModeProblem& problem, int count) {
  constexpr int spare = 6, most_rounds = 150;
  std::mt19937 random(1);
  std::vector<Column> basis(count + spare, Column(problem.size()));
  for (Column& column : basis)
    std::ranges::generate(column, [&] { return static_cast<double>(random()) - 0x1p31; });
  for (int round = 1;; ++round) {
    orthonormalise(basis);
    std::vector<Column> images(basis.size());
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < basis.size(); ++i) images[i] = problem.applied(basis[i]);
    fitting::Rows projected(basis.size(), fitting::Vector(basis.size()));
    for (std::size_t i = 0; i < basis.size() * basis.size(); ++i)
      projected[i / basis.size()][i % basis.size()] = basis[i / basis.size()].dot(images[i % basis.size()]);
    std::vector<std::pair<double, Column>> found;
    double worst = 0;
    for (const auto& [value, weights] : fitting::real_eigenpairs(projected)) {
      if (std::ssize(found) == count) break;
      Column vector = Column::Zero(problem.size()), image = vector;
      for (std::size_t i = 0; i < basis.size(); ++i) {
        vector += weights[i] * basis[i];
        image += weights[i] * images[i];
      }
      // The last few are only there to be counted.
      worst = std::max(
          worst, (std::ssize(found) + 2 < count ? 1 : 0.01) * (image - value * vector).norm() / image.norm());
      found.emplace_back(value, std::move(image));
    }
    basis = std::move(images);
    if (worst > 1e-5 && round < most_rounds) continue;
    return transformed(found, [&](const auto& each) {
      return problem.mode_of(each.second, problem.shift() - 1 / each.first);
    });
  }
}

/// Each component times each power of the coordinates up to the third, by degree, with a mean square of one.
std::vector<Field3> moment_fields(const PortSection& section, std::span<const int> components) {
  std::vector<Field3> fields;
  for (int degree = 0; degree <= 3; ++degree) {
    for (int code = 0; code < 64; ++code) {
      const std::array powers{code % 4, code / 4 % 4, code / 16};
      for (std::size_t i = 0; i < components.size() && powers[0] + powers[1] + powers[2] == degree; ++i) {
        Field3 field(section.points.size());
        for (std::size_t point = 0; point < field.size(); ++point) {
          double& value = field[point][components[i]] = 1;
          for (int axis = 0; axis < 3; ++axis) {
            for (int n = 0; n < powers[axis]; ++n)
              value *= (section.points[point].at.position[axis] - section.centre[axis]) / section.width;
          }
        }
        const double size = std::sqrt(mean_product(section, field, field));
        for (Point& value : field) value = 1 / size * value;
        if (size > 1e-6) fields.push_back(std::move(field));
      }
    }
  }
  return fields;
}

void add_multiple(Eigenmode& to, double own, double factor, const Eigenmode& from) {
  for (std::size_t i = 0; i < to.force.size(); ++i) {
    to.force[i] = own * to.force[i] + factor * from.force[i];
    to.flow[i] = own * to.flow[i] + factor * from.flow[i];
  }
}

void turn_pair(Eigenmode& one, Eigenmode& other, double angle) {
  const Eigenmode first = one;
  add_multiple(one, std::cos(angle), std::sin(angle), other);
  add_multiple(other, std::cos(angle), -std::sin(angle), first);
}

/// Any sum of modes that share a beta is one too. This makes them orthogonal, parts TE from TM, and follows
/// the axes.
void settle(const PortSection& section, std::span<Eigenmode> modes, bool is_uniform) {
  const auto overlap = [&](const Eigenmode& one, const Eigenmode& other) {
    return mean_product(section, one.force, other.force);
  };
  const auto power = [&](const Eigenmode& one, const Eigenmode& other) {
    return mean_product(section, one.force, other.flow);
  };
  for (std::size_t i = 0; i < modes.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) add_multiple(modes[i], 1, -overlap(modes[i], modes[j]), modes[j]);
    add_multiple(modes[i], 1 / std::sqrt(overlap(modes[i], modes[i])), 0, modes[i]);
  }
  if (modes.size() == 1) return;
  for (int sweep = 0; sweep < 6 && is_uniform; ++sweep) {
    for (std::size_t i = 0; i < modes.size(); ++i) {
      for (Eigenmode& other : modes.subspan(i + 1))
        turn_pair(
            modes[i], other,
            std::atan2(2 * power(modes[i], other), power(modes[i], modes[i]) - power(other, other)) / 2);
    }
  }
  const std::vector<Field3> moments = moment_fields(section, std::array{0, 1, 2});
  for (; modes.size() > 1; modes = modes.subspan(1)) {
    const auto is_alike = [&](const Eigenmode& other) {
      return !is_uniform || std::abs(power(modes[0], modes[0]) - power(other, other)) < 0.2;
    };
    for (const Field3& moment : moments) {
      for (Eigenmode& other : modes.subspan(1)) {
        if (is_alike(other))
          turn_pair(modes[0], other,
                    std::atan2(mean_product(section, moment, other.force),
                               mean_product(section, moment, modes[0].force)));
      }
      if (std::abs(mean_product(section, moment, modes[0].force)) > 0.1) break;
    }
  }
}

}  // namespace

std::vector<Eigenmode> eigenmodes(const PortSection& section, Equation equation, int dim,
                                  const std::vector<GuideMedium>& media, double k, int count) {
  // The mesh parts equal modes by about this share of their cut-off's square.
  constexpr double alike = 3e-3;
  const ModeProblem problem(section, equation, dim, media, k);
  std::vector<Eigenmode> modes = leading_modes(problem, count + 3);
  for (auto first = modes.begin(), last = first; first != modes.end(); first = last) {
    last = std::find_if(first + 1, modes.end(), [&](const Eigenmode& mode) {
      return first->beta_squared - mode.beta_squared > alike * (problem.slowest() - mode.beta_squared) + 1e-7;
    });
    settle(section, {first, last}, media.size() == 1);
  }
  for (Eigenmode& mode : std::span(modes).first(std::min<std::size_t>(modes.size(), problem.line_modes())))
    mode.current = problem.current_of(mode);
  return modes;
}

double sign_of_mode(const PortSection& section, const std::vector<Point>& field) {
  Point squares{}, cubes{}, sizes{};
  for (std::size_t i = 0; i < field.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const double square = norm(section.points[i].at.normal) * field[i][axis] * field[i][axis];
      squares[axis] += square;
      cubes[axis] += square * field[i][axis];
      sizes[axis] += square * std::abs(field[i][axis]);
    }
  }
  const int axis = static_cast<int>(
      std::ranges::max_element(squares, [](double a, double b) { return a < 0.95 * b; }) - squares.begin());
  if (std::abs(cubes[axis]) > 0.2 * sizes[axis]) return std::copysign(1, cubes[axis]);
  for (const Field3& moment : moment_fields(section, {&axis, 1})) {
    const double overlap = mean_product(section, moment, field);
    if (overlap * overlap > 0.01 * squares[axis] / section.area) return std::copysign(1, overlap);
  }
  return 1;
}

}  // namespace dgwave
