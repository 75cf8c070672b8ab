"""Designs from sample names."""

import pytest
from design_notation import expand_braces, summarize_design

from helpers import io

READABLE = {
    # Times and their units
    "{10h,2h,30min}_rep{1,2}": "all @ 0.5 2 10 h x2",
    "T{0,12}_{1,2}": "all @ 0 12 x2",
    "{T0,2h}_{a,b}": "all @ 0 2 h x2",
    "day0|day2|Day 14": "all @ 0 2 14 d x1",
    "ZT{0,4,8}_r{1,2}": "all @ 0 4 8 x2",
    "{Col0,toc1}_LL{24,28,32}_{1,2}": "col0 toc1 @ 24 28 32 x2",
    "cold_{-1h,0p5h}|cold_1,5h": "cold @ -1 0.5 1.5 h x1",
    "{0h,1h30min,3h}": "all @ 0 1.5 3 h x1",
    "rust_{0,12,24}{HAI}_{1,2}": "rust @ 0 12 24 h x2",
    "seed_{5,10,20}DAP_{A,B,C}": "seed @ 5 10 20 d x3",
    "{baseline,10min,40min}_{1,2}": "all @ 0 10 40 min x2",
    "wt_{0,6,24}_h_{1,2}": "wt @ 0 6 24 h x2",
    "{wt,mut}_H{0,6,24}_{1,2}": "mut wt @ 0 6 24 h x2",
    "{0,0.5,3,6}": "all @ 0 0.5 3 6 x1",
    "{0,6}_{1,2}": "all @ 0 6 x2",
    "{wt,mut}_{0,6,24}_{1,2}": "mut wt @ 0 6 24 x2",
    "{wt,mut}.{0,15,60}.{1,2}": "mut wt @ 0 15 60 x2",
    "day{1,2}_ZT{0,8,16}_{1,2}": "all @ 0 8 16 24 32 40 h x2",
    "{0d,1d}_{0,12}h_{1,2}": "all @ 0 12 24 36 h x2",
    "wt_{T1_0h,T2_1h,T3_6h}_{1,2}": "wt @ 0 1 6 h x2",
    "{CK,NaCl}{0,6,12}_{1,2,3}": "ck nacl @ 0 6 12 x3",
    "{S,R}{0,12,36}-{1,2}": "r s @ 0 12 36 x2",
    "7d_T{0,2,6}_{1,2}": "7d @ 0 2 6 x2",
    # Points and hyphens
    "{WT,mut}-{0,1,4}h-{1,2}": "mut wt @ 0 1 4 h x2",
    "wt-T-{0,2,6}-{1,2}": "wt @ 0 2 6 x2",
    "T{-1,0,1}_{1,2}": "all @ -1 0 1 x2",
    "X{0,0.5}h{,.1}": "all @ 0 0.5 h x2",
    "Col.0.{0,0.5,6,12}h.R{1,2}": "col0 @ 0 0.5 6 12 h x2",
    "{ler,zap3}.{0,0.5,2,24}h.{1,2}": "ler zap3 @ 0 0.5 2 24 h x2",
    "{ler,zap3}.{0,5}h.{1,2}": "ler zap3 @ 0 5 h x2",
    "nlp7.{1,2}.{0,2,6}h.rep{1,2}": "nlp7_1 nlp7_2 @ 0 2 6 h x2",
    "cold.{0.0,0.5,1.0,1.5}h": "cold @ 0 0.5 1 1.5 h x1",
    "cold{0,0.5,1}h_{1,2}": "cold @ 0 0.5 1 h x2",
    "rep{1,2}.{0,15}min": "all @ 0 15 min x2",
    "callus_T{0,15,45}.{1,2,3}": "callus @ 0 15 45 x3",
    "T{0,0.5,1,1.5}_{1,2}": "all @ 0 0.5 1 1.5 x2",
    "T{0,6}{,.1,.2}": "all @ 0 6 x3",
    # Replicates
    "WT{0,6}hR{1,2}": "wt @ 0 6 h x2",
    "WT{0,6}hrep{1,2}": "wt @ 0 6 h x2",
    "{WT,KO}{0,6}h{A,B}": "ko wt @ 0 6 h x2",
    "wt_T{0,12}_{a,b,c,d}": "wt @ 0 12 x4",
    "wt_t{0,12}{a,b}": "wt @ 0 12 x2",
    "{0,1,3}h_{mock,chitin}{1,2,3}": "chitin mock @ 0 1 3 h x3",
    "{mock,chitin}{1,2,3}_{0,1}h": "chitin mock @ 0 1 h x3",
    "{mock,chitin}{A,B}_{0,1}h": "chitin mock @ 0 1 h x2",
    "{wt,mut}_{1,2,3}_{0,1}h": "mut wt @ 0 1 h x3",
    "{0,6}h_{1,2}_{root,leaf}": "leaf root @ 0 6 h x2",
    "R{1,2}_{wt,mut}_{0,6}h": "mut wt @ 0 6 h x2",
    "wt_{0,6}h_plant{1,2,3}": "wt @ 0 6 h x3",
    "wt_{0,6}h_R{4,5,6}": "wt @ 0 6 h x3",
    "wt_{0,6}h_rep{1,2}_{1,2}": "wt @ 0 6 h x4",
    "wt_{0,6}h_{01,02,03}": "wt @ 0 6 h x3",
    "wt_{0,6}h_{1,2}_counts.txt": "wt @ 0 6 h x2",
    "biotic_{0,6}h_BioRep{1,2}": "biotic @ 0 6 h x2",
    "0h|cold_{2,6}h_{1,2}": "all cold @ 0 2 6 h x1 x2",
    "wt_{0,6}h_{I,II,III}": "wt @ 0 6 h x3",
    "{heat,cold}_{0,6}h_{I,II}": "cold heat @ 0 6 h x2",
    "{0,6}h_rep{1,2}_type_{I,II}": "type_1 type_2 @ 0 6 h x2",
    "wt_{0,45}mins_{1st,2nd,3rd}": "wt @ 0 45 min x3",
    # Identifiers
    "{0,24}hpi_{1,2}_S#_L001": "all @ 0 24 h x2",
    "S#_wt_{0,0,6,6}h": "wt @ 0 6 h x2",
    "#_{wt,mut}_{0,6}h_{A,B}": "mut wt @ 0 6 h x2",
    "P2041_10#_{wt,mut}_{0,6}h_{1,2}_S#": "p2041_mut p2041_wt @ 0 6 h x2",
    "{wt,mut}_{0,0,6,6}h_#": "mut wt @ 0 6 h x2",
    "{wt,mut}#_{0,0,6,6}h": "mut wt @ 0 6 h x2",
    "GSM12345#_{wt,mut}_{0,6}h_{1,2}": "mut wt @ 0 6 h x2",
    "{20190304,20190411}_wt_{0,6}h": "wt @ 0 6 h x2",
    "wt_{0,6}h_{ACGTCA,TTGCAG}": "wt @ 0 6 h x2",
    "run2/wt_{0h,1d}_{1,2}.sorted.bam": "wt @ 0 24 h x2",
    "2d/wt_{0,6}h_{1,2}/Aligned.out.bam": "wt @ 0 6 h x2",
    "wt_{0,6}h_{1,2}Aligned.out.bam": "wt @ 0 6 h x2",
    # Series
    "{0,6}h_{4,22}": "22 4 @ 0 6 h x1",
    "{0,6}h_{C,N}": "c n @ 0 6 h x1",
    "{A,B}_{0,6}h": "a b @ 0 6 h x1",
    "{+Fe,-Fe}_{0,6}h": "+fe -fe @ 0 6 h x1",
    "{Fe,-Fe}_{0,6}h_{1,2}": "-fe fe @ 0 6 h x2",
    "{0,6}h_{Fe,Fe-}_{1,2}": "fe fe_- @ 0 6 h x2",
    "wt{+,-}N_{0,6}h_{1,2}": "wt_+n wt_n @ 0 6 h x2",
    "s{01,02}_t{0,50}": "s01 s02 @ 0 50 x1",
    "{0,6}h_s{1,2}": "s1 s2 @ 0 6 h x1",
    "line{1,2}_{0,6}h": "line1 line2 @ 0 6 h x1",
    "{35S,WT}_{0,6}h": "35s wt @ 0 6 h x1",
    "{wt,cbf1,cbf2,cbf3}_{0,6}h": "cbf1 cbf2 cbf3 wt @ 0 6 h x1",
    "{0,6}h_{phyA,phyB}": "phya phyb @ 0 6 h x1",
    "{0,6}h_pye-{1,2}_rep{1,2}": "pye_1 pye_2 @ 0 6 h x2",
    "{0,6}h_pye-{1,2}_R{1,2}": "pye_1 pye_2 @ 0 6 h x2",
    "T{1,2}.{35S,B73}.rep1": "35s b73 @ 1 2 x1",
    "{0,6}h_ABA_{0,1}_rep{1,2}": "aba_0 aba_1 @ 0 6 h x2",
    "{R31,R88}_{0,3}h_{1,2}": "r31 r88 @ 0 3 h x2",
    "{wt,bzr1-1D}_{0,6}h_{1,2}": "bzr1_1d wt @ 0 6 h x2",
    "{wt,d14}_{0,6}h_{1,2}": "d14 wt @ 0 6 h x2",
    "S# d14 ZT{1,2,4} {mock,ABA}": "d14_aba d14_mock @ 1 2 4 x1",
    "ZT{0,1,3}.{100mM,mock}.rep1": "100mm mock @ 0 1 3 x1",
    "R{1,2}_{0,6}h_{wt,pye-2}": "pye_2 wt @ 0 6 h x2",
    "{wt,d14}_T{0,6}_{1,2}": "d14 wt @ 0 6 x2",
    "T{1,2}_{0,6}h_{1,2}": "t1 t2 @ 0 6 h x2",
    "NaCl_{0,100}mM_{0,6}h_{1,2}": "nacl_0mm nacl_100mm @ 0 6 h x2",
    "{4C,22C}_{0,6}h_{1,2}": "22c 4c @ 0 6 h x2",
    "{Col-0,nlp7-1}_{KCl,KNO3}_{0,20}min_{1,2}": (
        "col0_kcl col0_kno3 nlp7_1_kcl nlp7_1_kno3 @ 0 20 min x2"
    ),
    "cold_{0,2,6}h_{1,2}|mock_6h_{1,2}": "cold mock @ 0 2 6 h x2",
    # Titles in GEO
    "7d root, {0,3} hr, biological rep {1,2}": "7d_root @ 0 3 h x2",
    "Col-0 {mock,flg22} {30 min,3 h} replicate {1,2}": "col0_flg22 col0_mock @ 0.5 3 h x2",
    "Leaf - {0,4} hours after wounding - rep {A,B}": "leaf @ 0 4 h x2",
    "{Control,Cold(4°C)}-Shoots-{0.5,1.0,12.0}h_Rep{1,2}": (
        "cold_4_c_shoots control_shoots @ 0.5 1 12 h x2"
    ),
    "Root {0,6}h ({1,2})": "root @ 0 6 h x2",
    # No times
    "leaf|root": "",
    "S{1,2,3}": "",
    "sample_#|sample_#|sample_#|sample_#": "",
    "{wt,mut}_24h": "",
    "0|1|2": "",
    "2_{0,1}_0": "",
    "{ctrl,drought}_{1,2,3}": "ctrl drought x3",
    "{ctrl,drought}{1,2,3}": "ctrl drought x3",
    "{wt,d14}_{1,2}": "d14 wt x2",
    "{C,T}{1,2,3}": "c t x3",
    "{wt,mut}_{mock,ABA}_24h_rep{1,2}": "mut_aba mut_mock wt_aba wt_mock x2",
    "{c,C}N{f,F}_{1,2}": "",
    "{col0,hy6,arf12}_{1,2}": "arf12 col0 hy6 x2",
    "N{0,60,120}_{1,2}": "n0 n120 n60 x2",
    "line_{12,27,33}_{1,2}": "line_12 line_27 line_33 x2",
    "ABA_{0,10}_{1,2}": "aba_0 aba_10 x2",
}
AMBIGUOUS = {
    "control|1h|3h": "No single time can be read from control",
    "{wt_0h,cold_1h,heat_2h}": "No time course can be read from cold_1h, heat_2h",
    "{7,14}d_{0,1,3}h_{1,2}": "Reading 1.*\nReading 2",
    "{0,6}h_chitin{1,2}": "chitin1, chitin2",
    "pye-{1,2}_{0,6}h": "Series pye at 0, 6 .h.; replicates: 2.\n.*Series pye_1, pye_2",
    "{0,6}h_{wt,pye-1,pye-2}": "Reading 2",
    "R{1,2}_{0,6}h_{1,2}": "r1, r2",
    "{0,6}h_ABA_{0,1}": "Reading 2",
    "cold_{0,0_5,1,3}h_rep{1,2}": "No time course can be read from cold_0_5h",
    "{c,C}_{0,6}h": "case",
    "wt_{0,6}h_{1,3,5}": "1, 3, 5",
    "{A,B}0#_wt_{0,6,9}h": "a, b",
    "{0,6}h_pye-{1,2}_1": "Reading 2",
    "wt{-,_}Fe_{0,6}h": "punctuation",
    "NaCl_{0,50,100}_{1,2}": "times, or doses",
    "root_{2,6,24}_{1,2}": "times, or doses.*\nReading 1: Series root at 2, 6, 24",
    "{T0,T30,2h}_{1,2}": "t30 have none",
}


@pytest.mark.parametrize("pattern", READABLE)
def test_design_from_names(pattern):
    assert summarize_design(*io.design_from_names(expand_braces(pattern))) == READABLE[pattern]


@pytest.mark.parametrize("pattern", AMBIGUOUS)
def test_ambiguous_names_raise_with_draft(pattern):
    names = expand_braces(pattern)
    with pytest.raises(io.AmbiguousDesignError, match=AMBIGUOUS[pattern]) as error:
        io.design_from_names(names)
    assert "Give a sample sheet" in str(error.value)
    assert sorted(error.value.draft["sample"]) == sorted(names)


def test_batch_field():
    sheet, unit = io.design_from_names(expand_braces("wt_{0,6}h_batch{1,2}"))
    assert summarize_design(sheet, unit) == "wt @ 0 6 h x2"
    assert sheet["batch"].tolist() == ["1", "2", "1", "2"]


def test_names_without_times_warn(caplog):
    io.design_from_names(["leaf", "root"])
    assert "Found no times" in caplog.text
