"""Surface models, as lists of (material, triangle), with the faults of a modeller's file and in its formats."""

import base64
import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation

SIZE = np.array([4.0, 3.0, 2.5])


def polygon(material, *corners):
    corners = np.array(corners, float)
    return [(material, corners[[0, i, i + 1]]) for i in range(1, len(corners) - 1)]


def rectangle(material, low, high):
    """Across the axis on which the two corners agree."""
    one, other = np.diag(np.subtract(high, low))[np.not_equal(high, low)]
    return polygon(material, low, low + one, high, low + other)


def block(materials, low, high):
    """One material, or one for each of xmin, xmax ... zmax."""
    sides = []
    for side, material in enumerate([materials] * 6 if isinstance(materials, str) else materials):
        ends = np.array([low, high], float)
        ends[:, side // 2] = ends[side % 2, side // 2]
        sides += rectangle(material, *ends) if material else []
    return sides


def shoebox(size=SIZE):
    return block(["wall"] * 4 + ["floor", "ceiling"], [0, 0, 0], size)


def furnished():
    """A cupboard, a rug drawn on the floor, a slanted sheet and a thin table top."""
    return (
        shoebox()
        + block("cupboard", [3.3, 0, 0], [4, 1.2, 1.7])
        + rectangle("rug", [0.6, 0.7, 0], [2.1, 2.3, 0])
        + polygon("screen", [2.2, 2.0, 0.4], [3.1, 2.6, 0.4], [3.1, 2.6, 1.9], [2.2, 2.0, 1.9])
        + block("table", [0.9, 1.0, 0.72], [1.9, 1.8, 0.75])
    )


def column(material, centre, radius, height, sides):
    turns = 2 * np.pi * np.arange(sides + 1) / sides
    rim = np.c_[centre[0] + radius * np.cos(turns), centre[1] + radius * np.sin(turns), 0 * turns]
    up = [0, 0, height]
    return [each for a, b in zip(rim[:-1], rim[1:], strict=True) for each in polygon(material, a, b, b + up, a + up)]


def dirtied(soup, seed, gap=0.004):
    """T-junctions, gaps, flipped, doubled and zero-area faces, in any order."""
    random = np.random.default_rng(seed)
    for _ in range(2):
        pieces = []
        for material, corners in soup:
            a, b, c = np.roll(corners, random.integers(3), 0)
            split = a + random.uniform(0.05, 0.95) * (b - a)
            halves = [[a, split, c], [split, b, c]] if random.random() < 0.6 else [[a, b, c]]
            pieces += [(material, np.array(each)) for each in halves]
        soup = pieces
    soup = [(name, (each + random.uniform(-gap, gap, (3, 3)))[:: random.choice([1, -1])]) for name, each in soup]
    soup += soup[::7] + [(name, each[[0, 1, 1]]) for name, each in soup[::9]]
    return [soup[i] for i in random.permutation(len(soup))]


def turn(seed):
    return Rotation.random(random_state=seed).as_matrix()


def moved(soup, matrix, shift=0):
    return [(material, corners @ np.transpose(matrix) + shift) for material, corners in soup]


def grouped(soup):
    return {name: np.array([corners for own, corners in soup if own == name]) for name in dict(soup)}


def rows(form, values):
    return "".join(form % tuple(each) for each in values)


def obj(soup, by="usemtl"):
    return "".join(f"{by} {name}\n" + rows("v %.9g %.9g %.9g\n", each) + "f -3 -2 -1\n" for name, each in soup)


def stl(soup):
    facet = "facet normal 0 0 0\nouter loop\n" + "vertex %.9g %.9g %.9g\n" * 3 + "endloop\nendfacet\n"
    return "".join(
        f"solid {name}\n{rows(facet, each.reshape(-1, 9))}endsolid {name}\n" for name, each in grouped(soup).items()
    )


def binary_stl(soup):
    facets = (struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for _, corners in soup)
    return bytes(80) + struct.pack("<I", len(soup)) + b"".join(facets)


def ply(soup):
    header = f"ply\nformat ascii 1.0\nelement vertex {3 * len(soup)}\n" + rows("property float %s\n", "xyz")
    header += f"element face {len(soup)}\nproperty list uchar int vertex_indices\nend_header\n"
    points = np.concatenate([corners for _, corners in soup])
    return header + rows("%.9g %.9g %.9g\n", points) + rows("3 %d %d %d\n", np.arange(len(points)).reshape(-1, 3))


def gltf(soup, binary=False):
    """Drawn at half the size and 1 m lower, which its nodes undo."""
    data, tree = b"", {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]}
    tree["nodes"] = [{"translation": [0, 0, 1], "children": [1]}, {"scale": [2, 2, 2], "mesh": 0}]
    tree |= {"materials": [], "bufferViews": [], "accessors": [], "meshes": [{"primitives": []}]}
    for number, (name, corners) in enumerate(grouped(soup).items()):
        points = ((corners.reshape(-1, 3) - [0, 0, 1]) / 2).astype("<f4")
        tree["materials"].append({"name": name})
        tree["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": points.nbytes})
        tree["accessors"].append({"bufferView": number, "componentType": 5126, "count": len(points), "type": "VEC3"})
        tree["meshes"][0]["primitives"].append({"attributes": {"POSITION": number}, "material": number})
        data += points.tobytes()
    tree["buffers"] = [{"byteLength": len(data)}]
    if not binary:
        tree["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        return json.dumps(tree)
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def dae(soup):
    """In inches, with z up, as SketchUp writes it."""
    effects = materials = shapes = nodes = ""
    for name, corners in grouped(soup).items():
        count = 3 * len(corners)
        effects += (
            f'<effect id="e{name}"><profile_COMMON><technique sid="c"><lambert/></technique></profile_COMMON></effect>'
        )
        materials += f'<material id="m{name}" name="{name}"><instance_effect url="#e{name}"/></material>'
        shapes += (
            f'<geometry id="g{name}"><mesh><source id="s{name}"><float_array id="a{name}" count="{3 * count}">'
            f"{rows('%.9g %.9g %.9g ', corners.reshape(-1, 3) / 0.0254)}</float_array><technique_common>"
            f'<accessor count="{count}" source="#a{name}" stride="3">'
            + rows('<param name="%s" type="float"/>', "XYZ")
            + f'</accessor></technique_common></source><vertices id="v{name}">'
            f'<input semantic="POSITION" source="#s{name}"/></vertices>'
            f'<triangles count="{len(corners)}" material="own">'
            f'<input offset="0" semantic="VERTEX" source="#v{name}"/><p>{" ".join(map(str, range(count)))}</p>'
            "</triangles></mesh></geometry>"
        )
        nodes += (
            f'<node><instance_geometry url="#g{name}"><bind_material><technique_common><instance_material symbol="own" '
            f'target="#m{name}"/></technique_common></bind_material></instance_geometry></node>'
        )
    return (
        '<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>'
        f'<unit meter="0.0254" name="inch"/><up_axis>Z_UP</up_axis></asset><library_effects>{effects}</library_effects>'
        f"<library_materials>{materials}</library_materials><library_geometries>{shapes}</library_geometries>"
        f'<library_visual_scenes><visual_scene id="all">{nodes}</visual_scene></library_visual_scenes>'
        '<scene><instance_visual_scene url="#all"/></scene></COLLADA>'
    )


def dxf(soup):
    corner = "1%d\n%.9g\n2%d\n%.9g\n3%d\n%.9g\n"
    faces = "".join(
        f"0\n3DFACE\n8\n{name}\n" + rows(corner, [(i, x, i, y, i, z) for i, (x, y, z) in enumerate(each[[0, 1, 2, 2]])])
        for name, each in soup
    )
    return f"0\nSECTION\n2\nENTITIES\n{faces}0\nENDSEC\n0\nEOF\n"


def ac(soup):
    names = list(dict(soup))
    text = "AC3Db\n" + "".join(
        f'MATERIAL "{name}" rgb 1 1 1 amb 1 1 1 emis 0 0 0 spec 0 0 0 shi 0 trans 0\n' for name in names
    )
    text += f"OBJECT world\nkids 1\nOBJECT poly\nnumvert {3 * len(soup)}\n"
    text += rows("%.9g %.9g %.9g\n", np.concatenate([corners for _, corners in soup])) + f"numsurf {len(soup)}\n"
    surfaces = [(names.index(name), 3 * i, 3 * i + 1, 3 * i + 2) for i, (name, _) in enumerate(soup)]
    return text + rows("SURF 0x10\nmat %d\nrefs 3\n%d 0 0\n%d 0 0\n%d 0 0\n", surfaces) + "kids 0\n"


def three_ds(soup):
    def chunk(kind, *parts):
        return struct.pack("<HI", kind, 6 + sum(map(len, parts))) + b"".join(parts)

    parts = []
    for name, corners in grouped(soup).items():
        title, count = name.encode() + b"\0", len(corners)
        faces = np.c_[np.arange(3 * count).reshape(-1, 3), np.zeros(count)].astype("<u2").tobytes()
        material = chunk(0x4130, title, struct.pack("<H", count), np.arange(count, dtype="<u2").tobytes())
        points = chunk(0x4110, struct.pack("<H", 3 * count), corners.astype("<f4").tobytes())
        shape = chunk(0x4100, points, chunk(0x4120, struct.pack("<H", count), faces, material))
        parts += [chunk(0xAFFF, chunk(0xA000, title)), chunk(0x4000, title, shape)]
    return chunk(0x4D4D, chunk(0x3D3D, *parts))


FORMATS = {
    "room.obj": obj,
    "objects.OBJ": lambda soup: obj(soup, "o").replace("\n", "\r\n"),
    "room.stl": stl,
    "plain.stl": binary_stl,
    "plain.ply": ply,
    "room.gltf": gltf,
    "room.glb": lambda soup: gltf(soup, True),
    "room.dae": dae,
    "room.dxf": dxf,
    "room.ac": ac,
    "room.3ds": three_ds,
}
