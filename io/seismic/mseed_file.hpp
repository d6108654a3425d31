// miniSEED 2.4 with 32-bit floats, and the StationXML that says where its stations lie.
#pragma once

#include "solver/model/model.hpp"

namespace dgwave {

/// The arrays that miniSEED has channels for.
inline constexpr std::array mseed_arrays{"v", "u", "p"};

/// Refuses a model that would write none of them, or whose horizontal components cannot be turned to north.
void require_mseed_traces(const Model& model, const std::vector<Field>& recorded);

struct FieldTraces {
  Field field;
  std::vector<double> values;  // [receiver][time]
};

/// The records of one array's fields. With a place on the Earth, x and y become true east and north.
std::string mseed_records(const Model& model, const std::vector<Point>& receivers,
                          std::vector<FieldTraces> traces);

/// Of a model that has such a place.
std::string station_xml(const Model& model, const std::vector<Point>& receivers,
                        const std::vector<Field>& written);

}  // namespace dgwave
