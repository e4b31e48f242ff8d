import os
import random
import stat

import openpyxl
import pandas as pd
import pytest

import wugsmith as ws
from wugsmith.data import read_table, write_tsv
from wugsmith.data.files.writing import format_tsv, write_workbook

TABLE = pd.DataFrame({"form": ["a", None, "nan"], "count": [1234567.0, 0.1 + 0.2, 1.125]})
ROWS = "cat\tN;PL\tcats\ndog\tN;PL\tdogs\n"


def test_forms_in_a_workbook_stay_text(tmp_path):
    forms = ["-ka", "=ma", "+i", "007", "#N/A", "TRUE", None]
    write_workbook(pd.DataFrame({"=form": forms, "n": range(7)}), path := tmp_path / "a.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook(path).active.iter_rows(max_row=7)]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (form, "s") for form in ["=form", *forms[:-1]]
    ]
    assert read_table(path).rows[1:] == [[form or "", str(n)] for n, form in enumerate(forms)]


@pytest.mark.parametrize("name", ["a.tsv", "a.xlsx"])
def test_numbers_and_missing_values_are_read_back(tmp_path, name):
    write_tsv(TABLE, tmp_path / name)
    table = read_table(tmp_path / name)
    rows = table.columns({"form": 0, "count": 1}, 1)
    assert rows.form.tolist() == ["a", "", "nan"]
    # openpyxl writes 16 digits, one more than Excel keeps.
    tolerance = 1e-15 if name == "a.xlsx" else 0
    assert table.counts(rows["count"]) == pytest.approx(TABLE["count"].tolist(), tolerance, 0)


def test_a_printed_table_keeps_whole_numbers():
    assert format_tsv(TABLE) == "form\tcount\na\t1234567\n\t0.3\nnan\t1.1250\n"


def test_any_text_is_read_back(tmp_path):
    rng = random.Random(0)

    def cell():
        return "".join(rng.choices('a1",;\t\n#( ', k=rng.randint(1, 4))).strip() or "a"

    for _ in range(300):
        width = rng.randint(1, 3)
        rows = [[cell() for _ in range(width)] for _ in range(rng.randint(1, 3))]
        write_tsv(pd.DataFrame(rows), tmp_path / "a.tsv", header=False)
        assert read_table(tmp_path / "a.tsv").rows == rows


def test_a_model_replaces_only_a_model(run, write, tmp_path):
    first, second = write(ROWS, "a.tsv"), write(ROWS, "b.tsv")
    finished = run("inflect", "fit", "-o", first, second)
    assert finished.status == 2
    assert "a.tsv: this file is not a model" in finished.err
    model = ws.AffixTransducer().fit(ws.data.read_unimorph(first))
    write_workbook(TABLE, tmp_path / "a.xlsx")
    for path in (first, tmp_path / "a.xlsx"):
        with pytest.raises(ws.InputError, match="not a model"):
            model.save(path)
    assert first.read_text() == ROWS
    for _ in range(2):
        model.save(tmp_path / "model.wug")


def test_a_file_keeps_its_mode_and_a_read_only_one_is_left(write):
    (path := write("earlier")).chmod(0o640)
    write_tsv(TABLE, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_tsv(TABLE[:0], path)
    assert len(read_table(path).rows) == 4


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="nothing reads"):
        write_tsv(TABLE, pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_tsv(TABLE[:1], pipe)
        assert reader.read() == b"form\tcount\na\t1234567\n"
    assert pipe.is_fifo()
