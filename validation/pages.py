"""Write a page of the manual, with its marked tables and its figures regenerated."""

import io
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image
from tqdm import tqdm

DOCS = Path(__file__).parents[1] / "docs"
_TABLE_PATTERN = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

type Figures = dict[str, Callable[[], Figure]]


def write_page(
    page: Path,
    tables: dict[str, pd.DataFrame],
    figures: Figures,
    output_directory: Path,
    quick: bool = False,
) -> None:
    """Write ``page`` and its figures into ``output_directory``.

    The prose and any other tables are kept. If ``quick``, the figures are drawn at low resolution
    and without layout optimization.
    """
    text = page.read_text("utf-8")
    if missing := tables.keys() - {name for _, name, _ in _TABLE_PATTERN.findall(text)}:
        raise LookupError(f"{page} lacks the markers of these tables: {', '.join(missing)}")

    def replace_table(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        return f"{start}\n{_format_markdown(tables[name])}\n\n{end}" if name in tables else match[0]

    (output_directory / "figures").mkdir(parents=True, exist_ok=True)
    for name, make_figure in tqdm(figures.items(), "drawing", unit="figure"):
        _save_figure(make_figure(), output_directory / "figures" / f"{name}.png", quick)
    (output_directory / page.name).write_text(_TABLE_PATTERN.sub(replace_table, text), "utf-8")
    print(f"Wrote {output_directory / page.name} and its figures")


def _format_markdown(table: pd.DataFrame) -> str:
    def format_cell(cell: object) -> str:
        return format(cell, {float: ".3g", int: ","}.get(type(cell), ""))

    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(format_cell, row))} |" for row in rows)


def _save_figure(figure: Figure, path: Path, quick: bool) -> None:
    """Save ``figure`` as a PNG file with a palette, which makes it much smaller."""
    buffer = io.BytesIO()
    if quick:
        figure.set_layout_engine(None)
    figure.savefig(buffer, dpi=30 if quick else 100)
    Image.open(buffer).convert("RGB").quantize().save(path, optimize=True)
