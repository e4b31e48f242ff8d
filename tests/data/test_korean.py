import unicodedata

import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data.korean.files import kind_of, read_dictionary, read_items, read_responses
from wugsmith.data.korean.notation import spell, to_segments

HEADER = "Exp_Subject_Id,Stem_romanization,Affix_romanization,Tensification,L_deletion,C_deletion\n"
CLEAN = HEADER + "7,tolp,ko,1,0,1\n7,Sak,ta,0,NA,NA\n"


@pytest.mark.parametrize(
    ("romanised", "ipa", "hangul"),
    [
        ("Jalp", "t͡ɕ͈alp", "짧"),
        ("xlP", "ɯlpʰ", "읊"),
        ("yvlp", "jʌlb", "엷"),
        ("goC", "k͈otɕʰ", "꽃"),
    ],
)
def test_notations_agree(romanised, ipa, hangul):
    segments = to_segments(romanised)
    assert to_segments(ipa, "ipa") == to_segments(hangul) == segments
    assert spell(segments) == romanised
    assert to_segments(spell(segments, "ipa"), "ipa") == segments


def test_spellings_that_stray_from_the_key():
    assert [spell(to_segments(stem)) for stem in ["t*ak", "mjvlk"]] == ["dak", "myvlk"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("NA", ""),
        "My responses\n\n" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("_", " "),
        CLEAN.replace("7,", "7.0,"),
        CLEAN.replace(",1,0,1", ",yes,no,Yes"),
        CLEAN.replace("tolp,ko", "돏,고").replace("Sak,ta", "싹,다"),
        unicodedata.normalize("NFD", CLEAN.replace("tolp", "돏")),
        "speaker,word,tensify,simplify_delete_lateral,simplify_delete_obstruent\n"
        "7,tolp-ko,1,0,1\n7,Sak+ta,0,,\n",
    ],
)
def test_layouts(write, content):
    def read(text):
        return read_responses(write(text)).drop(columns="word").reset_index(drop=True)

    pd.testing.assert_frame_equal(read(content), read(CLEAN))


def test_an_experiment_is_never_taken_for_a_corpus(write):
    rows = "".join(f"{n},{word},1,0,1\n" for n in (7, 8) for word in ("tolp,ko", "nvlp,ta"))
    path = write(HEADER.replace("Exp_Subject_Id", "Participant") + rows)
    assert read_responses(path).speaker.tolist() == ["7", "7", "8", "8"]
    path = write(HEADER.replace("Exp_Subject_Id", "참가자") + rows)
    with pytest.raises(ws.InputError, match="'참가자' may hold the speaker"):
        read_responses(path)
    assert read_responses(path, columns={"speaker": "참가자"}).speaker.nunique() == 2
    with pytest.warns(UserWarning, match="not using the column '참가자'"):
        assert read_responses(path, columns={"speaker": ""}).speaker.tolist() == [""] * 4


def test_a_response_with_no_features_is_set_aside(write):
    responses = read_responses(write(CLEAN + "7,tolp,ta,NA,NA,NA\n"))
    assert (len(responses), responses.attrs["set_aside"]) == (2, 1)


def test_a_corpus_row_is_weighted_and_may_lack_its_hyphen(write):
    [row] = read_responses(write("Morphology_R,UR,tensify,n\ntolpa,lp-a,0,12\n")).itertuples()
    assert (row.stem, row.suffix, row.count, row.speaker) == ("tolp", "a", 12, "")


def test_homophones_share_a_frequency(write):
    path = write("Morphology_R,Frequency\ntolp,3\ntolp,4\n")
    assert kind_of(path) == "dictionary"
    assert read_dictionary(path).to_numpy().tolist() == [["tolp", 7]]


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_items, "a,b\n1,2\n", "line 1: .* needs columns for stem and suffix"),
        (read_items, "word\ntolpko\n", "line 2: expected a stem and a suffix"),
        (read_items, "stem,suffix\nnʌlp,ta\n", "line 2: .* --notation ipa"),
        (read_items, "stem,suffix\nalpk,ta\n", "line 2: .* at most two consonants"),
        (read_responses, "stem,suffix\ntolp,ta\n", "no responses"),
        (read_responses, HEADER + "7,tolp,ko,2,0,1\n", "line 2: Tensification is '2'"),
        (read_responses, "word,tensify,n\ntolp-a,0,-1\n", "line 2: a count"),
    ],
)
def test_bad_files(write, read, content, cause):
    with pytest.raises(ws.InputError, match=cause):
        read(write(content))


@pytest.mark.parametrize(
    ("split", "rows"),
    [("train", 2143), ("test", 1248), ("test_items", 1248), ("infant", 336), ("backgrounds", 29)],
)
def test_the_tasks_files(real_data, split, rows):
    assert len(ws.data.load("korean", "kor", split)) == rows


def test_a_corpus_is_not_asked_for_its_speakers(real_data):
    corpora = sorted(real_data.glob("sigmorphon/2023InflectionST/part2/NIKL*.csv"))
    assert [set(read_responses(path).speaker) for path in corpora] == [{""}] * 3
