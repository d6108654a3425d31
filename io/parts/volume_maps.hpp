// The monitors that map the whole volume: spectra.pvd and peak.vtu.
#pragma once

#include "io/parts/tasks.hpp"

namespace dgwave {

/// A series whose times are the frequencies.
void write_spectra(const Part& part, const Writers& writers, Backend& backend, const WriteSpectra& task);
void write_peaks(const Part& part, const Writers& writers, Backend& backend, const WritePeaks& task);

}  // namespace dgwave
