# An earthquake under a hilly coast, from an elevation model, a table of layers, CMTSOLUTION and STATIONS. Meant for a GPU.

equation: elastic
precision: single
accuracy: {error: 0.02}       # chooses the mesh

geography: {latitude: 38, longitude: 15}   # of the mesh's origin; x is east, y north, z up

mesh:
  layers:
    min: [-12000, -12000]
    max: [12000, 12000]
    top: {file: terrain.tif, interpolation: cubic}
    water_level: 0            # sea, wherever the terrain lies below it
    regions: [{name: crust, bottom: -12000}]

materials:
  crust: {file: crust.csv}

boundaries:
  zmax: free

pml:
  thickness: 3000
  sides: [xmin, xmax, ymin, ymax, zmin]

sources:
  - {type: cmt, file: CMTSOLUTION}

receivers:
  - file: STATIONS

time:
  end: 12

output:
  receivers: {fields: [v], formats: [mseed], rate: 20}
  ground_motion: {spacing: 200}
  snapshots: {every: 0.5, fields: [v], surfaces: [ground]}
