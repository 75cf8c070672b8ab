"""The HTML reports in a real browser."""

import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from helpers import activity, cli, differential, report, workflow
from helpers.expression import Expression

MARKUP = "</script><b>bold</b>"
GENES = [MARKUP, "=1+1", "AT4G25490", "COR15A"]
EDGES = pd.DataFrame(
    {
        "regulator": ["AT4G25490"] * 3 + ["COR15A"],
        "target": ["COR15A", MARKUP, "=1+1", "=1+1"],
        "score": [0.9, 0.5, 0.25, 0.123456],
        "sign": [1, -1, 0, 1],
        "fdr": [1e-12, np.nan, 0.2, 0.05],
        "regulator_symbol": ["CBF1"] * 3 + [None],
    }
)
CY = "document.querySelector('#figure').cy"
GEOMETRY = f"""() => [
  Object.fromEntries({CY}.nodes().map((node) =>
    [node.id(), node.boundingBox({{ includeLabels: false, includeOverlays: false }})])),
  {CY}.edges().map((edge) => [edge.source().id(), edge.target().id(),
    [edge.sourceEndpoint(), ...(edge.controlPoints() ?? []), edge.targetEndpoint()]
      .map(({{ x, y }}) => [x, y])]),
]"""


@pytest.fixture
def expression():
    series = ["$\\cold$"] * 6 + [MARKUP] * 6
    metadata = pd.DataFrame({"series": series, "time": [0, 0, 1, 1, 4, 4] * 2})
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (4, 12)), GENES)
    values.loc["AT4G25490"] = 5.0 + metadata["time"]
    values.loc["COR15A", 0] = np.nan
    return Expression(values, metadata)


@pytest.fixture
def open_report(browser, tmp_path):
    """Write and open a report offline. Any script error or request fails the test."""
    page, errors, url = browser.new_page(offline=True), [], (tmp_path / "report.html").as_uri()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: request.url != url and errors.append(request.url))

    def open_report(*arguments):
        if arguments:
            report.write(tmp_path / "report.html", *arguments)
        page.goto(url)
        return page

    yield open_report
    page.close()
    assert not errors


def get_table_rows(page, column_count):
    rows = page.locator("#table tbody tr").all()
    return [row.locator("td").all_inner_texts()[:column_count] for row in rows]


def get_polyline(page, role):
    points = page.locator(f"#panels .{role} polyline").first.get_attribute("points")
    return np.array([point.split(",") for point in points.split()], dtype=float).T


def save_tsv(page):
    with page.expect_download() as download:
        page.click("#save")
    return download.value.path().read_text("utf-8")


def test_user_text_is_escaped(open_report, expression):
    page = open_report(EDGES, expression, MARKUP, [f"Left out: {MARKUP}"])
    page.locator("tbody tr").nth(1).click()
    assert page.locator("b").count() == 0
    assert page.inner_text("h1") == f"Network from {MARKUP}"
    assert page.inner_text("#profiles h2") == f"CBF1 (AT4G25490) may repress {MARKUP}"
    assert page.inner_text("#notes") == f"Left out: {MARKUP}"
    assert "The Cytoscape Consortium" in page.text_content("footer")


@pytest.mark.parametrize(
    ("inputs", "expected_rows"),
    [
        ({}, [0, 1, 2, 3]),
        ({"Number of edges": "2"}, [0, 1]),
        ({"Gene": "COR15A"}, [0, 3]),
        ({"Search": "cbf cor"}, [0]),
        ({"Search": "absent"}, []),
        ({"Largest fdr": "0.05"}, [0, 3]),
        ({"Gene": "=1+1", "Largest fdr": "0.1", "Number of edges": "1"}, [3]),
    ],
)
def test_controls_filter_drawing_and_table_alike(open_report, expression, inputs, expected_rows):
    page = open_report(EDGES, expression, "t")
    for label, value in inputs.items():
        control = page.get_by_label(label).first
        (control.select_option if label == "Gene" else control.fill)(value)
    drawn_edges = page.evaluate(
        f"{CY}.edges().map((e) => [e.source(), e.target()].map((n) => n.data('gene')))"
    )
    expected = EDGES.loc[expected_rows, ["regulator", "target"]].to_numpy().tolist()
    assert drawn_edges == get_table_rows(page, 2) == expected


def test_saved_tsv_holds_the_shown_rows_without_formulas(open_report, expression):
    page = open_report(EDGES.assign(**{"@note": ["", "", 'a\t"b"', "-2+3"]}), expression, "t")
    page.get_by_label("Search").fill("1+1")
    assert save_tsv(page).splitlines() == [
        "regulator\ttarget\tscore\tsign\tfdr\tregulator_symbol\t'@note",
        'AT4G25490\t\'=1+1\t0.25\t0\t0.2\tCBF1\t"a\t""b"""',
        "COR15A\t'=1+1\t0.123456\t1\t0.05\t\t'-2+3",
    ]


@pytest.mark.parametrize(("edge_count", "gene"), [("30", ""), ("120", ""), ("120", "AT1G00000")])
def test_edges_do_not_pass_behind_nodes(open_report, expression, edge_count, gene):
    graph = nx.gnm_random_graph(40, 110, seed=0, directed=True)
    graph.add_edges_from((index, 0) for index in range(1, 12))
    edges = nx.to_pandas_edgelist(graph, "regulator").map("AT1G{:05d}".format)
    page = open_report(edges.assign(score=1.0, sign=1), expression, "t")
    page.get_by_label("Number of edges").fill(edge_count)
    page.get_by_label("Gene").first.select_option(gene)
    boxes, curves = page.evaluate(GEOMETRY)
    assert len(curves) > 10
    codes = [Path.MOVETO] + [Path.CURVE3] * 4
    for (*ends, points), (node, box) in itertools.product(curves, boxes.items()):
        assert np.isfinite(points).all()
        start, first, second, end = np.array(
            points if len(points) == 4 else np.repeat(points, 2, 0)
        )
        curve = Path([start, first, (first + second) / 2, second, end], codes)
        extent = Bbox.from_extents(box["x1"], box["y1"], box["x2"], box["y2"])
        assert node in ends or not curve.intersects_bbox(extent, filled=False)


def test_clicking_an_edge_shows_both_profiles(open_report, expression):
    page = open_report(EDGES, expression, "t")
    midpoint = page.evaluate(f"{CY}.edges()[2].renderedMidpoint()")
    page.locator("#figure canvas").first.click(position=midpoint)
    page.wait_for_selector("#profiles h2:has-text('=1+1')")
    assert page.locator("#panels svg").count() == 2
    assert page.locator("#panels .target circle").count() == 12
    x, y = get_polyline(page, "regulator")
    # CBF1 rises by 1 in the first hour and by 3 in the next three.
    np.testing.assert_allclose([np.diff(v) / (v[1] - v[0]) for v in (x, y)], [[1, 3]] * 2)
    assert y[0] > y[1]


def test_regulator_without_a_profile(open_report, expression):
    page = open_report(EDGES.assign(regulator="absent", known=True), expression, "t")
    assert "regulator was not measured" in page.inner_text("#panels")
    assert page.locator("#panels circle").count() == 11


def test_empty_edge_table(open_report, expression):
    page = open_report(EDGES.iloc[:0], expression, "t")
    assert "No edge passes" in page.inner_text("main")
    assert page.evaluate("document.images[0].naturalWidth") > 0


def test_truncated_table_without_times_on_a_phone(open_report, tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 6)), columns=list("abcdef"))
    values.rename(index="g{}".format).to_csv(tmp_path / "values.csv")
    cli.main(["infer", str(tmp_path / "values.csv"), "--all", "--out", f"{tmp_path}/report.html"])
    page = open_report()
    page.set_viewport_size({"width": 390, "height": 700})
    page.reload()
    assert "The best 5,000 of 6,320 edges" in page.inner_text("main")
    assert page.locator("#panels circle").count() == 12
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Full size").click()
    assert page.evaluate(f"{CY}.zoom()") >= 1


@pytest.fixture(scope="module")
def experiment():
    """Forty genes, of which G0 to G9 rise by 3 at time 4 in the treated series only."""
    design = itertools.product(["mock", MARKUP], [0, 1, 4], range(3))
    metadata = pd.DataFrame(design, columns=["series", "time", "replicate"])
    metadata["treated"] = (metadata["series"] == MARKUP).astype(int)
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 0.05, (40, 18)))
    values.loc[:9] += 3.0 * metadata["treated"] * (metadata["time"] == 4)
    return Expression(values.rename(index="G{}".format), metadata)


def test_differential_report(open_report, experiment):
    responses = differential.find_responses(experiment)
    table = responses.table.assign(symbol=responses.table["gene"].map({"G3": MARKUP}))
    page = open_report(replace(responses, table=table), experiment, "t")
    page.get_by_label("Largest fdr").fill("1e-6")
    assert sorted(get_table_rows(page, 1)) == [[f"G{index}"] for index in range(10)]
    assert page.locator(".heat-map tbody tr").count() == len(save_tsv(page).splitlines()) - 1 == 10
    page.get_by_label("Search").fill("bold")
    assert page.inner_text(".heat-map tbody th") == f"{MARKUP} (G3)"
    last_cell = page.locator(".heat-map tbody td").last
    assert float(last_cell.get_attribute("title")) == pytest.approx(3, abs=0.2)
    assert "--up" in last_cell.get_attribute("style")
    (_, treated), (_, control) = (get_polyline(page, role) for role in ("treated", "control"))
    np.testing.assert_allclose(treated[:2], control[:2], atol=5)
    assert control[2] - treated[2] > 60
    assert page.locator("b").count() == 0


def test_activity_report_on_a_phone(open_report, experiment):
    regulators = np.repeat(["unmeasured", "G20", "G30", "G39"], 10)
    prior = pd.DataFrame({"regulator": regulators, "target": [f"G{i}" for i in range(40)]})
    responses = activity.rank_regulators(experiment, prior)
    page = open_report(responses, experiment, "t")
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.inner_text("#profiles h2") == "unmeasured"
    assert "own gene" in page.inner_text("#panels section:has-text('Not measured')")
    (_, treated), (_, control) = (get_polyline(page, role) for role in ("treated", "control"))
    assert control[2] - treated[2] > 60
    page.locator(".heat-map tbody tr", has_text="G20").click()
    assert page.locator("#panels svg").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_response_report_without_significant_rows(open_report, experiment):
    responses = differential.find_responses(experiment)
    table = responses.table.iloc[:0]
    page = open_report(replace(responses, table=table), experiment, "t")
    assert "No gene passes" in page.inner_text("main")


@pytest.mark.parametrize(
    ("command", "heading"),
    [("differential", "Responding genes"), ("activity", "Regulator activities")],
)
def test_command_writes_the_report(
    open_report, experiment, tmp_path, monkeypatch, command, heading
):
    monkeypatch.chdir(tmp_path)
    experiment.values.rename(columns="s{}".format).to_csv("values.csv")
    experiment.samples.rename(index="s{}".format).to_csv("samples.csv")
    prior = {"regulator": np.repeat(list("ABCD"), 10), "target": [f"G{i}" for i in range(40)]}
    pd.DataFrame(prior).to_csv("prior.csv", index=False)
    options = ["--prior", "prior.csv"] if command == "activity" else []
    cli.main([command, "values.csv", "--samples", "samples.csv", "--out", "report.html", *options])
    page = open_report()
    assert page.inner_text("h1") == f"{heading} in values.csv"
    assert page.locator(".heat-map tbody tr").count() == len(get_table_rows(page, 1)) > 0
    assert page.locator("#panels .control").count() == 1


@pytest.mark.parametrize(("method", "is_directed"), [("partial", False), ("ssm", True)])
def test_only_directed_methods_claim_regulation(open_report, expression, method, is_directed):
    edges = workflow.infer(expression.select(GENES[:3]), method=method, all_pairs=True)
    page = open_report(edges.assign(sign=1), expression, "Edges")
    page.locator("#table tbody tr").first.click()
    assert ("may activate" in page.inner_text("#profiles h2")) == is_directed
    assert ("arrows activate" in page.inner_text("#figure")) == is_directed
