# The radar cross-section of a metal sphere of 0.6 m at 320 MHz.
# far_field.csv holds it in m², and `dgwave report` plots it.

equation: maxwell
order: 4

mesh:
  file: sphere.geo
  size: 0.24
  order: 4                    # curved elements, which follow the sphere

materials:
  space: {permittivity: 1}

boundaries:
  sphere: pec

pml: {thickness: 0.7}         # inside the mesh, on all sides; `layer` in sphere.geo

sources:
  - type: plane_wave
    direction: [0, 0, 1]      # so theta = 180 is the echo
    polarization: [1, 0, 0]   # so phi = 0 is the E-plane, and 90 the H-plane
    origin: [0, 0, -0.3]
    signal: {type: ricker, frequency: 2.6e8}

receivers:
  - {name: front, position: [0, 0, -0.6]}

time:
  end: 2.5e-8                 # until the sphere has stopped ringing

output:
  far_field: {surface: huygens, frequencies: [3.2e8]}
  spectra: {frequencies: [3.2e8]}
