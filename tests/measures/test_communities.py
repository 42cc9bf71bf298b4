"""Planted communities as a partition."""

import math
from statistics import fmean

import networkx as nx
import pytest

import nx_hyperbolic as nxh


def test_partition_is_ordered_by_label_or_first_appearance():
    G = nx.Graph()
    assert nxh.community_partition(G) == []
    G.add_nodes_from((node, {"community": k}) for node, k in zip("abc", (7, 0, 7), strict=True))
    assert nxh.community_partition(G) == [{"b"}, {"a", "c"}]
    G.add_node("d", community="other")
    assert nxh.community_partition(G) == [{"a", "c"}, {"b"}, {"d"}]


@pytest.mark.parametrize("data", [{}, {"community": math.nan}, {"community": {1}}])
def test_missing_or_invalid_label_raises(data):
    G = nx.Graph()
    G.add_node("a", **data)
    with pytest.raises(nxh.ParameterError, match="node 'a'"):
        nxh.community_partition(G)


def test_member_sets_of_lfr_graphs_and_subgraphs_are_read():
    G = nx.LFR_benchmark_graph(250, 3, 1.5, 0.1, average_degree=5, min_community=20, seed=10)
    for H in G, G.subgraph(range(100)):
        expected = {frozenset(members & set(H)) for _, members in H.nodes(data="community")}
        partition = nxh.community_partition(H)
        assert (set(map(frozenset, partition)), len(partition)) == (expected, len(expected))
    with pytest.raises(nxh.ParameterError, match="relabeled"):
        nxh.community_partition(nx.relabel_nodes(G, lambda node: node + 1))


def test_mixing_is_the_mean_fraction_of_external_edges():
    network = nxh.arrays.npso3d(300, 3, 0.4, 0.5, [200, 100], seed=1)
    G = network.to_networkx()
    label = nx.get_node_attributes(G, "community")
    external_fraction = {v: fmean(label[u] != label[v] for u in G[v]) for v in G}
    irregular = nx.relabel_nodes(G, str)
    irregular.add_edge("0", "0")
    irregular.add_node("alone", community=0)
    for H in network, G, network.to_networkx(create_using=nx.DiGraph), irregular:
        assert nxh.community_mixing(H) == pytest.approx(fmean(external_fraction.values()))
    assert nxh.community_mixing(G, iter([5, 9])) == pytest.approx(
        fmean([external_fraction[5], external_fraction[9]])
    )
    assert nxh.community_mixing(irregular, "17") == external_fraction[17]
    for nodes, cause in (["alone"], "an edge"), ([], "an edge"), (["1", 2], "2 is not"):
        with pytest.raises(nxh.ParameterError, match=cause):
            nxh.community_mixing(irregular, nodes)
    with pytest.raises(nxh.ParameterError, match="an edge"):
        nxh.community_mixing(nx.Graph())
