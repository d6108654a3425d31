// What a room adds to the results: room/, and /room and /walls in results.h5.
#pragma once

#include "io/hdf5.hpp"
#include "solver/observe/responses.hpp"
#include "solver/space/impedance.hpp"

namespace dgwave {

/// Each impedance wall's target and fit. Nothing, if there is none.
void add_wall_fits(const hdf5::Object& results, const Model& model, const std::vector<WallFit>& fits);

/// results.h5 must be closed. Gives the warnings about the responses.
std::vector<Warning> write_room(const Space& space, const Responses& responses, const Path& directory);

/// The same for a survey: one shot's responses, and when it has all, the tables.
void write_responses(const Space& space, const hdf5::Object& results, std::size_t shot,
                     const std::vector<Response>& responses, const Path& directory);
void write_room_tables(const Space& space, const hdf5::Object& results, const Path& directory);

}  // namespace dgwave
