// A face of a cell as one number, which meshes and kernels share. Only this file knows how it is packed.
#pragma once

namespace dgwave {

/// The power of two that has room for the faces of any cell.
constexpr unsigned face_slots = 8;

// Always inlined, since files built for wider vectors use these too.

template <class Integer>
[[gnu::always_inline]] constexpr unsigned link_to(Integer cell, int face) {
  return static_cast<unsigned>(cell) * face_slots + face;
}

template <class Integer>
[[gnu::always_inline]] constexpr Integer cell_of(Integer link) {
  return link / face_slots;
}

/// Among its cell's faces.
template <class Integer>
[[gnu::always_inline]] constexpr int face_of(Integer link) {
  return static_cast<int>(link % face_slots);
}

/// Those of one cell's faces, for a loop.
class Links {
 public:
  template <class Integer>
  constexpr Links(Integer cell, int count) : count_(count) {
    for (int face = 0; face < count; ++face) links_[face] = link_to(cell, face);
  }
  [[nodiscard]] constexpr const unsigned* begin() const { return links_; }
  [[nodiscard]] constexpr const unsigned* end() const { return links_ + count_; }

 private:
  unsigned links_[face_slots]{};
  int count_;
};

}  // namespace dgwave
