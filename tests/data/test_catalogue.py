import csv
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from wugsmith import InputError
from wugsmith.data import catalogue

CONTENT = b"wug\twugs\tN;PL\n" * 50
FILE = {"path": "a b/toy.tsv", "sha256": hashlib.sha256(CONTENT).hexdigest()}
TOY = catalogue.Dataset("toy", "", "owner/repo", "abc", "", "", "", {"eng": {"train": FILE}})


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local host that promises the whole file and sends `server.body`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(server.body)

    monkeypatch.delenv("WUGSMITH_DATA", raising=False)
    monkeypatch.setenv("WUGSMITH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.requests = CONTENT, 200, []
        server.host = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_download_is_pinned_cached_and_shows_progress(server, monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    for _ in range(2):
        assert TOY.fetch("eng", "train", server.host).read_bytes() == CONTENT
    assert server.requests == ["/owner/repo/abc/a%20b/toy.tsv"]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [(CONTENT[:99], 200, "failed"), (CONTENT.upper(), 200, "SHA-256"), (CONTENT, 404, "404")],
    ids=["truncated", "corrupted", "missing"],
)
def test_a_bad_download_is_not_kept(server, tmp_path, body, status, cause):
    server.body, server.status = body, status
    with pytest.raises(InputError, match=cause):
        TOY.fetch("eng", "train", server.host)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.body, server.status = CONTENT, 200
    assert TOY.fetch("eng", "train", server.host).read_bytes() == CONTENT


def test_a_local_copy_is_used_and_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("WUGSMITH_DATA", str(tmp_path))
    local = tmp_path / "owner/repo/a b/toy.tsv"
    local.parent.mkdir(parents=True)
    local.write_bytes(CONTENT)
    assert TOY.fetch("eng", "train", server.host) == local
    local.write_bytes(b"changed")
    with pytest.raises(InputError, match="SHA-256"):
        TOY.fetch("eng", "train", server.host)
    assert not server.requests


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match=r"'xx' is not a language.*fin"):
        catalogue.fetch("sigmorphon2023", "xx", "train")


def test_every_entry_matches_the_manifest(real_data):
    with (real_data / "MANIFEST.tsv").open(encoding="utf-8") as stream:
        known = {tuple(row[:4]) for row in csv.reader(stream, delimiter="\t")}
    for entry in map(catalogue.dataset, catalogue.datasets().name):
        assert entry.licence and entry.citation
        for file in (file for splits in entry.files.values() for file in splits.values()):
            assert (entry.repository, entry.commit, file["path"], file.get("sha256", "")) in known
