#include "solver/model/model.hpp"

#include "core/lists.hpp"

namespace dgwave {

Shot Model::as_listed() const {
  return {sources, sequence<Index>(sources.size()),
          std::make_shared<std::vector<Point>>(transformed(receivers, &Receiver::position))};
}

void Model::for_shots(const std::function<void(const Shot&)>& visit) const {
  if (shots.empty()) visit(as_listed());
  for (const Shot& shot : shots) visit(shot);
}

std::vector<Point> Model::source_points() const {
  std::vector<Point> points;
  for_shots([&](const Shot& shot) {
    for (const Source& source : shot.sources)
      std::ranges::transform(source.emitters, std::back_inserter(points), &Emitter::position);
  });
  return points;
}

std::vector<Point> Model::receiver_points() const {
  std::vector<Point> points;
  for_shots([&](const Shot& shot) {
    if (points.empty() || shot.receivers != shots.front().receivers)
      points.insert(points.end(), shot.receivers->begin(), shot.receivers->end());
  });
  return points;
}

}  // namespace dgwave
