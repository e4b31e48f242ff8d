from wugsmith.experiments import demo_children


def test_the_demo_lists_ten_forms(tmp_path, capsys):
    demo_children.run(tmp_path)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[3:]]
    assert len(rows) == 10
    assert [(row[0], row[2]) for row in rows[:2]] == [
        ("sudelːe", "correct"),
        ("susilːe", "stem_error"),
    ]
    assert (tmp_path / "child_errors.png").stat().st_size
