"""Geometry of ``plots.network`` as rendered, measured with Matplotlib's own intersection tests."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from factories import make_locus_edges
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.path import Path
from scipy.spatial.distance import cdist

from helpers import plots


def split_arrow(arrow):
    """Return the line and then any heads of an arrow, as paths in pixels."""
    path = arrow.get_path().transformed(arrow.get_transform())
    is_vertex = path.codes != Path.CLOSEPOLY
    starts = np.flatnonzero(path.codes[is_vertex] == Path.MOVETO)[1:]
    return [Path(vertices) for vertices in np.split(path.vertices[is_vertex], starts)]


def render_network(edges, **options):
    """Return the label boxes by text, the edge paths and the head paths, all in pixels."""
    figure = Figure((7, 5), layout="constrained")
    ax = plots.network(edges, ax=figure.subplots(), **options)
    FigureCanvasAgg(figure).draw()
    parts = [split_arrow(arrow) for arrow in ax.patches]
    lines, heads = [line for line, *_ in parts], [part[-1] for part in parts if len(part) > 1]
    boxes = {text.get_text(): text.get_bbox_patch().get_window_extent() for text in ax.texts}
    return boxes, lines, heads, ax


def find_nearest_label(boxes, point):
    return min(boxes, key=lambda gene: np.hypot(*(point - point.clip(*boxes[gene].get_points()))))


BIPARTITE = list(itertools.product(range(7), range(7, 14)))[::2]
CASES = {
    "random": (nx.gnm_random_graph(30, 45, seed=1, directed=True).edges, None),
    "shared targets": (itertools.product(range(3), range(3, 15)), None),
    "converging": ([(index, 0) for index in range(1, 13)], None),
    "collinear": (itertools.permutations(range(4), 2), [(x, 0) for x in range(4)]),
    "two layers": (BIPARTITE, [divmod(index, 7) for index in range(14)]),
    "self-loop": ([(0, 0), (0, 1)], None),
}


@pytest.mark.parametrize("case", CASES)
def test_edges_avoid_labels_and_heads_do_not_overlap(case):
    pairs, coordinates = CASES[case]
    edges = make_locus_edges(list(pairs))
    positions = {f"AT1G{index:05d}": xy for index, xy in enumerate(coordinates or [])}
    boxes, lines, heads, _ = render_network(edges, positions=positions)
    actual = [[find_nearest_label(boxes, line.vertices[end]) for end in (0, -1)] for line in lines]
    assert sorted(actual) == sorted(edges[["regulator", "target"]].to_numpy().tolist())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes.values(), 2))
    for line, box in itertools.product(lines, boxes.values()):
        assert not line.intersects_bbox(box, filled=False)
    assert not any(a.intersects_path(b) for a, b in itertools.combinations(heads, 2))


def test_reciprocal_edges_stay_apart():
    _, (forward, backward), _, _ = render_network(make_locus_edges([(0, 1), (1, 0)]))
    assert cdist(forward.vertices, backward.vertices).min() > 4


def test_undirected_edges_are_single_lines_without_heads_or_legend():
    _, lines, heads, ax = render_network(make_locus_edges([(0, 1), (1, 0), (1, 2)]), directed=False)
    assert (len(lines), heads, ax.get_legend()) == (2, [], None)


def test_layout_is_independent_of_row_order():
    edges = make_locus_edges(BIPARTITE[:8])
    expected, actual = (render_network(table)[1] for table in (edges, edges[::-1]))
    np.testing.assert_allclose(*(np.vstack([p.vertices for p in x]) for x in (actual, expected)))


def test_empty_table_draws_nothing():
    assert render_network(make_locus_edges([]))[:3] == ({}, [], [])


def test_single_highlight_and_dollar_signs_without_a_sign_column():
    edges = pd.DataFrame({"regulator": ["G1"], "target": [r"$\nonsense$"]})
    ax = render_network(edges, highlight="G1")[3]
    assert len({text.get_bbox_patch().get_facecolor() for text in ax.texts}) == 2


def test_routes_follow_a_change_of_figure_size():
    ax = render_network(make_locus_edges([(0, 1)]))[3]
    ax.figure.set_size_inches(3, 3)
    ax.figure.canvas.draw()
    tip = split_arrow(ax.patches[0])[0].vertices[-1]
    assert ax.texts[1].get_bbox_patch().get_window_extent().padded(10).contains(*tip)
