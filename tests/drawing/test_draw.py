"""The artists of a drawing, and the accuracy of its geodesics."""

import io
import itertools
import math
import sys

import matplotlib.pyplot as plt
import mpmath
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure

import nx_hyperbolic as nxh
from nx_hyperbolic.drawing import _canvas, _label_placement


@pytest.fixture(autouse=True)
def close_figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def draw_collections(G, *arguments, **options):
    """Return the edge collection and the node collection."""
    return nxh.draw_hyperbolic(G, *arguments, ax=Figure().subplots(), **options).collections[1:]


def get_geodesic_vertices(radii, directions, model="native", zeta=1.0):
    G = nx.path_graph(2)
    nxh.set_coordinates(G, radii, directions, zeta=zeta)
    return draw_collections(G, model, geodesics=True)[0].get_segments()[0]


@pytest.mark.parametrize("radii", [(1, 2), (0, 9), (15, 20), (40, 3), (300, 310)])
@pytest.mark.parametrize("angle", [1e-100, 1e-9, 0.3, 3.0])
def test_native_edge_vertices_match_exact_geodesic(radii, angle):
    line = get_geodesic_vertices(np.divide(radii, 2), [0, angle], zeta=2)
    assert line[-1] == pytest.approx(radii[1] / 2 * np.array([math.cos(angle), math.sin(angle)]))
    with mpmath.workdps(400):
        a, b = map(mpmath.mpf, radii)
        cosh = mpmath.cosh(a) * mpmath.cosh(b) - mpmath.sinh(a) * mpmath.sinh(b) * mpmath.cos(angle)
        # The law of sines gives the line's distance from the origin.
        sinh_distance = (
            mpmath.sinh(a) * mpmath.sinh(b) * mpmath.sin(angle) / mpmath.sqrt(cosh**2 - 1)
        )
        for x, y in line[1:]:
            r = mpmath.mpf(2 * math.hypot(x, y))
            if sinh_distance == 0:
                assert math.atan2(y, x) == pytest.approx(angle, rel=1e-12, abs=0)
                continue
            # A vertex's radius determines its angle from the foot of that perpendicular.
            apex_angles = [
                mpmath.re(mpmath.acos(mpmath.tanh(mpmath.asinh(sinh_distance)) / mpmath.tanh(s)))
                for s in (a, r)
            ]
            angle_error = min(
                abs(math.atan2(y, x) - abs(apex_angles[0] + sign * apex_angles[1]))
                for sign in (1, -1)
            )
            assert angle_error < 1e-6 * angle


def test_poincare_edges_are_smooth_arcs_orthogonal_to_boundary():
    line = get_geodesic_vertices([3, 60], [0.2, 1.9], "poincare")
    # Such a circle about c holds the points with 2 c.p = 1 + |p|^2.
    power = 1 + (line**2).sum(axis=1)
    center = np.linalg.solve(2 * line[[0, -1]], power[[0, -1]])
    assert 2 * line @ center == pytest.approx(power, abs=1e-12)
    midpoints = (line[1:] + line[:-1]) / 2
    assert np.linalg.norm(midpoints - center, axis=1) == pytest.approx(
        math.sqrt(center @ center - 1), abs=1e-3
    )


def test_degenerate_edges():
    assert get_geodesic_vertices([5, 5], [0, 0]) == pytest.approx(np.tile([5, 0], (65, 1)))
    assert not get_geodesic_vertices([0, 0], [0, 1]).any()
    diameter = get_geodesic_vertices([300, 300], [[1, 0, 0], [-1, 0, 0]])
    assert not diameter[:, 1].any()
    assert (np.diff(diameter[:, 0]) < 0).all()


def test_default_edge_shape_depends_on_model():
    G = nxh.pso_graph(30, 2, 0.5, 0, seed=1)
    for model, options in ("native", {}), ("poincare", {"geodesics": False}):
        lookup = nxh.hyperbolic_layout(G, model)
        endpoints = np.array([(lookup[u], lookup[v]) for u, v in G.edges])
        assert np.array(draw_collections(G, model, **options)[0].get_segments()) == pytest.approx(
            endpoints
        )
    default, curved = (
        draw_collections(G, "poincare", geodesics=x)[0].get_segments() for x in (None, True)
    )
    assert np.array_equal(default, curved)


@pytest.mark.parametrize("geodesics", [False, True])
def test_merged_paths_preserve_edge_colors_and_widths(geodesics, monkeypatch):
    def get_edge_records():
        edges = draw_collections(G, geodesics=geodesics, edge_width=widths)[0]
        vertex_count = 65 if geodesics else 2
        paths = edges.get_paths()
        return len(paths), sorted(
            (*line.ravel(), *color, width)
            for path, color, width in zip(
                paths, edges.get_colors(), edges.get_linewidths(), strict=True
            )
            for line in path.vertices[~np.isnan(path.vertices[:, 0])].reshape(-1, vertex_count, 2)
        )

    G = nxh.npso_graph(100, 3, 0.5, 0.1, 4, seed=1)
    widths = 1 + np.arange(len(G.edges)) % 2
    unmerged_count, expected = get_edge_records()
    monkeypatch.setattr(_canvas, "_MERGE_THRESHOLD", 0)
    merged_count, actual = get_edge_records()
    assert merged_count < unmerged_count / 6
    assert actual == expected
    ball = nxh.draw_hyperbolic(nxh.npso3d_graph(50, 3, 0.3, 0, 2, seed=1), geodesics=geodesics)
    ball.figure.savefig(io.BytesIO(), format="png", dpi=40)


def test_legend_lists_each_color_and_fits_figure():
    G = nxh.pso_graph(3, 1, 0.5, 0, seed=1)
    names = ["$5 to $", "_private", "a community with a name that is rather long"]
    nx.set_node_attributes(G, dict(enumerate(names)), "community")
    ax = nxh.draw_hyperbolic(G, node_size=9)
    ax.figure.canvas.draw()
    legend = ax.get_legend()
    assert [text.get_text() for text in legend.get_texts()] == names
    drawn = np.array([handle.get_color() for handle in legend.legend_handles])
    assert drawn == pytest.approx(ax.collections[2].get_facecolors())
    box = legend.get_window_extent()
    assert ax.bbox.x1 - 1 <= box.x0 < box.x1 <= ax.figure.bbox.x1
    assert nxh.draw_hyperbolic(G, legend=False).get_legend() is None
    assert nxh.draw_hyperbolic(G, node_color="angle").get_legend() is None


def test_partition_colors_match_community_attribute_colors():
    G = nxh.npso_graph(60, 2, 0.5, 0.1, [30, 20, 10], seed=1)
    partition = nxh.community_partition(G)
    by_attribute, by_partition = (
        nxh.draw_hyperbolic(G, node_color=node_color) for node_color in (None, partition)
    )
    assert np.array_equal(
        *(ax.collections[2].get_facecolors() for ax in (by_attribute, by_partition))
    )
    legend = nxh.draw_hyperbolic(G.subgraph(partition[2]), node_color=partition).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["2"]
    for invalid, message in (partition[1:], "lacks node"), ([*partition, {0}], "overlap"):
        with pytest.raises(nxh.ParameterError, match=message):
            nxh.draw_hyperbolic(G, node_color=invalid)


def test_legend_is_limited_to_largest_categories():
    G = nxh.pso_graph(50, 1, 0.5, 0, seed=1)
    nx.set_node_attributes(G, {v: v if v < 30 else v - 20 for v in G}, "community")
    legend = nxh.draw_hyperbolic(G).get_legend()
    assert [int(text.get_text()) for text in legend.get_texts()] == list(range(10, 30))
    assert len({tuple(handle.get_color()) for handle in legend.legend_handles}) == 20
    assert "largest of 30" in legend.get_title().get_text()


def test_default_size_depends_on_degree_and_color_on_community():
    G = nx.relabel_nodes(nxh.npso_graph(80, 2, 0.5, 0.1, 3, seed=1), str)
    nodes = draw_collections(G)[1]
    lookup = {tuple(position): node for node, position in nxh.hyperbolic_layout(G).items()}
    drawn = [lookup[tuple(position)] for position in nodes.get_offsets()]
    assert np.array_equal(np.diff(nodes.get_sizes()) > 0, np.diff([G.degree[v] for v in drawn]) > 0)
    colors = list(map(tuple, nodes.get_facecolors()))
    labels = [G.nodes[node]["community"] for node in drawn]
    assert len(set(zip(labels, colors, strict=True))) == len(set(colors)) == 3
    assert len(np.unique(draw_collections(G, node_color="angle")[1].get_facecolors(), axis=0)) == 80


def test_explicit_style_overrides_defaults():
    G = nxh.pso_graph(3, 1, 0.5, 0, seed=1)
    style = {"node_size": 9, "edge_color": "r", "edge_alpha": 0.5, "edge_width": 2}
    edges, nodes = draw_collections(G, node_color={2: 0, 1: 5, 0: 10}, cmap="gray", **style)
    assert nodes.get_facecolors()[:, 0] == pytest.approx([1, 0.5, 0], abs=1 / 255)
    assert edges.get_colors().tolist() == [[1, 0, 0, 0.5]] * 2
    assert (set(nodes.get_sizes()), set(edges.get_linewidths())) == ({9}, {2})


@pytest.mark.parametrize(("d", "projection"), [(2, "rectilinear"), (3, "3d")])
@pytest.mark.parametrize("n", [0, 1, 30])
def test_multidigraph_with_self_loops_renders(d, projection, n):
    G = nx.MultiDiGraph(nxh.dpso_graph(n, 2, 0.5, 0, d=d, seed=1))
    G.add_edges_from((node, node) for node in list(G))
    ax = nxh.draw_hyperbolic(G, labels=True)
    ax.figure.savefig(buffer := io.BytesIO(), format="png", dpi=40)
    assert buffer.getvalue().startswith(b"\x89PNG")
    assert (ax.name, len(ax.texts)) == (projection, n)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("model", "klein"),
        ("ax", "left"),
        ("node_color", "degree"),
        ("node_color", [1, 2, 3, 4, math.inf]),
        ("node_color", {0: "r"}),
        ("node_size", [1, 2]),
        ("node_size", -1),
        ("edge_color", ["r", "b"]),
        ("edge_width", math.nan),
        ("edge_width", [1, 2]),
        ("edge_width", [1, 2, 3, -1]),
        ("edge_width", {(0, 1): 2}),
        ("edge_color", "weight"),
        ("node_color", "community"),
        ("node_color", [{}] * 5),
        ("node_color", np.full((5, 3), 255.0)),
        ("font_size", 0),
        ("edge_alpha", 2),
        ("labels", {9: "nine"}),
        ("geodesics", "yes"),
        ("legend", "left"),
        ("cmap", "unknown"),
    ],
)
def test_invalid_argument_raises_before_creating_figure(name, value):
    with pytest.raises(nxh.ParameterError, match=name):
        nxh.draw_hyperbolic(nxh.pso_graph(5, 1, 0.5, 0, seed=1), **{name: value})
    assert not plt.get_fignums()


def test_dimension_above_three_raises():
    with pytest.raises(nxh.ParameterError, match=r"d=4.*hyperbolic_layout"):
        nxh.draw_hyperbolic(nxh.dpso_graph(5, 1, 0.5, 0, d=4, seed=1))


def test_missing_matplotlib_error_names_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[plot\]"):
        nxh.draw_hyperbolic(nx.Graph())


def make_cycle(node_count=4, graph_class=nx.Graph):
    G = nx.cycle_graph(node_count, graph_class)
    nxh.set_coordinates(G, np.ones(node_count), np.arange(node_count) * math.tau / node_count)
    return G


def draw_colors(G, element, color, **options):
    """Return the RGBA rows of the nodes or edges, and the legend's RGBA color for each text."""
    options |= {f"{element}_color": color, "node_size": 9, "edge_alpha": 1}
    ax = nxh.draw_hyperbolic(G, ax=Figure().add_axes((0, 0, 1, 1)), **options)
    rgba = (
        ax.collections[2].get_facecolors() if element == "node" else ax.collections[1].get_colors()
    )
    legend = ax.get_legend()
    entries = zip(legend.get_texts(), legend.legend_handles, strict=True) if legend else ()
    return rgba, {text.get_text(): to_rgba(handle.get_color()) for text, handle in entries}


@pytest.mark.parametrize("element", ["node", "edge"])
@pytest.mark.parametrize(
    ("values", "expected_texts"),
    [
        (["0", "1", "0", "1"], ["0", "1"]),
        (np.array(["10", "2", "0.5", "2"]), ["0.5", "2", "10"]),
        (["red", "other", "red", "blue"], ["blue", "other", "red"]),
        (["red", "1", "red", "1"], ["1", "red"]),
        (["a", "b", "c", "b"], ["a", "b", "c"]),
        (["m", "w", "w", "m"], ["m", "w"]),
        (np.array([True, False, True, True]), ["False", "True"]),
        ([("b", 0), ("c", 1)] * 2, ["('b', 0)", "('c', 1)"]),
        ([(0, 1), (2, 3)] * 2, ["(0, 1)", "(2, 3)"]),
        (pd.Categorical([7, 3, 7, 3], [7, 5, 3]), ["7", "3"]),
        (pd.Categorical(["b", "c", "b", "c"]), ["b", "c"]),
    ],
)
def test_categories_have_distinct_colors_that_match_legend(element, values, expected_texts):
    rgba, legend = draw_colors(make_cycle(), element, values)
    assert list(legend) == expected_texts
    assert len(set(legend.values()) - {(1, 1, 1, 1)}) == len(expected_texts)
    assert np.array_equal(rgba, [legend[str(value)] for value in values])


@pytest.mark.parametrize("element", ["node", "edge"])
@pytest.mark.parametrize(
    "color",
    [
        ["red", "#ff0000", "tab:blue", "C0"],
        ["r", "g", "b", "k"],
        ["red", "0.8", "none", "white"],
        [(1, 0, 0), [0, 0.5, 0], ("r", 0.5), ("b", 1)],
        np.eye(4)[:, :3],
        "0.8",
        ["red"],
        [1, 0, 0],
        (0.1, 0.2, 0.3, 0.4),
    ],
)
def test_explicit_colors_are_preserved(element, color):
    rgba, legend = draw_colors(make_cycle(), element, color)
    assert np.array_equal(rgba, np.broadcast_to(to_rgba_array(color), (4, 4)))
    assert not legend


@pytest.mark.parametrize("missing", [None, math.nan, pd.NA, pd.NaT])
@pytest.mark.parametrize("values", [["x", "y", "x"], [0.5, 1.5, 0.5], ["red", "blue", "red"]])
def test_missing_values_do_not_change_other_colors(values, missing):
    rgba, legend = draw_colors(make_cycle(), "node", [*values, missing])
    assert np.array_equal(rgba[:3], draw_colors(make_cycle(3), "node", values)[0])
    assert tuple(rgba[3]) == legend["(missing)"]


def test_missing_color_differs_from_all_palette_colors():
    legend = draw_colors(make_cycle(21), "node", [*map(str, range(20)), None])[1]
    *palette, missing_color = legend.values()
    assert np.abs(np.subtract(palette, missing_color)).max(axis=1).min() > 0.05


@pytest.mark.parametrize("element", ["node", "edge"])
def test_attribute_name_selects_colormap_or_categories(element):
    G = make_cycle()
    attribute_dicts = (G.nodes if element == "node" else G.edges).values()
    for index, data in enumerate(list(attribute_dicts)[:3]):
        data.update(score=index / 2, group=index, color="red", letter="bcb"[index])
    viridis = plt.colormaps["viridis"]([0.0, 0.5, 1.0])
    rgba, legend = draw_colors(G, element, "score")
    assert np.array_equal(rgba[:3], viridis)
    assert np.array_equal(rgba, [legend[text] for text in ("0", "0.5", "1", "(missing)")])
    assert list(draw_colors(G, element, "group")[1]) == ["0", "1", "2", "(missing)"]
    assert np.array_equal(draw_colors(G, element, "group", cmap="viridis")[0][:3], viridis)
    assert tuple(draw_colors(G, element, "color")[0][0]) == to_rgba("red")
    assert draw_colors(G, element, "letter")[1]["c"] == to_rgba("c")
    assert draw_colors(G, element, "letter", cmap="Set2")[1]["c"] == plt.colormaps["Set2"](1)


def test_categorical_series_is_matched_by_label():
    series = pd.Series([5, 1, None, 5], [3, 2, 1, 0], dtype=pd.CategoricalDtype([5, 1]))
    rgba, legend = draw_colors(make_cycle(), "node", series)
    assert list(legend) == ["5", "1", "(missing)"]
    assert np.array_equal(rgba, [legend[text] for text in ("5", "(missing)", "1", "5")])


def test_set_valued_community_attribute_is_a_partition():
    G = make_cycle()
    nx.set_node_attributes(G, {v: {v % 2, v % 2 + 2} for v in G}, "community")
    rgba, legend = draw_colors(G, "node", None)
    assert np.array_equal(rgba, [legend[text] for text in "0101"])


def test_edge_widths_are_matched_by_order_or_label():
    G = make_cycle(3, nx.MultiGraph)
    G.add_edges_from([(0, 1), (0, 0)])
    widths = {(0, 1, 0): 1, (0, 1, 1): 2, (0, 2, 0): 3, (0, 0, 0): 4, (2, 1, 0): 5}
    nx.set_edge_attributes(G, widths, "weight")
    for edge_width in [1, 2, 3, 4, 5], widths, G.edges(data="weight"):
        assert list(draw_collections(G, edge_width=edge_width)[0].get_linewidths()) == [1, 2, 3, 5]
    widths = {(1, 2): 3, (1, 0): 1, (0, 2): 2}
    assert list(draw_collections(make_cycle(3), edge_width=widths)[0].get_linewidths()) == [1, 2, 3]


def test_user_text_is_literal_and_uses_font_size():
    G, text = make_cycle(), r"$\invalid$"
    nx.set_node_attributes(G, text, text)
    ax = nxh.draw_hyperbolic(G, node_color=text, labels={0: text}, font_size=13)
    ax.figure.draw_without_rendering()
    artists = [*ax.texts, *ax.get_legend().get_texts(), ax.get_legend().get_title()]
    assert [(artist.get_text(), artist.get_fontsize()) for artist in artists] == [(text, 13)] * 3


def assert_labels_are_disjoint_and_attached(ax):
    """Check the rendered boxes, and return the number of leader lines."""
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    leaders = ax.transData.transform(ax.lines[0].get_xydata()).reshape(-1, 3, 2)
    markers = ax.transData.transform(ax.collections[-1].get_offsets())
    tolerance = 5 * ax.figure.dpi / 72  # the marker radius of 2 points, plus padding
    for text, box, (start, end, _) in zip(ax.texts, boxes, leaders, strict=True):
        anchor = ax.transData.transform(text.get_position())
        assert np.linalg.norm(markers - anchor, axis=1).min() < 1e-6
        assert box.padded(tolerance).contains(*(anchor if np.isnan(end).any() else end))
        assert np.isnan(start).any() or math.dist(start, anchor) < tolerance
        assert ax.figure.bbox.count_contains(box.corners()) == 4
    return np.isfinite(leaders[:, 0, 0]).sum()


@pytest.mark.parametrize("model", ["native", "poincare"])
@pytest.mark.parametrize("d", [2, 3])
def test_hub_labels_do_not_overlap(d, model):
    G = nxh.dpso_graph(60, 10, 1 / (d - 1), 0.1, d=d, seed=1)
    labels = {v: f"Hub number {v}" for v in sorted(G, key=G.degree)[-15:]}
    ax = nxh.draw_hyperbolic(G, model, labels=labels, node_size=16, geodesics=False)
    assert len(ax.texts) == 15
    assert_labels_are_disjoint_and_attached(ax)
    ax.figure.set(size_inches=(3, 3), dpi=150)
    if d == 3:
        ax.view_init(70, 10)
    assert assert_labels_are_disjoint_and_attached(ax) > 0


def test_labels_of_coincident_nodes_do_not_overlap():
    G = nx.complete_graph(15)
    nxh.set_coordinates(G, np.ones(15), np.zeros(15))
    labels = {v: f"Hub number {v}" for v in G}
    ax = nxh.draw_hyperbolic(G, labels=labels, node_size=16, font_size=12)
    assert assert_labels_are_disjoint_and_attached(ax) >= 14


def test_label_placement_cost_is_linear(monkeypatch):
    def count_grid_accesses(label_count, side):
        calls.clear()
        anchors = np.random.default_rng(0).uniform(0, side, (label_count, 2))
        box, sizes = np.array([(0.0, 0.0), (side, side)]), np.tile((20.0, 8.0), (label_count, 1))
        _label_placement.place_labels(anchors, np.ones(label_count), sizes, box, box[1])
        return len(calls)

    calls, get_cells = [], _label_placement._get_cells
    monkeypatch.setattr(
        _label_placement, "_get_cells", lambda *args: calls.append(1) or get_cells(*args)
    )
    assert count_grid_accesses(1600, 1600) < 2 * 16 * count_grid_accesses(100, 400)
    assert count_grid_accesses(100_000, 400) == 0
