# SCEC's seismic benchmark LOH.1: a double couple under a soft layer. Meant for a GPU.

equation: elastic
order: 7
precision: single

mesh:
  layers:                     # x east, y north, z up
    min: [-600, -500]
    max: [10800, 9100]
    top: 0
    regions:
      - {name: layer, bottom: -1000}
      - {name: half_space, bottom: -2800}
  size: 600
  row_height: {layer: 334}    # waves cross the layer steeply, so its cells may be flat

materials:
  layer: {density: 2600, vp: 4000, vs: 2000}
  half_space: {density: 2700, vp: 6000, vs: 3464}

boundaries:
  zmax: free

pml:
  thickness: 1200             # dgwave puts it outside the mesh, where it holds no source or receiver
  sides: [xmin, xmax, ymin, ymax, zmin]

sources:
  - type: moment              # the same as tensor: {xy: 1e18}
    position: [0, 0, -2000]
    strike: 0
    dip: 90
    rake: 0
    moment: 1e18
    axes: enu
    signal: {type: step, width: 0.06, delay: 0.36}   # the moment's history

receivers:
  - file: loh1.csv

time:
  end: 9

output:
  receivers: {rate: 125}
