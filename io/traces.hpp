// Receiver traces, energy and fluxes: results.h5 and receivers/NAME.csv.
#pragma once

#include <optional>

#include "io/hdf5.hpp"
#include "solver/space/assembly.hpp"
#include "solver/time_loop.hpp"

namespace dgwave {

/// What a resumed run keeps.
struct KeptTraces {
  Traces traces;
  std::vector<std::size_t> csv_bytes;  // by receiver
};

/// Those fields that a checkpoint must hold the traces of, since the CSV files do not have all that a resumed
/// run needs; otherwise none.
std::vector<std::size_t> checkpointed_fields(const Space& space);

/// Appends the samples of just those fields.
void append_fields(const Space& space, const Traces& from, const std::vector<std::size_t>& fields,
                   Traces& to);

/// The first `samples` of every receiver. They are read from the CSV files, which only ever grow, since a
/// kill may catch HDF5 in the middle of a change. Refuses files that no longer hold them.
KeptTraces read_kept_traces(const Space& space, const Path& directory, std::size_t samples,
                            const Traces& checkpointed);

class TraceWriter {
 public:
  /// Starts the files with `kept`, whose traces the CSV files hold already, in their first `csv_bytes`.
  TraceWriter(const Space& space, const Assembly& assembly, const Path& directory, const Recording& kept,
              const std::vector<std::size_t>& csv_bytes);

  /// When it returns, both formats hold the recording, whole.
  void write(const Recording& recording) const;

 private:
  void lay_out(const hdf5::Object& file) const;
  void write_hdf5(const Recording& recording) const;
  void write_csv(const Traces& traces) const;

  const Space& space_;
  std::vector<Field> fields_;
  std::vector<std::size_t> written_;  // among those
  Path directory_;
  std::optional<hdf5::Object> file_;
};

}  // namespace dgwave
