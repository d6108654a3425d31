# Sound diffracting over a thin barrier, in 2D.
# Try `--set mesh.parameters.height=5`, or `--set boundaries.barrier=null` to take it away.

order: 5

mesh:
  file: barrier.geo           # it has no volume, so the run is 2D
  size: 0.5
  parameters: {height: 3}

materials:
  air: {density: 1.2, speed: 343}

boundaries:
  ground: rigid
  sky: absorbing
  barrier: rigid              # on an interior curve or surface, a thin wall

sources:
  - type: monopole
    position: [-4, 0.5]
    amplitude: 1e-3           # in 2D, per metre of road
    signal: {type: ricker, frequency: 200}

receivers:
  - {name: garden, position: [6, 1.5]}
  - {name: facade, from: [12, 1], to: [12, 7], count: 4}

time:
  end: 0.07

output:
  snapshots: {every: 0.002, fields: [p], format: vtkhdf}
