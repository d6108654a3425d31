"""Reads the .vtu files that dgwave writes: inline base64 of LZ4 blocks, with 64-bit headers."""

import base64
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import lz4.block
import numpy as np
from numpy.typing import NDArray

from .stored import reading


def read_arrays(file: Path, names: set[str] | None = None) -> dict[str, NDArray[Any]]:
    """All, or those named; each is [tuple, component]. The pieces that several ranks wrote are joined."""
    pieces: dict[str, list[NDArray[Any]]] = {}
    points = 0  # in earlier pieces. No cells share any, so that is also the length of their connectivity
    with reading(file):
        for _, element in ElementTree.iterparse(file):
            if element.tag == "DataArray":
                if names is None or element.attrib["Name"] in names:
                    values = np.frombuffer(decoded(element.text or ""), element.attrib["type"].lower())
                    if element.attrib["Name"] in ("offsets", "connectivity"):
                        values = values + points
                    pieces.setdefault(element.attrib["Name"], []).append(
                        values.reshape(-1, int(element.get("NumberOfComponents", 1)))
                    )
                element.clear()
            elif element.tag == "Piece":
                points += int(element.attrib["NumberOfPoints"])
    return {name: np.concatenate(each) for name, each in pieces.items()}


def decoded(text: str) -> bytearray:
    # The header is encoded apart: the number of blocks, their size, the last one's size, and each one's as stored.
    text = text.strip()
    blocks, size, _ = np.frombuffer(base64.b64decode(text[:32]), "<u8").tolist()
    header_length = 4 * -(-8 * (3 + blocks) // 3)
    ends = np.cumsum(np.frombuffer(base64.b64decode(text[:header_length]), "<u8")[3:]).tolist()
    stored = memoryview(base64.b64decode(text[header_length:]))
    data = bytearray()
    for start, end in zip([0, *ends], ends, strict=False):
        try:
            data += lz4.block.decompress(stored[start:end], uncompressed_size=size)
        except lz4.block.LZ4BlockError as error:
            raise ValueError(error) from error
    return data
