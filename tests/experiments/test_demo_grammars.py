import pandas as pd

from wugsmith.experiments import demo_grammars


def test_only_grammars_that_can_be_opaque_keep_up(tmp_path, capsys):
    demo_grammars.run(tmp_path)
    assert "simulated" in capsys.readouterr().out
    table = pd.read_csv(tmp_path / "grammars.tsv", sep="\t", index_col="grammar")
    assert set(table.index[:3]) == {"stratal", "parallel, two-level", "rules, tensify first"}
    assert (table["low"][3:] > 0).all()
    assert (tmp_path / "grammars.png").read_bytes().startswith(b"\x89PNG")
