import numpy as np
import pandas as pd
import pytest
from factories import REGULON_GENES, make_prior, make_regulon_response

from helpers import datasets
from helpers.activity import rank_regulators
from helpers.errors import InputError
from helpers.expression import Expression


def test_planted_regulator():
    prior = make_prior(
        Zm00050=REGULON_GENES[:30], paralog=REGULON_GENES[5:25], few=REGULON_GENES[:4]
    )
    table = rank_regulators(make_regulon_response(), prior).table.set_index("regulator")
    assert list(table.index[table["fdr"] <= 0.05]) == ["Zm00050", "paralog"]
    columns = ["direction", "onset", "target_count", "similar"]
    assert table.loc["Zm00050", columns].tolist() == ["up", 2, 30, "paralog"]
    assert table.loc["Zm00050", "own_log2_fold_change"] == pytest.approx(-1, abs=0.4)
    assert np.isnan(table.loc["paralog", "own_log2_fold_change"])
    assert "few" not in table.index


def test_signed_prior():
    prior = make_prior(dual=REGULON_GENES[30:60], repressor=REGULON_GENES[:30])
    unsigned = rank_regulators(make_regulon_response(), prior).table.set_index("regulator")
    prior["sign"] = np.select([prior.index < 15, prior.index < 50], [1, -1], 0)
    signed = rank_regulators(make_regulon_response(), prior).table.set_index("regulator")
    assert unsigned.loc["dual", "fdr"] > 0.05 > signed.loc["dual", "fdr"]
    assert signed.loc[["dual", "repressor"], "direction"].tolist() == ["up", "down"]


def test_single_replicate_score_is_least_squares_t():
    expression = make_regulon_response(replicate_count=1)
    prior = make_prior(first=REGULON_GENES[:130], second=REGULON_GENES[20:40])
    result = rank_regulators(expression, prior)
    degree = prior["target"].value_counts().reindex(REGULON_GENES, fill_value=1)
    design = np.column_stack(
        [np.isin(REGULON_GENES, REGULON_GENES[:130]), np.log(degree), np.ones(600)]
    )
    y = expression.values["5"] - expression.values["2"]
    coefficients, rss, *_ = np.linalg.lstsq(design, y)
    expected = coefficients[0] / np.sqrt(rss[0] / 597 * np.linalg.inv(design.T @ design)[0, 0])
    assert result.changes.loc["first", ("treated", 3)] == pytest.approx(expected)
    assert (result.table["fdr"] == 1).all()


@pytest.mark.parametrize(
    "targets",
    [
        {"a": REGULON_GENES[:30]},
        {"a": REGULON_GENES[:30], "b": REGULON_GENES[:30]},
        {"a": REGULON_GENES[:30], "b": REGULON_GENES[30:300], "c": REGULON_GENES[300:]},
    ],
)
def test_priors_collinear_with_degree(targets):
    prior = pd.Series(targets).explode().rename_axis("regulator").reset_index(name="target")
    best = rank_regulators(make_regulon_response(), prior).table.iloc[0]
    assert (best["regulator"], best["direction"]) == ("a", "up")
    assert best["fdr"] < 1e-3


def test_id_spelling_duplicates_and_row_order():
    prior = make_prior(Zm00050=REGULON_GENES[:30])
    expected = rank_regulators(make_regulon_response(), prior).table
    variant = prior.assign(target=prior["target"].str.lower() + ".1").replace("Zm00050", "ZM00050")
    combined = pd.concat([variant, variant[:40].assign(target=prior["target"] + "_T001")])[::-1]
    pd.testing.assert_frame_equal(
        rank_regulators(make_regulon_response(), combined).table, expected
    )


def test_missing_values():
    complete = make_regulon_response()
    values = complete.values.mask(np.random.default_rng(1).random(complete.values.shape) < 0.2)
    table = rank_regulators(
        Expression(values, complete.samples), make_prior(a=REGULON_GENES[:30])
    ).table
    assert list(table["regulator"][table["fdr"] <= 0.05]) == ["a"]
    assert np.isfinite(table["score"]).all()


def test_few_shared_ids_raises():
    prior = pd.DataFrame({"regulator": "a", "target": ["AT1G01010", "AT1G01020", REGULON_GENES[9]]})
    with pytest.raises(InputError, match="Only 1 .* AT1G01010.* Zm00000"):
        rank_regulators(make_regulon_response(), prior)


def test_correlated_targets_are_not_called():
    """Targets share noise within samples, which makes the t statistic over genes large."""
    samples, prior = make_regulon_response().samples, make_prior(a=REGULON_GENES[:100])
    call_count = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        loadings = np.column_stack([np.arange(600) < 100, rng.normal(size=(600, 2))])
        values = loadings @ rng.standard_t(5, (3, 18)) + rng.normal(size=(600, 18))
        table = rank_regulators(
            Expression(pd.DataFrame(values, REGULON_GENES, samples.index), samples), prior
        ).table
        call_count += (table["fdr"] <= 0.05).any()
    assert call_count <= 3


def test_nlp7_rank_in_the_nitrogen_response():
    counts, samples = datasets.nitrate_root_counts()
    counts = counts[counts.max(axis=1) >= 10]
    expression = Expression(np.log2(counts / counts.sum() * 1e7 + 1), samples)
    table = rank_regulators(expression, datasets.dap_seq()).table
    assert len(table) == 349
    assert table.loc[0, ["regulator", "direction"]].tolist() == [*datasets.loci("NLP7"), "up"]


def test_heat_shock_factor_ranks_in_the_heat_response():
    table = rank_regulators(datasets.heat(), datasets.dap_seq()).table
    assert table["regulator"].head().map(datasets.symbols()).str.startswith("HSF").sum() >= 4
