"""Makes the binary inputs of the examples `quake` and `survey`, in configs/. Both models are invented."""

from pathlib import Path

import numpy as np
import segyio
import tifffile

CONFIGS = Path(__file__).resolve().parents[1] / "configs"


def write_terrain() -> None:
    """Hills that fall to a coast in the south-west, in longitude and latitude."""
    step, count, west, north = 0.004, 81, 14.84, 38.16
    x, y = np.meshgrid(np.linspace(-14, 14, count), np.linspace(17.8, -17.8, count))  # in km
    heights = 45 * (x + 0.6 * y + 5) + 700 * np.exp(-((x - 3) ** 2 + (y - 2) ** 2) / 12) + 90 * np.sin(x / 2.2 - y / 3)
    keys = [1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 2, 2048, 0, 1, 4326]  # geographic, pixels are points, WGS 84
    tags = [(33550, "d", 3, (step, step, 0)), (33922, "d", 6, (0, 0, 0, west, north, 0)), (34735, "H", 16, keys)]
    tifffile.imwrite(CONFIGS / "terrain.tif", heights.astype("f4"), extratags=tags, metadata=None, software=False)


def write_speeds() -> None:
    """Sediments under water, with an anticline and a slow lens in it."""
    spacing = 25
    x, depth = np.meshgrid(np.arange(0, 3001, spacing), np.arange(0, 1201, spacing), indexing="ij")
    folded = depth + 140 * np.exp(-(((x - 1700) / 500) ** 2)) * depth / 800 - 0.03 * x * depth / 1200
    speeds = 1500 + sum(rise / (1 + np.exp((top - folded) / 12)) for top, rise in ((200, 350), (480, 450), (850, 800)))
    speeds -= 400 * np.exp(-(((x - 1700) / 200) ** 2) - ((depth - 600) / 45) ** 2)
    spec = segyio.spec()
    spec.format, spec.tracecount, spec.samples = 1, len(x), depth[0]
    with segyio.create(CONFIGS / "speeds.sgy", spec) as file:
        file.text[0] = segyio.tools.create_text_header({1: "The speeds of dgwave's example `survey`, in m/s"})
        file.bin.update(hdt=1000 * spacing, mfeet=1)
        for number, trace in enumerate(speeds):
            file.header[number] = {segyio.su.cdpx: spacing * number, segyio.su.scalco: 1}
            file.trace[number] = trace.astype("f4")


if __name__ == "__main__":
    write_terrain()
    write_speeds()
