// A block is elements of one type and kind, which one kernel steps.
//
// Simplices of every kind but `plain` are the cubature elements, and are a problem's last. Their rows of the
// material table have no response and no loss, so a plain microblock that reaches into them gives them the
// base, unchanged.
//
// Their materials at a point are rows of that table too. The response there is that of Q^-1 / j. The part for
// the energy is the cubature's weight times the element's measure times what j Q has beyond the element's own
// row.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/hex/layout.hpp"
#include "kernels/problem/element_type.hpp"

namespace dgwave {

struct Block {
  int type = 0;
  BlockClass of{BlockKind::plain, 0, 0, 0};
  std::vector<std::uint32_t> elements{};  // ascending
  /// [element][value], as in ElementLayout or HexLayout. An outline of a problem has none.
  std::vector<double> data{};
  HexClass hex{};

  /// The blocks of hexahedra, and those of cubature elements, ascend by this.
  using Order = std::array<int, 5>;
  [[nodiscard]] Order order() const {
    return is_hex()
               ? Order{type, static_cast<int>(hex.map), hex.graded ? 1 : 0, hex.damped ? 1 : 0, hex.stretched}
               : Order{static_cast<int>(of.kind), of.stretches, of.sections, of.damped, type};
  }
  [[nodiscard]] bool is_plain() const { return of.kind == BlockKind::plain; }
  [[nodiscard]] bool is_hex() const { return of.kind == BlockKind::hex; }
  [[nodiscard]] bool is_cubature() const { return of.kind < BlockKind::plain; }
};

/// `block_of` gives an element's block without any elements, or nothing to leave it out.
template <class BlockOf>
std::vector<Block> grouped_into_blocks(std::size_t elements, const BlockOf& block_of) {
  std::vector<Block> blocks;
  for (std::uint32_t element = 0; element < elements; ++element) {
    const auto own = block_of(element);
    if (!own) continue;
    auto place = std::ranges::lower_bound(blocks, own->order(), {}, &Block::order);
    if (place == blocks.end() || place->order() != own->order()) place = blocks.insert(place, *own);
    place->elements.push_back(element);
  }
  return blocks;
}

}  // namespace dgwave
