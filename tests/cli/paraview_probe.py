"""For pvbatch: prints [time, p, vx] at one point of every snapshot. Arguments: FILE X Y Z."""

import json
import sys

from paraview import servermanager, simple

reader = simple.OpenDataFile(sys.argv[1])
probe = simple.ProbeLocation(Input=reader, ProbeType="Fixed Radius Point Source")
probe.ProbeType.Center = [float(word) for word in sys.argv[2:5]]
rows = []
for time in reader.TimestepValues:
    probe.UpdatePipeline(time)
    data = servermanager.Fetch(probe).GetPointData()
    rows.append([time, data.GetArray("p").GetValue(0), data.GetArray("v").GetTuple(0)[0]])
print(json.dumps(rows))
