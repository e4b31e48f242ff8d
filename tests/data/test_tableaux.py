import unicodedata

import pandas as pd
import pytest

from wugsmith import InputError
from wugsmith.data.grammar.tableaux import read_priors, read_tableaux, read_targets

OTSOFT = "\t\t\tNoCoda\tMax\n\t\t\tNC\tM\ntát\ttá\t2.5\t\t1\n\ttát\t1\t1\nNA\tnan\t4\n"
CSV = "Input,Output,Frequency,NoCoda,Max\ntát,tá,2.5,0,1\ntát,tát,1,1,0\nNA,nan,4,0,0\n"
PRAAT = """File type = "ooTextFile"
Object class = "OTGrammar 2"

decisionStrategy = <OptimalityTheory>
leak = 0
2 constraints
constraint [1]: "NoCoda" 101.5 100 1 ! 1 "comment"
constraint [2]: "Max" 90 100 1
1 fixed rankings
   1 2
2 tableaus input [1]: "tát" 2
   candidate [1]: "tá" 0 1
   candidate [2]: "tát" 1 0
"NA" 1 "nan" 0 0
"""
PAIRS = '"ooTextFile"\n"PairDistribution"\n3 pairs\n"tát" "tá" 2.5\n"NA" "nan" 4\n"tát" "tát" 1\n'
EXPECTED = pd.DataFrame(
    [["tát", "tá", 2.5, 0.0, 1.0], ["tát", "tát", 1, 1, 0], ["NA", "nan", 4, 0, 0]],
    columns=["input", "output", "frequency", "NoCoda", "Max"],
)


@pytest.mark.parametrize(
    "content",
    [
        OTSOFT,
        CSV,
        OTSOFT.replace("\t\t\tNC\tM\n", ""),
        OTSOFT.replace("\n", "\r"),
        OTSOFT.replace("\t", ","),
        OTSOFT.encode("utf-16"),
        "My tableaux\n" + OTSOFT + OTSOFT[: OTSOFT.index("tát")],
        OTSOFT.replace("\t1\t1\n", "\t1\t*!\n").replace("\nNA", "\nNA\n"),
        CSV.replace("Input,Output,Frequency", "Wort,Kandidat,Anzahl"),
        CSV.replace("Input,Output,Frequency", "UR,SR,p"),
        CSV.replace("\n", ",Gloss\n"),
        OTSOFT.replace("\t\t\tNC", "Input\tCandidate\tFrequency\tNC"),
        OTSOFT.replace("NC\tM\n", "1.5\t2\n"),
        "NoCoda,Output,Input,Max,Frequency\n0,tá,tát,1,2.5\n1,tát,tát,,1\n,nan,NA,,4\n",
        unicodedata.normalize("NFD", CSV),
        "My tableaux\n\n" + CSV.replace(",", ";").replace("2.5", "2,5"),
    ],
)
def test_layouts(write, content):
    pd.testing.assert_frame_equal(read_tableaux(write(content)).to_frame(), EXPECTED)


def test_round_trip_through_otsoft(tmp_path):
    read_tableaux(EXPECTED.replace(0, None)).write_otsoft(tmp_path / "out.txt")
    pd.testing.assert_frame_equal(read_tableaux(tmp_path / "out.txt").to_frame(), EXPECTED)


def test_a_hidden_form_is_counted_once(write):
    text = "input\toutput\thidden\tprobability\tIamb\na\tb\t(b)\t{}\t1\na\tb\t[b]\t3\t0\n"
    for count in (0, 3):
        assert read_tableaux(write(text.format(count))).observations()["count"].tolist() == [3]
    with pytest.raises(InputError, match="differ in frequency"):
        read_tableaux(write(text.format(1))).observations()


def test_praat(write):
    grammar = write(PRAAT.encode("utf-16"), "a.OTGrammar")
    assert read_tableaux(grammar).ranking_values == {"NoCoda": 101.5, "Max": 90}
    assert read_tableaux(grammar, frequencies=write(PAIRS)).to_frame().equals(EXPECTED)
    write(PAIRS, "a.PairDistribution")
    with pytest.warns(UserWarning, match="a.PairDistribution"):
        assert read_tableaux(grammar).to_frame().equals(EXPECTED)
    with pytest.raises(InputError, match="'x' has a frequency, and is no candidate of 'NA'"):
        read_tableaux(grammar, frequencies=write(PAIRS.replace("nan", "x")))


def test_praat_with_frequencies_of_overt_forms(write):
    text = PRAAT.replace('"tá" 0', r'"tá \-> (tá)" 0').replace('"tát" 1', r'"tá \-> tá" 1')
    grammar = write(text.replace('"nan"', r'"nan \-> x"'), "a.OTGrammar")
    found = read_tableaux(grammar, frequencies=write("input,output,frequency\ntát,tá,3\n"))
    assert found.hidden == ["(tá)", "tá", "x"]
    assert found.observations()["count"].tolist() == [3, 0]


def test_a_constraint_may_have_any_name():
    table = EXPECTED.rename(columns={"NoCoda": "Harmony", "Max": "SR"}).assign(gloss="x")
    found = read_tableaux(table, columns={"constraint": "Harmony", "ignore": "gloss"})
    assert found.constraints == ["Harmony", "SR"]


def test_one_grammar_in_two_tools_layouts(real_data):
    def sorted_frame(tableaux):
        return tableaux.to_frame().sort_values(["input", "output"], ignore_index=True)

    folder = real_data / "gouskova/rcdgla/sample_files"
    praat, otsoft = (folder / f"chuckchee_stress.{suffix}" for suffix in ("OTGrammar", "txt"))
    assert sorted_frame(read_tableaux(praat)).equals(sorted_frame(read_tableaux(otsoft)))


def test_hidden_structure_in_two_tools_layouts(real_data):
    nested = read_tableaux(next(real_data.glob("blprickett/*/*/*/ts1.csv")))
    folder = real_data / "gajajarosz/hidden-structure/sample_files"
    praat = read_tableaux(
        folder / "TS2000Grammar_secondary.txt", frequencies=folder / "TS1_Dist.txt"
    )
    for tableaux in (nested, praat):
        assert tableaux.violations.shape == (15_344, 12)
        assert tableaux.observations()["count"].sum() == 62
    assert nested.violations.sum() == praat.violations.sum()


def test_priors(write):
    assert read_priors(write("name,variance,mu\nMax,4,1\n")).loc["Max"].tolist() == [1, 2]
    assert read_priors(write("Constraint,Mu,Sigma\nMax,1,4\n")).loc["Max"].tolist() == [1, 4]
    assert read_priors(write("Max\t1\t4\n"), variances=True).loc["Max"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_tableaux, "a\tb\t1\t1\n", "line 1: expected constraint names"),
        (read_tableaux, "\t\t\tA\n", "no candidates"),
        (read_tableaux, "\t\t\tA\tA\na\tb\t1\n", "line 1: two constraints"),
        (read_tableaux, "\t\t\tA\n\tb\t1\n", "line 2: the first candidate has no input"),
        (read_tableaux, "\t\t\tA\na\tb\t1\t1\t1\n", "line 2: expected 4 columns"),
        (read_tableaux, "\t\t\tA\na\tb\t1\n\tc\t1\tx\n", "line 3: expected a number"),
        (read_tableaux, "\t\t\tA\na\tb\t-1\n", "line 2: a frequency cannot be negative"),
        (read_priors, "A\t0\t0\n", "line 1: sigma must be above 0"),
        (read_priors, "A\t0\t1\nA\t0\t1\n", "line 2: two constraints"),
        (read_tableaux, "input,output,freq,A,Predicted\na,b,1,1,.5\n", "'Predicted' may hold"),
        (read_tableaux, "\t\t\tA\tH\na\tb\t1\t1\t2.7\n", "'H' may hold"),
        (read_tableaux, "\t\t\tA\t\tB\na\tb\t1\t1\t1\n", "line 2: a constraint has no name"),
        (read_tableaux, "id,input,output,freq,A\n1,a,b,1,1\n", "'id' may hold"),
        (read_tableaux, ",,,A,hat\na,b,1,1,0.7\n,c,1,0,0.3\n", "'hat' may hold"),
        (read_tableaux, PRAAT.replace("2 tab", "3 tab"), "the file ends"),
        (read_tableaux, PRAAT.replace("2 tab", "1 tab"), "line 14: there is more"),
        (read_tableaux, PRAAT.replace('"tá" 0 1', '"tá" 0'), "line 13: expected a number"),
        (read_targets, "input,output,probability\na,b,-1\n", "line 2: a count cannot"),
    ],
)
def test_bad_files(write, read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(content))


def test_row_labels_are_skipped_and_frequencies_are_optional(write):
    assert read_tableaux(write(EXPECTED.to_csv())).to_frame().equals(EXPECTED)
    uncounted = read_tableaux(EXPECTED.drop(columns="frequency"))
    assert uncounted.to_frame().equals(EXPECTED.assign(frequency=0.0))
