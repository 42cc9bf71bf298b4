"""The byte string through which Hypothesis's shrinker reduces a base graph.

The shrinker lowers each byte toward 0 for as long as the test fails. A 0 deletes the nodes or
edges that are assigned to that slot, and a 1 contracts the edges. Random bytes are rarely that
small, so a generated example is nearly its base graph.

The mask has a fixed length, and the slots of a node or an edge depend only on its identifier, so
one deletion does not change the meaning of the other bytes. It is short, because Hypothesis stops
after 500 successful shrinks. Elements therefore share slots, but each has one slot in each of two
tables of coprime lengths, and few pairs of elements share both.
"""

from typing import NamedTuple

from ._hypothesis import st
from ._topology import DisjointSets, Topology, merge_nodes

_DELETE, _CONTRACT = 0, 1
_NODE_TABLE_LENGTHS = 61, 59
_EDGE_TABLE_LENGTHS = 37, 31


class Mask(NamedTuple):
    """The decoded byte string."""

    node_tables: list[bytes]
    edge_tables: list[bytes]
    #: If false, the nodes are inserted in the order in which the edges mention them.
    shuffles_nodes: bool
    #: If false, the default labels ascend in insertion order.
    shuffles_labels: bool


def draw_mask(draw: st.DrawFn, max_nodes: int) -> Mask:
    """Draw a mask for base graphs of up to ``max_nodes`` nodes."""
    node_lengths = [max_nodes] if max_nodes <= _NODE_TABLE_LENGTHS[0] else _NODE_TABLE_LENGTHS
    lengths = [*node_lengths, *_EDGE_TABLE_LENGTHS]
    size = sum(lengths) + 2
    data = draw(st.binary(min_size=size, max_size=size))
    tables = [data[sum(lengths[:index]) :][:length] for index, length in enumerate(lengths)]
    return Mask(tables[:-2], tables[-2:], bool(data[-2]), bool(data[-1]))


def apply_mask(mask: Mask, topology: Topology, min_nodes: int) -> Topology:
    """Delete nodes and edges, and contract edges, but not below ``min_nodes`` nodes."""
    removable_count = max(len(topology.nodes) - min_nodes, 0)
    node_actions = _look_up_actions(mask.node_tables, len(topology.nodes))
    marked_nodes = [node for node, action in enumerate(node_actions) if action == _DELETE]
    deleted_nodes = set(marked_nodes[:removable_count])
    removable_count -= len(deleted_nodes)

    edge_actions = _look_up_actions(mask.edge_tables, len(topology.edges))
    contracted, edges = DisjointSets(), []
    for edge, action in zip(topology.edges, edge_actions, strict=True):
        u, v, _ = edge
        if action == _DELETE or u in deleted_nodes or v in deleted_nodes:
            continue
        if action == _CONTRACT and removable_count and contracted.merge_sets(u, v):
            removable_count -= 1
        else:
            edges.append(edge)
    nodes = [node for node in topology.nodes if node not in deleted_nodes]
    return merge_nodes(Topology(nodes, edges), {node: contracted.find_root(node) for node in nodes})


def _look_up_actions(tables: list[bytes], count: int) -> bytes:
    """Return the smallest byte among the slots of each identifier below ``count``."""
    rows = [(table * (count // len(table) + 1))[:count] for table in tables if table]
    return bytes(map(min, zip(*rows, strict=True)))
