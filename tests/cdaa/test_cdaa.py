import numpy as np
import pandas as pd
import pytest
from factories import HOURS, WINDOW, make_expression, make_noise, make_profiles, make_two_waves
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from helpers import cdaa, datasets, differential, edges, simulate
from helpers.errors import InputError


@pytest.fixture
def example_pair():
    pair = make_profiles({"R": [1, 31, 40, 34, 34, 34, 34], "T": [1, 4, 4, 64, 100, 100, 100]})
    return cdaa.standardise(make_expression(pair))


def test_worked_example(example_pair):
    assert np.allclose(
        cdaa.scaled_slopes(example_pair), [[1, 0.3, -0.1, 0, 0, 0], [0.1, 0, 1, 0.3, 0, 0]]
    )
    tables = cdaa.dissimilarities(example_pair.loc[["R"]], example_pair.loc[["T"]], WINDOW)
    direct = [[0.85, 0.8, 0.375, 0.2], [1, 0.75, 0.5, 0.5], [0.75, 0.75, 0.25, 0]]
    inverted = [[0.8, 0.85, 0.925, 0.75], [1, 1.25, 1.5, 1.5], [0.75, 0.75, 0.75, 0.5]]
    assert list(tables.delays) == [0, 3, 6, 9]
    assert np.allclose(tables.direct.squeeze(), direct)
    assert np.allclose(tables.inverted.squeeze(), inverted)
    assert tables.table("T", None).loc["R"].tolist() == [0.8, 0.8, 0.375, 0.2]
    assert tables.passes("T").loc["R"].tolist() == [True, False, True]
    assert cdaa.consensus(tables).to_numpy().tolist() == [["R", "T", 0.8, 1, 9]]


def test_equality_at_cutoff_and_threshold(example_pair):
    tables = cdaa.dissimilarities(example_pair.loc[["R"]], example_pair.loc[["T"]], WINDOW)
    assert [len(cdaa.consensus(tables, cutoff)) for cutoff in (0.2, 0.199)] == [1, 0]
    assert cdaa.events(cdaa.scaled_slopes(example_pair), 0.3).loc["R"].tolist() == [
        1,
        0,
        0,
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("times", "window", "step", "count"),
    [
        (HOURS, WINDOW, 3, 4),
        (HOURS, (12, 24, 72), 3, 4),
        ([0, 0.5, 1, 3, 6, 12, 24], (0, 3, 6), 0.5, 6),
        ([0, 10, 25, 60, 75], (0, 60, 75), 5, 3),
    ],
)
def test_tables_match_pointwise_formula(times, window, step, count):
    def get_signal(profile, t, threshold):
        rates = np.diff(profile) / np.diff(times)
        value = rates[np.searchsorted(times, t) - 1] / np.abs(rates).max()
        return value if threshold is None else np.sign(value) * (abs(value) > threshold)

    regulators, targets = make_noise(3, 1, times), make_noise(4, 2, times)
    tables = cdaa.dissimilarities(regulators, targets, window)
    assert tables.direct.shape == (3, count, 3, 4)
    points = np.arange(window[0], window[1], step) + step
    for k, m, j, i in np.ndindex(tables.direct.shape):
        a = get_signal(regulators.to_numpy()[j], points, cdaa.THRESHOLDS[k])
        b = get_signal(targets.to_numpy()[i], points + m * step, cdaa.THRESHOLDS[k])
        assert tables.direct[k, m, j, i] == pytest.approx(np.abs(a - b).mean())
        assert tables.inverted[k, m, j, i] == pytest.approx(np.abs(a + b).mean())


@pytest.mark.parametrize("cutoff", [0.25, 0.4, 0.6])
def test_consensus_matches_vote_count(cutoff):
    tables = cdaa.dissimilarities(make_noise(25, 1), make_noise(25, 2), WINDOW)
    expected = {}
    for j, i in np.ndindex(25, 25):
        direct, inverted = tables.direct[..., j, i].round(9), tables.inverted[..., j, i].round(9)
        rows = np.minimum(direct, inverted)
        signs = np.sign(inverted - direct)[range(3), rows.argmin(axis=1)]
        votes = [s for s, row in zip(signs, rows, strict=True) if row[0] > row.min() <= cutoff]
        if len(votes) >= 2:
            expected[tables.regulators[j], tables.targets[i]] = np.sign(sum(votes)) or signs[0]
    actual = cdaa.consensus(tables, cutoff)
    assert expected
    assert actual.set_index(edges.PAIR)["sign"].to_dict() == expected


def test_zero_delay_pairs_excluded():
    genes = make_noise(30)
    actual = cdaa.consensus(
        cdaa.dissimilarities(genes, -genes.add_suffix("x", axis=0), WINDOW), 0.9
    )
    assert len(actual) and not (actual["regulator"] + "x" == actual["target"]).any()


def test_permutation_counts_match_white_noise():
    genes = make_noise(5000)
    counts = cdaa.peak_counts(genes)
    assert counts.iloc[:2].sum() / 5000 == pytest.approx(0.87, abs=0.02)
    assert np.abs(counts - cdaa.chance_counts(genes)).max() < 100


def test_noise_aware_boundary_with_null_genes():
    steps = make_noise(400, 1) / 20 + (np.array(HOURS) > 12)
    genes = pd.concat([make_noise(2000), steps])
    assert cdaa.find_boundary(genes) == 12
    assert cdaa.peak_counts(genes).idxmax().right <= 6
    assert cdaa.find_boundary(steps, "paper") == 12


def test_signed_peak_counts_ignore_decreases():
    gene = make_profiles({"g": [9, 9, 9, 0, 1, 1, 1]})
    assert cdaa.peak_counts(gene).idxmax().left == 6
    assert cdaa.peak_counts(gene, signed=True).idxmax().left == 12


def test_insignificant_boundary_warns(caplog):
    cdaa.find_boundary(make_two_waves())
    assert not caplog.text
    cdaa.find_boundary(make_noise(300, 2))
    assert "doubtful" in caplog.text


def test_stages_match_simulated_onsets():
    cascade = simulate.cascade(silent=0, noise=0.05)
    stages = cdaa.assign_stages(cdaa.standardise(cascade.expression), 12)
    assert stages.windows == {"Initiation": WINDOW, "Primary Response": (12, 24, 72)}
    for stage, (first, last) in zip(cdaa.STAGES, [(0, 10), (15, 22), (27, 72)], strict=True):
        unambiguous = cascade.genes["onset"].between(first, last)
        assert (stages.stage[unambiguous] == stage).mean() > 0.95


def test_event_method_worked_example():
    rows = {"R": [0, 1, 1, 0, 0], "T": [0, 0, 1, 1, 0], "M": [0, 0, 0, -1, -1], "flat": [2] * 5}
    data = make_expression(make_profiles(rows, range(5)))
    scores = cdaa.event_method(data, ["R"], all_pairs=True).set_index("target")
    # T repeats both events one step of four later. M's only fall coincides with R's.
    assert scores["score"].to_dict() == pytest.approx({"T": 0.75, "M": 2**-0.5, "flat": 0})
    assert list(cdaa.event_method(data, ["R"])["target"]) == ["T"]
    subset = cdaa.event_method(data, ["R"], ["M"], all_pairs=True).set_index("target")
    pd.testing.assert_frame_equal(subset, scores.loc[["M"]])


def test_event_method_matches_recursion():
    def align(a, b, j=0, i=0):
        if j == len(a) or i == len(b):
            return 0
        match = (i >= j and a[j] == b[i] != 0) * (1 - (i - j) / len(a))
        return max(align(a, b, j + 1, i), align(a, b, j, i + 1), match + align(a, b, j + 1, i + 1))

    genes = make_noise(6, times=[0, 1, 2, 4, 5])
    strings = cdaa.events(cdaa.scaled_slopes(genes), 0.2).iloc[:, [0, 1, 2, 2, 3]]
    for edge in cdaa.event_method(make_expression(genes), all_pairs=True).itertuples():
        a, b = strings.loc[[edge.regulator, edge.target]].to_numpy()
        totals = np.array([align(a, b), align(-a, b)]) / np.sqrt(abs(a).sum() * abs(b).sum())
        assert edge.score == pytest.approx(totals.max())
        assert edge.sign == np.sign((totals[0] - totals[1]).round(9))


def test_simulated_targets_are_delayed_copies():
    hours = np.arange(0, 100)
    cascade = simulate.cascade(hours, waves=(20, 20, 20), silent=3, delays=(7, 7), noise=0)
    means = cascade.expression.mean_by_time()
    for edge in cascade.edges.itertuples():
        lag = int(edge.delay)
        regulator, target = means.loc[edge.regulator].iloc[:-lag], means.loc[edge.target].iloc[lag:]
        assert np.corrcoef(regulator, target)[0, 1] == pytest.approx(edge.sign)
    assert len(cascade.edges) == 40 and (means.std(axis=1) < 1e-9).sum() == 3


def test_cold_stages_of_cbf_regulon():
    cold = datasets.cold()
    cold = cold.select(differential.responsive(cold))
    assert cdaa.find_boundary(cdaa.standardise(cold)) == 3
    profiles = cdaa.standardise(cold, linear=True)
    assert cdaa.peak_counts(profiles).tolist() == [1304, 1098, 204, 230, 245, 78]
    stage = cdaa.assign_stages(profiles, 3).stage
    assert set(stage[datasets.loci("CBF1", "CBF2", "CBF3")]) == {"Initiation"}
    assert set(stage[datasets.loci("COR15A", "RD29A")]) == {"Primary Response"}


def test_parent_onsets_restrict_first_wave_regulators():
    cascade = simulate.cascade(parent_onsets=(8, 11), delays=(6, 9))
    parents = cascade.genes.loc[cascade.edges["regulator"]]
    assert parents.query("wave == 1")["onset"].between(8, 11).all()
    assert cascade.genes.query("wave == 2")["onset"].between(14, 20).all()
    with pytest.raises(InputError, match="parent_onsets"):
        simulate.cascade(parent_onsets=(20, 30))


@settings(max_examples=5)
@given(st.permutations(range(60)))
def test_stages_are_invariant_to_gene_order(order):
    profiles = make_noise(60)
    permuted = profiles.iloc[order]
    pd.testing.assert_series_equal(cdaa.chance_counts(permuted), cdaa.chance_counts(profiles))
    actual, expected = (cdaa.assign_stages(frame, 12).stage for frame in (permuted, profiles))
    assert actual.to_dict() == expected.to_dict()


@settings(max_examples=25)
@given(arrays(int, (2, 7), elements=st.integers(0, 9)), st.integers(1, 50), st.integers(-9, 9))
def test_score_is_bounded_and_invariant_to_affine_maps(values, scale, offset):
    def compute_edge(regulator):
        pair = make_profiles({"R": regulator, "T": values[1]})
        tables = cdaa.dissimilarities(pair.loc[["R"]], pair.loc[["T"]], WINDOW)
        return cdaa.consensus(tables, all_pairs=True).iloc[0]

    expected, actual = compute_edge(values[0]), compute_edge(offset - scale * values[0])
    assert 0 <= expected["score"] <= 1
    assert actual["score"] == pytest.approx(expected["score"])
    assert actual["sign"] == -expected["sign"]
