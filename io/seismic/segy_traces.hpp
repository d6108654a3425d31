// receivers/FIELD.sgy: SEG-Y revision 1 with big-endian IEEE floats, shot by shot.
#pragma once

#include <span>

#include "core/files.hpp"
#include "mesh/mesh.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

[[noreturn]] void refuse_for_lack_of_segyio(const std::string& key);

/// Refuses a rate or a length that the format's headers cannot hold.
void require_segy_sampling(const Model& model);

/// Puts a shot's traces, [receiver][time], in their place, and starts the file if there is none.
void write_segy(const Model& model, const Mesh& mesh, const Path& file, const Field& field,
                std::size_t number, const Shot& shot, double top_over_source, std::span<const double> traces);

}  // namespace dgwave
