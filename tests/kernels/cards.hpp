// Real cards' limits, from the table of compute capabilities in the CUDA C++ Programming Guide.
#pragma once

#include <vector>

#include "kernels/cuda/description.hpp"
#include "kernels/problem/problem.hpp"
#include "solver/model/equation.hpp"

namespace dgwave::cuda {

inline DeviceDescription card(const char* name, int capability, int threads, int blocks, int shared_kib) {
  const int reserved = capability >= 80 ? 1024 : 0;
  return {name,
          capability,
          80,
          32,
          32,
          1024,
          threads,
          blocks,
          65536,
          shared_kib * 1024 - reserved,
          shared_kib * 1024,
          reserved,
          capability >= 80 ? 128 : 256,
          std::size_t{1} << 34};
}

inline std::vector<DeviceDescription> real_cards() {
  return {card("T4", 75, 1024, 16, 64),        card("A100", 80, 2048, 32, 164),
          card("RTX 3090", 86, 1536, 16, 100), card("RTX 4090", 89, 1536, 24, 100),
          card("H100", 90, 2048, 32, 228),     card("B200", 100, 2048, 32, 228),
          card("RTX 5090", 120, 1536, 24, 100)};
}

inline std::vector<Shape> all_shapes(CellShape cell = CellShape::simplex) {
  std::vector<Shape> shapes;
  for (const int dim : {2, 3}) {
    for (const Equation equation : equations_in(dim)) {
      for (int order = 1; order <= highest_order(cell); ++order) {
        for (const Precision precision : {Precision::f64, Precision::f32})
          shapes.push_back(make_shape(equation, dim, order, precision, cell));
      }
    }
  }
  return shapes;
}

inline std::string describe(const Shape& shape) {
  return traits_of(shape.equation, shape.dim).title() + " " + std::to_string(shape.dim) + "D order " +
         std::to_string(shape.order) + (shape.precision == Precision::f64 ? " double" : " single") +
         (shape.is_hex() ? " hex" : "");
}

}  // namespace dgwave::cuda
