# Ground-penetrating radar over a metal pipe in lossy soil: Maxwell's equations in 2D.

equation: maxwell
polarization: tm              # Ez, Hx, Hy
order: 5

mesh:
  file: radar.geo
  size: 0.08
  parameters: {depth: 0.6}

materials:
  air: {permittivity: 1}      # relative
  soil: {permittivity: 6, conductivity: 0.005}

boundaries:
  pipe: pec
  default: absorbing

sources:
  - type: dipole
    position: [0, 0.05]
    current: [0, 0, 1]        # in 2D, a line current in amperes
    signal: {type: ricker, frequency: 4e8}

receivers:
  - {name: antenna, from: [0.2, 0.05], to: [0.8, 0.05], count: 4}

time:
  end: 1.8e-8

output:
  snapshots: {every: 1e-9, fields: [E]}
