# Light scattered by a gold sphere of 120 nm, near its plasmon resonance. Meant for a GPU.
# far_field.csv holds the cross-section in m² at 650, 600, 550 and 500 nm.

equation: maxwell
order: 4
precision: single

mesh:
  file: sphere.geo
  parameters: {filled: 1}
  scale: 2e-7                 # so the radius is 60 nm
  size: {default: 6e-8, ball: 3e-8}
  order: 4

materials:
  space: {permittivity: 1}
  ball:                       # after Vial and others, Physical Review B 71, 085416 (2005), for 500 to 1,000 nm
    permittivity: 5.9673      # or give a table of n and k: {file: gold.csv}
    drude: [{frequency: 2113.6e12, damping: 15.92e12}]
    lorentz: [{strength: 1.09, frequency: 650.07e12, damping: 104.86e12}]

pml: {thickness: 1.4e-7}

sources:
  - type: plane_wave
    direction: [0, 0, 1]
    polarization: [1, 0, 0]
    origin: [0, 0, -6e-8]
    signal: {type: ricker, frequency: 4.5e14}

receivers:
  - {name: beside, position: [7e-8, 0, 0]}

time:
  end: 2.5e-14                # until the sphere has stopped ringing

output:
  far_field: {surface: huygens, frequencies: [4.612e14, 4.997e14, 5.451e14, 5.996e14]}
