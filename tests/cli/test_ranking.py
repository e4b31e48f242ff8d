"""`grammar rank` and `grammar typology`."""

import json

CODAS = "\t\t\tNoCoda\tMax\tDep\ntat\tta\t1\t\t1\n\ttat\t\t1\n\ttati\t\t\t\t1\n\tt\t\t1\t2\n"
STEPS = "input,output,frequency,NoCoda,Max\n" + "".join(
    f"{row}\n" for row in ["atd,atd,0,1,0", "atd,at,0,1,1", "at,at,0,1,0", "at,a,0,0,1"]
)


def test_rank(run, write, tmp_path):
    path = write(CODAS)
    assert run("grammar", "rank", path).rows == [
        ["constraint", "stratum"],
        ["NoCoda", "1"],
        ["Dep", "1"],
        ["Max", "2"],
    ]
    files = ["-o", tmp_path / "a.wug", "--page", tmp_path / "a.txt", "--hasse", tmp_path / "a.svg"]
    found = json.loads(run("grammar", "rank", path, "--json", *files).out)
    assert found["consistent"] and found["strata"] == [["NoCoda", "Dep"], ["Max"]]
    assert found["necessary"] == [["NoCoda", "Max"], ["Dep", "Max"]]
    assert [row["form"] for row in found["bounded"]] == ["t"]
    assert "☞" in (tmp_path / "a.txt").read_text(encoding="utf-8")
    predicted = run("grammar", "predict", tmp_path / "a.wug", path).rows[1:]
    assert [float(row[-1]) for row in predicted] == [1, 0, 0, 0]
    weighted = json.loads(run("grammar", "rank", path, "--theory", "hg", "--json").out)
    assert weighted["weights"] == {"NoCoda": 2, "Max": 1, "Dep": 2}


def test_a_conflict_is_a_result(run, write, tmp_path):
    path = write(CODAS + "pat\tpat\t1\t1\n\tpa\t\t\t1\n")
    found = json.loads(run("grammar", "rank", path, "--json").out)
    assert not found["consistent"] and found["strata"] == []
    assert [row["form"] for row in found["conflict"]] == ["ta", "pat"]
    failed = run("grammar", "rank", path, "-o", tmp_path / "a.wug")
    assert failed.status == 2 and "No ranking makes" in failed.err


def test_serial_steps(run, write):
    steps, targets = write(STEPS, "steps.csv"), write("input,output,frequency\nat,a,1\n", "t.csv")
    found = json.loads(run("grammar", "rank", steps, "--serial", targets, "--json").out)
    assert found["strata"] == [["NoCoda"], ["Max"]]
    parallel = write(STEPS + "atd,a,0,0,2\n", "parallel.csv")
    rows = run("grammar", "typology", parallel, "--against", steps).rows
    assert [row[1:4] for row in rows[1:3]] == [["parallel", "a", "a"], ["serial", "atd", "a"]]


def test_typology(run, write):
    path = write(CODAS)
    found = json.loads(run("grammar", "typology", path, "--json").out)
    assert found["n_languages"] == 3
    assert found["languages"][0] == {
        "outputs": {"tat": ["ta"]},
        "strata": [["NoCoda", "Dep"], ["Max"]],
    }
    assert run("grammar", "typology", path).rows[1] == ["0", "ta", "NoCoda, Dep ≫ Max"]
    refused = run("grammar", "typology", path, "--limit", "2")
    assert refused.status == 2 and "file.tsv: the typology is past the limit of 2" in refused.err
    assert run("grammar", "typology", path, "--theory", "maxent").status == 2
