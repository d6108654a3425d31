"""Shows the dgwave run that this file lies in.

paraview --state=open_in_paraview.py        or, in ParaView, File > Load State
pvbatch open_in_paraview.py picture.png     saves a picture instead
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

from paraview import servermanager, simple

HERE = Path(globals().get("__file__", "open_in_paraview.py")).resolve().parent
INTERFACE, SOURCE, RECEIVER = -1, -2, -3  # of the cell array `part` in setup.vtu
MOST_MARKERS = 5000
FAR = 20  # from the origin, in the model's own size
DRAWN_TRIANGLES = 3e6  # what subdivision may make of the cells
COMPONENTS = {1: [""], 3: ["x", "y", "z"], 6: ["xx", "yy", "zz", "xy", "yz", "xz"]}


def shift_of(setup: Any) -> list[float]:
    """Drawing is in single precision, which cannot hold a small model at map coordinates."""
    setup.UpdatePipeline()
    bounds = setup.GetDataInformation().GetBounds()
    size = math.dist(bounds[::2], bounds[1::2])
    return [-round(low, -math.floor(math.log10(size))) if abs(low) > FAR * size else 0 for low in bounds[::2]]


def moved(source: Any, shift: list[float]) -> Any:
    if not any(shift):
        return source
    transform = simple.Transform(source, registrationName="moved by {:.12g}, {:.12g}, {:.12g}".format(*shift))
    transform.Transform.Translate = shift
    transform.UpdatePipeline(simple.GetAnimationScene().AnimationTime)
    return transform


def parts_of(setup: Any, low: float, high: float, name: str) -> Any:
    return simple.Threshold(
        setup, registrationName=name, Scalars=["CELLS", "part"], LowerThreshold=low, UpperThreshold=high
    )


def show_markers(points: Any, name: str, size: float, colour: list[float]) -> None:
    count = servermanager.Fetch(points).GetNumberOfPoints()
    balls = simple.Glyph(points, registrationName=name, GlyphType="Sphere", GlyphMode="Every Nth Point")
    balls.ScaleFactor, balls.Stride = size * (1 if count < 50 else 0.4), count // MOST_MARKERS + 1
    balls.ScaleArray = ["POINTS", "No scale array"]
    simple.Show(balls, ColorArrayName=["POINTS", ""], DiffuseColor=colour)


def show_setup(setup: Any, dimension: int) -> list[float]:
    """Gives the point to slice through: the first source, or else the middle."""
    outline = parts_of(setup, INTERFACE, sys.maxsize, "walls and interfaces")
    if dimension == 3:
        surface = simple.ExtractSurface(outline, registrationName="their surface")
        outline = simple.FeatureEdges(surface, registrationName="their edges", NonManifoldEdges=1, Coloring=0)
    simple.Show(outline, ColorArrayName=["POINTS", ""], DiffuseColor=[0.15] * 3, LineWidth=2)
    bounds = setup.GetDataInformation().GetBounds()
    size = math.dist(bounds[::2], bounds[1::2])
    sources = parts_of(setup, SOURCE, SOURCE, "source points")
    show_markers(sources, "sources", size / 45, [1.0, 0.75, 0.0])
    show_markers(parts_of(setup, RECEIVER, RECEIVER, "receiver points"), "receivers", size / 70, [0.0, 0.6, 0.3])

    middle = [(bounds[2 * axis] + bounds[2 * axis + 1]) / 2 for axis in range(3)]
    found = servermanager.Fetch(sources)
    point = found.GetPoint(0) if found.GetNumberOfPoints() else middle
    return [x + 1e-6 * (centre - x) for x, centre in zip(point, middle, strict=True)]  # off a wall that it lies on


def show_fields(file: Path, summary: dict[str, Any], point: list[float], shift: list[float], view: Any) -> None:
    fields = simple.OpenDataFile(str(file))
    simple.RenameSource("fields", fields)
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    if hasattr(fields.TimestepValues, "__len__") and len(fields.TimestepValues) > 1:
        scene.AnimationTime = fields.TimestepValues[len(fields.TimestepValues) // 2]
    fields.UpdatePipeline(scene.AnimationTime)
    fields = moved(fields, shift)

    if summary["dimension"] == 2 or "snapshot_surfaces" in summary:
        triangles = summary["elements"] * summary["order"] ** 2
        level = 1 + sum(triangles * 4**more < DRAWN_TRIANGLES for more in (1, 2))
        displays = [simple.Show(fields, Representation="Surface", NonlinearSubdivisionLevel=level)]
    else:
        # The cells share no points, so showing the volume would draw every face inside it too.
        displays = []
        for name, normal in (("horizontal slice", [0, 0, 1]), ("vertical slice", [0, 1, 0])):
            cut = simple.Slice(fields, registrationName=name)
            cut.SliceType.Origin, cut.SliceType.Normal = point, normal
            displays.append(simple.Show(cut, Opacity=0.9))

    arrays = {array.GetName(): array for array in fields.PointData}
    array = next(arrays[name] for name in ("p", "E", "v", "H", "stress") if name in arrays)
    peaks = [max(map(abs, array.GetRange(component))) for component in range(array.GetNumberOfComponents())]
    for display in displays:
        simple.ColorBy(display, ("POINTS", array.GetName()))
        display.Ambient, display.Diffuse = 0.8, 0.2
    colours = simple.GetColorTransferFunction(array.GetName())
    colours.VectorMode, colours.VectorComponent = "Component", peaks.index(max(peaks))
    limit = 0.5 * max(peaks) or 1.0
    colours.RGBPoints = [-limit, 0.13, 0.35, 0.7, 0, 0.97, 0.97, 0.97, limit, 0.72, 0.1, 0.15]
    colours.ColorSpace, colours.AutomaticRescaleRangeMode = "Lab", "Never"
    displays[0].SetScalarBarVisibility(view, True)
    simple.SetActiveSource(fields)
    bar = simple.GetScalarBar(colours, view)
    bar.TitleColor = bar.LabelColor = [0, 0, 0]
    bar.ComponentTitle = COMPONENTS[len(peaks)][colours.VectorComponent]


def main() -> None:
    if not (HERE / "summary.json").exists():
        raise RuntimeError("Open this file with File > Load State, or --state: only those tell it where it lies.")
    summary = json.loads((HERE / "summary.json").read_text(encoding="utf-8"))
    view = simple.GetActiveViewOrCreate("RenderView")
    view.UseColorPaletteForBackground, view.Background, view.OrientationAxesLabelColor = 0, [1, 1, 1], [0, 0, 0]
    setup = simple.OpenDataFile(str(HERE / "setup.vtu"))
    simple.RenameSource("set-up", setup)
    shift = shift_of(setup)
    point = show_setup(moved(setup, shift), summary["dimension"])
    for file in (HERE / "fields.pvd", HERE / "fields.vtkhdf"):
        if file.exists():
            show_fields(file, summary, point, shift, view)
    picture = sys.argv[-1] if sys.argv[-1].endswith(".png") else None
    if picture:
        view.ViewSize = [1280, 800]
    simple.Render(view)  # the first one moves the camera
    if summary["dimension"] == 3:
        view.CameraFocalPoint, view.CameraPosition, view.CameraViewUp = [0, 0, 0], [-0.35, -1, 0.9], [0, 0, 1]
    else:
        view.InteractionMode = "2D"
    view.ResetCamera(True)
    view.GetActiveCamera().Zoom(0.9)
    simple.Render(view)
    if picture:
        simple.SaveScreenshot(picture, view)


main()
