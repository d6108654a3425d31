"""One self-contained HTML page for a run or a sweep."""

import sys
import warnings
from pathlib import Path

from ..errors import InputError
from ..stored import AnyPath, is_sweep


def report(directory: AnyPath, output: AnyPath | None = None) -> Path:
    """Writes the page, by default as report.html in the directory, and gives its path."""
    # matplotlib takes a second to import, which only a report should cost.
    from .page import plot_style
    from .run_page import run_page
    from .sweep_page import sweep_page

    path = Path(directory).resolve()
    file = Path(output or path / "report.html")
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{file} is no name for a web page. End it with .html.")
    with plot_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        page = sweep_page(path) if is_sweep(path) else run_page(path)
    try:
        file.write_text(page.html(), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}. Name another file with --output.") from error
    return file


def main(directory: str, output: str) -> int:
    """What `dgwave report` runs."""
    try:
        print(f"Open {report(directory, output)} in a browser.")
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return 0
