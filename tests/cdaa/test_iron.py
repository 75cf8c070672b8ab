"""The route from GEO's file to the iron study's results, on a made-up file of the same shape."""

import functools
import gzip
import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from seaborn.utils import relative_luminance

from helpers import cdaa, datasets, plots, simulate
from helpers.datasets import _iron as iron
from helpers.errors import DataError, DataUnavailableError

STUDY = Path(__file__).parents[2] / "book/iron/study.ipynb"


def write_series_matrix(directory, values):
    titles = "\t".join(f'"root sample {k}"' for k in range(values.shape[1]))
    table = values.round(3).to_csv(sep="\t", index_label="ID_REF", quoting=2, lineterminator="\n")
    text = (
        f'!Series_title\t"Made up"\n\n!Sample_title\t{titles}\n'
        f"!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    )
    (directory / iron.FILE).write_bytes(gzip.compress(text.encode(), compresslevel=1))


@pytest.fixture(scope="module")
def arrays():
    """Linear signals for all ATH1 probe sets: ASIL2 rises by 12 h and the seven targets by 24 h."""
    probes = datasets.ath1_probes()
    cascade = simulate.cascade(silent=len(probes) - 1800, random_state=3)
    values = cascade.expression.values.sample(frac=1, random_state=0).set_axis(probes.index)
    genes = datasets.project_table("koryachko_genes.csv", index_col="symbol")
    hours, rng = np.repeat(iron.HOURS, 2), np.random.default_rng(0)
    for symbol, locus in genes["locus"].items():
        onset = 24 if genes.loc[symbol, "role"] == "target" else 12 if symbol == "ASIL2" else 3
        values.loc[probes == locus] = rng.normal(8 + 3 * (hours >= onset), 0.03)
    values.loc["AFFX-BioB-5_at"] = 9.0
    return 2 ** values.set_axis(iron.ACCESSIONS, axis=1)


@pytest.fixture
def geo_directory(tmp_path, monkeypatch):
    """The directory of a loopback server that mocks GEO."""
    (directory := tmp_path / "geo_directory").mkdir()
    server = HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=directory)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name in datasets.registry().index:
        if name.startswith(("annotation/affy", "annotation/gene_aliases", "annotation/TFs")):
            (copy := tmp_path / "public" / name).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(datasets.fetch(name).read_bytes())
    monkeypatch.setattr(iron, "URL", f"http://127.0.0.1:{server.server_port}/{iron.FILE}")
    settings = {"GRN_DATA": tmp_path / "public", "GRN_CACHE": tmp_path / "cache", "GRN_OFFLINE": 0}
    for name, value in (settings | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    yield directory
    server.shutdown()
    server.server_close()


def test_study_notebook_on_downloaded_series_matrix(arrays, geo_directory, monkeypatch):
    write_series_matrix(geo_directory, arrays)
    cells = json.loads(STUDY.read_text(encoding="utf-8"))["cells"]
    first, *rest = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert first.count('"simulated"') == 1
    simulated_marks, compared, study = [], [], {}
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    monkeypatch.setattr(plots, "mark_simulated", lambda: simulated_marks.append(1))
    monkeypatch.setattr("helpers.notebook.setup", lambda: None)  # It sets global options.
    monkeypatch.setattr("helpers.notebook.compare", lambda *args: compared.append(args))
    for source in [first.replace('"simulated"', '"GSE10502"'), *rest]:
        exec(source, study)

    network = study["network"].map(lambda cell: study["names"].get(cell, cell))
    asil2 = network[network["regulator"] == "ASIL2"]
    assert set(asil2["target"]) == {"PYE", "BTS", "bHLH39", "bHLH101", "bHLH115", "MYB10", "MYB72"}
    assert set(zip(asil2["sign"], asil2["delay"], strict=True)) == {(1, 6)}
    assert "COL4" not in set(network["regulator"])  # It rises too early to be reached.
    assert study["names"][study["targets"][0]] == "PYE"
    assert [status for _, status, _ in compared] == ["reproduced"]
    assert len(simulated_marks) == 3  # Only the figures of recovery and qPCR remain simulated.


def test_local_file_with_log_scale_and_reversed_columns(arrays, geo_directory, monkeypatch):
    monkeypatch.setenv("GRN_OFFLINE", "1")
    write_series_matrix(Path(), np.log2(arrays).iloc[:, ::-1])
    course = datasets.iron_deficiency()
    assert course.genes.str.startswith("AT").all()
    pye = course.mean_by_time().loc["AT3G47640"]
    assert pye.round().to_dict() == {0: 8, 3: 8, 6: 8, 12: 8, 24: 11, 48: 11, 72: 11}


def test_missing_file_raises(geo_directory):
    with pytest.raises(DataUnavailableError, match="working directory"):
        datasets.iron_deficiency()


def test_invalid_files_raise(arrays, geo_directory):
    (geo_directory / iron.FILE).write_text("<html>Try again later</html>")
    with pytest.raises(DataError, match="Delete"):
        datasets.iron_deficiency()
    write_series_matrix(Path(), arrays.head(50).iloc[:, 1:])
    with pytest.raises(DataError, match="lacks GSM265461"):
        datasets.iron_deficiency()
    write_series_matrix(Path(), arrays.head(50).add_prefix("x", axis=0))
    with pytest.raises(DataError, match="not ATH1"):
        datasets.iron_deficiency()


def test_transcribed_tables_are_consistent():
    ticks = datasets.project_table("koryachko_pye_tables.csv", index_col="regulator")
    evidence = datasets.project_table("koryachko_pye_evidence.csv", index_col="regulator")
    assert set(ticks.index[ticks.sum(axis=1) >= 2]) == set(
        evidence.query("predicted == 'yes'").index
    )
    genes = datasets.project_table("koryachko_genes.csv", index_col="symbol")
    named = genes.drop("ETF9")  # The paper coined this name.
    assert datasets.loci(*named.index) == list(named["locus"])
    mutants = datasets.project_table("koryachko_mutants.csv")
    assert {*mutants["regulator"], "LRL3"} == set(genes.query("role == 'regulator'").index)


def test_dissimilarity_plot_annotations():
    levels = [[40, 10, 1, 7, 7, 7, 7], [1, 4, 4, 64, 100, 100, 100]]
    pair = pd.DataFrame(levels, ["R", "T"], iron.HOURS)
    tables = cdaa.dissimilarities(pair.loc[["R"]], pair.loc[["T"]], (0, 12, 24))
    figure, axes = plt.subplots(1, 3)
    plots.dissimilarity_tables(tables, "T", "R", {}, axes)
    assert [text.get_text() for text in axes[2].texts] == [".75", ".75", ".25i", ".00i"]
    assert axes[2].patches[0].get_x() == 3
    darkest_luminance = relative_luminance(axes[2].collections[0].cmap(0.0))
    assert axes[2].texts[3].get_color() == "k" and (darkest_luminance + 0.05) / 0.05 > 4.5
    assert figure.axes[-1].get_xlabel() == "Dissimilarity"
    plt.close(figure)
