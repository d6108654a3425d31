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

/// It refers to the model.
class SegyWriter {
 public:
  SegyWriter(const Model& model, const Mesh& mesh);

  /// Puts a shot's traces, [receiver][time], in their place, and starts the file if there is none.
  void write(const Path& file, const Field& field, std::size_t number, const Shot& shot,
             double top_over_source, std::span<const double> traces) const;

 private:
  [[nodiscard]] std::string text_header(const Field& field) const;

  const Model& model_;
  int dim_;
  double per_metre_ = 1;  // of the headers' coordinates and elevations
};

}  // namespace dgwave
