"""Read the embeddings that Mercator, D-Mercator and their generators write."""

import io
import math
import os
import re
import reprlib
import warnings
import zlib
from collections.abc import Callable, Hashable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from ._core import checks, sphere
from ._core.points import Points
from ._core.types import Floats, Graph
from ._graphs.attributes import write_points

__all__ = ["read_mercator"]

# Mercator splits only at ASCII whitespace, so a name may contain a no-break space.
_FIELD_PATTERN = re.compile(r"\S+", re.ASCII)
_COLUMN_HEADER_PATTERN = re.compile(r"#+\s*vertex\b", re.IGNORECASE)
_PARAMETER_PATTERN = re.compile(
    r"#\s*-\s*(nb\.\s+vertices|beta|mu|kappa_min|radius_H|radius)(?:2|\^D\+1)?[:\s]\s*(\S+)"
)
_SUPPORTED_HEADERS = "'# Vertex Kappa Theta Hyp.Rad.' or '# Vertex Kappa Hyp.Rad Pos.1 ... Pos.d'"
_GENERATOR_COLUMNS = ["realdeg", "exp.deg"]  # the last columns of a .gen_coord file


def read_mercator(
    coordinates_path: str | os.PathLike[str],
    edges_path: str | os.PathLike[str] | None = None,
    *,
    nodetype: Callable[[str], Hashable] | None = None,
    encoding: str = "utf-8-sig",
) -> Graph:
    """Read a Mercator or D-Mercator embedding, and its edge list.

    Parameters
    ----------
    coordinates_path : str or path
        An ``.inf_coord`` file, or a ``.gen_coord`` file of the same authors'
        generators. Its dimension is read from the column names. Either path may
        name a compressed file that ends in ``.gz`` or ``.bz2``.
    edges_path : str or path, optional
        An edge list with two vertex names on each line, separated by blanks or
        tabs. Further columns, repeated edges and self-loops are ignored. Without
        it the graph has no edges. The parameters of a ``.gen_coord`` file are
        in the header of this one.
    nodetype : callable, optional
        Converts vertex names, as ``int`` does. By default they stay strings.
    encoding : str
        Of both files. The default is UTF-8, with or without a byte-order mark.

    Returns
    -------
    networkx.Graph
        Its nodes, in the order of the file, have ``radius``, ``theta`` (d = 2) or
        ``u0``, ``u1``, ... (d >= 3), and the hidden degree ``kappa``. ``G.graph``
        has ``d``, which is Mercator's D + 1, and ``zeta``; and, as far as the header
        gives them, ``T`` (one over Mercator's beta), ``R``, ``mu`` and ``kappa_min``.
        ``zeta`` is 1, or 1 / beta where the program wrote radii for that curvature:
        Mercator does for beta < 1, and the SD-model generator for beta < D.

    Raises
    ------
    ParameterError
        Naming the file, the line and the cause: a truncated file, unknown columns, a
        bad number, a repeated vertex, or an edge whose end has no coordinates.

    Warns
    -----
    UserWarning
        If a vertex lacks edges, which is the only sign of a truncated edge list, or if
        the curvature of a ``.gen_coord`` file depends on a beta that no header gives.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     coordinates_path = pathlib.Path(directory, "a.inf_coord")
    ...     edges_path = pathlib.Path(directory, "a.edge")
    ...     _ = coordinates_path.write_text('''
    ...     # Vertex  Inf.Kappa  Inf.Theta  Inf.Hyp.Rad.
    ...          LIS        8.5       0.25           3.5
    ...          FNC        1.5       0.5            7.0
    ...     ''')
    ...     _ = edges_path.write_text("LIS FNC")
    ...     G = nxh.read_mercator(coordinates_path, edges_path)
    >>> G.nodes["FNC"], list(G.edges)
    ({'kappa': 1.5, 'radius': 7.0, 'theta': 0.5}, [('LIS', 'FNC')])
    """
    if nodetype is not None and not callable(nodetype):
        raise checks.make_parameter_error("nodetype", nodetype, "None or a function such as int")
    file = _TextFile("coordinates_path", coordinates_path, encoding, nodetype or str)
    if edges_path is None:
        return _read_embedding(file, None)[0]
    edge_file = _TextFile("edges_path", edges_path, encoding, nodetype or str)
    G, min_degrees = _read_embedding(file, edge_file)
    G.add_edges_from(_parse_edges(edge_file, G))
    if incomplete_nodes := [
        node for node, min_degree in zip(G, min_degrees, strict=True) if len(G[node]) < min_degree
    ]:
        warnings.warn(
            f"{edge_file.path} lacks edges at {len(incomplete_nodes)} of the embedded vertices, "
            f"the first being {incomplete_nodes[0]!r}; is it truncated, or the edge list of "
            "another embedding?",
            stacklevel=2,
        )
    return G


@nx.utils.open_file(0, mode="rb")
def _read_text(stream: Any, path: Path, encoding: str) -> str:
    """Return the contents of a file, decompressed according to its suffix."""
    with io.TextIOWrapper(stream, encoding) as text:
        try:
            return text.read()
        except (EOFError, OSError, zlib.error) as error:
            raise checks.ParameterError(
                f"{path} is truncated, damaged or not a {path.suffix} file: {error}"
            ) from None


class _TextFile:
    """The lines of a text file, with parsers whose errors name the path and the line number."""

    def __init__(
        self, name: str, path: Any, encoding: str, nodetype: Callable[[str], Hashable]
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise checks.make_parameter_error(name, path, "a file's path")
        self.path, self.nodetype = Path(path), nodetype
        try:
            self.lines = _read_text(self.path, self.path, encoding).split("\n")
        except UnicodeDecodeError as error:
            raise self.make_error(
                error.object.count(b"\n", 0, error.start) + 1,
                f"this is not {error.encoding} text; pass the file's encoding, "
                "such as encoding='cp1252' or encoding='utf-16'. A compressed file is read "
                "only if its name ends in .gz or .bz2",
            ) from None
        except LookupError, TypeError, UnicodeError:
            raise checks.make_parameter_error(
                "encoding", encoding, f"the text encoding of {path}"
            ) from None

    def iterate_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the line number and the fields of each line that is not blank."""
        for line_number, text in enumerate(self.lines, 1):
            if text.strip():
                yield line_number, _FIELD_PATTERN.findall(text)

    def make_error(self, line_number: int, cause: str) -> checks.ParameterError:
        return checks.ParameterError(f"{self.path}, line {line_number}: {cause}")

    def make_syntax_error(
        self, line_number: int, expected: str, hint: str = ""
    ) -> checks.ParameterError:
        text = " ".join(self.lines[line_number - 1].split())
        return self.make_error(
            line_number, f"expected {expected}; got {text[:100]!r}{_make_csv_hint(text) or hint}"
        )

    def parse_number(self, line_number: int, name: str, text: str) -> float:
        if not math.isfinite(value := _parse_float(text)):
            requirement = "a finite number" + (" with a decimal point" if "," in text else "")
            raise self.make_error(
                line_number, f"{name} must be {requirement}; got {reprlib.repr(text)}"
            )
        return value

    def parse_node(self, line_number: int, name: str) -> Hashable:
        try:
            return self.nodetype(name)
        except (TypeError, ValueError) as error:
            raise self.make_error(
                line_number, f"nodetype cannot convert vertex {name!r}: {error}"
            ) from None


def _make_csv_hint(text: str) -> str:
    hint = "; separate the columns by blanks or tabs, without commas, semicolons or quotes"
    return hint if re.search('[,;"]', text) else ""


def _parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _is_comment(fields: list[str]) -> bool:
    """Return whether a row is a comment. A vertex such as ``#tag`` is followed by numbers only."""
    if not fields[0].startswith("#"):
        return False
    return (
        fields[0] == "#" or len(fields) < 4 or any(math.isnan(_parse_float(x)) for x in fields[1:])
    )


def _read_embedding(file: _TextFile, edge_file: _TextFile | None) -> tuple[Graph, Floats]:
    """Return the graph without its edges, and the minimum degree expected of each node."""
    rows = [
        (line_number, fields)
        for line_number, fields in file.iterate_rows()
        if not _is_comment(fields)
    ]
    last_line_number = len(file.lines) - (not file.lines[-1]) or 1
    if not rows:
        raise file.make_error(
            last_line_number, "the file ends before its first vertex; it is empty or truncated"
        )
    header = file.lines[: rows[0][0] - 1]
    names, parameters = _parse_column_names(file, header), _parse_parameters(file, header)
    line_numbers, table = _parse_table(file, rows, names)
    # The edge list of an inferred embedding may also have a header, but that describes the model
    # that generated the edges, and is ignored.
    if "realdeg" in table and edge_file is not None:
        comments = takewhile(lambda text: text.lstrip()[:1] in "#", edge_file.lines)
        parameters = _parse_parameters(edge_file, list(comments)) | parameters
    if (vertex_count := parameters.pop("vertices", None)) is not None:
        if vertex_count != len(rows):
            cause = "is truncated" if vertex_count > len(rows) else "has extra rows"
            raise file.make_error(
                rows[-1][0],
                f"the header announces {vertex_count:.0f} vertices and {len(rows)} follow; "
                f"the file {cause}, or its 'nb. vertices' is out of date",
            )
        # Mercator never ends a file with a digit, and a truncated number would still parse.
        if rows[-1][0] == len(file.lines) and not file.lines[-1][-1].isspace():
            raise file.make_error(
                last_line_number, "the file looks truncated; if this row is complete, add a newline"
            )
    is_rescaled = _has_rescaled_curvature(file, table, parameters.get("T"))
    points = _make_points(
        file, list(line_numbers.values()), table, parameters["T"] if is_rescaled else 1.0
    )
    if (sphere_radius := parameters.pop("radius", None)) and "mu" in parameters:
        parameters["R"] = _compute_cutoff(
            points, table["kappa"], parameters["mu"], sphere_radius, is_rescaled
        )
    name = Path(re.sub(r"\.(gz|gzip|bz2)$", "", file.path.name)).stem
    G: Graph = nx.Graph(name=name, model="mercator", **parameters)
    kappas = table["kappa"].tolist()
    G.add_nodes_from(
        (node, {"kappa": kappa}) for node, kappa in zip(line_numbers, kappas, strict=True)
    )
    write_points(G, points)
    # Mercator embeds only connected graphs, so every inferred node has at least one edge.
    return G, table.get("realdeg", np.ones(len(G)))


def _parse_column_names(file: _TextFile, header: list[str]) -> list[str]:
    """Return the names of the columns after the first, in lower case and without ``Inf.``."""
    for line_number, text in reversed(list(enumerate(header, 1))):
        if match := _COLUMN_HEADER_PATTERN.search(text):
            raw_names = text[match.end() :].lower().split()
            names = [name.removeprefix("inf.").rstrip(".") for name in raw_names]
            coordinate_names = names[:-2] if names[-2:] == _GENERATOR_COLUMNS else names
            first = 0 if "pos.0" in names else 1
            axes = [f"pos.{first + axis}" for axis in range(len(coordinate_names) - 2)]
            angular_coordinates = axes if len(axes) > 1 else ["theta"]
            if sorted(coordinate_names) != sorted(["kappa", "hyp.rad", *angular_coordinates]):
                raise file.make_syntax_error(line_number, f"the columns {_SUPPORTED_HEADERS}")
            return names
    raise file.make_syntax_error(
        len(header) + 1, f"a comment that names the columns first, {_SUPPORTED_HEADERS}"
    )


def _parse_parameters(file: _TextFile, header: list[str]) -> dict[str, Any]:
    """Return the parameters in the header, under this package's names."""
    parameters = {}
    for line_number, text in enumerate(header, 1):
        if match := _PARAMETER_PATTERN.match(text.strip()):
            name = match[1].split()[-1]
            value = file.parse_number(line_number, name, match[2])
            if value <= 0 and name in ("beta", "mu", "radius"):
                raise file.make_error(line_number, f"{name} must be > 0; got {value}")
            if name == "beta":  # an inverse temperature, not the growing models' beta
                name, value = "T", 1 / value
            parameters["R" if name == "radius_H" else name] = value
    return parameters


def _parse_table(
    file: _TextFile, rows: list[tuple[int, list[str]]], names: list[str]
) -> tuple[dict[Hashable, int], dict[str, Floats]]:
    """Return the line number of each node, and the columns by name."""
    line_numbers: dict[Hashable, int] = {}
    values = []
    for line_number, (vertex, *fields) in rows:
        fields = list(takewhile(lambda field: not field.startswith("#"), fields))
        if len(fields) != len(names):
            hint = "; is the file truncated?" if line_number == rows[-1][0] else ""
            raise file.make_syntax_error(
                line_number, f"a name without blanks and {len(names)} numbers", hint
            )
        node = file.parse_node(line_number, vertex)
        if line_numbers.setdefault(node, line_number) != line_number:
            raise file.make_error(
                line_number, f"vertex {node!r} is already defined on line {line_numbers[node]}"
            )
        values.append(
            [file.parse_number(line_number, *column) for column in zip(names, fields, strict=True)]
        )
    return line_numbers, dict(zip(names, np.array(values).T, strict=True))


def _find_axis_names(table: dict[str, Floats]) -> list[str]:
    """Return the names of the ``Pos`` columns, in the order of their numbers."""
    return sorted((name for name in table if name.startswith("pos.")), key=lambda n: int(n[4:]))


def _has_rescaled_curvature(file: _TextFile, table: dict[str, Floats], T: float | None) -> bool:
    """Return whether the radii were written for zeta = 1 / beta rather than 1.

    For beta < D, Mercator and the SD-model generator use that curvature, with radii that
    fall as 2 ln(kappa). D-Mercator and both Mercators' own generators keep zeta = 1.
    """
    is_generated, D = "realdeg" in table, max(1, len(_find_axis_names(table)) - 1)
    if D > 1:  # with zeta = 1, radii fall as 2 ln(kappa) / D
        scaled_kappa = table["kappa"] * np.exp(0.5 * (table["hyp.rad"] - table["hyp.rad"].max()))
        is_rescaling_program = np.allclose(scaled_kappa, scaled_kappa[0], rtol=0.01, atol=0)
    else:  # of the generators, only SD-model puts the radius before the angle
        names = list(table)
        is_rescaling_program = not is_generated or names.index("hyp.rad") < names.index("theta")
    if is_rescaling_program and is_generated and T is None:
        warnings.warn(
            f"{file.path} does not state beta, so zeta is taken to be 1, which is wrong if "
            f"beta < {D}; pass the .edge file that was written with it as edges_path",
            stacklevel=4,
        )
    return is_rescaling_program and T is not None and T > 1 / D


def _make_points(
    file: _TextFile, line_numbers: list[int], table: dict[str, Floats], zeta: float
) -> Points:
    radius, max_radius = table["hyp.rad"], checks.MAX_RADIUS / zeta
    if (is_too_large := np.abs(radius) > max_radius).any():
        reason = f", since beta = {1 / zeta:g} makes zeta = {zeta:g}" if zeta != 1 else ""
        raise file.make_syntax_error(
            line_numbers[is_too_large.argmax()], f"a radius of at most {max_radius:g}{reason}"
        )
    if "realdeg" in table and (is_invalid := table["kappa"] <= 0).any():
        raise file.make_syntax_error(line_numbers[is_invalid.argmax()], "a positive kappa")
    if "theta" in table:
        return Points(radius, sphere.wrap_angles(table["theta"]), zeta)
    vectors = np.column_stack([table[axis] for axis in _find_axis_names(table)])
    if (is_zero := ~vectors.any(axis=1)).any():
        raise file.make_syntax_error(line_numbers[is_zero.argmax()], "a position other than zero")
    return Points(radius, sphere.check_and_normalize_rows("Pos", vectors), zeta)


def _compute_cutoff(
    points: Points, kappa: Floats, mu: float, sphere_radius: float, is_rescaled: bool
) -> float:
    """Return the distance R at which a generator's connection probability is 1/2.

    It need not be the largest radius, because some versions add a constant to all radii.
    """
    slope = 2 if is_rescaled else 2 / (points.d - 1)
    unit_kappa_radius = float(points.radius[0]) + slope * math.log(kappa[0])
    return (
        2 * unit_kappa_radius + slope * math.log(mu) - 2 / points.zeta * math.log(2 * sphere_radius)
    )


def _parse_edges(file: _TextFile, G: Graph) -> list[tuple[Hashable, Hashable]]:
    edges = []
    for line_number, fields in file.iterate_rows():
        if fields[0].startswith("#") and fields[0] not in G:
            continue
        if len(fields) < 2:
            raise file.make_syntax_error(line_number, "two vertex names")
        u, v = file.parse_node(line_number, fields[0]), file.parse_node(line_number, fields[1])
        for node in (u, v):
            if node not in G:
                hint = _make_csv_hint(str(node)) or (
                    "; pass the edge list that was embedded, with '#' before any heading"
                )
                raise file.make_error(line_number, f"vertex {node!r} has no coordinates{hint}")
        if u != v:
            edges.append((u, v))
    if not edges:
        raise file.make_error(len(file.lines), "the file ends before its first edge")
    return edges
