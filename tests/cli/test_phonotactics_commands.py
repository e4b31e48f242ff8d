import io

import pandas as pd
import pytest

CHART = "\tsyllabic\tvoice\thigh\nT\t-\t-\t0\nDH\t-\t+\t0\nAA\t+\t+\t-\nIY\t+\t+\t+\n"
WORDS = "T AA\t90\nDH IY\t70\nT AA T\t40\nDH IY T\t30\nDH AA DH IY\t50\nT IY T AA\n"


def table(finished):
    assert finished.status == 0, finished.err
    return pd.read_csv(io.StringIO(finished.out), sep="\t", keep_default_na=False)


@pytest.fixture
def fit(run, write, tmp_path):
    def fit(*options, words=WORDS, chart=CHART):
        features = ["--features", write(chart, "chart.txt")] if chart else []
        path = write(words, "words.txt")
        return run("phonotactics", "fit", path, "-o", tmp_path / "model.wug", *features, *options)

    return fit


def test_the_ucla_learners_files(fit, run, write, tmp_path):
    assert list(table(fit()))[:2] == ["constraint", "weight"]
    test = write("T AA T\tgood\nT AA DH\tbad\nT AA T\nTAAT\n")
    scored = table(run("phonotactics", "score", tmp_path / "model.wug", test))
    assert list(scored) == ["word", "score"]
    good, bad, again, unspaced = scored["score"]
    assert good == again == unspaced > bad + 3
    lacking = run("phonotactics", "score", tmp_path / "model.wug", write("T AA\nK AA\n"))
    assert lacking.status == 2 and "file.tsv, line 2: 'K AA' has 'K'" in lacking.err


def test_own_constraints_violations_ratings_and_samples(fit, run, write, tmp_path):
    own, model = write("*DH #\n\n[+high] [-high] on V\n", "own.txt"), tmp_path / "model.wug"
    assert table(fit("--constraints", own))["observed"].tolist() == [0, 1]
    rated = write("word,rating\nT AA T,5\nT AA DH,2\nIY AA DH,1\n")
    scored = table(run("phonotactics", "score", model, rated, "--violations"))
    assert scored.iloc[:, 2:].to_numpy().tolist() == [[0, 0], [1, 0], [1, 1]]
    assert table(run("phonotactics", "evaluate", model, rated))["spearman_r"][0] == pytest.approx(1)
    assert len(table(run("phonotactics", "sample", model, "-n", 5, "--length", 3))) == 5


def test_the_baseline_and_types(fit, run, write, tmp_path):
    assert fit("--ngram", 1, "--types", words="ta\t90\nda\t1\n", chart="").status == 0
    scored = table(run("phonotactics", "score", tmp_path / "model.wug", write("ta\nda\n")))
    assert scored["score"].nunique() == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"chart": CHART + "D\t-\t+\t0\n"}, "cannot tell apart 'DH' and 'D'"),
        ({"words": WORDS + "K AA\t3\n"}, "words.txt, line 7: 'K AA' has 'K'"),
        ({"words": WORDS + "T AA\tmany\n"}, "line 7: expected a number"),
        ({"words": "T AA\t3\nDH AA\t4\nTotal\t7\n"}, "line 3: this row is a total"),
        ({"words": "word\ttokens\nT AA\t3\n"}, "'tokens' may hold the count"),
    ],
)
def test_refusals(fit, files, message, tmp_path):
    finished = fit(**files)
    assert finished.status == 2 and message in finished.err
    assert not (tmp_path / "model.wug").exists()
