"""Position a network's labels and route its edges around them.

Coordinates are complex numbers in typographic points. A box is a centre and a half-diagonal.
"""

import numpy as np
lazy from scipy.spatial import KDTree

LABEL_GAP = 22
HEAD_SPACING = 9
# Cubic Bézier curves: the angle to the chord at each end, and the handles as fractions of it.
ANGLES = np.radians([-120, -80, -52, -34, -24, -16, -8, 0, 8, 16, 24, 34, 52, 80, 120])
SHAPES = np.reshape(np.meshgrid(ANGLES, ANGLES, [0.35, 0.12]), (3, -1))
BENDS = abs(SHAPES[0]) + abs(SHAPES[1]) + abs(SHAPES[0] - SHAPES[1]) / 2 - SHAPES[2]


def separate_labels(preferred: np.ndarray, half_sizes: np.ndarray, size: complex) -> np.ndarray:
    """Move each label in turn to the nearest position that is ``LABEL_GAP`` from earlier labels.

    ``preferred`` lies in the unit square, and the result in the rectangle from 0 to ``size``.
    """
    grid = np.add.outer(np.linspace(0, 1, 61), np.linspace(0, 1j, 61)).ravel()
    centres = np.zeros_like(preferred)
    for index, half_size in enumerate(half_sizes):
        span = size - 2 * half_size
        candidates = half_size + grid.real * span.real + 1j * grid.imag * span.imag
        gaps = _compute_gaps(candidates, centres[:index], half_sizes[:index] + half_size)
        costs = abs(grid - preferred[index]) + ((LABEL_GAP - gaps).clip(0) ** 4).sum(axis=-1) / 1e4
        centres[index] = candidates[costs.argmin()]
    return centres


def route_edges(pairs: list, centres: np.ndarray, half_sizes: np.ndarray, directed: bool) -> list:
    """Return a polyline for each pair of box indices. The last box is the frame to stay within.

    Each edge takes the least bent cubic Bézier curve that avoids other boxes and, if ``directed``,
    the heads of earlier edges. Where none does, it takes the one with the fewest collisions.
    """
    # Edges stop further from a box that has many heads to fit around it.
    in_degrees = np.bincount([target for _, target in pairs], minlength=len(centres))
    padded = half_sizes + (1 + 1j) * (2.5 + directed * (in_degrees - 5).clip(0, 7))
    routes: list[np.ndarray] = []
    heads: list[complex] = []
    for source, target in pairs:
        curves = _sample_curves(centres[source], centres[target])
        inside = _compute_gaps(curves, centres, padded) < 0
        visible = ~inside[..., source] & ~inside[..., target]
        collisions = visible & (inside[..., :-1].any(axis=-1) | ~inside[..., -1])
        is_invalid = (visible.sum(axis=1) < 5) | (np.diff(visible).sum(axis=1) > 2)
        if (target, source) in pairs:  # Reciprocal edges each bend to their own left.
            is_invalid |= SHAPES[:2].min(axis=0) < 0.3
        # A head's centre is the last visible sample but one.
        tips = curves[range(len(curves)), -2 - visible[:, ::-1].argmax(axis=1)]
        head_overlap = (HEAD_SPACING - abs(np.subtract.outer(tips, heads))).clip(0).sum(axis=1)
        lines = KDTree(convert_to_xy(np.concatenate([[], *routes])))
        distances, _ = lines.query(convert_to_xy(curves), distance_upper_bound=3)
        shared = visible & (distances < 3)
        crossings = (abs(np.subtract.outer(curves, heads)) < 4).any(axis=1).sum(axis=1)
        crossings += lines.query(convert_to_xy(tips))[0] < 7
        # The unit of cost is a radian of bend.
        costs = BENDS + shared.sum(axis=1) / 30 + directed * (crossings / 2 + 10 * head_overlap)
        best = np.lexsort([costs, collisions.sum(axis=1), is_invalid])[0]
        routes.append(curves[best, visible[best] | is_invalid[best]])
        heads.append(tips[best])
    return routes


def convert_to_xy(points: np.ndarray) -> np.ndarray:
    """Return complex coordinates as x and y on a new last axis."""
    return np.stack([points.real, points.imag], axis=-1)


def _sample_curves(start: complex, end: complex) -> np.ndarray:
    """Sample the curve of each of ``SHAPES`` about every 3 points, as shapes by samples."""
    chord, (departure, arrival, handle) = end - start or 120, SHAPES[..., None]
    first = start + chord * handle * np.exp(1j * departure)
    second = end - chord * handle * np.exp(-1j * arrival)
    t = np.linspace(0, 1, 20 + int(abs(chord) / 3))
    return (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * first + t * second) + t**3 * end


def _compute_gaps(points: np.ndarray, centres: np.ndarray, half_sizes: np.ndarray) -> np.ndarray:
    """Return the Chebyshev distance of each point from each box; negative inside the box."""
    x_gaps = abs(points.real[..., None] - centres.real) - half_sizes.real
    return np.maximum(x_gaps, abs(points.imag[..., None] - centres.imag) - half_sizes.imag)
