"""Files as people have them give the clean file's data, or a message that names the cause."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

from helpers import datasets, io
from helpers.errors import InputError

pytest_plugins = ["io_fixtures"]

SAMPLES = [f"{time}h_rep{replicate}" for time in (0, 2, 10) for replicate in (1, 2)]
GENES = [f"AT1G{number:05}" for number in range(10, 310, 10)]
CLEAN = pd.DataFrame(
    np.random.default_rng(0).uniform(4, 12, (len(GENES), len(SAMPLES))).round(2),
    pd.Index(GENES, name="gene"),
    SAMPLES,
)
CSV, TSV = CLEAN.to_csv(lineterminator="\n"), CLEAN.to_csv(sep="\t", lineterminator="\n")
SHEET = "sample,time\n" + "".join(f"{name},{name.split('h')[0]}\n" for name in SAMPLES)


@pytest.fixture
def read_table(write_file):
    def read_content(content, sheet=None, name="table.txt", **options):
        path = write_file(content.to_csv() if isinstance(content, pd.DataFrame) else content, name)
        return io.read_expression(path, sheet and write_file(sheet, "sheet.csv"), **options)

    return read_content


def assert_clean(expression):
    pd.testing.assert_frame_equal(expression.values, CLEAN, check_names=False)
    assert expression.samples["time"].tolist() == [0, 0, 2, 2, 10, 10]


def add_annotation(**columns):
    return pd.concat([pd.DataFrame(columns, CLEAN.index), CLEAN], axis=1)


def replace_cell(row, column, value):
    table = CLEAN.astype(object)
    table.iloc[row, column] = value
    return table


FEATURE_COUNTS = add_annotation(
    Chr="1;1", Start="10;50", End="40;90", Strand="+;+", Length=range(30)
)
FORMS = {
    "csv": CSV,
    "tsv": TSV,
    "decimal commas": CLEAN.to_csv(sep=";", decimal=","),
    "decimal commas and tabs": CLEAN.to_csv(sep="\t", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(decimal=","),
    "byte-order mark": "\ufeff" + CSV,
    "utf-16": TSV.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": ("Kälte – 4 °C\n" + CSV).encode("cp1252"),
    "carriage returns": CSV.replace("\n", "\r"),
    "confidence limits": CLEAN.join(CLEAN.add_suffix("_CI_low")).join(CLEAN.add_prefix("se.")),
    "coordinates": add_annotation(locus=[f"Chr1:{n}00-{n}90" for n in range(30)]),
    "chromosome first": add_annotation(chr="Chr1").reset_index(names="name").set_index("chr"),
    "crlf": CSV.replace("\n", "\r\n"),
    "blank rows": "\n" + CSV.replace("\n", "\n,,,,,,\n\n"),
    "title": "Cold, second try\nby the lab;2024\n\n" + TSV,
    "padded title": "Cold course,,,,,,\nExported,today,,,,,\n" + CSV,
    "footnote": CSV + "\nValues are log2\n",
    "commented header": "#" + TSV,
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators under the header": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "spaces after commas": CSV.replace(",", ", "),
    "aligned": CLEAN.rename_axis(None).to_string(),
    "write.table": CLEAN.to_csv(sep=" ", index_label=False, quoting=2),
    "write.table with tabs": CLEAN.to_csv(sep="\t", index_label=False),
    "write.csv": CLEAN.to_csv(index_label="", quoting=2),
    "write.csv with row numbers": CLEAN.reset_index().to_csv(quoting=2),
    "write.table with row numbers": CLEAN.reset_index().to_csv(sep=" ", index_label=False),
    "featureCounts": '# Program:featureCounts; Command:"-a" "x"\n'
    + FEATURE_COUNTS.to_csv(sep="\t"),
    "featureCounts as csv": FEATURE_COUNTS.to_csv(),
    "Salmon": add_annotation(gene_name="NAC1").to_csv(sep="\t", index_label="gene_id"),
    "symbol first": add_annotation(name="x")
    .reset_index(names="gene_id")
    .set_index("name")
    .to_csv(),
    "statistics": CLEAN.assign(baseMean=7.5, log2FoldChange=-1, padj=0.01).to_csv(),
    "limma": CLEAN.assign(AveExpr=7.5, t=range(30), B=range(30), **{"P.Value": 0.01}).to_csv(),
    "empty annotation": add_annotation(gene_chr=1, gene_strand="-", tf_family="-", coverage="-"),
    "statistics for each time": CLEAN.assign(
        **{f"{kind}_2h": CLEAN["2h_rep1"] for kind in ("mean", "SD", "log2FC", "adj.P.Val", "FDR")}
    ).to_csv(),
    "rows without a gene": CSV + "NA,1,2,3,4,5,6\n---,1,2,3,4,5,6\n" * 2,
    "totals": CSV + "Total,1,2,3,4,5,6\n__no_feature,9,8,7,6,5,4\n",
    "joined files": CSV.replace("AT1G00100", CSV.splitlines()[0] + "\nAT1G00100"),
    "ids last": CLEAN.assign(gene=GENES).to_csv(index=False),
    "other order": CLEAN.iloc[::-1, ::-1].to_csv(),
    "case and spaces": CSV.replace("AT1G000", " At1g000").replace("0,", "0 ,"),
}


@pytest.mark.parametrize("sheet", [None, SHEET], ids=["names", "sheet"])
@pytest.mark.parametrize("form", FORMS)
def test_file_formats(read_table, form, sheet):
    assert_clean(read_table(FORMS[form], sheet))


def test_gzip(read_table):
    assert_clean(read_table(gzip.compress(TSV.encode()), name="table.tsv.gz"))


def test_workbook_with_a_title_and_a_margin(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        CLEAN.to_excel(book, startrow=3, startcol=1)
        book.sheets["Sheet1"]["A1"] = "Table S1"
    assert_clean(io.read_expression(tmp_path / "book.xlsx"))


def test_workbook_logs_worksheet_name(tmp_path, caplog):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        CLEAN.to_excel(book, sheet_name="roots")
        (CLEAN + 1).to_excel(book, sheet_name="shoots")
    assert_clean(io.read_expression(tmp_path / "book.xlsx"))
    assert "only the first sheet, roots" in caplog.text


def test_dates_for_gene_names_in_a_workbook(tmp_path):
    CLEAN.rename(index={GENES[3]: pd.Timestamp("2024-09-03")}).to_excel(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="turned into dates: 2024-09-03"):
        io.read_expression(tmp_path / "book.xlsx")


def test_samples_in_rows_with_sheet(read_table):
    assert_clean(read_table(CLEAN.T, SHEET))
    assert_clean(read_table(CLEAN.T.assign(time=[0, 0, 2, 2, 10, 10], tissue="root"), SHEET))


def test_transposed_gene_names_are_not_annotation(read_table):
    assert {"END", "FDR"} <= set(
        read_table(CLEAN.set_axis(["END", "FDR", *GENES[2:]]).T, SHEET).genes
    )


@pytest.mark.parametrize(("kept", "other"), [("logFC", "padj"), ("mean", "SD")])
def test_summary_columns_without_samples(read_table, kept, other):
    first = CLEAN.iloc[:, ::2].set_axis(["0h", "2h", "10h"], axis=1)
    table = first.add_prefix(f"{kept}_").join(first.add_prefix(f"{other}_") / 100)
    np.testing.assert_array_equal(read_table(table).values, first)


def test_sd_without_a_mean_is_short_days(read_table):
    assert set(read_table(CLEAN.add_prefix("SD_").join(CLEAN.add_prefix("LD_"))).split()) == {
        "sd",
        "ld",
    }


@pytest.mark.parametrize("name", ["NA", "nan", "None", "007", "1e5", "#5", "<b>", "=1+1", "a b, c"])
def test_special_gene_names(read_table, name):
    values = read_table(CLEAN.rename(index={GENES[0]: name})).values
    assert values.loc[name].tolist() == CLEAN.iloc[0].tolist()


@pytest.mark.parametrize("label", ["", "gene", False])
def test_numeric_ids(read_table, label):
    table = CLEAN.set_axis(range(839580, 839610)).to_csv(index_label=label)
    assert read_table(table).values.loc["839580"].tolist() == CLEAN.iloc[0].tolist()


def test_numeric_ids_before_a_description_are_not_row_numbers(read_table):
    table = add_annotation(description="kinase").set_axis(range(839580, 839670, 3))
    assert "839583" in read_table(table).genes


def test_duplicate_ids_are_averaged(read_table, caplog):
    values = read_table(pd.concat([CLEAN, CLEAN.iloc[:1].rename(index=str.title) + 1])).values
    np.testing.assert_allclose(values.loc[GENES[0]], CLEAN.iloc[0] + 0.5)
    assert len(values) == len(GENES)
    assert f"Averaged as rows of one gene (1): {GENES[0]}" in caplog.text


def test_short_symbols_are_case_sensitive(read_table):
    assert {"Dl", "dl"} <= set(
        read_table(CLEAN.rename(index={GENES[0]: "Dl", GENES[1]: "dl"})).genes
    )


@pytest.mark.parametrize("column", [0, 3])
@pytest.mark.parametrize("blank", ["", "NA", "#N/A", "n/a", "-", " "])
def test_missing_cells_are_counted(read_table, caplog, blank, column):
    values = read_table(replace_cell(2, column, blank)).values
    assert np.argwhere(values.isna()).tolist() == [[2, column]]
    assert "Missing values: 1." in caplog.text


def test_uninformative_genes_and_samples_are_dropped(read_table, caplog):
    table = CLEAN.copy()
    table.loc["zero"], table.loc["flat"], table.loc["empty"] = 0, 7, np.nan
    assert_clean(read_table(table.assign(**{"24h_rep1": np.nan})))
    for message in ("constant (2): flat, zero", "missing (1): empty", "as empty: 24h_rep1"):
        assert message in caplog.text


LONG = CLEAN.stack().rename("value").reset_index(level=1)
REFUSED = {
    "is empty": "\n\n",
    "needs a header": CSV.splitlines()[0],
    "is not text": gzip.compress(TSV.encode(), mtime=0),
    "Line 31 .* has 3 cells": CSV[: CSV.rindex("AT1G") + 17],
    "Line 3 .* has 8 cells": CSV.replace("AT1G00020", "AT1G00020,1"),
    "'low' .row AT1G00030, column 2h_rep1": replace_cell(2, 2, "low"),
    "'1,234' .* thousands": replace_cell(2, 2, "1,234").to_csv(sep="\t"),
    "infinite for AT1G00030": replace_cell(2, 2, "-Inf"),
    "dates: 3-Sep": CLEAN.rename(index={GENES[0]: "3-Sep"}),
    "in rows": CLEAN.T,
    "not names": CLEAN.T.to_csv(index=False),
    "'0h_rep1', holds '": (2**CLEAN).astype(int).to_csv(index=False),
    "only numbers": CLEAN.to_csv(header=False),
    "1 column.s. of values": CLEAN.iloc[:, :1],
    "pivot a long table": LONG,
    "header has two rows": CSV.replace("gene,", "gene,a,a,a,b,b,b\n,"),
    "dates: 01. Mär": CLEAN.rename(index={GENES[0]: "01. Mär"}),
    "mixes columns of abundance, count": CLEAN.add_prefix("abundance.").join(
        CLEAN.add_prefix("counts.")
    ),
    "more than once: 0h_rep1": CSV.replace("0h_rep2", "0h_rep1", 1),
    "no sample name": CSV.replace("2h_rep1", "", 1),
    "mixes columns of count, tpm": CLEAN.add_suffix("_count").join(CLEAN.add_suffix("_TPM")),
    "row of times": CSV + "time,0,0,2,2,10,10\n",
    "No single time can be read from weight": CLEAN.assign(weight=range(30)),
    "neither logarithms nor amounts": replace_cell(2, 2, -999),
    "AT1G00030 is 712 in 2h_rep1": replace_cell(2, 2, 712),
    "All genes are constant": CLEAN * 0,
}


@pytest.mark.parametrize("message", REFUSED)
def test_invalid_table_raises(read_table, message):
    with pytest.raises(InputError, match=message):
        read_table(REFUSED[message])


def test_damaged_workbook(read_table):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read_table(CSV, name="table.xlsx")


def test_linear_values_are_transformed(read_table, caplog):
    assert_clean(read_table(2**CLEAN))
    assert "were transformed to log2." in caplog.text


def test_counts_are_normalized(read_table, caplog):
    counts = pd.DataFrame(np.outer(np.arange(1, 31) * 100, [1, 2, 4, 1, 2, 4]), GENES, SAMPLES)
    counts.iloc[0, -2:] *= 8
    counts.loc["rare"] = [0, 1, 0, 0, 3, 0]
    values = read_table(counts).values
    # The geometric mean of the depths is 2.
    np.testing.assert_allclose(2 ** values.iloc[0] - 1, [200, 200, 200, 200, 1600, 1600])
    np.testing.assert_allclose(2 ** values.iloc[1] - 1, 400)
    assert "below 10 in every sample (1): rare" in caplog.text


def test_tpm_with_zeros_gets_a_pseudocount(read_table):
    tpm = 2**CLEAN / 7
    tpm.iloc[0, 0] = 0
    np.testing.assert_allclose(read_table(tpm).values, np.log2(tpm + 1))


def test_failed_library_raises(read_table):
    with pytest.raises(InputError, match="2h_rep1 are under 1/50"):
        read_table((2**CLEAN).round().assign(**{"2h_rep1": 1}))


def test_thousands_separator_raises(read_table):
    counts = (2**CLEAN).round().map(lambda count: f"{count:,.0f}".replace(",", "."))
    with pytest.raises(InputError, match="thousands separators"):
        read_table(counts.to_csv(sep=";"))


def make_series_matrix(table):
    titles = "\t".join(f'"root {name.replace("_", ", ")}"' for name in SAMPLES)
    table = table.set_axis([f"GSM{number}" for number in range(6)], axis=1)
    rows = table.to_csv(sep="\t", index_label="ID_REF", quoting=2)
    head = f'!Series_title\t"Cold"\n\n!Sample_title\t{titles}\n'
    return f"{head}!series_matrix_table_begin\n{rows}!series_matrix_table_end\n"


def test_geo_times_come_from_titles_or_from_a_sheet_of_accessions(read_table):
    sheet = "sample,time\n" + "".join(f"GSM{n},{n // 2}\n" for n in range(6))
    assert read_table(make_series_matrix(CLEAN)).times.tolist() == [0, 2, 10]
    assert read_table(make_series_matrix(CLEAN), sheet).times.tolist() == [0, 1, 2]


def test_geo_without_values_or_cut_off(read_table):
    with pytest.raises(InputError, match=r"empty.*supplementary"):
        read_table(make_series_matrix(CLEAN.iloc[:0]))
    with pytest.raises(InputError, match="cut off"):
        read_table(make_series_matrix(CLEAN)[:-200])
    with pytest.raises(InputError, match="cut off"):
        read_table(gzip.compress(make_series_matrix(CLEAN).encode())[:-50], name="matrix.txt.gz")


def test_geo_ath1_probes_become_loci(read_table):
    loci = datasets.ath1_probes()
    probes = CLEAN.iloc[:3].set_axis(["244901_at", "244902_at", "AFFX-BioB-5_at"])
    expression = read_table(make_series_matrix(probes), probes=lambda: loci)
    assert expression.genes.tolist() == ["ATMG00640", "ATMG00650"]


def test_real_series_matrix():
    path = datasets.fetch("geo/GSE51280_series_matrix.txt.gz")
    values, titles = io.read_series_matrix(path)
    assert values.shape == (123, 24)
    assert values.loc["20", "GSM1241791"] == pytest.approx(-3.879630853)
    assert titles["GSM1241791"] == "109-33/129046"
    assert io.read_expression(path).values.loc["20", "109-33/129046"] == values.iloc[0, 0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_give_the_same_names(read_table, encoding):
    assert "-µ€" in read_table(CSV.replace(GENES[0], "-µ€").encode(encoding)).genes


def test_geo_columns_are_all_samples(read_table):
    text = make_series_matrix(CLEAN).replace("root", "average nitrate °", 2)
    text = text.replace(str(CLEAN.iloc[0, 0]), "N/A", 1).replace(str(CLEAN.iloc[1, 3]), "Null", 1)
    values = read_table(text.replace("root", "average nitrate °").encode("latin-1")).values
    assert (values.shape, np.argwhere(values.isna()).tolist()) == ((30, 6), [[0, 0], [1, 3]])


def test_workbook_skips_hidden_worksheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        (CLEAN + 1).to_excel(book, sheet_name="old")
        CLEAN.to_excel(book, sheet_name="new")
        book.sheets["old"].sheet_state = "hidden"
    assert_clean(io.read_expression(tmp_path / "book.xlsx"))


@pytest.mark.parametrize(("name", "advice"), [("x.rds", "write.csv"), ("x.h5ad", "to_csv")])
def test_binary_format_raises(read_table, name, advice):
    with pytest.raises(InputError, match=f"format {name[1:]}.*{advice}"):
        read_table(b"\x89HDF", name=name)


def test_symbol_column(read_table):
    table = add_annotation(gene_name=["NAC1", "-", *[""] * 28]).rename(index=str.title)
    assert read_table(table).symbols.to_dict() == {GENES[0]: "NAC1"}
    assert read_table(CLEAN).symbols is None


def test_five_genes_by_8000_samples(read_table):
    values = np.random.default_rng(0).normal(8, 1, (5, 8000))
    table = pd.DataFrame(values, GENES[:5]).add_prefix("sample_")
    assert read_table(table).values.shape == (5, 8000)


def test_workbook_cell_limit(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        io.read_expression(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    ("chunk", "count", "message"),
    [
        (b"0" * 2**20, 3000, "400,000,000 decompressed bytes"),
        (b"0" * 2**20, 10, "10,000,000 characters in a line"),
        (b"\n" * 2**20, 5, "5,000,000 lines"),
        (b"0," * 2**18, 1, "150,000 columns"),
        (b"0," * 999 + b"0\n", 51_000, "50,000,000 cells"),
    ],
    ids=["bytes", "line length", "lines", "columns", "cells"],
)
def test_size_limits(read_table, chunk, count, message):
    with pytest.raises(InputError, match=f"limit of {message}"):
        read_table(gzip.compress(chunk) * count, name="table.csv.gz")


RNG = np.random.default_rng(1)
NOISE = pd.DataFrame(2 ** RNG.normal(0, 0.3, CLEAN.shape), CLEAN.index, SAMPLES)
LEVELS = RNG.uniform(0.05, 1, (len(GENES), 1))
UNCLEAR_SCALES = {
    "whole numbers": (NOISE * LEVELS * 20).round().clip(upper=25),
    "fold changes": NOISE,
    "fold changes, or": NOISE.where(NOISE > 1, -1 / NOISE) ** 3,
    "such as TPM": (NOISE * LEVELS * 18).clip(upper=24.5),
    "Ct values": CLEAN + 20,
    "40 as a placeholder": (CLEAN + 20).mask(CLEAN > 11.7, 40),
    "hold 0 as a placeholder": CLEAN.mask(CLEAN < 4.3, 0),
    "-9 as a placeholder": CLEAN.mask(CLEAN < 4.3, -9),
}


@pytest.mark.parametrize("message", UNCLEAR_SCALES)
def test_unclear_scale_raises(read_table, tmp_path, message):
    with pytest.raises(InputError, match=f"{message}.*--scale"):
        read_table(UNCLEAR_SCALES[message])
    assert len(io.read_design(tmp_path / "table.txt")) == len(SAMPLES)
    assert read_table(UNCLEAR_SCALES[message], scale="log2").scale == "log2"


def test_explicit_scale(read_table):
    np.testing.assert_allclose(read_table(NOISE, scale="linear").values, np.log2(NOISE))
    counts = UNCLEAR_SCALES["whole numbers"].nlargest(9, SAMPLES[0]).sort_index()
    np.testing.assert_allclose(read_table(counts, scale="counts").values, np.log2(counts + 1))
    expression = read_table(UNCLEAR_SCALES["40 as a placeholder"], scale="ct")
    np.testing.assert_allclose(expression.values, 20 - CLEAN.mask(CLEAN > 11.7))
    assert expression.scale == "ct"
    with pytest.raises(InputError, match="cannot be negative"):
        read_table(CLEAN - 8, scale="counts")
    with pytest.raises(InputError, match="no scale 'tpm'"):
        read_table(CLEAN, scale="tpm")


def test_log2_responses_from_a_common_baseline(read_table):
    amplitudes = np.linspace(-6, 6, len(GENES))[:, None]
    values = 8 + amplitudes * [0, 0, 0.5, 0.5, 1, 1] + np.log2(NOISE)
    assert read_table(values).scale == "log2"


@pytest.mark.parametrize("noise_sd", [0.1, 0.3, 0.6])
@pytest.mark.parametrize("gene_count", [4, 30, 300])
def test_low_tpm_is_refused_or_warns(caplog, gene_count, noise_sd):
    rng = np.random.default_rng(0)
    for _ in range(20):
        caplog.clear()
        levels = rng.uniform(1, 10, (gene_count, 1))
        try:
            io.to_log2(pd.DataFrame(levels * 2 ** rng.normal(0, noise_sd, (gene_count, 12))))
        except InputError as error:
            message = str(error)
        else:
            message = " ".join(r.message for r in caplog.records if r.levelname == "WARNING")
        assert "--scale" in message or "were transformed to log2" in message


@pytest.mark.parametrize("gene_count", [6, 12])
def test_small_panels_of_tpm_and_of_log2_are_distinguished(read_table, gene_count):
    rng, read_counts = np.random.default_rng(0), {"tpm": 0, "log2": 0}
    for _ in range(10):
        noise, levels = rng.normal(0, 0.25, (gene_count, 6)), np.geomspace(2, 12, gene_count)
        for kind, values in (("tpm", levels * 2**noise.T), ("log2", levels + noise.T)):
            try:
                read_table(pd.DataFrame(values.T, GENES[:gene_count], SAMPLES))
                read_counts[kind] += 1
            except InputError as error:
                assert "--scale" in str(error)
    assert read_counts == {"tpm": 0, "log2": 10}


def test_to_log2_leaves_its_argument_unchanged():
    counts = (2**CLEAN).round()
    io.to_log2(counts)
    pd.testing.assert_frame_equal(counts, (2**CLEAN).round())


def test_late_windows_1252_byte(read_table):
    text = "# comment\n" * 20_000 + CSV.replace(GENES[-1], "µ€")
    assert "µ€" in read_table(text.encode("cp1252")).genes


@pytest.mark.parametrize("gene_count", [20, 3000])
def test_log2_values_are_unchanged(caplog, gene_count):
    rng = np.random.default_rng(0)
    responses = rng.normal(0, 1, (gene_count, 1)) * np.linspace(0, 1, 12)
    values = rng.uniform(4, 12, (gene_count, 1)) + rng.normal(responses, 0.25)
    np.testing.assert_array_equal(io.to_log2(pd.DataFrame(values)), values)
    assert ("--scale" in caplog.text) == (gene_count == 20)


def test_values_from_0_to_1_are_unchanged(read_table, caplog):
    np.testing.assert_allclose(read_table(CLEAN / 12).values, CLEAN / 12)
    assert "from 0 to 1" in caplog.text


def test_induced_gene_panel_raises(read_table):
    counts = (NOISE * LEVELS * 1000 * [1, 1, 4, 4, 8, 8]).round()
    with pytest.raises(InputError, match=r"change together.*--scale linear"):
        read_table(counts)
    means = read_table(counts, scale="linear").mean_by_time().mean()
    assert means[10] - means[0] == pytest.approx(3, abs=0.2)
