# A marine survey in 2D: a gun and a streamer move over a SEG-Y model, and the shots are written as SEG-Y.

precision: single
order: 7

mesh:
  shape: hex
  box: {min: [0, -1200], max: [3000, 0], cells: [40, 16]}

materials:
  default:
    density: 1000
    speed: {file: speeds.sgy, interpolation: cubic}

boundaries:
  ymax: soft                  # the sea's surface

pml:
  thickness: 150
  sides: [xmin, xmax, ymin]

sources:
  - {type: monopole, position: [1100], depth: 10, signal: {type: ricker, frequency: 8}}

receivers:
  - {name: streamer, from: [950], to: [175], count: 32, depth: 15}

shots: {count: 18, step: [100, 0], move: [sources, receivers]}

time:
  end: 1.4

output:
  receivers: {fields: [p], formats: [segy], rate: 250}
