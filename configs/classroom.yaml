# From a modeller's OBJ file and a table of materials to WAV files, up to 1 kHz. Meant for a GPU.
# On a CPU, try --set output.room.max_frequency=180 --set time.end=0.6.

precision: single

mesh:
  file: classroom.obj         # output.room chooses the elements, and the first source tells which space to fill

materials:
  default: {density: 1.2, speed: 343}

boundaries:                   # each material of the model takes the row of its name; the values are typical ones
  default: {type: impedance, file: materials.csv}

sources:
  - type: monopole
    position: [8.1, 3.0, 1.6]

receivers:
  - {name: front, position: [5.8, 1.7, 1.2]}
  - {name: middle, position: [3.8, 4.4, 1.2]}
  - {name: back, position: [1.7, 2.2, 1.2]}

time:
  end: 1

output:
  room:
    max_frequency: 1000
    air: {temperature: 20, humidity: 50}
