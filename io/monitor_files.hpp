// What the monitors have gathered, as files: far_field.csv, spectra.pvd, peak.vtu and flux.csv.
#pragma once

#include "io/result_writer.hpp"

namespace dgwave {

/// After a run to `end`. Writes those that the model asks for.
void write_monitors(const Simulation& simulation, Backend& backend, double end, const WrittenResults& written,
                    const Path& directory);

/// About what they take.
double monitor_bytes(const Space& space, std::size_t steps);

}  // namespace dgwave
