# A standing wave in a rigid cube, measured against the exact solution.
# Try `--set order=6` or `--set 'mesh.box.cells=[8, 8, 8]'`, and watch the error fall.

order: 4

mesh:
  box: {min: [0, 0, 0], max: [1, 1, 1], cells: [4, 4, 4]}

materials:
  domain: {density: 1.2, speed: 343}

boundaries:
  default: rigid

initial:                      # fields that are not named start at zero
  p: cos(pi*x) * cos(pi*y) * cos(pi*z)

exact:                        # the L2 error at time.end goes to summary.json
  p: cos(pi*x) * cos(pi*y) * cos(pi*z) * cos(343 * pi * sqrt(3) * t)

receivers:
  - {name: corner, position: [0, 0, 0]}

time:
  end: 0.01
