"""What a consultant reports of a room, tables of materials, and calibration."""

import csv

import dgwave
import numpy as np
import pytest
import soups
from driver import AIR, C, box, long_test
from scipy import signal
from test_rooms import SEAT, SIZE, SOURCE, hall, wav

pytestmark = pytest.mark.filterwarnings("ignore:Chunk")  # libsndfile pads its header
TABLE = {"xmin": [0.1, 0.2, 0.4], "heavy curtain": [0.3, 0.35, 0.5]}


def table_in(result, name="metrics"):
    with (result.directory / "room" / f"{name}.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {key: np.array([float(row[key] or "nan") for row in rows]) for key in rows[0] if key != "receiver"}


@pytest.mark.heavy
def test_the_figures_of_one_echo(anywhere):
    """In the open before a rigid wall, which sends the sound back from the side, 30 ms late."""
    source, seat, image = np.array([0, 6.0]), np.array([1.8, 6.0]), np.array([0, -6.0])
    case = hall(
        {"max_frequency": 360},
        order=9,
        mesh=box([4, 8], [7, 9], [-2, 0]) | {"shape": "hex"},
        boundaries={"ymin": "rigid"},
        pml={"thickness": 0.5, "sides": ["xmin", "xmax", "ymax"]},
        sources=[{"type": "monopole", "position": source.tolist()}],
        receivers=[{"name": "a", "position": seat.tolist()}],
        time={"end": 0.2},
    )
    found = {key: values[-1] for key, values in table_in(anywhere.run(case)).items()}
    near, far = np.linalg.norm(seat - source), np.linalg.norm(seat - image)
    echo = near / (near + far)
    assert found["G"] == pytest.approx(10 * np.log10(10 / near + 10 / far), abs=0.1)
    assert found["Ts"] == pytest.approx(echo * (far - near) / C, abs=3e-4)
    assert found["LF"] == pytest.approx(echo * (12 / far) ** 2, abs=0.005)


@pytest.mark.heavy
def test_the_figures_of_a_hall_and_their_averages(dg):
    result = dg.run(hall())
    found, averages = table_in(result), table_in(result, "averages")
    assert found["C50"] == pytest.approx(10 * np.log10(found["D50"] / (1 - found["D50"])), abs=1e-3)
    for name, values in averages.items():
        assert values == pytest.approx(np.nanmean(found[name].reshape(2, -1), 0), rel=1e-3, nan_ok=True)
    rate, response = wav(result)
    band = signal.butter(3, 10**2.1 * 10 ** np.array([-0.15, 0.15]), "band", fs=rate, output="sos")
    energy, unit = (np.sum(signal.sosfilt(band, each) ** 2) for each in (response, signal.unit_impulse(rate)))
    assert found["G"][1] == pytest.approx(10 * np.log10(10 * energy / unit), abs=0.02)


def seminar_room(dg, ceiling, rest, furnished):
    size, soup = np.array([7.6, 6.2, 3.25]), []
    cell = size / [9, 7, 4]
    if furnished:  # cupboards and tables, which keep to the bricks' grid
        for x, y, height in ((0, 1, 2), (3, 0, 3), (8, 4, 2), (5, 6, 2), (1, 6, 3), (8, 0, 1)):
            soup += soups.block("wall", cell * [x, y, 0], cell * [x + 1, y + 1, height])
        for x, y in ((2, 2), (4, 4), (6, 1)):
            soup += soups.rectangle("wall", cell * [x, y, 1], cell * [x + 1, y + 2, 1])
    dg.write("room.obj", soups.obj(soups.shoebox(size) + soup))
    seats = np.random.default_rng(1).uniform([1, 1, 1.1], [6.5, 5, 2], (12, 3))
    return {
        "precision": "single",
        "order": 7,
        "mesh": {"file": "room.obj", "size": 0.9, "shape": "mixed"},
        "materials": {"default": AIR},
        "boundaries": {"default": {"type": "impedance"} | rest, "ceiling": {"type": "impedance"} | ceiling},
        "sources": [{"type": "monopole", "position": [6.3, 2.1, 1.5]}],
        "receivers": [{"name": f"s{i}", "position": seat.tolist()} for i, seat in enumerate(seats)],
        "time": {"decay": 36, "end": 2.5},
        "output": {"room": {"max_frequency": 360, "rate": 4000}},
    }


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("ceiling", "rest", "furnished", "low", "high"),
    [
        ({"absorption": 0.2}, {"absorption": 0.2}, False, 0.85, 1.15),
        ({"value": 13400}, {"value": 13400}, False, 0.85, 1.15),
        ({"absorption": 0.2}, {"absorption": 0.2}, True, 0.85, 1.15),
        ({"absorption": 0.5}, {"absorption": 0.1}, False, 1.2, 2),
        ({"absorption": 0.5}, {"absorption": 0.1}, True, 0.85, 1.2),
    ],
)
def test_eyrings_time_needs_even_absorption_or_scatterers(
    anywhere, ceiling, rest, furnished, low, high, record_property
):
    long_test()
    case = seminar_room(anywhere, ceiling, rest, furnished)
    eyring = np.array([band["eyring"] for band in anywhere.check(case)["reverberation"]])
    ratios = table_in(anywhere.run(case), "averages")["T20"] / eyring
    for band, ratio in zip((63, 125, 250), ratios, strict=True):
        record_property(f"T20 over Eyring's at {band} Hz", float(ratio))
    assert low < ratios[-1] < high


def test_check_gives_sabines_and_eyrings_times(dg):
    walls = {"default": {"type": "impedance", "absorption": 0.1}, "zmax": {"type": "impedance", "absorption": 0.6}}
    case = hall(mesh=box(SIZE, [2, 2, 2]), boundaries=walls | {"zmin": "rigid"})
    case |= {"sources": [{"type": "monopole", "position": SOURCE}], "receivers": [{"name": "a", "position": SEAT}]}
    area, floor = 2 * (2.4 * 2 + 2.4 * 1.6 + 2 * 1.6), 2.4 * 2
    mean, factor = (0.6 * floor + 0.1 * (area - 2 * floor)) / area, 24 * np.log(10) * np.prod(SIZE) / C / area
    expected = {"band": 125, "mean_absorption": mean, "sabine": factor / mean, "eyring": -factor / np.log(1 - mean)}
    assert dg.check(case)["reverberation"][-1] == pytest.approx(expected, rel=2e-3)
    assert "Eyring (s)" in dg.call("check", dg.case(case)).stdout


@pytest.mark.parametrize(
    "text",
    [
        "material,63,125,250\nxmin,0.1,0.2,0.4\nheavy curtain,0.3,0.35,0.5\n",
        "\ufeffAbsorption, from the sheets\r\n\r\nNo;Material;63 Hz;125 Hz;0,25 kHz;NRC\r\nFloors\r\n"
        "1;XMIN;0,1;0,2;0,4;0,3\r\n;;;\r\n2;Heavy_curtain;0,3;0,35;0,5;0,4\r\n",
        '\t63\t125\t250\tSource\nxmin\t.1\t.2\t.4\tours\n"heavy curtain"\t0.3\t0.35\t0.5\n',
        "material,α63,α125,α250\nxmin,10%,20%,40 %\nheavy curtain,0.3,0.35,0.5\n",
        'material,63,125,250,"1,000",4.000\nxmin,0.1,0.2,0.4,,\nheavy curtain,0.3,0.35,0.5,,\n',
        "# name 63 125 250\nxmin 0.1 0.2 0.4\nheavy curtain   0.3 0.35 0.5\n",
        "Title\nfrequency (Hz),xmin,heavy curtain\n63,0.1,0.3\n125,0.2,0.35\n250,0.4,0.5\n",
    ],
)
def test_a_table_of_materials_as_people_write_it(dg, text):
    wall = {"type": "impedance", "file": dg.write("all.csv", text).name}
    walls = {"default": wall, "xmax": wall | {"material": "Heavy curtain"}, "ymin": "rigid", "ymax": "rigid"}
    found = {each["group"].lower(): each["rows"] for each in dg.check(hall(boundaries=walls))["impedance_walls"]}
    for group, name in (("xmin", "xmin"), ("xmax", "heavy curtain")):
        assert [(row["frequency"], row["table"]) for row in found[group]] == list(
            zip([63, 125, 250], TABLE[name], strict=True)
        )


@pytest.mark.parametrize("text", ["63,125\n0.1,0.2\n", "frequency;63;125\nabsorption;0,1;0,2\n"])
def test_one_material_in_a_row(dg, text):
    case = hall(boundaries={"default": {"type": "impedance", "file": dg.write("one.csv", text).name}})
    assert [row["table"] for row in dg.check(case)["impedance_walls"][0]["rows"]] == [0.1, 0.2]


def test_bands_with_thousands_twice_or_off_the_series(dg):
    def case(text):
        return hall(boundaries={"default": {"type": "impedance", "file": dg.write("one.csv", text).name}})

    rows = dg.check(case("name;250;500;1.000\ndefault;0,1;0,2;0,3\n"))["impedance_walls"][0]["rows"]
    assert [row["frequency"] for row in rows] == [250, 500, 1000]
    rows = dg.check(case("frequency,absorption\n250,0.800\n500,1.000\n"))["impedance_walls"][0]["rows"]
    assert [row["frequency"] for row in rows] == [250, 500]
    dg.refuses(case("name,63,125,63,125\nwood,0.1,0.2,0.5,0.5\n"), "63 Hz is listed twice")
    dg.refuses(case("name,63,125,180\nwood,0.1,0.2,0.5\n"), "'180' is not the centre")


@pytest.mark.parametrize(
    ("rows", "more", "phrase"),
    [
        ("xmin,0.1,0.2\nwood,0.1,0.1\n", {}, "'xmax', 'ymin', 'ymax', have no condition"),
        ("xmin,0.1,0.2\nwood,0.1,0.1\n", {"material": "wod"}, "Did you mean 'wood'"),
        ("xmin,10,20\n", {}, "all.csv:2: the absorption 10 is not a fraction"),
        ("xmin,0,1,0,2\n", {}, "all.csv:2: the row has more cells"),
        ("xmin,0.1,lots\n", {}, "'lots' is not a coefficient"),
        ("xmin,0.1,0.2\nXmin,0.3,0.2\n", {}, "twice"),
    ],
)
def test_bad_tables(dg, rows, more, phrase):
    wall = {"type": "impedance", "file": dg.write("all.csv", "material,63,125\n" + rows).name}
    dg.refuses(hall(boundaries={"default": wall | more}), phrase)


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore::UserWarning")  # of figures that it does not need
def test_calibration_finds_the_measured_times(dg):
    case = hall(order=5, mesh=box([7.3, 5.1], [6, 4]) | {"shape": "hex"}, time={"end": 1.3})
    true = {"63": 0.8, "125": 1.35}
    measured = dict(
        zip([63, 125], table_in(dg.run(case | {"absorption_factors": true}), "averages")["T20"], strict=True)
    )
    assert dgwave.calibrate(dg.case(case), measured, device="cpu") == pytest.approx({63: 0.8, 125: 1.35}, rel=0.06)
    with pytest.raises(dgwave.InputError, match="some of the bands"):
        dgwave.calibrate(dg.case(case), {1000: 1.0})
    dg.refuses(case | {"absorption_factors": true, "boundaries": {"default": "rigid"}}, "would do nothing")
