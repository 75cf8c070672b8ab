"""Reading and writing edge files."""

import csv
import gzip
import stat
from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import datasets, io
from helpers.errors import InputError

pytest_plugins = ["io_fixtures"]


@pytest.mark.parametrize(
    "text",
    [
        "A\tB\nC\tNA\n",
        "regulator,target\nA,B\nC,NA",
        "Target,TF,Reference\nB,A,123\nNA,C,456",
        "Target,TranscriptionFactor\nB,A\nNA,C",
        "Gene,TF\nB,A\nNA,C",
        "source,TF,target\nlab,A,B\nlab,C,NA",
        "target_symbol,regulator_symbol,regulator,target\nw,x,A,B\ny,z,C,NA",
        "Gene A\tGene B\nA\tB\nC\tNA",
        "A\tB\t1\nC\tNA\t1",
        "A B +\nC NA -",
        "regulator,target,sign\nA,B,0\nC,NA,-1",
        '"","from","to"\n"1","A","B"\n"2","C","NA"',
    ],
)
def test_gold_edge_lists(write_file, text):
    assert sorted(io.read_gold(write_file(text)).to_numpy().tolist()) == [["A", "B"], ["C", "NA"]]


@pytest.mark.parametrize("header", ["", "regulator\ttarget\ttrue\n", "TF\tgene\tregulates\n"])
def test_gold_with_false_pairs(write_file, header):
    gold = io.read_gold(write_file(f"{header}G1\tG2\t1\nG1\tG3\t0\n"))
    assert sorted(gold.to_numpy().tolist()) == [["G1", "G2", True], ["G1", "G3", False]]


SPECIAL_NAMES = ["<b>&", "=1+1", 'a,"b"', "@x y", "NA", "007", "α-1"]
EDGES = pd.DataFrame(
    {"regulator": SPECIAL_NAMES[0], "target": SPECIAL_NAMES[1:], "score": np.arange(6, 0, -1) / 8}
)
EDGES = EDGES.assign(sign=np.int8([1, -1, 0] * 2), fdr=0.05)


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_table_escapes_formulas(tmp_path, suffix, separator):
    io.write_edges(EDGES, path := tmp_path / f"edges.{suffix}")
    rows = list(csv.reader(path.read_text("utf-8").splitlines(), delimiter=separator))
    assert rows[1] == ["<b>&", "'=1+1", "0.75", "1", "0.05"]
    assert not any(row[1].startswith(("=", "@")) for row in rows)
    pd.testing.assert_frame_equal(io.read_edges(path), EDGES.iloc[:, :3])


def test_graphml_keeps_names_direction_and_columns(tmp_path):
    io.write_edges(EDGES, tmp_path / "edges.graphml")
    graph = nx.read_graphml(tmp_path / "edges.graphml")
    assert list(graph.edges) == [(SPECIAL_NAMES[0], target) for target in SPECIAL_NAMES[1:]]
    assert graph.is_directed()
    assert graph.nodes["=1+1"] == {"name": "=1+1", "regulator": False}
    attributes = {"score": 0.75, "sign": 1, "fdr": 0.05, "interaction": "activates"}
    assert graph.edges["<b>&", "=1+1"] == attributes


def test_sif(tmp_path):
    io.write_edges(EDGES.head(2), tmp_path / "edges.sif")
    expected = '<b>&\tactivates\t=1+1\n<b>&\trepresses\ta,"b"\n'
    assert (tmp_path / "edges.sif").read_text("utf-8") == expected


def test_interrupted_write_preserves_file(write_file, tmp_path):
    old = write_file("old")
    with pytest.raises(KeyboardInterrupt), io.replacing(old) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


@pytest.mark.parametrize("text", ["Gene1 Gene2 1\nGene3 Gene4 1", "Gene1\tGene2\nGene3\tGene4"])
def test_first_edge_that_resembles_a_header(write_file, text):
    assert io.read_gold(write_file(text))["regulator"].tolist() == ["Gene1", "Gene3"]


@pytest.mark.parametrize("name", ["gold.sif", "gold.SIF", "gold.sif.gz"])
@pytest.mark.parametrize("separator", [" ", "\t"])
def test_sif_with_several_targets(write_file, name, separator):
    content = b"node1 typeA node2\nnode2 pd node3 node4\nnode5\n".replace(b" ", separator.encode())
    path = write_file(gzip.compress(content) if name.endswith(".gz") else content, name)
    expected = [["node1", "node2"], ["node2", "node3"], ["node2", "node4"]]
    assert io.read_gold(path).to_numpy().tolist() == expected
    assert io.read_prior(path).to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("C\tD\nA\tB\nA\tB", []),
        ("A B 1\nA D 0\nC D 1", []),
        ("1 2 1\n1 4 0\n3 4 1", []),
        ("regulator,target,true\nA,B,True\nA,D,False\nC,D,True", []),
        ("source,target,weight,PMID\nA,B,1,7\nA,D,0,8\nC,D,-0.5,9", [1, -1]),
        ("tf,confidence,target,mor\nA,A,B,1\nC,B,D,-1", [1, -1]),
        ("regulator,target,score,sign\nA,B,0.9,0\nC,D,0.8,-1", [0, -1]),
        ("TF,Target,Mode\nA,B,Activation\nA,B,Repression\nC,D,Repression", [0, -1]),
        ("A\tC\nB\t1\t0\nD\t0\t1", []),
        (",A,C\nB,1,\nD,,-1", [1, -1]),
        ("target,A,C\nB,1,0\nD,0,1", []),
        ("TF,B,D\nA,1,0\nC,0,1", []),
    ],
)
def test_prior_formats(write_file, text, signs):
    prior = io.read_prior(write_file(text))
    pairs = (prior["regulator"] + prior["target"]).tolist()
    assert pairs == (["12", "34"] if text[0] == "1" else ["AB", "CD"])
    assert list(prior.get("sign", [])) == signs


def test_prior_without_edges_raises(write_file):
    with pytest.raises(InputError, match="lists no edges"):
        io.read_prior(write_file("A B 0\nA C 0"))


def test_rows_without_a_gene_are_counted_or_refused(write_file, caplog):
    header = "regulator,target,score\n"
    assert io.read_edges(write_file(header + "A,B,1\nA,,2\n"))["target"].tolist() == ["B"]
    assert "lacking a gene: 1" in caplog.text
    with pytest.raises(InputError, match="has both a regulator and a target"):
        io.read_edges(write_file(header + "A,,1\nB,,2\n"))


def test_real_priors():
    path = datasets.fetch("bsubtilis/gold_standard.tsv.gz")
    matrix = pd.read_csv(path, sep="\t").stack()
    actual = io.read_prior(path)[["target", "regulator"]]
    assert set(actual.itertuples(index=False)) == set(matrix.index[matrix != 0])
    prior = io.read_prior(datasets.fetch("annotation/Regulations_in_ATRM.csv"))
    assert prior.set_index(["regulator", "target"])["sign"]["AT1G01060", "AT1G22770"] == -1


def test_sif_without_sign_column(write_file, tmp_path):
    io.write_edges(io.read_edges(write_file("A\tB\t0.5")), tmp_path / "edges.sif")
    assert (tmp_path / "edges.sif").read_text() == "A\tlinks\tB\n"


def test_graphml_booleans_and_missing_values(tmp_path):
    edges = EDGES.head(2).assign(known=[True, False], symbol=["True", None], fdr=[0.1, np.nan])
    io.write_edges(edges, path := tmp_path / "edges.graphml")
    text = path.read_text("utf-8")
    assert text.count(">True<") == 1
    assert ">False<" not in text
    assert ">nan<" not in text
    assert [known for *_, known in nx.read_graphml(path).edges(data="known")] == [True, False]


@pytest.mark.parametrize("suffix", ["sif", "graphml"])
@pytest.mark.parametrize("name", ["a\tb", "a\x01b"])
def test_control_characters_raise(tmp_path, suffix, name):
    with pytest.raises(InputError, match="control character"):
        io.write_edges(EDGES.assign(regulator=name), tmp_path / f"edges.{suffix}")
    assert not list(tmp_path.iterdir())


def test_table_with_missing_values():
    table = pd.DataFrame({"gene": ["a", None], "-1 h": [np.nan, -1 / 3], "time": [1 / 8, 1e6 + 1]})
    io.write_table(table, file := StringIO())
    assert file.getvalue() == "gene\t'-1 h\ttime\na\t\t0.125\n\t-0.333333\t1000001\n"


def test_write_preserves_permissions(write_file):
    (path := write_file("old", "edges.tsv")).chmod(0o640)
    io.write_edges(EDGES, path)
    assert (stat.S_IMODE(path.stat().st_mode), len(io.read_edges(path))) == (0o640, len(EDGES))


NAMES = st.text("aT1 ,;|'\"#=-+.é<", min_size=1, max_size=6).filter(lambda s: s == s.strip())


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(NAMES, NAMES, st.integers(-999, 999)), min_size=1, max_size=6),
    suffix=st.sampled_from(io.FORMATS),
)
def test_edge_file_round_trip(tmp_path, rows, suffix):
    edges = pd.DataFrame(rows, columns=["regulator", "target", "score"])
    io.write_edges(edges.assign(score=edges["score"] / 8), path := tmp_path / f"edges{suffix}")
    pairs = [row[:2] for row in rows]
    if suffix == ".graphml":
        assert set(nx.read_graphml(path).edges) == set(pairs)
    elif suffix == ".sif":
        assert list(io.read_gold(path).itertuples(index=False)) == pairs
    else:
        assert io.read_edges(path).to_numpy().tolist() == [[a, b, c / 8] for a, b, c in rows]
