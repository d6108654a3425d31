# The target strength of a rigid sphere of 0.6 m in water, from 1 to 2 kHz.
# It is 10 log10(rcs / 4 pi) dB, with the rcs of far_field.csv at theta = 180.

order: 4

mesh:
  file: sphere.geo
  size: 0.24
  order: 4                    # curved elements, which follow the sphere

materials:
  space: {density: 1000, speed: 1500}

boundaries:
  sphere: rigid

pml: {thickness: 0.7}         # inside the mesh, on all sides; `layer` in sphere.geo

sources:
  - type: plane_wave
    direction: [0, 0, 1]
    origin: [0, 0, -0.3]
    signal: {type: ricker, frequency: 1300}

receivers:
  - {name: front, position: [0, 0, -0.6]}

time:
  end: 0.004

output:
  far_field: {surface: huygens, frequencies: [1000, 1500, 2000], phi: [0]}
  peak: {fields: [p]}
