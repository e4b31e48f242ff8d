"""A full disk, an interrupt, a hostile file and an odd machine."""

import errno
import os
import subprocess
import sys
import zipfile

import pytest

import wugsmith as ws
from wugsmith.data.files import writing

ROWS = "kätzchen\tN;PL\tkätzchens\nʃap\tN;PL\tʃaps\n"


def wugsmith(*arguments, before="", **variables):
    script = f"{before}\nfrom wugsmith.cli import main; main()"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | variables
    )


def test_a_write_that_runs_out_of_room(write, tmp_path):
    model, rows = tmp_path / "model.wug", write(ROWS)
    ws.AffixTransducer().fit([("a", "N", "a")]).save(model)
    earlier = model.read_bytes()
    cap = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))"
    finished = wugsmith("inflect", "fit", rows, "-o", model, "--model", "affix", before=cap)
    assert finished.returncode == 2
    assert "model.wug: File too large" in finished.stderr
    assert model.read_bytes() == earlier
    assert sorted(tmp_path.iterdir()) == [rows, model]


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_results_stay_whole(write, tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    table, path = ws.data.read_unimorph(write(ROWS)), write("earlier", "results.tsv")
    monkeypatch.setattr(writing.os, "fsync", fail)
    with pytest.raises(type(fault)):
        ws.data.write_tsv(table, path)
    assert path.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("declared", [2 * 10**9, 100])
def test_a_model_that_unpacks_to_a_huge_size(write, tmp_path, declared):
    with zipfile.ZipFile(path := tmp_path / "bomb.wug", "w", zipfile.ZIP_DEFLATED, True, 1) as bomb:
        bomb.writestr("model.json", b" " * 10**7)
        bomb.filelist[0].file_size = declared
    with pytest.raises(ws.InputError, match="past the limit" if declared > 100 else "damaged"):
        ws.load(path)


def test_the_c_locale(write, tmp_path):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    model = tmp_path / "model.wug"
    ws.AffixTransducer().fit(ws.data.read_unimorph(write(ROWS))).save(model)
    assert "\tʃäs\t" in wugsmith("inflect", "paradigm", model, "ʃä", LC_ALL="C").stdout
    assert "\tʃaps" in wugsmith("inflect", "predict", model, write(ROWS), **plain).stdout
    sets = write("id\tProto\tA\tB\n1\tʃ a\tʃ a\ts a\n2\tʃ i\tʃ i\ts i\n")
    assert wugsmith("proto", "fit", sets, "-o", model, **plain).returncode == 0
