import pandas as pd
import pytest

from wugsmith import InputError
from wugsmith.data import load
from wugsmith.data.children.files import read_error_counts, read_items, read_lexicon, read_rates
from wugsmith.data.children.nouns import Affixation, Lexicon

ROWS = "kott\tGEN\tkoti\tkot;\tkoti\t4\nkott\tPAR\tkotti\tkot;\tkot;i\t2.5\n"
HEADER = "Lemma\tCase\tForm\tLemma IPA\tForm IPA\tFreq\n"


@pytest.mark.parametrize(
    "text",
    [
        ROWS.replace("\n", "\r\n\r\n"),
        "My nouns\n" + HEADER + ROWS,
        "My nouns\n" + ROWS,
        ROWS.replace("\t", ","),
        ROWS.replace(".", ","),
        'kott;GEN;koti;"kot;";koti;4\nkott;PAR;kotti;"kot;";"kot;i";2,5\n',
    ],
)
def test_a_lexicon_as_people_save_it(write, text):
    clean = read_lexicon(write(ROWS, "clean.tsv"))
    assert clean.form_ipa.tolist() == ["koti", "kot;i"]
    assert clean.frequency.tolist() == [4, 2.5]
    pd.testing.assert_frame_equal(read_lexicon(write(text)), clean)


def test_four_columns_are_in_ipa_already(write):
    table = read_lexicon(write("kot;\tGEN\tkoti\t4\n"))
    assert table.iloc[0].tolist() == ["kot;", "GEN", "koti", "kot;", "koti", 4]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_lexicon, ROWS.replace("2.5", "-1"), "line 2: a frequency cannot be negative"),
        (read_lexicon, ROWS.replace("2.5", "often"), "line 2: expected a number"),
        (read_lexicon, ROWS.replace("kot;i", ""), "line 2: the form_ipa is empty"),
        (read_lexicon, "kott\tGEN\tkoti\n", "no column for the frequency"),
        (read_rates, ROWS.replace("4\n", "4\t1\n").replace("5\n", "5\t1.2\n"), "line 2: a rate"),
        (read_rates, ROWS.replace("4\n", "4\t-0.1\n").replace("5\n", "5\t1\n"), "line 1: a rate"),
        (read_rates, ROWS.replace("4\n", "4\t1\n"), "line 2: the rate is missing"),
        (read_lexicon, ROWS.replace("2.5", "1.200"), "line 2: 1.200 is ambiguous"),
        (read_lexicon, HEADER.replace("Form IPA", "Gloss") + ROWS, "add form_ipa too"),
        (read_rates, ROWS, "no column for the rate"),
        (read_error_counts, "slip\t3\nstem_error\t-2\n", "line 2: a count cannot be"),
    ],
)
def test_bad_input_is_named_by_line(write, read, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))


def test_columns_in_another_order_or_under_other_headings(write):
    with pytest.raises(InputError, match="name the columns"):
        read_items(write("kott\tkoti\tGEN\nmaja\tmaja\tGEN\n"))
    path = write("Nomen,Fall,Wort,Zahl\nkott,GEN,koti,4\n")
    with pytest.raises(InputError, match="line 1"):
        read_lexicon(path)
    columns = {"lemma": "Nomen", "case": "Fall", "form": "Wort", "frequency": "Zahl"}
    assert read_lexicon(path, columns=columns).iloc[0].tolist() == [
        "kott",
        "GEN",
        "koti",
        "kott",
        "koti",
        4,
    ]


def test_items_are_read_without_their_rates(write):
    items = read_items(write(ROWS.replace("\n", "\tsecret\n")))
    assert list(items) == ["lemma", "case", "form", "lemma_ipa", "form_ipa"]


@pytest.mark.parametrize(
    "pair", [("kala", "kalan"), ("susi", "suden"), ("kitabu", "vitabu"), ("tag", "getagt")]
)
def test_a_change_leads_back_to_its_form(pair):
    assert Affixation.between(*pair).apply(pair[0]) == pair[1]


def test_spelled_forms_are_looked_up(write):
    lexicon = Lexicon(read_lexicon(write(ROWS)))
    items = pd.DataFrame({"lemma": ["kott", "kot;"], "case": "par", "form": ["kotti", "kot;a"]})
    assert lexicon.right_forms(items) == ["kot;i", "kot;a"]
    with pytest.raises(InputError, match="no IPA for 'kotta'"):
        lexicon.right_forms(items.assign(form="kotta"))


@pytest.mark.parametrize(("language", "size"), [("pol", 150), ("est", 144), ("fin", 162)])
def test_no_symbol_of_the_shared_task_is_dropped(real_data, language, size):
    lexicon = Lexicon(load("children", language, "train"))
    assert all(lexicon.join(lexicon.segments(form)) == form for form in lexicon.table.form_ipa)
    assert len(load("children", language, "test")) == size
