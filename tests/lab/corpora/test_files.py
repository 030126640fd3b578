import gzip
import hashlib
import io
import random
import re
import socket
import subprocess
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from synsem import InputError
from synsem.lab.corpora import files, files as fetching

NAME = "pond/otters.txt"
CONTENT = "Otters swim.\r\nZoë waits\u2028and\x0cwatches.\n".encode()
PART = fetching.CHUNK
LARGE = random.Random(0).randbytes(8 * PART)


class Handler(BaseHTTPRequestHandler):
    """Each of the `cuts` is how much one reply sends, and each of the `troubles` a reply's status."""

    def do_GET(self):
        server = self.server
        server.requests += 1
        server.before_reply()
        status, body = server.troubles.pop(0) if server.troubles else server.status, server.body
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + server.withheld))
        self.end_headers()
        body = body[: server.cuts.pop(0) if server.cuts else None]
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("SYNSEM_DATA", raising=False)
    monkeypatch.setenv("SYNSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetching, "PAUSE", 0)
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
        server.cuts, server.troubles = [], []
        server.before_reply = lambda: None
        server.url = f"http://127.0.0.1:{server.server_port}/otters"
        list_only(monkeypatch, server.url)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def large(server, monkeypatch):
    server.body = LARGE
    list_only(monkeypatch, server.url, content=LARGE)
    return server


def list_only(monkeypatch, url, origin="", name=NAME, content=CONTENT):
    entry = files.Download(url, hashlib.sha256(content).hexdigest(), origin)
    monkeypatch.setattr(files, "downloads", lambda: {name: entry})


def kept(cache):
    """The files that hold anything; a lock is empty."""
    return [path for path in cache.rglob("*") if path.is_file() and path.stat().st_size]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_is_downloaded_once(server, cache, pack):
    server.body = pack(CONTENT)
    assert files.read_file(NAME) == files.read_file(NAME) == CONTENT
    assert server.requests == 1
    assert kept(cache) == [cache / NAME]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"body": b"Herons wait.\n"}, "SHA-256"),
        ({"body": b"<html><body>Please sign in</body></html>"}, "did not send pond/otters.txt"),
        ({"body": b""}, "did not send"),
        ({"status": 404}, "HTTP 404"),
        ({"body": CONTENT[:9], "withheld": len(CONTENT) - 9}, "the connection was cut"),
    ],
    ids=["wrong checksum", "error page", "empty", "not found", "cut connection"],
)
def test_a_failed_download_is_explained_and_can_be_retried(server, cache, reply, message):
    vars(server).update(reply)
    with pytest.raises(InputError, match=message) as caught:
        files.read_file(NAME)
    assert server.url in str(caught.value)
    assert files.find(NAME) is None
    server.status, server.body, server.withheld = 200, CONTENT, 0
    assert files.read_file(NAME) == CONTENT


def test_half_a_gzip_download_is_not_kept(server, cache):
    server.body = gzip.compress(CONTENT)[:-9]
    with pytest.raises(InputError, match="gzip"):
        files.read_file(NAME)
    assert not kept(cache)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_download_is_tried_again(large, cache, pack):
    large.body, large.cuts = pack(LARGE), [3 * PART + 7, 0, PART + 1]
    assert files.read_file(NAME) == LARGE
    assert kept(cache) == [cache / NAME]


def test_a_server_that_always_cuts_is_given_up(large, cache):
    large.cuts = [2 * PART] * 50
    with pytest.raises(InputError, match="the connection was cut"):
        files.read_file(NAME)
    assert large.requests == fetching.TRIES
    assert not kept(cache)


@pytest.mark.parametrize(
    "left", [b"other bytes", LARGE, LARGE + b"more"], ids=["foreign", "complete", "too long"]
)
def test_whatever_a_killed_download_left_does_no_harm(large, cache, left):
    (cache / "pond").mkdir(parents=True)
    (cache / f"{NAME}.part").write_bytes(left)
    assert files.read_file(NAME) == LARGE
    assert kept(cache) == [cache / NAME]


def test_a_busy_server_is_asked_again_but_a_refusal_is_final(server):
    server.troubles = [503, 429, 403]
    with pytest.raises(InputError, match="HTTP 403"):
        files.read_file(NAME)
    assert server.requests == 3


def zipped(member):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(member, CONTENT)
    return "pond.zip", data.getvalue()


def tarred(member, link=""):
    entry = tarfile.TarInfo(member)
    entry.type, entry.linkname = tarfile.SYMTYPE if link else tarfile.REGTYPE, link
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        archive.addfile(entry)
    return "pond.tar", data.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred, lambda link: tarred("otters", link)])
def test_an_archive_that_escapes_its_folder_is_refused_despite_its_checksum(server, cache, monkeypatch, pack):
    for member in "../otters", "pond/../../otters", "/pond/otters", "..\\otters", "C:/otters":
        name, server.body = pack(member)
        list_only(monkeypatch, server.url, name=name, content=server.body)
        with pytest.raises(InputError, match="points outside its folder"):
            files.read_file(name)
        assert not kept(cache)
    name, server.body = pack("pond/otters..txt")
    list_only(monkeypatch, server.url, name=name, content=server.body)
    assert files.read_file(name) == server.body


SECOND_PROCESS = """
import sys
from synsem.lab.corpora import files

class Lock(files.FileLock):
    def __enter__(self):
        print("found nothing", flush=True)
        return super().__enter__()

name, url, sha256 = sys.argv[1:]
files.downloads, files.FileLock = lambda: {name: files.Download(url, sha256)}, Lock
print(len(files.read_file(name)))
"""


def test_two_processes_that_ask_at_once_share_one_download(large):
    command, others = [sys.executable, "-c", SECOND_PROCESS, NAME, *files.downloads()[NAME][:2]], []

    def start_another():
        large.before_reply = lambda: None
        others.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        others[0].stdout.readline()

    large.before_reply = start_another
    assert files.read_file(NAME) == LARGE
    assert others[0].communicate()[0].split() == [str(len(LARGE))]
    assert large.requests == 1


def test_a_cache_that_cannot_be_written_is_named(server, cache):
    cache.write_text("a file, not a folder")
    with pytest.raises(InputError, match=r"could not store .*SYNSEM_CACHE"):
        files.read_file(NAME)


def test_without_a_connection_the_error_says_where_to_put_the_file(monkeypatch, cache):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, so that nothing else can listen there
        list_only(monkeypatch, f"http://127.0.0.1:{closed.getsockname()[1]}/otters")
        with pytest.raises(InputError, match=f"could not download .* {NAME} .*{re.escape(str(cache))}"):
            files.read_file(NAME)
        (cache / NAME).write_bytes(CONTENT)
        assert files.read_file(NAME) == CONTENT


def test_a_file_with_no_address_names_its_origin(monkeypatch):
    list_only(monkeypatch, None, "the pond survey")
    with pytest.raises(InputError, match=r"the pond survey.*SYNSEM_DATA"):
        files.read_file(NAME)


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_the_data_folder_comes_before_the_cache(server, data, cache, suffix, pack):
    (data / f"{NAME}{suffix}").write_bytes(pack(CONTENT))
    (cache / "pond").mkdir(parents=True)
    (cache / NAME).write_text("stale")
    assert files.read_file(NAME) == CONTENT
    assert server.requests == 0


def test_nothing_is_written_to_the_data_folder(server, data, cache):
    assert files.read_file(NAME) == (cache / NAME).read_bytes()
    assert not list((data / "pond").iterdir())


@pytest.mark.parametrize(
    "damaged", [CONTENT[:-1], gzip.compress(CONTENT, mtime=0)[:-9]], ids=["plain", "gzip"]
)
def test_a_damaged_local_file_is_named_and_left_alone(server, data, damaged):
    (data / NAME).write_bytes(damaged)
    with pytest.raises(InputError, match=re.escape(str(data / NAME))):
        files.read_file(NAME)
    assert (data / NAME).read_bytes() == damaged
    assert server.requests == 0


def test_a_mistyped_data_folder_is_an_error(server, monkeypatch, tmp_path):
    monkeypatch.setenv("SYNSEM_DATA", str(tmp_path / "dta"))
    with pytest.raises(InputError, match=r"SYNSEM_DATA .*dta"):
        files.read_file(NAME)
    assert server.requests == 0


def test_lines_end_only_at_line_ends(server):
    assert files.read_lines(NAME) == ["Otters swim.", "Zoë waits\u2028and\x0cwatches."]


def test_every_listed_file_has_a_checksum_and_a_source():
    for name, entry in files.downloads().items():
        assert re.fullmatch("[0-9a-f]{64}", entry.sha256), name
        assert entry.url.startswith("https://") if entry.url else entry.origin, name
