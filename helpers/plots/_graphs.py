"""Draw a small network with readable labels."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
lazy import networkx as nx

from helpers.plots._charts import Names
from helpers.plots._routing import convert_to_xy, route_edges, separate_labels
from helpers.plots._style import GREY, SIGN_COLOURS, escape_mathtext

SIGN_LABELS = {1: "activates", -1: "represses"}
ARROW_STYLES = {1: "-|>", -1: "|-|,widthA=0,widthB=0.3", 0: "->"}


def network(
    edges: pd.DataFrame,
    names: Names | None = None,
    highlight: Iterable[str] = (),
    positions: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
    *,
    directed: bool = True,
) -> Axes:
    """Draw an edge table of up to about 40 genes, with each edge routed around the labels.

    Allow about one square inch of axes for each gene: in less there may be no free route.

    Parameters
    ----------
    edges : pandas.DataFrame
        Columns ``regulator``, ``target`` and ``sign``: 1 is a red arrow, -1 a blue bar, and 0 or
        no ``sign`` column a grey arrow.
    names : mapping of str to str, optional
        The label of each gene id. A gene without one is labelled with its id.
    highlight : str or iterable of str
        Genes whose labels are shaded.
    positions : mapping of str to (float, float), optional
        The x and y of each gene. By default, a Kamada-Kawai layout with separated labels.
    ax : matplotlib.axes.Axes, optional
        By default, the current axes.
    directed : bool
        If false, draw one grey line without a head for each linked pair, as for co-expression.

    Returns
    -------
    matplotlib.axes.Axes
    """
    ax = ax or plt.gca()
    edges = edges.assign(sign=edges.get("sign", 0) if directed else 0)
    graph_type = nx.DiGraph if directed else nx.Graph
    graph = nx.from_pandas_edgelist(edges, "regulator", "target", "sign", graph_type)
    genes = sorted(graph, key=lambda gene: (-graph.degree(gene), gene))
    highlighted = {highlight} if isinstance(highlight, str) else set(highlight)
    labels = []
    for gene in genes:
        fill = "#FBE3A6" if gene in highlighted else "#F2F2F2"
        box = {"boxstyle": "round,pad=0.25", "facecolor": fill, "edgecolor": GREY, "linewidth": 0.6}
        text = escape_mathtext(gene if names is None else names.get(gene, gene))
        labels.append(ax.text(0, 0, text, ha="center", va="center", size=8, bbox=box))
    if genes and not positions:
        *half_sizes, frame = _measure_boxes([*labels, ax.patch])[1]
        centres = separate_labels(_compute_layout(graph, genes), np.array(half_sizes), 2 * frame)
        positions = dict(zip(genes, convert_to_xy(centres), strict=True))
        ax.set(xlim=(0, 2 * frame.real), ylim=(0, 2 * frame.imag))
    for gene, label in zip(genes, labels, strict=True):
        label.set_position((positions or {})[gene])
        ax.update_datalim([label.get_position()])
    rows = sorted((genes.index(a), genes.index(b), sign) for a, b, sign in graph.edges(data="sign"))
    _draw_edges(ax, labels, rows, directed)
    if signs := [sign for sign in SIGN_LABELS if sign in set(edges["sign"])]:
        keys = [
            plt.Line2D([], [], color=SIGN_COLOURS[sign], label=SIGN_LABELS[sign]) for sign in signs
        ]
        ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    ax.margins(0.08)
    ax.autoscale_view()
    ax.set_axis_off()
    return ax


def two_layers(edges: pd.DataFrame, names: Names | None = None, ax: Axes | None = None) -> Axes:
    """Draw a bipartite network: regulators on the left, highlighted targets on the right.

    Parameters
    ----------
    edges : pandas.DataFrame
        An edge table.
    names : mapping of str to str, optional
        Gene symbols by identifier.
    ax : matplotlib.axes.Axes, optional
        Defaults to the current axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    positions: dict[str, tuple[int, float]] = {}
    for x, side in enumerate(["regulator", "target"]):
        genes = edges[side].value_counts().index
        positions |= {gene: (x, 1 - (k + 0.5) / len(genes)) for k, gene in enumerate(genes)}
    return network(edges, names, edges["target"], positions, ax)


def _draw_edges(ax: Axes, labels: list, rows: list[tuple[int, int, int]], directed: bool) -> None:
    """Add arrows that are routed at draw time, when the layout has fixed the labels' extents."""
    pairs = [row[:2] for row in rows]
    routes: list[np.ndarray] = []

    def connect(index: int, *_: Any, **__: Any) -> Path:
        if index == 0 or not routes:  # The arrows are drawn in order.
            routes[:] = route_edges(pairs, *_measure_boxes([*labels, ax.patch]), directed)
        return Path(convert_to_xy(routes[index]) * ax.figure.dpi / 72)

    for index, (_, _, sign) in enumerate(rows):
        arrow = FancyArrowPatch((0, 0), (0, 0), color=SIGN_COLOURS[sign], mutation_scale=10)
        arrow.set_arrowstyle(ARROW_STYLES[sign] if directed else "-")
        arrow.set(connectionstyle=partial(connect, index), in_layout=False, clip_on=False)
        ax.add_artist(arrow)


def _measure_boxes(artists: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return centres and half-diagonals in points, including the 2 pt padding of a label."""
    corners = np.array([artist.get_window_extent().get_points() @ [1, 1j] for artist in artists])
    lower, upper = corners.T * 72 / artists[-1].figure.dpi
    return (lower + upper) / 2, (upper - lower) / 2 + (2 + 2j)


def _compute_layout(graph: nx.Graph, genes: list[str]) -> np.ndarray:
    """Return Kamada-Kawai positions in the unit square, as complex numbers."""
    lengths = nx.floyd_warshall_numpy(graph.to_undirected(), genes)
    # Components lie only a few steps apart: more would compress each of them.
    lengths[np.isinf(lengths)] = 1 + min(lengths[np.isfinite(lengths)].max(), 3)
    distances = pd.DataFrame(lengths).to_dict()
    xy = np.array([*nx.kamada_kawai_layout(nx.empty_graph(len(genes)), distances).values()])
    return (0.5 + (xy - (xy.max(0) + xy.min(0)) / 2) / np.ptp(xy, axis=0).clip(0.5)) @ [1, 1j]
