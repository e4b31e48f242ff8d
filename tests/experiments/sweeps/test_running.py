import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import psutil
import pytest

import wugsmith as ws
from wugsmith.experiments.sweeps.config import read_sweep
from wugsmith.experiments.sweeps.runs import execute
from wugsmith.experiments.sweeps.tasks import TASKS

MANY = "seeds = [0, 1]", f"seeds = {list(range(8))}"


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def saved(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("runs/*.json")}


def test_a_failed_run_stops_no_other_and_a_rerun_skips(config, tmp_path, run):
    first = run("sweep", config("200]", "9999]"), "--workers", 1)
    assert (first.status, first.err[:33]) == (1, "4 runs done, 0 skipped, 2 failed;")
    table = ws.read_results(tmp_path / "sweep-results")
    assert table.error[table.status == "failed"].str.startswith("size is 9,999").all()
    train, test = (ws.data.read_unimorph(tmp_path / f"{name}.tsv") for name in ("train", "test"))
    model = ws.AffixTransducer().fit(train.sample(frac=1, random_state=1).head(60))
    scores = ws.eval.score(test, model.predict(test))
    row = table.query("metric == 'accuracy' and seed == 1 and settings == 'size=60'").iloc[0]
    assert (row.value, row.signature) == (pytest.approx(scores.accuracy), scores.signature)
    assert "0 runs done, 4 skipped" in run("sweep", config(", 200]", "]")).err


def test_other_data_makes_other_runs(config, write):
    before = {run.id for run in read_sweep(config())[0]}
    write("cat\tN;PL\tcats\n", "test.tsv")
    assert not before & {run.id for run in read_sweep(config())[0]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "sedes", "unknown field `sedes`"),
        ("[0, 1]", "[0, 1", "line"),
        ("[0, 1]", "[-1]", "seeds"),
        ('"inflect"', '"inflekt"', "not a task"),
        ('["affix"]', '["affix", "lstm"]', "'lstm' is not a model"),
        ("size", "sise", "cannot take these settings"),
        ("[20, 60, 200]", '[20, "x"]', "the setting size"),
        ("[20, 60, 200]", "[]", "no values"),
        ("[20, 60, 200]", f"{list(range(1, 400))}, k = {list(range(1, 400))}", "past the limit"),
        (
            '"inflect"\nmodels = ["affix"]\ngrid = { size',
            '"korean"\nmodels = ["stratal"]\ngrid = { stem_effects',
            "Expected `bool`",
        ),
        ("test.tsv", "lost.tsv", "no such file"),
        ("test.tsv", "sweep.toml", "sweep.toml, line"),
        (', test = "test.tsv"', "", "has no test file"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused_before_any_run(config, run, tmp_path, old, new, message):
    finished = run("sweep", config(old, new))
    assert finished.status == 2
    assert message in finished.err
    assert not (tmp_path / "sweep-results").exists()


def test_other_files_need_other_names(config):
    job = '[[job]]\ntask = "inflect"\nmodels = ["affix"]\ngrid.size = 20\n'
    job += 'files.qaa = { train = "train.tsv", test = "train.tsv" }\n'
    with pytest.raises(ws.InputError, match="job 2: an earlier job"):
        read_sweep(config(more=job))
    assert len(read_sweep(config(more=job + 'data = "seen"'))[0]) == 8


def test_killed_and_started_again(config, tmp_path):
    path, folder = config(*MANY), tmp_path / "sweep-results"
    with psutil.Popen([sys.executable, "-m", "wugsmith", "sweep", path, "--workers", "1"]) as child:
        wait_for(lambda: saved(folder))
        for process in [child, *child.children(recursive=True)]:
            process.kill()
    before = saved(folder)
    table = ws.sweep(path, workers=1)
    assert (table.attrs["skipped"], table.run.nunique()) == (len(before), 24)
    assert before.items() < saved(folder).items()


def test_a_dead_process_fails_only_its_run(config, tmp_path):
    def kill():
        wait_for(lambda: saved(tmp_path / "sweep-results"))
        for child in psutil.Process().children():
            if "popen_loky" in " ".join(child.cmdline()):
                child.kill()

    threading.Thread(target=kill).start()
    counts = ws.sweep(config(*MANY), workers=1).attrs
    assert counts["failed"] <= 1
    assert counts["done"] + counts["failed"] == 24


def test_dask_with_a_worker_killed(config, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, path, folder = f"tcp://127.0.0.1:{port}", config(*MANY), tmp_path / "cluster"
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        killer = threading.Thread(
            target=lambda: wait_for(lambda: saved(folder)) and workers[0].kill()
        )
        killer.start()
        table = ws.sweep(path, address, output=folder)
        assert workers[0].poll() is not None
    assert table.attrs["done"] == 24
    assert table.equals(ws.sweep(path, workers=2))


JOBS = {
    "analogy": 'models = ["untrained"]\ngrid.analogies = 20\nfiles.x.train = "train.tsv"',
    "grammar": 'models = ["parallel"]\ngrid.sigma = 2\nfiles.x.train = "tableaux.tsv"',
    "proto": 'models = ["correspondences"]\nfiles.x = { train = "sets.tsv", test = "sets.tsv" }',
    "child": 'models = ["affix"]\ngrid.folds = 2\nfiles.x = { train = "{children_lexicon}", test = "{children_items}" }',  # noqa: E501
    "gapping": 'models = ["scratch"]\ngrid = { epochs = 15, width = 32, layers = 1, size = 160 }\nfiles.x = { train = "{gapping}", test = "{gapping}" }',  # noqa: E501
    "korean": 'models = ["stratal"]\ndata = "korean"',
}


@pytest.mark.parametrize("task", JOBS)
def test_every_task(task, config, write, family, request):
    if task == "korean":
        request.getfixturevalue("real_data")
    config()
    write("\t\t\tA\tB\nx\tp\t3\t1\t\n\tq\t1\t\t1\n", "tableaux.tsv")
    write(
        family[:60].rename(columns={"form": "protoform"}).to_csv(sep="\t", index=False), "sets.tsv"
    )
    text = f'[[job]]\ntask = "{task}"\n{JOBS[task]}\n'
    for name in ("children_lexicon", "children_items", "gapping"):
        text = text.replace(f"{{{name}}}", os.fspath(ws.data.sample(name)))
    (run,), _ = read_sweep(write(text, "sweep.toml"))
    record = execute(run)
    assert record["status"] == "done", record
    assert TASKS[task].metric in record["metrics"]
