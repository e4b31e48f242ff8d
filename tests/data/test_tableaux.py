import unicodedata

import pandas as pd
import pytest

from wugsmith import InputError
from wugsmith.data.grammar.tableaux import read_priors, read_tableaux, read_targets

OTSOFT = "\t\t\tNoCoda\tMax\n\t\t\tNC\tM\ntát\ttá\t2.5\t\t1\n\ttát\t1\t1\nNA\tnan\t4\n"
CSV = "Input,Output,Frequency,NoCoda,Max\ntát,tá,2.5,0,1\ntát,tát,1,1,0\nNA,nan,4,0,0\n"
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


def test_priors(write):
    assert read_priors(write("Constraint,Mu,Sigma\nMax,1,4\n")).loc["Max"].tolist() == [1, 4]
    assert read_priors(write("Max\t1\t4\n"), variances=True).loc["Max"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_tableaux, "a\tb\t1\t1\n", "line 1: expected constraint names"),
        (read_tableaux, "\t\t\tA\n", "no candidates"),
        (read_tableaux, "\t\t\tA\tA\na\tb\t1\n", "line 1: two constraints"),
        (read_tableaux, "\t\t\tA\n\tb\t1\n", "line 2: the first candidate has no input"),
        (read_tableaux, "\t\t\tA\na\tb\t1\t1\t1\n", "line 2: there are more violations"),
        (read_tableaux, "\t\t\tA\na\tb\t1\n\tc\t1\tx\n", "line 3: expected a number"),
        (read_tableaux, "\t\t\tA\na\tb\t-1\n", "line 2: a frequency cannot be negative"),
        (read_priors, "A\t0\t0\n", "line 1: sigma must be above 0"),
        (read_priors, "A\t0\t1\nA\t0\t1\n", "line 2: two constraints"),
        (read_priors, "name,mu,variance\nA,0,1\n", "--variances"),
        (read_priors, "name,sigma,mu\nA,1,2\n", "name, mu, sigma, in order"),
        (read_targets, "input,output,probability\na,b,-1\n", "line 2: expected"),
    ],
)
def test_bad_files(write, read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(content))


def test_row_labels_are_skipped_and_frequencies_are_optional(write):
    assert read_tableaux(write(EXPECTED.to_csv())).to_frame().equals(EXPECTED)
    uncounted = read_tableaux(EXPECTED.drop(columns="frequency"))
    assert uncounted.to_frame().equals(EXPECTED.assign(frequency=0.0))
