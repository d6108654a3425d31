# The seismic benchmark LOH.1: a double couple under a soft layer. Meant for a GPU.
# The mesh is coarse far from the receivers on purpose, which the warning about its band reflects.

equation: elastic
order: 8
precision: single

mesh:
  file: loh1.geo              # x north, y east, z down
  parameters: {fine: 350}

materials:
  layer: {density: 2600, vp: 4000, vs: 2000}
  half_space: {density: 2700, vp: 6000, vs: 3464}

boundaries:
  surface: free
  default: absorbing

sources:
  - type: moment              # the same as tensor: {xy: 1e18}
    position: [0, 0, 2000]
    strike: 0
    dip: 90
    rake: 0
    moment: 1e18
    axes: ned
    signal: {type: step, width: 0.06, delay: 0.36}   # the moment's history

receivers:
  - file: loh1.csv

time:
  end: 9

output:
  receivers: {rate: 125}
