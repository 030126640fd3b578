import gzip
import hashlib
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from synsem import InputError
from synsem.corpora import files

NAME = "pond/otters.txt"
CONTENT = "Otters swim.\r\nZoë waits\u2028and\x0cwatches.\n".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("SYNSEM_DATA", raising=False)
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def data(tmp_path, monkeypatch):
    (tmp_path / "data" / "pond").mkdir(parents=True)
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body, server.withheld = 0, 200, CONTENT, 0
        server.url = f"http://127.0.0.1:{server.server_port}/otters"
        list_only(monkeypatch, server.url)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def list_only(monkeypatch, url, origin=""):
    entry = files.Download(url, hashlib.sha256(CONTENT).hexdigest(), origin)
    monkeypatch.setattr(files, "downloads", lambda: {NAME: entry})


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_is_downloaded_once(server, cache, pack):
    server.body = pack(CONTENT)
    assert files.read_bytes(NAME) == files.read_bytes(NAME) == CONTENT
    assert server.requests == 1
    assert [path for path in cache.rglob("*") if path.is_file()] == [cache / NAME]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"body": b"Herons wait.\n"}, "SHA-256"),
        ({"body": b"<html><body>Please sign in</body></html>"}, "did not send"),
        ({"body": b""}, "did not send"),
        ({"status": 404}, "HTTP 404"),
        ({"body": CONTENT[:9], "withheld": len(CONTENT) - 9}, "could not download|did not send"),
    ],
    ids=["wrong checksum", "error page", "empty", "not found", "cut connection"],
)
def test_a_failed_download_is_explained_and_can_be_retried(server, cache, reply, message):
    vars(server).update(reply)
    with pytest.raises(InputError, match=message) as caught:
        files.read_bytes(NAME)
    assert server.url in str(caught.value)
    assert not list(cache.rglob("*"))
    server.status, server.body, server.withheld = 200, CONTENT, 0
    assert files.read_bytes(NAME) == CONTENT


def test_half_a_gzip_download_is_not_kept(server, cache):
    server.body = gzip.compress(CONTENT)[:-9]
    with pytest.raises(InputError, match="gzip"):
        files.read_bytes(NAME)
    assert not list(cache.rglob("*"))


def test_without_a_connection_the_error_says_where_to_put_the_file(monkeypatch, cache):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, so that nothing else can listen there
        list_only(monkeypatch, f"http://127.0.0.1:{closed.getsockname()[1]}/otters")
        with pytest.raises(InputError, match=f"could not download .* {NAME} .*{re.escape(str(cache))}"):
            files.read_bytes(NAME)


def test_a_file_with_no_address_names_its_origin(monkeypatch):
    list_only(monkeypatch, None, "the pond survey")
    with pytest.raises(InputError, match=r"the pond survey.*SYNSEM_DATA"):
        files.read_bytes(NAME)


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_the_data_folder_comes_before_the_cache(server, data, cache, suffix, pack):
    (data / f"{NAME}{suffix}").write_bytes(pack(CONTENT))
    (cache / "pond").mkdir(parents=True)
    (cache / NAME).write_text("stale")
    assert files.read_bytes(NAME) == CONTENT
    assert server.requests == 0


def test_nothing_is_written_to_the_data_folder(server, data, cache):
    assert files.read_bytes(NAME) == (cache / NAME).read_bytes()
    assert not list((data / "pond").iterdir())


@pytest.mark.parametrize(
    "damaged", [CONTENT[:-1], gzip.compress(CONTENT, mtime=0)[:-9]], ids=["plain", "gzip"]
)
def test_a_damaged_local_file_is_named_and_left_alone(server, data, damaged):
    (data / NAME).write_bytes(damaged)
    with pytest.raises(InputError, match=re.escape(str(data / NAME))):
        files.read_bytes(NAME)
    assert (data / NAME).read_bytes() == damaged
    assert server.requests == 0


def test_a_mistyped_data_folder_is_an_error(server, monkeypatch, tmp_path):
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path / "dta"))
    with pytest.raises(InputError, match=r"SYNSEM_DATA .*dta"):
        files.read_bytes(NAME)
    assert server.requests == 0


def test_lines_end_only_at_line_ends(server):
    assert files.read_lines(NAME) == ["Otters swim.", "Zoë waits\u2028and\x0cwatches."]


def test_every_listed_file_has_a_checksum_and_a_source():
    for name, entry in files.downloads().items():
        assert re.fullmatch("[0-9a-f]{64}", entry.sha256), name
        assert entry.url.startswith("https://") if entry.url else entry.origin, name
