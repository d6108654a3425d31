#include "io/parts/writers.hpp"

namespace dgwave {

void Writers::replace_by(const Path& file, const std::function<void(const Path& draft)>& write) const {
  if (!are_several()) return replace_file_by(file, write);
  const auto with_the_others = [&](const Path& draft) {
    std::string name = draft;
    world_->meet();
    world_->broadcast(name);
    write(name);
    world_->meet();
  };
  is_root() ? replace_file_by(file, with_the_others) : with_the_others({});
}

void Writers::replace(const Path& file, std::string_view piece) const {
  if (!are_several()) return replace_file(file, piece);
  replace_by(file, [&](const Path& draft) {
    if (is_root()) append_to_file(draft, "");
    world_->write_pieces(draft, piece);
  });
}

void Writers::fill(const Path& file, const std::function<void(const hdf5::Object& opened)>& write) const {
  if (!are_several()) {
    const hdf5::Object opened = hdf5::Object::open_file_to_append(file);
    write(opened);
    return opened.flush();
  }
  world_->with_shared(file, [&](const Path& name) {
    hdf5::Object opened = hdf5::Object::open_file_on_all_ranks(name);
    opened.call_it(file);
    write(opened);
  });
}

}  // namespace dgwave
