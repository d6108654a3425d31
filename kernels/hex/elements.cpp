#include "kernels/hex/elements.hpp"

namespace dgwave {

std::vector<HexElement> hex_elements(const Problem& problem) {
  std::vector<HexElement> elements(problem.shape().is_hex() ? problem.op.elements : 0);
  std::size_t data = 0, memory = 0;
  for (const Block& block : problem.blocks) {
    const HexLayout at = hex_layout(problem.shape(), block.hex);
    for (std::size_t member = 0; member < block.elements.size() && block.is_hex(); ++member) {
      elements[block.elements[member]] = {block.hex, &block.data[member * at.data], data, memory};
      data += at.data;
      memory += at.memory;
    }
  }
  return elements;
}

StageUse stage_use(const Problem& problem) {
  StageUse use{.bricks = !problem.shape().is_hex(),
               .memory = !problem.memory.elements.empty() &&
                         problem.memory.elements.front() < problem.plain_elements(),
               .beside = problem.types.size() > 1};
  for (const Block& block : problem.blocks) {
    if (!block.is_hex()) continue;
    const HexClass& of = block.hex;
    (of.map == HexMap::brick ? use.bricks : of.map == HexMap::trilinear ? use.trilinear : use.curved) = true;
    use.graded |= of.graded;
    use.damped |= of.damped;
    use.stretched |= of.stretched != 0;
  }
  return use;
}

std::size_t hex_data_values(const Problem& problem) {
  std::size_t count = 0;
  for (const Block& block : problem.blocks) count += block.is_hex() ? block.data.size() : 0;
  return count;
}

}  // namespace dgwave
