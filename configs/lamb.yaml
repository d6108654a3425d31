# Lamb's problem: a buried force sends P, S and Rayleigh waves along a free surface, in 2D.

equation: elastic
order: 6

mesh:
  box: {min: [-1500, -2000], max: [2700, 0], cells: [84, 40]}   # y is up

materials:
  domain: {density: 2000, vp: 3200, vs: 1847.5}

boundaries:
  ymax: free
  default: absorbing

sources:
  - type: force
    position: [0, -50]
    force: [0, -1]            # N per metre
    signal: {type: ricker, frequency: 10}

receivers:
  - {name: near, position: [700, 0]}
  - {name: far, position: [1200, 0]}

time:
  end: 1.1

output:
  receivers: {rate: 2000, displacement: true}
  snapshots: {every: 0.05, fields: [v], format: vtkhdf, precision: single}
