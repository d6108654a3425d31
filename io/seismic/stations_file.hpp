// SPECFEM's STATIONS: on each line a station, its network, latitude, longitude, elevation and burial.
#pragma once

#include <functional>

#include "core/files.hpp"

namespace dgwave {

struct Station {
  std::size_t line;
  std::string name;  // NETWORK.STATION
  double latitude, longitude, burial;
};

/// As against a table with a header of x and y.
bool is_stations_file(const Path& file, const std::string& key);

/// Refuses, under `key` and with its line, what is damaged.
void read_stations_file(const Path& file, const std::string& key,
                        const std::function<void(const Station&)>& use);

}  // namespace dgwave
