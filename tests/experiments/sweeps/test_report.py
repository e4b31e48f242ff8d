import base64
import re
from xml.etree import ElementTree

import wugsmith as ws
from wugsmith.data import catalogue

HOSTILE = "<script>$ \\ & 한글"
MORE = f"""cross = true
files.'{HOSTILE}' = {{ train = "train.tsv", test = "other.tsv", language = "qla" }}
"""


def test_page_and_latex(config, write, toy_world, tmp_path, run):
    page = tmp_path / "page.html"
    write("<b>שלום</b>\tV;IND;PRS;1;SG\tt͡ʃ<i>\n", "other.tsv")
    table = ws.sweep(config("20, 60, 200", "20, 200", MORE), workers=1)
    assert run("report", tmp_path / "sweep-results", "-o", page).status == 0
    text = page.read_text(encoding="utf-8")
    assert not re.search(r"<(script|b|i)>|https?:", text)
    own = table.query(
        "metric == 'accuracy' and trained_on == tested_on == 'qaa' and settings == 'size=200'"
    )
    for part in [
        "&lt;b&gt;שלום",
        "t͡ʃ&lt;i&gt;",
        f"{own.value.mean():.3f} [",
        "balanced over 2 families",
    ]:
        assert part in text
    assert all(part in text for part in ("Paired tests", "Across domains", "Small"))
    plot = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]*)', text)[1]))
    assert HOSTILE in "".join(plot.itertext())
    ws.report(table, tmp_path / "tables.tex")
    latex = (tmp_path / "tables.tex").read_text(encoding="utf-8")
    assert r"\textless{}script\textgreater{}\$ \textbackslash{} \& 한글" in latex


def test_a_user_s_own_table_without_a_network(write, tmp_path, run, monkeypatch, toy_world):
    def offline(*_):
        raise ws.InputError("the download failed")

    monkeypatch.setattr(catalogue, "load", offline)
    rows = [
        "language,model,metric,value",
        "x,a,nll,1.5",
        "x,b,nll,0.5",
        "y,a,nll,2.5",
        "y,b,nll,1.5",
    ]
    finished = run("report", write("\n".join(rows)), "-o", page := tmp_path / "page.html")
    assert finished.status == 0
    text = page.read_text(encoding="utf-8")
    assert all(part in text for part in ("b minus it", "-1.000 [", "the download failed"))


def test_a_row_of_totals_is_no_result(write, run, tmp_path):
    table = write("language,model,metric,value\nx,a,nll,1.5\nTotal,,,1.5\n")
    assert "line 3: expected a language" in run("report", table, "-o", tmp_path / "page.html").err
