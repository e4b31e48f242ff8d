import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.stochastic.grammar import Delete, Gen, Inventory, Markedness, Max

GRAMMAR = ws.Stratal(Gen(Inventory("t k a"), Delete("k")), [Markedness("k #"), Max()], "stem word")
HEARD = [("tak", "ta", 30), ("kak", "kak", 10)]


def test_counts_count_under_any_case(write):
    path = write("Survey\nInput;Output;Count\ntak;ta;30,0\nkak;kak;10\n")
    tables = (
        HEARD,
        pd.DataFrame(HEARD, columns=["Input", "form", "Count"]),
        ws.data.read_observations(path),
    )
    fits = [GRAMMAR.fit(table, sigma=2) for table in tables]
    assert [fit.nobs for fit in fits] == [40] * 3
    losses = [ws.eval.compare({"one": fits[0]}, table).nll_marginal[0] for table in tables]
    assert losses == pytest.approx([-fits[0].llf / 40] * 3)


def test_a_file_needs_its_headings(write):
    with pytest.raises(ws.InputError, match="needs columns for input and form"):
        ws.data.read_observations(write("word,said\ntak,ta\n"))


def test_counts_under_another_name_are_refused():
    with pytest.raises(ws.InputError, match="may hold counts"):
        GRAMMAR.fit(pd.DataFrame(HEARD, columns=["input", "form", "n"]))


def test_counts_under_any_name_are_refused():
    rows = [("tak", "ta", 30), ("tak", "tak", 10)]
    with pytest.raises(ws.InputError, match="'Anzahl' may hold counts"):
        GRAMMAR.fit(pd.DataFrame(rows, columns=["input", "form", "Anzahl"]))
    assert GRAMMAR.fit(pd.DataFrame(rows, columns=["input", "form", "speaker"]), sigma=2).nobs == 2


def test_a_deleted_word_is_written_with_the_empty_set_sign(write):
    assert (
        GRAMMAR.fit(ws.data.read_observations(write("input,form\nk,∅\nk,k\n")), sigma=2).nobs == 2
    )


def test_a_labelled_total_is_refused(write):
    with pytest.raises(ws.InputError, match="line 4: this row is a total"):
        ws.data.read_observations(write("input,form,count\ntak,ta,3\ntak,tak,1\nTotal,all,4\n"))


def test_a_misspelt_keyword_and_an_impossible_form():
    fit = GRAMMAR.fit(HEARD, sigma=2)
    with pytest.raises(ws.InputError, match="'stratum' is not an argument"):
        fit.tableau("tak", stratum="word")
    with pytest.warns(UserWarning, match="cannot make 'ak' of 'tak'"):
        ws.eval.compare({"one": fit}, [("tak", "ak", 1)])
