"""`read_mercator` reads the programs' own files, and copies that users have saved again."""

import bz2
import gzip
import math
import re

import networkx as nx
import numpy as np
import pytest
from scipy import special

import nx_hyperbolic as nxh

PLANAR_EMBEDDING = """\
# Parameters
#   - nb. vertices:      4
#   - beta:              2.5
#   - mu:                0.07
#   - radius_S1:         0.63662
#   - radius_H2:         9.5
#        Vertex       Inf.Kappa       Inf.Theta    Inf.Hyp.Rad.
         Zürich             8.5            0.25             3.5
            007               2             1.5               6
             C#             1.5               7            7.25
           #tag               1               3           8.125
# Internal parameters and options
#     BETA_ABS_MAX                           25
"""
SPATIAL_EMBEDDING = """\
#   - nb. vertices:      2
#   - radius_H^D+1       5.25
#        Vertex       Inf.Kappa     Inf.Hyp.Rad        Inf.Pos.1        Inf.Pos.2        Inf.Pos.3
              1               9               2                0                3               -4
              2               3               4                5                0                0
"""
EDGES = "# from to\nZürich 007\n007 Zürich\nC# C#\nC# 007 0.5\n#tag Zürich\n"


@pytest.fixture
def read_files(tmp_path):
    def write_and_read(coordinates, edges=None, file_encoding="utf-8", **options):
        paths = []
        for name, text in (("a.inf_coord", coordinates), ("a.edge", edges)):
            if text is not None:
                paths.append(tmp_path / name)
                paths[-1].write_bytes(text.encode(file_encoding))
        return nxh.read_mercator(*paths, **options)

    return write_and_read


def test_planar_embedding_is_read(read_files):
    G = read_files(PLANAR_EMBEDDING, EDGES)
    assert list(G) == ["Zürich", "007", "C#", "#tag"]
    assert G.nodes["C#"] == {"kappa": 1.5, "radius": 7.25, "theta": 7 - math.tau}
    assert list(G.edges) == [("Zürich", "007"), ("Zürich", "#tag"), ("007", "C#")]
    parameters = {"T": 0.4, "mu": 0.07, "R": 9.5, "d": 2, "zeta": 1}
    assert G.graph == {"name": "a", "model": "mercator", **parameters}


def test_spatial_embedding_is_read_with_nodetype(read_files):
    G = read_files(SPATIAL_EMBEDDING, "2 1", nodetype=int)
    assert G.nodes[1] == {"kappa": 9, "radius": 2, "u0": 0, "u1": 0.6, "u2": -0.8}
    assert (G.graph["d"], G.graph["R"], list(G.edges)) == (3, 5.25, [(1, 2)])
    with pytest.raises(nxh.ParameterError, match="line 8: nodetype cannot convert vertex 'Zürich'"):
        read_files(PLANAR_EMBEDDING, nodetype=int)


@pytest.mark.parametrize("d", [2, 4, 11])
def test_dimension_is_read_from_column_names(read_files, d):
    axes = " ".join(f"Pos.{k + 1}" for k in range(d))
    G = read_files(f"# Vertex Kappa Hyp.Rad {axes}\na 1 2 {'0 ' * (d - 1)} 3")
    assert nxh.coordinates(G)[1][0] == pytest.approx([0] * (d - 1) + [1])


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: re.sub(" +", "\t", text),
        lambda text: text.replace("\n", " \n\n \t\n"),
        lambda text: text.replace("3.5\n", "3.5 # a hub\n"),
        str.rstrip,
    ],
)
def test_whitespace_and_line_endings_do_not_change_graph(read_files, transform):
    assert nx.utils.graphs_equal(
        read_files(transform(PLANAR_EMBEDDING), transform(EDGES)),
        read_files(PLANAR_EMBEDDING, EDGES),
    )


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 8), ("utf-16", 1)])
def test_other_encodings_require_encoding_argument(read_files, encoding, line):
    with pytest.raises(nxh.ParameterError, match=f"line {line}: .*encoding="):
        read_files(PLANAR_EMBEDDING, file_encoding=encoding)
    assert nx.utils.graphs_equal(
        read_files(PLANAR_EMBEDDING, EDGES, encoding, encoding=encoding),
        read_files(PLANAR_EMBEDDING, EDGES),
    )


def test_embedding_truncated_at_any_offset_raises(read_files):
    for end in range(PLANAR_EMBEDDING.index("8.125") + len("8.125")):
        with pytest.raises(nxh.ParameterError, match=r"a\.inf_coord, line \d+: .*truncated"):
            read_files(PLANAR_EMBEDDING[:end])


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (PLANAR_EMBEDDING, "Inf.Theta", "Inf.Phi", "line 7: expected the columns"),
        (PLANAR_EMBEDDING, "Vertex", "", "line 8: expected a comment that names the columns"),
        (PLANAR_EMBEDDING, "0.25", "0,25", "line 8: theta .* decimal point"),
        (PLANAR_EMBEDDING, "0.25", "nan", "line 8: theta must be a finite number"),
        (PLANAR_EMBEDDING, "3.5", "1e4", "line 8: expected a radius of at most"),
        (PLANAR_EMBEDDING, "Zürich", "New York", "line 8: expected a name without blanks"),
        (PLANAR_EMBEDDING, "007               2", "007;2", "line 9: .*semicolons"),
        (PLANAR_EMBEDDING, "C#", "007", "line 10: vertex '007' is already defined on line 9"),
        (PLANAR_EMBEDDING, "  4\n", "  3\n", "line 11: .*extra rows"),
        (PLANAR_EMBEDDING, "2.5", "0", "line 3: beta"),
        (
            PLANAR_EMBEDDING,
            "2.5",
            "0.02",
            "line 10: .* at most 6.4, since beta = 0.02 makes zeta = 50",
        ),
        (SPATIAL_EMBEDDING, "Pos.3", "Pos.0 Pos.4", "line 3: expected the columns"),
        (SPATIAL_EMBEDDING, "  5   ", "  0   ", "line 5: expected a position other than zero"),
    ],
)
def test_invalid_embedding_error_names_line_and_cause(read_files, text, old, new, message):
    with pytest.raises(nxh.ParameterError, match=rf"a\.inf_coord, {message}"):
        read_files(text.replace(old, new))


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ("007 C#\n007 7\n", "line 2: vertex '7' has no coordinates"),
        ("007 C#\n007", "line 2: expected two vertex names"),
        ("007,C#\n", "line 1: .*without commas"),
        ('"007" "C#"\n', "line 1: .*quotes"),
        ("", "line 1: the file ends before its first edge"),
    ],
)
def test_invalid_edge_list_error_names_line_and_cause(read_files, edges, message):
    with pytest.raises(nxh.ParameterError, match=rf"a\.edge, {message}"):
        read_files(PLANAR_EMBEDDING, edges)


def test_vertex_without_edges_warns(read_files):
    with pytest.warns(UserWarning, match=r"a\.edge .*'#tag'.*truncated"):
        assert read_files(PLANAR_EMBEDDING, EDGES[: EDGES.index("#tag")]).number_of_edges() == 2


@pytest.mark.parametrize(("suffix", "codec"), [(".gz", gzip), (".bz2", bz2)])
def test_compressed_files_are_read_and_corruption_raises(read_files, tmp_path, suffix, codec):
    paths = tmp_path / f"a.inf_coord{suffix}", tmp_path / f"a.edge{suffix}"
    for path, text in zip(paths, (PLANAR_EMBEDDING, EDGES), strict=True):
        path.write_bytes(codec.compress(text.replace("\n", "\r\n").encode("utf-8-sig")))
    assert nx.utils.graphs_equal(nxh.read_mercator(*paths), read_files(PLANAR_EMBEDDING, EDGES))
    compressed = paths[1].read_bytes()
    for damaged in (compressed[:-9], compressed[:12] + bytes(20) + compressed[32:], EDGES.encode()):
        paths[1].write_bytes(damaged)
        with pytest.raises(nxh.ParameterError, match=rf"a\.edge\{suffix} is truncated, damaged"):
            nxh.read_mercator(*paths)
    (tmp_path / "a.edge").write_bytes(compressed)
    with pytest.raises(nxh.ParameterError, match=r"only if its name ends in \.gz or \.bz2"):
        nxh.read_mercator(paths[0], tmp_path / "a.edge")


def make_program_output(program, D, beta, shift=0.0):
    """Return an embedding and an edge list in the format of ``program``, and its probabilities.

    The first node is connected to the next two, and the last to none. All angles are small,
    because only then do the spherical and the hyperbolic model agree.
    """
    kappa, theta = np.array([9.0, 4, 2.5, 1.5]), np.array([0, 0.01, 0.025, 0.05])
    mu, sphere_radius, is_rescaled = 0.03, 200.0, beta < D and program in ("Mercator", "SD-model")
    power = 1 / beta if is_rescaled else 1 / D
    first, second = np.triu_indices(4, 1)
    chi = (
        sphere_radius
        * (theta[second] - theta[first])
        / (mu * kappa[first] * kappa[second]) ** power
    )
    scale = 2 * beta if is_rescaled else 2
    radius = scale * np.log(2 * sphere_radius / (mu * kappa.min() * kappa) ** power) + shift

    is_inferred = not program.endswith("generator") and program != "SD-model"
    axes = enumerate([np.cos(theta), np.sin(theta), *[0 * theta] * (D - 1)], start=int(is_inferred))
    columns = {"Kappa": kappa}
    if D == 1 and program != "SD-model":
        columns |= {"Theta": theta, "Hyp.Rad.": radius}
    else:
        angular_columns = (
            {"Theta": theta} if D == 1 else {f"Pos.{k}": sphere_radius * x for k, x in axes}
        )
        columns |= {"Hyp.Rad.": radius} | angular_columns
    header, edges = f"#   - nb. vertices: 4\n#   - beta: {beta}\n#   - mu: {mu}\n", "v0 v1\nv0 v2\n"
    if is_inferred:
        header += f"#   - radius_H2: {radius.max()}\n"
        edges = f"#   - beta: 0.1\n#   - radius: 7\n{edges}v0 v3\n"  # of what was embedded
    else:
        columns |= {"RealDeg.": [2, 1, 1, 0], "Exp.Deg.": kappa}
        header, edges = "", f"{header}#   - radius: {sphere_radius}\n# Vertex1 Vertex2\n{edges}"
    rows = (" ".join(f"{x:.6g}" for x in row) for row in zip(*columns.values(), strict=True))
    table = "".join(f"v{k} {row} \n" for k, row in enumerate(rows))
    return f"{header}# Vertex {' '.join(columns)}\n{table}", edges, 1 / (1 + chi**beta)


@pytest.mark.parametrize(
    ("program", "D", "beta", "shift", "zeta"),
    [
        ("Mercator", 1, 2.5, 0, 1),
        ("Mercator", 1, 0.8, 0, 1.25),
        ("D-Mercator", 2, 5, 0, 1),
        ("D-Mercator", 2, 0.8, 0, 1),
        ("Mercator's generator", 1, 2.5, 0, 1),
        ("Mercator's generator", 1, 0.8, 0, 1),
        ("D-Mercator's generator", 2, 1.6, 0, 1),
        ("SD-model", 1, 2.5, 0, 1),
        ("SD-model", 1, 2.5, 12, 1),
        ("SD-model", 1, 0.8, 0, 1.25),
        ("SD-model", 2, 5, 0, 1),
        ("SD-model", 2, 1, 0, 1),
        ("SD-model", 11, 2, 0, 0.5),
    ],
)
def test_connection_probabilities_match_the_writing_program(
    read_files, program, D, beta, shift, zeta
):
    *files, expected_probabilities = make_program_output(program, D, beta, shift)
    G = read_files(*files)
    assert (G.graph["d"], G.graph["zeta"], G.graph["T"]) == (D + 1, zeta, 1 / beta)
    x = nxh.distance_matrix(G)[np.triu_indices(4, 1)]
    probabilities = special.expit(zeta * (G.graph["R"] - x) / (2 * G.graph["T"]))
    assert special.logit(probabilities) == pytest.approx(
        special.logit(expected_probabilities), abs=0.01
    )


def test_generated_embedding_is_checked_against_edge_list(read_files):
    table, edges, _ = make_program_output("SD-model", 2, 5)
    assert list(nx.isolates(read_files(table, edges))) == ["v3"]
    with pytest.warns(UserWarning, match=r"lacks edges at 2 .*'v0'.*truncated"):
        read_files(table, edges.removesuffix("v0 v2\n"))
    with pytest.raises(nxh.ParameterError, match=r"announces 4 vertices and 3 follow.*truncated"):
        read_files(table[: table.index("v3")], edges)
    with pytest.raises(nxh.ParameterError, match="line 2: expected a positive kappa"):
        read_files(table.replace("v0 9", "v0 0"), edges)


def test_generated_embedding_without_edges_warns_only_if_zeta_is_ambiguous(read_files):
    for program, D in (("Mercator's generator", 1), ("SD-model", 2)):
        assert read_files(make_program_output(program, D, 5)[0]).graph["zeta"] == 1
    for D in (1, 2):
        with pytest.warns(UserWarning, match=r"does not state beta.*\.edge file") as caught:
            read_files(make_program_output("SD-model", D, 0.8)[0])
        assert caught[0].filename == __file__


@pytest.mark.parametrize("name", ["nodetype", "encoding", "edges_path"])
def test_invalid_arguments_raise(read_files, name):
    with pytest.raises(nxh.ParameterError, match=f"got {name}=3"):
        read_files(PLANAR_EMBEDDING, **{name: 3})


@pytest.mark.parametrize("file_format", ["graphml", "gexf", "gml"])
@pytest.mark.parametrize(
    "files", [(PLANAR_EMBEDDING, EDGES), (SPATIAL_EMBEDDING, "1 2")], ids=["disk", "ball"]
)
def test_embedding_survives_serialization(read_files, tmp_path, file_format, files):
    G = read_files(*files)
    getattr(nx, f"write_{file_format}")(G, tmp_path / "graph")
    H = getattr(nx, f"read_{file_format}")(tmp_path / "graph")
    assert nx.utils.edges_equal(G.edges, H.edges)
    assert all(data.items() <= H.nodes[node].items() for node, data in G.nodes(data=True))
