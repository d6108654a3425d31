# A pulse in an L-shaped room with a pitched ceiling, a column and an open door.
# `dgwave keys` lists every key. Units are SI, and paths are relative to this file.

order: 4                      # polynomial degree, 1 to 8
precision: single             # or double

mesh:
  file: room.geo              # geometry, which Gmsh meshes; a .msh file works too
  size: 0.45                  # the largest element, in metres
  parameters: {length: 6.5}   # reaches DefineConstant in the script

materials:                    # by physical group
  air: {density: 1.2, speed: 343}

boundaries:
  default: rigid              # every boundary face not named below
  door: absorbing

sources:
  - type: monopole
    position: [1.2, 3.6, 1.4]
    amplitude: 1e-3           # volume velocity, m³/s
    signal: {type: ricker, frequency: 140}

receivers:                    # each writes receivers/NAME.csv
  - {name: sofa, position: [4.8, 1.6, 1.1]}
  - {name: aisle, from: [0.6, 0.7, 1.4], to: [5.9, 0.7, 1.4], count: 8}

time:
  end: 0.04                   # the step is automatic

output:
  receivers: {rate: 8000}     # samples a second
  snapshots: {every: 0.002, fields: [p]}
