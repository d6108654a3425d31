# Impulse responses and ISO 3382 figures of a furnished room, up to 1 kHz. Meant for a GPU.
# On a CPU, try --set output.room.max_frequency=180 --set order=4.

order: 8
precision: single

mesh:
  file: lounge.geo            # output.room chooses the element size
  # parameters: {board: 0.03} # a table with legs, whose tiny elements take local steps

materials:
  air: {density: 1.2, speed: 343}

boundaries:                   # random-incidence absorption by octave, as on a data sheet
  carpet: {type: impedance, absorption: {125: 0.08, 250: 0.2, 500: 0.45, 1000: 0.65}}
  curtain: {type: impedance, absorption: {125: 0.14, 250: 0.35, 500: 0.55, 1000: 0.7}}
  upholstery: {type: impedance, absorption: {125: 0.4, 250: 0.55, 500: 0.7, 1000: 0.8}}
  books: {type: impedance, absorption: {125: 0.2, 250: 0.25, 500: 0.3, 1000: 0.3}}
  window: {type: impedance, absorption: {125: 0.3, 250: 0.2, 500: 0.14, 1000: 0.1}}
  floor: {type: impedance, absorption: {125: 0.15, 250: 0.11, 500: 0.09, 1000: 0.07}}
  ceiling: {type: impedance, porous: {flow_resistivity: 20000, thickness: 0.025}}
  table: rigid
  default: {type: impedance, absorption: {125: 0.22, 250: 0.15, 500: 0.11, 1000: 0.09}}   # plasterboard on studs

sources:
  - type: monopole            # output.room chooses the signal
    position: [6.1, 4.1, 1.5]

receivers:
  - {name: sofa, position: [0.75, 2.7, 1.15]}
  - {name: standing, position: [3.3, 1.9, 1.65]}

time:
  end: 1                      # or `decay: 50`, in dB

output:
  room:
    max_frequency: 1000
    air: {temperature: 20, humidity: 50}
    bands: third              # the lowest two are too narrow for some decay times, as a warning says
