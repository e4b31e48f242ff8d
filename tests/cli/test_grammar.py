import json
import math

import pytest

import wugsmith as ws

TABLEAUX = "\t\t\tNoCoda\tMax\ntat\tta\t30\t\t1\n\ttat\t10\t1\nta\tta\t45\n\ta\t5\t\t1\n"


@pytest.fixture
def fit(run):
    def fit(*arguments):
        finished = run("grammar", "fit", *arguments, "--json")
        assert finished.status == 0, finished.err
        return json.loads(finished.out)

    return fit


@pytest.fixture
def extdata(real_data):
    return real_data / "connormayer/maxent.ot/inst/extdata"


def test_fit_predict_export(fit, run, write, tmp_path):
    path, model = write(TABLEAUX), tmp_path / "fit.wug"
    weights = fit(path, "-o", model)["weights"]
    assert weights == pytest.approx({"NoCoda": math.log(27), "Max": math.log(9)})
    new = write("input,output,frequency,Max,NoCoda\nka,ka,1,0,0\nka,a,1,1,0\n", "new.csv")
    rows = run("grammar", "predict", model, new, "--temperature", 2).rows
    assert rows[1:] == [["ka", "ka", "1", "0.5", "0.75"], ["ka", "a", "1", "0.5", "0.25"]]
    assert fit(write(run("grammar", "export", path).out, "again.txt"))["weights"] == weights
    assert run("grammar", "fit", path).rows[0] == ["constraint", "weight", "se", "low", "high"]


def test_mistakes(run, write):
    path, priors = write(TABLEAUX), write("Dep\t0\t1\n", "priors.txt")
    targets = write("input,output,frequency\ntat,at,1\n", "targets.csv")
    for options, cause in [
        (["--priors", priors], "'Dep' is not a constraint"),
        (["--priors", priors, "--sigma", 1], "either"),
        (["--mu", 1], "needs --sigma"),
        (["--serial", targets], "cannot produce 'at' from 'tat'"),
        (["-o", path], "not a model"),
    ]:
        finished = run("grammar", "fit", path, *options)
        assert finished.status == 2 and cause in finished.err


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("sample_data_frame.csv", ["--mu", 0, "--sigma", 10], -1.444645),
        ("sample_data_frame_empty_inputs.csv", ["--sigma", 10], -1.444645),
        ("sample_data_file_small.txt", [], -2.079442),
        ("sample_data_file_large_otsoft.txt", [], -1.386294),
        ("sample_hu_wug.txt", [], -790.8007),
    ],
)
def test_maxent_ot_likelihoods(fit, extdata, name, options, expected):
    assert fit(extdata / name, *options)["log_likelihood"] == pytest.approx(expected, rel=2e-6)


@pytest.mark.parametrize("name", ["sample_bias_data_frame.csv", "sample_bias_file_otsoft.txt"])
def test_maxent_ot_priors(fit, extdata, name):
    found = fit(extdata / "sample_data_frame.csv", "--priors", extdata / name)
    assert found["log_likelihood"] == pytest.approx(-1.444645, rel=2e-6)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Salt", [2.5877, 0.8014, 1.3, 1.0622]), ("Ctrl", [1.9372, 0.6601, 0, 3.65])],
)
def test_saltation_weights(fit, extdata, write, name, expected):
    path = extdata / f"sample_white{name}_data_file.txt"
    means = zip(ws.grammar.read_tableaux(path).constraints, [0, 0, 1.3, 3.65], strict=True)
    priors = write("".join(f"{constraint}\t{mu}\t0.6\n" for constraint, mu in means))
    weights = fit(path, "--priors", priors, "--variances")["weights"]
    assert list(weights.values()) == pytest.approx(expected, abs=1e-4)


def test_unidentifiable_weights(fit, extdata):
    found = fit(extdata / "amp_demo_grammar_full.csv")
    assert [found["log_likelihood"], found["bic"]] == pytest.approx([-228.8110, 481.5879], abs=1e-4)
    assert "not identifiable" in found["notes"][0]


@pytest.mark.filterwarnings("ignore:The weights")
def test_likelihood_ratio(extdata):
    names = ["sample_data_file_small.txt", "sample_data_file_large_otsoft.txt"]
    fits = [ws.grammar.fit_tableaux(extdata / name) for name in names]
    assert ws.eval.likelihood_ratio_test(*fits).p_value == pytest.approx(0.239, abs=5e-4)


def test_serial_tables(fit, real_data):
    folder = real_data / "rstaubs/maxent-hidden-structure/examples/serial/data"
    grammar = ws.grammar.ListedGrammar(ws.grammar.read_tableaux(folder / "french.txt"), serial=True)
    found = dict(grammar.with_weights([1, 2, 0.5, 3]).candidates("jete").to_numpy())
    expected = {"jet": 0.483435, "jete": 0.470259, "jte": 0.046119, "jt": 0.000186}
    assert found == pytest.approx(expected, abs=1e-6)
    fitted = fit(folder / "epenthesis.txt", "--serial", folder / "epenthesis.probs.txt")
    assert fitted["log_likelihood"] == pytest.approx(0, abs=1e-4)


def test_other_tools_files(fit, real_data):
    owners = ["gouskova", "peterkhayes", "rdaland", "rstaubs/*/examples/base"]
    paths = [path for owner in owners for path in real_data.glob(f"{owner}/**/*.txt")]
    assert len(paths) == 8
    for path in paths:
        assert fit(path)["converged"] and fit(path, "--sigma", 10)["converged"], path


def test_a_noisy_theory_goes_to_praat_and_back(fit, run, write, tmp_path):
    path, model = write(TABLEAUX), tmp_path / "fit.wug"
    found = fit(path, "--theory", "noisy-hg", "-o", model)
    assert found["weights"]["Max"] == pytest.approx(2 * 1.2815516, abs=1e-4)  # The 90th centile.
    exported = run("grammar", "export", path, "--format", "praat", "--model", model).out
    assert "<HarmonicGrammar>" in exported
    predicted = run("grammar", "predict", write(exported, "fit.OTGrammar"), path).rows
    assert [float(row[-1]) for row in predicted[1:]] == pytest.approx([0.75, 0.25, 0.9, 0.1], 1e-4)
    assert run("grammar", "fit", path, "--theory", "nhg").status == 2


def test_a_grammar_with_its_own_gen_predicts_from_inputs(run, write, tmp_path):
    g, model = ws.grammar, tmp_path / "fit.wug"
    grammar = g.Parallel(g.Gen(g.Inventory("t d a"), g.Change("voi")), [g.Ident("voi")])
    grammar.with_weights([math.log(3)]).save(model)
    expected = [["input", "rank", "form", "probability"], ["ad", "1", "ad", "0.75"]]
    for text in ("ad\n", "input\nad\n", "gloss,UR\nthing,ad\n"):
        assert run("grammar", "predict", model, write(text)).rows == expected
    assert len(run("grammar", "predict", model, write("input\nad\nta\n"), "-k", 5).rows) == 5
    finished = run("grammar", "predict", model, write("input\nad\nax\n"))
    assert finished.status == 2 and "line 3" in finished.err
