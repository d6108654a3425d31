"""Mesh files as they come."""

import random
import re

import pytest
from driver import AIR, misfit, needs_gmsh, ricker, shared, small_case

CUBE = """SetFactory("OpenCASCADE");
DefineConstant[width = 1];
Box(1) = {0, 0, 0, width, 1, 1};
MeshSize{ PointsOf{ Volume{1}; } } = 0.45;
"""
GROUPS = 'Physical Volume("air", 7) = {1};\nPhysical Surface("door", 3) = {2};\n'


def on(file, dim=3, **mesh):
    return small_case(dim, mesh={"file": str(file), **mesh})


def msh(points, elements):
    """MSH 2.2 text; an element is (group, node numbers from 1)."""
    types = {2: 1, 3: 2, 4: 4}
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", len(points)]
    lines += [f"{i} {x} {y} {z}" for i, (x, y, z) in enumerate(points, 1)]
    lines += ["$EndNodes", "$Elements", len(elements)]
    lines += [
        f"{i} {types[len(nodes)]} 2 {group} 1 " + " ".join(map(str, nodes))
        for i, (group, nodes) in enumerate(elements, 1)
    ]
    return "\n".join(map(str, [*lines, "$EndElements", ""]))


def fan(centre=(0.5, 0.5, 0), groups=(1, 1, 1, 1), extra=()):
    """The unit square as four triangles."""
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), centre]
    return msh(points, [(group, (i + 1, (i + 1) % 4 + 1, 5)) for i, group in enumerate(groups)] + list(extra))


@needs_gmsh
@pytest.mark.heavy
def test_every_format_gives_the_same_traces(dg):
    dg.write("cube.geo", CUBE + GROUPS + 'Physical Volume("all", 9) = {1};\n')
    dg.gmsh("-3", "cube.geo", "-bin", "-o", "first.msh")
    names = ["first.msh"]
    for version in ("msh22", "msh41"):
        for extra in ([], ["-bin"], ["-part", "3"], ["-part", "3", "-part_ghosts", "-bin"]):
            names.append(version + "".join(extra) + ".msh")
            dg.gmsh("-3", "cube.geo", "-format", version, *extra, "-o", names[-1])
        text = (dg.folder / f"{version}.msh").read_text()
        names.append(dg.write(f"{version} crlf é.MSH", "\ufeff\r\n" + text.replace("\n", "\r\n")).name)

    def shuffle(match):
        return match[1] + " ".join(random.Random(match[0]).sample(match[2].split(), 4))

    mixed = re.sub(r"^(\d+ 4 2 \d+ \d+ )(.*)$", shuffle, (dg.folder / "msh22.msh").read_text(), flags=re.M)
    names.append(dg.write("mixed.msh", mixed).name)
    changes = {"materials": {"air": AIR}, "boundaries": {"default": "rigid", "door": "absorbing"}}
    # Partitioning renumbers the nodes, which can move the automatic step.
    results = {name: dg.run(on(name) | changes, "--set", "time.step=2e-4") for name in names}
    for name, result in results.items():
        assert result.summary["measure"] == pytest.approx(1), name
        assert misfit(result.trace()["p"], results["first.msh"].trace()["p"]) < 1e-10, name
    # A script's mesh is repaired, so it differs by the error of the method.
    script = dg.run(on("cube.geo") | changes, "--set", "time.step=2e-4")
    assert misfit(script.trace()["p"], results["first.msh"].trace()["p"]) < 2e-3


@needs_gmsh
@pytest.mark.parametrize(("extension", "scale"), [("step", 1000), ("brep", 1)])
def test_cad_files(dg, extension, scale):
    # OpenCASCADE declares a STEP file's unit as millimetres.
    dg.write(
        "make.geo", f'SetFactory("OpenCASCADE");\nBox(1) = {{0, 0, 0, 2000, 1000, 1000}};\nSave "a.{extension}";\n'
    )
    dg.gmsh("make.geo", "-parse_and_exit")
    dg.write(f"a.{extension}.opt", 'SystemCall "touch ran";\n')
    found = dg.check(
        on(f"a.{extension}", size=0.5, scale=scale / 1000) | {"boundaries": {"default": "rigid", "2": "soft"}}
    )
    assert found["measure"] == pytest.approx(2)
    assert [group["condition"] for group in found["boundaries"]].count("soft") == 1
    assert not (dg.folder / "ran").exists()


@pytest.mark.heavy
def test_geometry_takes_parameters_size_and_scale(dg):
    dg.write("cube.geo", CUBE)
    assert dg.check(on("cube.geo", parameters={"width": 2.5}))["measure"] == pytest.approx(2.5)
    coarse, fine = (dg.check(on("cube.geo", scale=2, size=size)) for size in (0.9, 0.3))
    assert coarse["measure"] == pytest.approx(8)
    assert 0.5 < fine["elements"] / (4.5 * 8 / 0.3**3) < 2
    assert coarse["elements"] < fine["elements"] / 4


def test_parameters_that_would_do_nothing_are_refused(dg):
    dg.write("sizes.geo", "height = 3;\nIf (!Exists(depth))\n depth = 1;\nEndIf\n// breadth\n")
    dg.write("cube.geo", 'Include "sizes.geo";\n' + CUBE)
    assert dg.check(on("cube.geo", parameters={"depth": -2}))["measure"] == pytest.approx(1)
    dg.refuses(on("cube.geo", parameters={"breadth": 2}), "mesh.parameters.breadth", "has no parameter")
    dg.refuses(on("cube.geo", parameters={"height": 2}), "mesh.parameters.height", "overwrites")
    dg.write("a.msh", fan())
    dg.refuses(on("a.msh", 2, parameters={"width": 2}), "only a .geo")
    dg.refuses(on("a.msh", 2, size=2), "mesh.size", "already a mesh")


def test_a_msh_file_never_runs_as_a_script(dg):
    script = f'SystemCall "touch {dg.folder}/ran";\n'
    dg.write("script.msh", script)
    dg.refuses(on("script.msh"), "not a Gmsh mesh")
    dg.write("good.msh", fan() + script)
    dg.write("good.msh.opt", script)
    assert dg.check(on("good.msh", 2))["elements"] == 4
    assert not (dg.folder / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "phrases"),
    [
        ("a.msh", "", ["it is empty"]),
        ("a.msh", "version https://git-lfs.github.com/spec/v1\n", ["Git LFS"]),
        ("a.msh", fan()[:-20], ["truncated"]),
        ("a.msh", fan().replace("4 1 5\n", "4 1 99\n"), ["Gmsh could not read"]),
        ("a.msh", "$MeshFormat\r\n4.1 1 8\r\n", ["line endings"]),
        ("a.msh", fan((0.5, 0, 0)), ["element 1 at (0.5, 0)", "flat"]),
        ("a.msh", fan((0.5, -0.2, 0)), ["element 1 at", "tangled"]),
        ("a.msh", fan(("nan", 0.5, 0)), ["element 1", "nan"]),
        ("a.msh", fan((0.5, 0.5, 0.3)), ["no volume elements", "Physical Volume"]),
        ("a.msh", fan(extra=[(4, (1, 3))]), ["not faces of any"]),
        ("a.dat", fan(), ["must end in .msh"]),
        ("a.geo", CUBE + "Exit;\n", ["Exit;"]),
        ("a.geo", CUBE + "Box(2) = {0, 0;\n", ["a.geo", "line 5"]),
        ("a.geo", "Point(1) = {0, 0, 0};\n", ["no volume and no surface"]),
        ("a.step", "not CAD\n", ["a.step"]),
    ],
)
def test_bad_mesh_files(dg, name, content, phrases):
    dg.write(name, content)
    dg.refuses(on(name, 2), "case_in.yaml:", *phrases)


def test_missing_files_and_directories(dg):
    dg.refuses(on("none.msh"), "mesh.file", "No such file")
    (dg.folder / "d.msh").mkdir()
    dg.refuses(on("d.msh"), "a directory")


@needs_gmsh
def test_incomplete_meshes(dg):
    dg.write("skin.geo", CUBE + 'Physical Surface("door") = {5};\n')
    dg.gmsh("-3", "skin.geo", "-o", "skin.msh")
    dg.refuses(on("skin.msh"), "no volume elements", "physical group")
    dg.write("cube.geo", CUBE + GROUPS)
    for extra in ([], ["-bin"]):
        dg.gmsh("-3", "cube.geo", "-part", "2", "-part_split", *extra, "-o", "split.msh")
        dg.refuses(on("split_1.msh"), "one of 2 partitions")


def test_msh2_groups_belong_to_elements_not_entities(dg):
    dg.write("a.msh", fan(groups=(1, 2, 2, 2)))
    case = on("a.msh", 2) | {"materials": {"1": AIR, "2": {"density": 5, "speed": 400}}}
    assert [(region["number"], region["elements"]) for region in dg.check(case)["regions"]] == [(1, 1), (2, 3)]


def test_a_point_on_an_interface_belongs_to_the_lowest_region(dg):
    dg.write("a.msh", fan(groups=(2, 1, 2, 2)))
    case = on("a.msh", 2) | {
        "initial": {"vy": "x - 0.5 > abs(y - 0.5) ? 1 : 2"},
        "receivers": [{"name": "a", "position": [0.5, 0.5]}],
    }
    assert dg.run(case).trace()["vy"][0] == pytest.approx(1)


def test_groups_must_exist_agree_and_cover_the_mesh(dg):
    dg.write("cube.geo", CUBE + GROUPS + 'Physical Surface("east") = {2};\n')
    case = on("cube.geo")
    dg.refuses(case | {"materials": {"aire": AIR}}, "materials.aire", "Did you mean 'air'?")
    dg.refuses(case | {"materials": {}}, "in 'air', have no material")
    dg.refuses(case | {"boundaries": {"air": "rigid"}}, "that is a region", "Valid: door, east, default")
    dg.refuses(
        case | {"boundaries": {"door": "rigid"}}, "boundary faces, in no physical group, have no condition; one is at ("
    )
    dg.refuses(case | {"boundaries": {"default": "rigid", "door": "soft", "east": "absorbing"}}, "overlap")
    dg.refuses(case | {"boundaries": {"default": "rigid", "door": "soft", "3": "rigid"}}, "the same group")
    found = dg.check(
        case | {"materials": {"7": AIR}, "boundaries": {"Default": "rigid", "DOOR": "Soft", "east": "soft"}}
    )
    assert [group["condition"] for group in found["boundaries"]] == ["soft", "soft", "rigid"]


@pytest.mark.parametrize("second", ["1, 0, 0, 1, 1, 1", "1, 0.2, 0.3, 1, 0.5, 0.5", "0.7, 0.2, 0.3, 1, 0.5, 0.5"])
def test_volumes_that_were_never_fused(dg, second):
    dg.write("two.geo", CUBE + f"Box(2) = {{{second}}};\n")
    dg.refuses(on("two.geo", size=0.5), "crack", "BooleanFragments")


def test_a_sliver_is_named_with_its_cost(dg):
    dg.write("a.msh", fan((0.5, 1e-4, 0)))
    (warning,) = dg.check(on("a.msh", 2) | {"order": 6})["warnings"]
    assert int(re.search(r"element 1 at .* divides the time step by (\d+): the run needs \d+ steps", warning)[1]) > 1000


@pytest.mark.heavy
def test_a_room_drawn_in_millimetres(dg):
    dg.write("mm.geo", 'SetFactory("OpenCASCADE");\nBox(1) = {0, 0, 0, 5000, 4000, 3000};\n')
    assert re.search(r"\(5000, 4000, 3000\) m.* 1 step.*scale: 0.001", dg.check(on("mm.geo"))["warnings"][0])
    dg.refuses(on("mm.geo", size=0.5), "mesh.size", "scale: 0.001")
    found = dg.check(on("mm.geo", scale=0.001, size=0.8) | {"order": 8})
    assert (found["measure"], found["warnings"]) == (pytest.approx(60), [])


def test_a_band_that_the_mesh_cannot_resolve(dg):
    for signal in (ricker(2000), {"type": "expression", "value": "sin(2*pi*5000*t) * t"}):
        found = dg.check(small_case(sources=[{"type": "monopole", "position": [0.5] * 3, "signal": signal}]))
        assert re.search(
            rf"reaches 5\d\d\d Hz.* only {found['resolved_frequency']:.4g} Hz.* needs edges of 0.03",
            found["warnings"][0],
        )


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("libp_squareTri", 4),
        ("meshio_insulated-4.1", 27.85436398),
        ("mfem_t1", 0.03),
        ("skfem_oriented_squares", 1),
        ("semba_3D_TF_Beam", 8),
        ("libp_cubeTet", "150 triangles"),
        ("libp_cubeHex", 8),
        ("meshio_lfs_insulated-4.1", "Git LFS"),
        ("mfem_periodic-annulus-sector", 1.570795188),
        ("mfem_t1.bin", "binary MSH 4.0"),
        pytest.param("skfem_quadratic_sphere_tet", 0.5235186377, marks=pytest.mark.heavy),
        ("semba_1D_IntBdr_Line", "one-dimensional"),
    ],
)
def test_other_projects_meshes(dg, name, outcome):
    case = on(shared(f"meshes/{name}.msh")) | {
        "sources": [],
        "receivers": [],
        "initial": {"p": "sin(9*x + y)"},
        "time": {"end": 1e-3},
    }
    if isinstance(outcome, str):
        dg.refuses(case, outcome)
    else:
        result = dg.run(case)
        assert result.summary["measure"] == pytest.approx(outcome, rel=1e-9)
        assert result.energy[-1] < result.energy[0]


@pytest.mark.heavy
def test_a_real_room(anywhere):
    case = {
        "mesh": {"file": str(shared("reference/public/room_edg_scenario1/scenario1_coarse.msh"))},
        "materials": {"1": {"density": 1.213, "speed": 343}},
        "boundaries": {"11": "rigid", "13": "absorbing", "14": "rigid"},
        "initial": {"p": "exp(-log(2) * ((x-3.04)^2 + (y-2.59)^2 + (z-1.62)^2) / 0.471^2)"},
        "receivers": [{"name": "a", "position": [4.26, 1.76, 1.62]}],
        "time": {"end": 0.004},
    }
    result = anywhere.run(case)
    assert result.summary["measure"] == pytest.approx(88.84, abs=0.01)
    # Until the first echo, d'Alembert's spherical wave.
    r, trace = (1.22**2 + 0.83**2) ** 0.5, result.trace()
    direct = sum(x * 2 ** -((x / 0.471) ** 2) for x in (r - 343 * trace["t"], r + 343 * trace["t"])) / (2 * r)
    assert misfit(trace["p"], direct) < 1e-2
