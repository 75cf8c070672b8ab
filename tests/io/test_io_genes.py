"""Lists of genes."""

import pandas as pd
import pytest

from helpers import io
from helpers.errors import InputError

pytest_plugins = ["io_fixtures"]

GENES = ["AT1G13300", "AT2G20000", "AT3G30000", "NA"]


@pytest.mark.parametrize(
    "text",
    [
        "AT1G13300\nNA\n",
        "\ufeffTF\r\n At1g13300 \r\n\r\nNA\r\nNA",
        "# my list\nAT1G13300.1\nNA",
        "at1g13300, NA",
        "AT1G13300 NA",
        '"","x"\n"1","AT1G13300"\n"2","NA"',
        '"x"\n"1" "AT1G13300"\n"2" "NA"',
        "Gene,TF\nAT2G20000,AT1G13300\nAT3G30000,NA\nAT2G20000,NA",
        "AT1G13300\tAT2G20000\t1\nNA\tAT3G30000\t1",
        "gene\tsymbol\tfdr\nAT1G13300\tHRS1\t0.01\nNA\t\t0.02",
        "AT1G13300|HRS1\nNA",
        "gene,is_TF\nAT1G13300,TRUE\nAT2G20000,FALSE\nNA,TRUE",
        "Family\tGene_ID\nG2-like, MYB\tAT1G13300\nbZIP\tNA",
    ],
)
def test_regulator_lists(write_file, text, caplog):
    assert io.read_regulators(write_file(text), GENES) == ["AT1G13300", "NA"]
    assert "not among" not in caplog.text


def test_locus_matches_transcripts(write_file):
    transcripts = ["AT1G13300.1", "AT1G13300.2", "AT2G20000.1", "AT2G20000.2"]
    assert io.read_regulators(write_file("At1g13300\nAT2G20000.1"), transcripts) == transcripts[:3]


def test_absent_regulators_are_counted_and_named(write_file, caplog):
    assert io.read_regulators(write_file("AT5G1\nAT1G13300\nHRS1"), GENES) == ["AT1G13300"]
    assert "(2): AT5G1, HRS1" in caplog.text
    with pytest.raises(InputError, match=r"look like HRS1, NLP7; .* look like AT1G13300"):
        io.read_regulators(write_file("HRS1\nNLP7"), GENES)
    with pytest.raises(InputError, match="None of the regulators"):
        io.read_regulators(write_file(""), GENES)


@pytest.mark.parametrize("template", ["{}|{}", "{1}|{0}", "{}_{}", "{1}_{0}", "{} ({})", "gene:{}"])
def test_joined_ids_match_their_locus(write_file, template):
    genes = [template.format("AT1G13300", "HRS1"), template.format("AT2G20000", "HBT")]
    assert io.read_regulators(write_file("At1g13300"), genes) == genes[:1]


def test_name_that_matches_several_genes_is_unchanged():
    names = pd.Series(["hrs1", "hbt"])
    assert io.spelled_as(names, ["A|HRS1", "B|HRS1", "C|HBT"]).tolist() == ["hrs1", "C|HBT"]


def test_locus_matches_its_first_transcript():
    names = pd.Series(["at1g13300", "at1g13300.2", "Zm00001_t002", "DL"])
    genes = ["AT1G13300.2", "AT1G13300.1", "Zm00001", "Dl", "dl"]
    assert io.spelled_as(names, genes).tolist() == ["AT1G13300.1", "AT1G13300.2", "Zm00001", "DL"]
