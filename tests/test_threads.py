from pathlib import Path

import pytest

import wugsmith as ws
from wugsmith.errors import InputError
from wugsmith.threads import thread_count


@pytest.mark.parametrize("setting", ["many", "0", "-1", "2.5", "²"])
def test_a_bad_setting_is_named(monkeypatch, setting):
    monkeypatch.setenv("WUGSMITH_THREADS", setting)
    with pytest.raises(InputError, match="WUGSMITH_THREADS"):
        ws.EditTransducer().fit([("kata", "N;PL", "katat")])
    with pytest.raises(InputError, match="WUGSMITH_THREADS"):
        ws.load(Path(__file__).parent / "formats" / "1" / "edit.wug")


def test_a_good_setting_is_used(monkeypatch):
    monkeypatch.setenv("WUGSMITH_THREADS", " 3 ")
    assert thread_count() == 3
    monkeypatch.setenv("WUGSMITH_THREADS", "")
    assert 1 <= thread_count() <= 8
