"""The page's parts. All text is escaped here, figures are images, and the page may run and load nothing."""

import base64
import io
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from html import escape
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure

WIDTH = 11  # of figures, in inches

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 66rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin-bottom: 0 }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #d5dae3 }
figure { margin: 1rem 0 }
img { width: 100% }
figcaption { color: #566074; font-size: 0.9em }
.table { overflow-x: auto; margin: 0.8rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { text-align: left; padding: 0.15rem 1.2rem 0.15rem 0; border-bottom: 1px solid #eceff4; vertical-align: top }
.alert { background: #fff4e0; border-left: 4px solid #e08a00; padding: 0.5rem 0.8rem }
pre { background: #f5f7fa; padding: 0.8rem; white-space: pre-wrap }
summary { cursor: pointer }
"""


def plot_style() -> AbstractContextManager[Any]:
    settings = {
        "svg.fonttype": "none",
        "svg.hashsalt": "dgwave",
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.limits": (-3, 5),
        "lines.linewidth": 1.1,
        "legend.frameon": False,
    }
    context: AbstractContextManager[Any] = matplotlib.style.context(["default", settings])
    return context


def new_figure(height: float) -> Figure:
    return Figure((WIDTH, height), layout="constrained")


def label(name: object, unit: str = "") -> str:
    """A user's name as matplotlib shows it: `$` would start a formula, and a legend drops what starts with `_`."""
    text = "".join(letter if letter.isprintable() else "?" for letter in shown(name))
    text = (text[:39] + "…" if len(text) > 40 else text).replace("$", r"\$")
    return " " * text.startswith("_") + text + (f" ({unit})" if unit else "")


def shown(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return "" if value != value else f"{value:.0f}" if value.is_integer() and abs(value) < 1e10 else f"{value:.6g}"


class Page:
    def __init__(self, title: str) -> None:
        self._title = title
        self._parts: list[str] = []

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def alert(self, text: str) -> None:
        self._parts.append(f'<p class="alert">{escape(text)}</p>')

    def listing(self, title: str, text: str) -> None:
        self._parts.append(f"<details><summary>{escape(title)}</summary><pre>{escape(text)}</pre></details>")

    def table(self, rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> None:
        def line(cells: Sequence[object], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(shown(cell))}</{tag}>" for cell in cells) + "</tr>"

        lines = [line(header, "th")] * bool(header) + [line(row, "td") for row in rows]
        self._parts.append('<div class="table"><table>' + "\n".join(lines) + "</table></div>")

    def figure(self, figure: Figure, caption: str) -> None:
        picture = io.BytesIO()
        figure.savefig(picture, format="svg", dpi=130, metadata={"Date": None})
        self._parts.append(
            f'<figure><img alt="{escape(caption)}" src="data:image/svg+xml;base64,'
            f'{base64.b64encode(picture.getvalue()).decode()}"><figcaption>{escape(caption)}</figcaption></figure>'
        )

    def html(self) -> str:
        return "\n".join(
            [
                '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
                "style-src 'unsafe-inline'\">",
                f"<title>{escape(self._title)}</title><style>{STYLE}</style></head><body>",
                f"<h1>{escape(self._title)}</h1>",
                *self._parts,
                "</body></html>\n",
            ]
        )
