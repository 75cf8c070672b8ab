"""Designs from sample sheets, shared baselines, and the sheet that ``read_design`` returns."""

import pandas as pd
import pytest
from design_notation import expand_braces, summarize_design

from helpers import io
from helpers.errors import InputError

pytest_plugins = ["io_fixtures"]


def test_duplicate_time_headings_are_replicates(read_samples):
    assert read_samples(["0h", "0h", "2h", "2h"]).samples["time"].tolist() == [0, 0, 2, 2]


@pytest.mark.parametrize("start", ["0h", "mock_0h", "baseline_0h"])
def test_shared_baseline_is_copied(read_samples, start):
    courses = read_samples([start, "mock_1h", "mock_2h", "cold_1h", "cold_2h"]).split()
    assert {name: course.times.tolist() for name, course in courses.items()} == {
        "cold": [0, 1, 2],
        "mock": [0, 1, 2],
    }
    assert courses["cold"].mean_by_time()[0].equals(courses["mock"].mean_by_time()[0])
    assert [set(course.samples["treated"]) for course in courses.values()] == [{1}, {0}]


def test_baseline_per_genotype(read_samples):
    course = ["0h", "cold_1h", "cold_2h", "mock_1h", "mock_2h"]
    names = [f"{line}_{rest}" for line in ("wt", "mut") for rest in course]
    starts = read_samples(names).samples.query("time == 0").index
    assert sorted(starts) == [
        "mut_0h (mut_cold)",
        "mut_0h (mut_mock)",
        "wt_0h (wt_cold)",
        "wt_0h (wt_mock)",
    ]


def test_baseline_is_not_shared_across_genotypes(read_samples):
    assert read_samples(["wt_0h", "wt_1h", "mut_1h", "mut_2h"]).split()["mut"].times.tolist() == [
        1,
        2,
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,time\na,0\nb,0.5\nc,2",
        "Time ,Sample\n2h,c\n30 min,b\n0,a",
        "Sample ID;Time (h)\nA;0\nB;0,5\nC;2",
        '"","hours","rep"\n"a",0,1\n"b",0.5,1\n"c",2,1',
        '"","time"\n"a",0\n"b",0.5\n"c",2',
        '"time" "rep"\n"a" 0 1\n"b" 0.5 1\n"c" 2 1',
        "My samples\n\nsample\ttimepoint\tnote\na\tT0\nb\tT0.5\twilted\nc\tT2\n",
    ],
)
def test_sheet_formats(read_samples, sheet):
    assert read_samples(list("abc"), sheet).samples["time"].to_dict() == {"a": 0, "b": 0.5, "c": 2}


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("timepoints", "time units"),
        ("ZT", "time units"),
        ("SamplingTime", "time units"),
        ("Hours after treatment", "h"),
        ("time (min post infection)", "min"),
        ("dpi", "d"),
    ],
)
def test_time_headings(read_samples, heading, unit):
    expression = read_samples(list("abc"), f"sample,age in days,{heading}\na,7,0\nb,7,1\nc,7,4")
    assert (expression.times.tolist(), expression.time_unit) == ([0, 1, 4], unit)


def test_sheet_without_times_warns(read_samples, caplog):
    assert not len(read_samples(["0h", "1h"], "sample,group\n0h,a\n1h,a").times)
    assert "no column of times" in caplog.text


def test_sheet_matches_mangled_names(read_samples):
    sheet = "sample,time\n0h-1,0\nlate,5"
    assert read_samples(["X0h.1", "out/late.sorted.bam"], sheet).times.tolist() == [0, 5]


@pytest.mark.parametrize(
    ("header", "rows", "series"),
    [
        ("condition", "cold|Cold|heat|heat", ["Cold", "heat"]),
        ("condition", "cold|ｃｏｌｄ|heat|heat", ["cold", "heat"]),
        ("genotype,treatment", "wt,N|wt,N|mut,N|mut,N", ["mut_N", "wt_N"]),
        ("strain,batch", "B73,1|B73,2|Mo17,2|Mo17,1", ["B73", "Mo17"]),
        ("condition", "cold_0h|cold_1h|heat_0h|heat_1h", ["cold", "heat"]),
        ("Experiment,dose", "SRX1,0|SRX2,0|SRX3,5|SRX4,5", ["0", "5"]),
        ("bio_rep,weight", "1,0.3|1,0.4|2,0.5|2,0.3", ["all"]),
        ("tissue", "root|root|leaf|leaf", ["leaf", "root"]),
        ("series,group", "N,root|N,root|N,leaf|N,leaf", ["N_leaf", "N_root"]),
        ("treated", "yes|yes|no|no", ["treated", "untreated"]),
        ("series,treated", "N,1|N,1|N,0|N,0", ["N_treated", "N_untreated"]),
    ],
)
def test_series_from_columns(read_samples, header, rows, series):
    lines = map(",".join, zip("abcd", "0101", rows.split("|"), strict=True))
    assert (
        list(read_samples(list("abcd"), "\n".join([f"sample,time,{header}", *lines])).split())
        == series
    )


@pytest.mark.parametrize("start", ["a,0,\n", "a,0,x\na,0,y\n"])
def test_sheet_with_shared_baseline(read_samples, start):
    courses = read_samples(list("abc"), f"sample,time,series\n{start}b,1,x\nc,2,y").split()
    assert [course.times.tolist() for course in courses.values()] == [[0, 1], [0, 2]]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,time\na,0\nb,1\nz,2", "only in the table: c. Only in the sheet: z."),
        ("sample,time\nx,0\ny,1\nz,2", "Only in the sheet: x, y, z."),
        ("rep,time\n1,0\n1,1\n2,2", "names none of the table's samples"),
        ("sample,time\n,h\na,0\nb,1\nc,2", "has no sample name"),
        ("sample,time\na,0\nb,1\nc,2\nc,3", "more than once: c"),
        ("sample,time\na,0\nb,soon\nc,2", "not like 6, 6h or 30min: soon"),
        ("sample,time\na,0\nb,30\nc,2h", "30 have none"),
        ("sample,time,treated\na,0,1\nb,1,maybe\nc,2,1", "0 or 1"),
        ("sample,when\na,0\nb,1\nc,2", "no column time, series or group, only when"),
        ("sample,time,series\na,0,x\nb,1,\nc,2,x", "no series: b"),
    ],
)
def test_invalid_sheet_raises(read_samples, sheet, message):
    with pytest.raises(InputError, match=message):
        read_samples(list("abc"), sheet)


def make_sheet(heading, rows):
    """Return sample names, and a sheet whose cells are separated by semicolons."""
    rows = expand_braces(rows)
    names = [f"lib{number}" for number in range(101, 101 + len(rows))]
    return names, "\n".join(map(";".join, zip(["sample", *names], [heading, *rows], strict=True)))


LAYOUTS = [
    ("time;group;rep", "{0;mock_0,2;mock_2,0;o3_0,2;o3_2};{1,2}", "mock* o3 @ 0 2 x2"),
    ("time;condition", "0;wt_0|0.5;wt_0.5|0;nlp7_0|0.5;nlp7_0.5", "nlp7 wt @ 0 0.5 x1"),
    ("time;group;rep", "{0;M1,2;M2,6;M3,0;D1,2;D2,6;D3};{1,2}", "d m @ 0 2 6 x2"),
    ("time;group;rep", "{0;early,2;middle,6;late};{1,2}", "all @ 0 2 6 x2"),
    ("condition;rep", "{mock,cold}_{0,2}h;{1,2}", "cold mock* @ 0 2 h x2"),
    ("stage;rep", "{0 h,2 h,1 d};{1,2}", "all @ 0 2 24 h x2"),
    ("time;treatment;rep", "{0;none,6;mock,6;cold};{1,2}", "cold mock* @ 0 6 x2"),
    ("time;treatment", "{0,1};{+,-}", "+ - @ 0 1 x1"),
    ("time;treatment", "{0,1,2};{ABA,}", "ABA none @ 0 1 2 x1"),
    ("time;stress", "0;|{1,2};{cold,heat}", "cold heat @ 0 1 2 x1"),
    ("time;stress", "{0,1,2};{cold,}", "cold none @ 0 1 2 x1"),
    ("Time;Control;Frost;Heat", "{0,4};{1;0;0,0;1;0,0;0;1}", "Control* Frost Heat @ 0 4 x1"),
    ("Time;Mock;Frost", "0;;|{2,4};{x;,;x}", "Frost Mock* @ 0 2 4 x1"),
    ("Time;Control;Treated", "{0,4};{TRUE;FALSE,FALSE;TRUE}", "Control* Treated @ 0 4 x1"),
    ("time;replicate;strain", "{0,2};{1;4711,2;4712,3;4713}", "all @ 0 2 x3"),
    ("time;replicate;strain", "{0,2};{1;11,2;11,3;12}", "all @ 0 2 x3"),
    ("time;replicate;strain", "{0,2};{1;11,2;11,3;12,4;12}", "11 12 @ 0 2 x2"),
    ("time;replicate;strain", "{0,2};{1,2};{11,12}", "11 12 @ 0 2 x2"),
    ("time;rep;genotype;id", "{0,2};{1;wt;1,2;wt;2,1;ko;3,2;ko;4}", "ko wt @ 0 2 x2"),
    ("time;hours", "T1;0|T2;1|T3;6|T4;48", "all @ 0 1 6 48 h x1"),
    ("timepoint;harvest", "1;0h|2;4h|3;24h", "all @ 0 4 24 h x1"),
    ("time;group;r", "{0;a_0,2;a_120,0;b_0,2;b_120};{1,2}", "a b @ 0 2 x2"),
    ("time;K;N;P", "{0,2};{0;0;0,0;0;1,0;1;1,1;0;0}", "0_0_0 0_0_1 0_1_1 1_0_0 @ 0 2 x1"),
    ("step_time;minutes", "0;0|1;5|2;30", "all @ 0 5 30 min x1"),
    ("ZT;hours", "0;0|12;12|0;24|12;36", "all @ 0 12 24 36 h x1"),
    ("day;hour", "{1,2};{0,8,16}", "all @ 0 8 16 24 32 40 h x1"),
    ("time;age (days)", "{0,1,3};{7,14}", "14 7 @ 0 1 3 x1"),
    # Sheets that 0.1.0 read in the same way
    ("time;day", "{0,2,6};7", "all @ 0 2 6 x1"),
    ("time;day", "0;7|1;8|2;9", "all @ 0 1 2 x1"),
    ("time;minutes", "0;0|1;60|2;120", "all @ 0 1 2 x1"),
    ("time;day", "{0,2,6};{1,2}", "1 2 @ 0 2 6 x1"),
    ("time;day", "0;1|0;2|2;2|2;3|6;1|6;4", "all @ 0 2 6 x2"),
    ("time;day;rep", "{0,8,16};{1;1,2;2}", "1 2 @ 0 8 16 x1"),
    ("time (h);day", "{0,6,12};{1,2}", "1 2 @ 0 6 12 h x1"),
    ("hours;day", "{0,12,24};{1,2}", "1 2 @ 0 12 24 h x1"),
    ("dpi;harvest day", "0;1|0;2|3;4|3;5", "all @ 0 3 d x2"),
    ("time;flask", "{0;1,0;2,1;3,1;4,2;5,2;6}|{0;1,0;2,1;3,1;4,2;5,2;6}", "all @ 0 1 2 x4"),
    # Other layouts
    ("time;unit", "{0,30};min|2;h", "all @ 0 0.5 2 h x1"),
    ("time", "pre-treatment|0:30|1:15", "all @ 0 0.5 1.25 x1"),
    ("time", "control|6 h post inoculation|1 day", "all @ 0 6 24 h x1"),
    ("time;series;genotype", "{0,1};cold;{wt,ko}", "cold @ 0 1 x2"),
    (
        "time_point;treatment;Experiment;source_name;Bytes;DATASTORE provider;ReleaseDate",
        "{0 h,6 h};{mock,ABA};SRX10#;root;9#;{s3,gs};2020-01-01",
        "ABA mock* @ 0 6 h x2",
    ),
    ("condition;batch", "{control,drought};{1,2,3}", "control* drought x3"),
    ("group;rep", "{mock,flg22};{1,2}", "flg22 mock* x2"),
    ("Fe;pH;batch", "{WFe,LFe};{5.5,7.5};{1,2}", "LFe_5.5 LFe_7.5 WFe_5.5 WFe_7.5 x2"),
    ("condition;RIN;weight", "{ctrl,cold};{8,9};0.#", "cold ctrl* x2"),
]


@pytest.mark.parametrize(("heading", "rows", "expected"), LAYOUTS)
def test_sheet_layouts(read_samples, heading, rows, expected):
    expression = read_samples(*make_sheet(heading, rows))
    assert summarize_design(expression.samples, expression.time_unit) == expected


@pytest.mark.parametrize(
    ("heading", "rows", "column"),
    [
        ("time;day", "{0,8,16};{1,2}", "day"),
        ("date;time", "{2024-01-01,2024-01-02};{08:00,20:00}", "date"),
        ("hours;minutes", "{0,1};{0,30}", "minutes"),
        ("time;group;rep", "{0;A,1;B,2;C,0;D,1;E,2;F};{1,2}", "group"),
    ],
)
def test_ambiguous_sheet_shows_both_readings(read_samples, heading, rows, column):
    with pytest.raises(io.AmbiguousDesignError, match=f"(?s)'{column}'.*Reading 1.*Reading 2"):
        read_samples(*make_sheet(heading, rows))


def test_hours_on_several_days_are_settled_as_advised(read_samples):
    with pytest.raises(
        InputError, match="elapsed time in one column 'time', and a column 'series'"
    ):
        read_samples(*make_sheet("time;day", "{0,8,16};{1,2}"))
    sheet = make_sheet("time;day;series", "{0,8,16};1;a|{24,32,40};2;a")
    assert summarize_design(read_samples(*sheet).samples) == "a @ 0 8 16 24 32 40 x1"
    sheet = make_sheet("time;day;series", "{0,8,16};{1;a,2;b}")
    assert summarize_design(read_samples(*sheet).samples) == "a b @ 0 8 16 x1"


@pytest.mark.parametrize(
    "sheet", ["sample,time\n1,10\n5,50", "sample,time\n1,10\n1,10\n5,50\n5,50"]
)
def test_sheet_for_duplicate_headings(read_samples, sheet):
    assert read_samples("1155", sheet).samples["time"].tolist() == [10, 10, 50, 50]


def test_shared_baseline_keeps_source_and_batch(read_samples, caplog):
    expression = read_samples("abc", "sample,time,treatment,batch\na,0,none,1\nb,1,mock,2\nc,1,N,2")
    assert expression.samples[["source", "batch", "treated"]].T.to_dict("list") == {
        "a (N)": ["a", "1", 1],
        "c": ["c", "2", 1],
        "a (mock)": ["a", "1", 0],
        "b": ["b", "2", 0],
    }
    for summary in ("in 3 samples", "Untreated controls: mock.", "Batches: 1, 2."):
        assert summary in caplog.text


@pytest.mark.parametrize(
    ("names", "sheet"),
    [
        *(make_sheet(heading, rows) for heading, rows, _ in LAYOUTS),
        *(
            (expand_braces(pattern), None)
            for pattern in [
                "0h_{1,2}|{mock,cold}_{10min,1h,200d}_{1,2}",
                "{-Fe,+Fe,Na}_{-5,0,5}min_batch{1,2}",
                "{c,C}N{f,F}_{1,2}",
                "{0,0,6,6}h",
                '=1+1|NA|a "b"; c|\'-x|007',
            ]
        ),
        (["# 1", "#2", "3"], None),
    ],
)
def test_design_round_trip(write_experiment, tmp_path, names, sheet):
    paths = write_experiment(names, sheet)
    expected = io.read_expression(*paths)
    with io.replacing(tmp_path / "design.tsv") as file:
        io.write_table(io.read_design(*paths), file)
    actual = io.read_expression(paths[0], tmp_path / "design.tsv")
    pd.testing.assert_frame_equal(actual.samples, expected.samples, check_exact=True)
    pd.testing.assert_frame_equal(actual.values, expected.values, check_exact=True)
    assert actual.time_unit == expected.time_unit


def test_draft_is_a_valid_sheet(write_experiment, tmp_path):
    path, _ = write_experiment(expand_braces("pye-{1,2}_{0,6}h"))
    with pytest.raises(io.AmbiguousDesignError) as error:
        io.read_design(path)
    io.write_edges(error.value.draft, tmp_path / "draft.csv")
    assert summarize_design(io.read_design(path, tmp_path / "draft.csv")) == "pye @ 0 6 x2"
