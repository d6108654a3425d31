#include <gtest/gtest.h>

#include "mesh/locator.hpp"
#include "tests/mesh/random_mesh.hpp"

namespace dgwave {
namespace {

class RandomMesh : public testing::TestWithParam<int> {
 protected:
  int dim = GetParam();
  std::mt19937 random{11};
  Mesh mesh =
      build_mesh(jittered_box({dim, {-1, 0, 0}, {2, 2, dim == 3 ? 1.0 : 0.0}, {7, 5, 3}}, 0.15, random));
};

TEST_P(RandomMesh, NeighboursMeetAndTheRestLiesOnTheRightSide) {
  double measure = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    measure += cell_geometry(mesh, cell).measure;
    for (const Index face : mesh.faces_of(cell)) {
      if (mesh.is_boundary(face)) {
        const int side = mesh.groups.labels[mesh.face_labels[face]].at(0) - 1;
        EXPECT_NEAR(face_centre(mesh, face)[side / 2],
                    (side % 2 == 0 ? mesh.bounds.min : mesh.bounds.max)[side / 2], 1e-14);
      } else {
        EXPECT_EQ(mesh.neighbours[mesh.neighbours[face]], face);
        EXPECT_LT(norm(face_centre(mesh, face) - face_centre(mesh, mesh.neighbours[face])), 1e-14);
      }
    }
  }
  EXPECT_NEAR(measure, 6, 1e-12);
}

TEST_P(RandomMesh, MostFacesStayWithinTheirMicroblock) {
  std::size_t inside = 0;
  for (std::size_t face = 0; face < mesh.neighbours.size(); ++face)
    inside += cell_of(mesh.neighbours[face]) / 32 == cell_of(face) / 32 ? 1 : 0;
  EXPECT_GT(2 * inside, mesh.size() * (dim + 1));
}

TEST_P(RandomMesh, PointsAreFoundInTheirCellAndVerticesInAllOfTheirs) {
  const Locator locator(mesh);
  EXPECT_TRUE(locator.cracks([](std::size_t) { return false; }).empty());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const std::vector<Location> found = locator.locate(position_of(mesh, cell, {0, 0.1, 0.2, 0.3}));
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].cell, cell);
    EXPECT_NEAR(found[0].place[2], 0.2, 1e-13);
  }
  std::size_t corners = 0;
  for (const Point& vertex : mesh.vertices) corners += locator.locate(vertex).size();
  EXPECT_EQ(corners, mesh.size() * (dim + 1));
  EXPECT_TRUE(locator.locate({5, 6, 0}).empty());
  EXPECT_NEAR(locator.distance_to_boundary({5, 6, 0}), 5, 1e-14);
  EXPECT_NEAR(locator.distance_to_boundary({2.5, 0.77, dim == 3 ? 0.4 : 0}), 0.5, 1e-14);
}

TEST_P(RandomMesh, EveryShapesFacesTurnAnticlockwiseFromOutside) {
  const Mesh hexahedra = build_mesh(box_mesh({dim, {}, {1, 1, dim - 2.0}, {2, 1, 1}, CellShape::hex}));
  for (const Mesh* each : std::array<const Mesh*, 2>{&mesh, &hexahedra}) {
    for (std::size_t cell = 0; cell < each->size(); ++cell) {
      for (const Index face : each->faces_of(cell)) {
        const std::vector<Index> loop = face_loop(*each, face);
        const auto from_first = [&](int i) { return each->vertices[loop[i]] - each->vertices[loop[0]]; };
        EXPECT_LT(
            dot(cross(from_first(1), dim == 3 ? from_first(2) : Point{0, 0, 1}), inward_at(*each, face)), 0);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Dimensions, RandomMesh, testing::Values(2, 3));

}  // namespace
}  // namespace dgwave
