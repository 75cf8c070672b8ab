import numpy as np
import pandas as pd
import pytest
from factories import make_letter_edges

from helpers import evaluate
from helpers.errors import InputError


@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_their_definitions_with_ties_and_missing_pairs(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(40) < 9
    gold = pd.DataFrame({"regulator": "R", "target": [f"g{i}" for i in range(40)], "true": labels})
    score = np.where(rng.random(40) < 0.7, rng.integers(-5, 5, 40), -np.inf)
    table = gold.assign(score=score)[np.isfinite(score)]
    scores = evaluate.score(table, gold)
    assert scores.aupr == pytest.approx(np.mean([labels[score >= s].mean() for s in score[labels]]))
    concordance = [(a > b) + (a == b) / 2 for a in score[labels] for b in score[~labels]]
    assert scores.auroc == pytest.approx(np.mean(concordance))
    curve = evaluate.precision_recall(table, gold)
    assert np.diff(curve["recall"], prepend=0) @ curve["precision"] == pytest.approx(scores.aupr)


def test_omitted_pairs_are_still_evaluated():
    known = make_letter_edges("AB", "AC", "DE")
    scores = evaluate.score(make_letter_edges("AB", score=1), known)
    assert (scores.pairs, scores.true_edges) == (8, 3)
    assert scores.aupr == pytest.approx(1 / 3 + 2 / 3 * 3 / 8)


def test_no_edges_score_chance():
    scores = evaluate.score(
        make_letter_edges("AB", score=1).iloc[:0], make_letter_edges("AB", "CD")
    )
    assert (scores.aupr, scores.auroc) == (pytest.approx(scores.chance), 0.5)


def test_labelling_ignores_pairs_marked_false():
    labelled = evaluate.label_pairs(make_letter_edges("AB", "AC", true=[1, 0]), "A", list("ABCD"))
    assert labelled.set_index("target")["true"].to_dict() == {"B": True, "C": False, "D": False}


@pytest.mark.parametrize(
    ("table", "gold", "message"),
    [
        (
            make_letter_edges("ab", score=1),
            make_letter_edges("AB", "CD"),
            "regulators are a; the gold standard's are A, C",
        ),
        (make_letter_edges("AB", score=1), make_letter_edges("AB"), "both true and false"),
        (make_letter_edges("AB", score=np.nan), make_letter_edges("AB", "CD"), "no score"),
        (
            make_letter_edges("AB", score=1),
            make_letter_edges("AB", "AC", "AD", true=[1, 0, np.nan]),
            "0 or 1, not nan",
        ),
        (
            make_letter_edges("AB", score=1),
            make_letter_edges("AB", "AC", true=["1", "0"]),
            "0 or 1",
        ),
    ],
)
def test_invalid_input_raises(table, gold, message):
    with pytest.raises(InputError, match=message):
        evaluate.score(table, gold)


def test_labelling_takes_one_gene_name():
    labelled = evaluate.label_pairs(make_letter_edges(("TF1", "G1")), "TF1", "G1")
    assert labelled.to_numpy().tolist() == [["TF1", "G1", True]]
