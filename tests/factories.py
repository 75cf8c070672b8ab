"""The tests' data factories."""

import io

import numpy as np
import pandas as pd
from scipy import linalg

from helpers import simulate
from helpers.expression import Expression

MODULE_GENES = np.array([f"gene{index:04}" for index in range(400)])
REGULON_GENES = np.array([f"Zm{index:05}" for index in range(600)])
HOURS = [0.0, 3, 6, 12, 24, 48, 72]  # The time grid of the CDAA paper.
WINDOW = (0, 12, 24)
RESPONSE_TIMES = [0, 1, 2, 4]
GROUP_SIZES = [30, 12, 5, 8]
SSM_GENES = list("ABCDEF")
TRUE_WEIGHTS = pd.DataFrame(0.0, SSM_GENES, SSM_GENES)
TRUE_WEIGHTS.loc["A", "B"], TRUE_WEIGHTS.loc["B", "C"], TRUE_WEIGHTS.loc["D", "E"] = 0.8, -0.8, 0.7


def parse_table(text):
    return pd.read_csv(io.StringIO(text), sep="\t")


def write_noise(gene_count, sample_names, path="noise.csv"):
    values = np.random.default_rng(0).normal(8, 1, (gene_count, len(sample_names))).round(2)
    pd.DataFrame(values, [f"g{n}" for n in range(gene_count)], sample_names).to_csv(path)


def make_treated_counts(gene_count=600, regulator_count=12, seed=0):
    """Return counts of a treated and a mock series, and a prior with disjoint regulons.

    From 2 h on, the treatment induces the targets of the first regulator eight-fold. All genes
    also follow a time-of-day trend that both series share.
    """
    rng = np.random.default_rng(seed)
    genes = pd.Index([f"Os{n:05}" for n in range(gene_count)], name="gene")
    targets = genes[regulator_count:]
    regulators = genes[np.arange(len(targets)) % regulator_count]
    prior = pd.DataFrame({"regulator": regulators, "target": targets})
    is_induced = genes.isin(targets[regulators == genes[0]])
    baseline, trend = rng.uniform(7, 10, gene_count), rng.normal(0, 0.2, gene_count)
    columns = {}
    for series in ("mock", "salt"):
        for time in RESPONSE_TIMES:
            mean = baseline + trend * time + 3 * is_induced * (series == "salt" and time >= 2)
            for replicate in (1, 2, 3):
                rate = 2 ** rng.normal(mean, 0.15) * rng.uniform(0.7, 1.4)
                columns[f"{series}_{time}h_rep{replicate}"] = rng.poisson(rate)
    return pd.DataFrame(columns, genes), prior


def make_edges(pairs, **columns):
    return pd.DataFrame(map(list, pairs), columns=["regulator", "target"]).assign(**columns)


def make_time_course(rows, times, **columns):
    """Return an experiment from a dictionary of profiles, or from rows, which get gene names."""
    if not isinstance(rows, dict):
        rows = {f"g{index:03}": row for index, row in enumerate(rows)}
    values = pd.DataFrame(rows).T
    return Expression(values, pd.DataFrame({"time": times, **columns}, values.columns))


def make_letter_edges(*names, **columns):
    return make_edges(names, **columns)


def make_locus_edges(pairs):
    edges = make_edges(pairs).map("AT1G{:05d}".format)
    return edges.assign(sign=np.resize([1, -1, 1, 0], len(edges)))


def make_ct_table(seed, shift=0):
    ct = np.random.default_rng(seed).normal([18, 24 + shift, 27], 0.2, (4, 3))
    return pd.DataFrame(ct, columns=["TUB", "PYE", "BTS"])


def make_modules(sample_count=20, seed=0):
    """Four modules among 160 genes, and 240 unregulated genes. The prior holds half the edges."""
    rng = np.random.default_rng(seed)
    modules = rng.permutation(np.repeat([0, 1, 2, 3, 4], [40, 40, 40, 40, 240]))
    activities = rng.normal(size=(5, sample_count)) * (np.arange(5) < 4)[:, None]
    values = pd.DataFrame(
        activities[modules] + rng.normal(0, 0.6, (400, sample_count)), MODULE_GENES
    )
    true_edges = pd.DataFrame({"regulator": [f"TF{m}" for m in modules], "target": MODULE_GENES})[
        modules < 4
    ]
    return Expression(values, pd.DataFrame(index=values.columns)), true_edges, true_edges[::2]


def make_regulon_response(replicate_count=3):
    """The first 30 genes rise from time 2 on; so do the next 15, while the 15 after them fall."""
    index = pd.MultiIndex.from_product([[0, 1], [1, 2, 3], range(replicate_count)])
    samples = index.to_frame(index=False, name=["treated", "time", "replicate"])
    effect = np.repeat([1, 1, -1, 0], [30, 15, 15, 540])
    values = np.outer(effect, samples["treated"] * (samples["time"] >= 2))
    noise = np.random.default_rng(0).normal(8, 0.2, values.shape)
    return Expression(pd.DataFrame(values + noise, REGULON_GENES), samples)


def make_prior(**targets):
    targets |= {f"null{start}": REGULON_GENES[start : start + 20] for start in range(100, 400, 15)}
    pairs = [(name, gene) for name, genes in targets.items() for gene in genes]
    return pd.DataFrame(pairs, columns=["regulator", "target"])


def make_null_tables(treated_by_series, times=(0, 1, 4), replicate_count=3, gene_count=200):
    """Normal noise whose standard deviation differs between genes."""
    rows = [
        (series, time, replicate, treated)
        for series, treated in treated_by_series.items()
        for time in times
        for replicate in range(replicate_count)
    ]
    samples = pd.DataFrame(rows, columns=["series", "time", "replicate", "treated"])
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(gene_count, len(rows))) * rng.lognormal(-2, 0.4, (gene_count, 1))
    return pd.DataFrame(8 + noise).rename(index="g{:03}".format), samples


def make_network_tables(seed):
    expression, _ = simulate.network_experiment(12, [0, 1, 2, 4, 8], series=4, random_state=seed)
    groups = expression.samples["series"].isin(["s1", "s2"]).map({True: "root", False: "leaf"})
    return expression.values, expression.samples.assign(group=groups)


def make_two_series(rows):
    return make_time_course(rows, np.tile(np.arange(10) ** 2, 2), series=np.repeat([1, 2], 10))


def make_profiles(rows, times=HOURS):
    return pd.DataFrame(rows, index=pd.Index(times, dtype=float)).T.astype(float)


def make_expression(frame, replicates=1, noise_sd=0.0, seed=0):
    times = np.repeat(frame.columns, replicates)
    names = [f"s{k:02}" for k in range(len(times))]
    values = np.random.default_rng(seed).normal(frame[times], noise_sd)
    sample_metadata = pd.DataFrame({"time": times}, index=names)
    return Expression(pd.DataFrame(values, frame.index, names), sample_metadata)


def make_noise(gene_count, seed=0, times=HOURS):
    rows = np.random.default_rng(seed).normal(size=(gene_count, len(times)))
    return make_profiles({f"n{seed}_{k:04}": row for k, row in enumerate(rows)}, times)


def make_two_waves(times=HOURS, early=3, late=4):
    """R switches on at time index ``early``; 12 genes go up and 8 down at index ``late``."""
    steps = np.arange(len(times))
    rows = {f"up{k:02}": 5 + 3 * (steps >= late) for k in range(12)}
    rows |= {f"down{k}": 9 - 3 * (steps >= late) for k in range(8)}
    return make_profiles({"R": 5 + 3 * (steps >= early)} | rows, times)


def simulate_chains(chain_count=1, times=range(15), series_count=5, replicate_count=1):
    """Simulate linear systems in which A activates B, B represses C, and D, E, F are unrelated."""
    rng, step = np.random.default_rng(0), 0.1
    weights = -np.eye(6)
    weights[1, 0], weights[2, 1] = 1.5, -1.5
    weights = linalg.block_diag(*[weights] * chain_count)
    force_sd = np.tile([0.3, 0, 0, 0.3, 0.3, 0.3], chain_count)
    state, force = np.zeros((2, series_count, len(weights)))
    states = []
    for _ in range(round(max(times) / step) + 101):
        force = force * (1 - step / 2) + rng.normal(size=force.shape) * force_sd
        state = state + step * (state @ weights.T + force) + rng.normal(0, 0.15, state.shape)
        states.append(state)
    rows = [(s, t) for s in range(series_count) for t in times for _ in range(replicate_count)]
    values = np.array([states[100 + round(t / step)][s] for s, t in rows]).T
    genes = [f"{letter}{index}" for index in range(chain_count) for letter in "ABCDEF"]
    values = pd.DataFrame(8 + values + rng.normal(0, 0.1, values.shape), genes)
    return Expression(values, pd.DataFrame(rows, columns=["series", "time"]))


def make_untimed_expression(values):
    table = pd.DataFrame(values, [f"g{k:03}" for k in range(len(values))])
    return Expression(table, pd.DataFrame(index=table.columns))


def make_grouped_expression(values, sizes=GROUP_SIZES, **columns):
    genes = [f"g{k:03}" for k in range(len(values))]
    samples = [f"s{k:03}" for k in range(sum(sizes))]
    groups = np.repeat([f"tissue{k}" for k in range(len(sizes))], sizes)
    return Expression(
        pd.DataFrame(values, genes, samples), pd.DataFrame({"group": groups, **columns}, samples)
    )


def make_normal_matrix(genes, samples=55, seed=0):
    return np.random.default_rng(seed).normal(size=(genes, samples))


def make_regression_problem(seed, row_count, regulator_count, target_count=6):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(row_count, regulator_count)) + rng.normal(size=(row_count, 1))
    return inputs / np.linalg.norm(inputs, axis=0), rng.normal(size=(row_count, target_count))


def simulate_sequences(series_count=20, tau=2, times=(0, 2, 4, 6, 9), replicates=1, noise=0.01):
    """Simulate series from random initial states under TRUE_WEIGHTS, with intercepts of 1."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(series_count):
        state = rng.normal(0, 2, len(SSM_GENES))
        for step in np.diff(times, append=0):
            rows.extend(state + rng.normal(0, noise, (replicates, len(SSM_GENES))))
            drive = state @ TRUE_WEIGHTS.to_numpy() + 1
            state = state + (step / tau * (drive - state) if tau else drive)
    index = pd.MultiIndex.from_product([range(series_count), times], names=["sequence", "time"])
    return pd.DataFrame(rows, index.repeat(replicates), SSM_GENES)


def simulate_courses(times=(0, 2, 4, 6, 9), series=20, replicates=2, noise=0.05):
    """Return ``simulate_sequences`` as an experiment."""
    table = simulate_sequences(series, times=times, replicates=replicates, noise=noise)
    table = table.reset_index()
    samples = table[["time"]].assign(series=table["sequence"].map("s{}".format))
    return Expression(table[SSM_GENES].T, samples)
