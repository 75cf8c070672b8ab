from itertools import combinations

import networkx as nx
import pytest
from factories import make_edges
from hypothesis import given
from hypothesis import strategies as st

from helpers import mcode


def test_weights_match_networkx_reference():
    graph = nx.gnp_random_graph(40, 0.2, seed=0)
    for gene, weight in mcode.weights(graph).items():
        core = nx.k_core(nx.ego_graph(graph, gene))
        expected = min(dict(core.degree).values()) * nx.density(core)
        assert weight == pytest.approx(expected if graph.degree[gene] > 1 else 0)


def test_joined_cliques_are_separated_in_any_row_order():
    links = [*combinations("abcdef", 2), *combinations("wxyz", 2), "fw", "at", "ba"]
    edges = make_edges([tuple(link) for link in links])
    expected = [mcode.Cluster(list("abcdef"), 15, 6), mcode.Cluster(list("wxyz"), 6, 4)]
    assert mcode.clusters(edges) == mcode.clusters(edges[::-1]) == expected
    assert len(mcode.clusters(edges, tolerance=0.5)) == 1


def test_star_graph_has_no_clusters():
    assert mcode.clusters(make_edges([("hub", target) for target in "abcdef"])) == []


def test_self_loops_are_ignored():
    triangle = list(combinations("abc", 2))
    with_loops = [*triangle, ("a", "a"), ("z", "z")]
    assert mcode.clusters(make_edges(with_loops)) == [mcode.Cluster(list("abc"), 3, 3)]
    assert mcode.weights(nx.Graph(with_loops)) == {"a": 2, "b": 2, "c": 2, "z": 0}


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from("abcdefgh"))))
def test_clusters_depend_only_on_the_simple_undirected_graph(pairs):
    simple = sorted({(max(pair), min(pair)) for pair in pairs if pair[0] != pair[1]})
    assert mcode.clusters(make_edges(pairs)) == mcode.clusters(make_edges(simple))
