# The demo's room at three lengths and two speeds of sound. `dgwave sweep` runs it; --slurm submits it.

case: wave.yaml

parameters:                   # every combination, the last key varying fastest
  materials.air.speed: [340, 346]
  mesh.parameters.length: {from: 6.5, to: 7.5, count: 3}
  output.snapshots: [null]    # null removes a key

slurm: {gpus: 1, time: "00:30:00", max_parallel: 16}
