import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from triadic import datasets

FILES = {
    "email-Enron/a-nverts.txt": "2\n3\n",
    "email-Enron/a-simplices.txt": "1\n2\n1\n2\n3\n",
    "lazega/ELwork.dat": "0 1\n1 0\n",
    "lazega/ELattr.dat": "01 1 1 1 31 64 1 1\n02 1 1 2 32 62 2 1\n",
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    monkeypatch.setattr(
        datasets,
        "_CHECKSUMS",
        {name: hashlib.sha256(text.encode()).hexdigest() for name, text in FILES.items()},
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server, {"cache": tmp_path / "cache", "mirror": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


def test_downloads_are_cached_and_being_offline_is_explained(server):
    server, options = server
    assert "Benson" in datasets.load("email-Enron", **options).notes[-1]
    server.shutdown()
    server.server_close()
    assert list(datasets.load("email-Enron", **options)) == [(1, 2), (1, 2, 3)]
    with pytest.raises(ConnectionError, match="offline"):
        datasets.load("lazega", **options)


def test_a_changed_file_is_refused(server, tmp_path):
    assert datasets.load("lazega", **server[1]).n_edges == 1
    assert datasets.lawyer_attributes(**server[1]).office.tolist() == [1, 2]
    (tmp_path / "email-Enron" / "a-nverts.txt").write_text("5\n")
    with pytest.raises(ValueError, match="hash"):
        datasets.load("email-Enron", **server[1])
    assert list((tmp_path / "cache" / "email-Enron").iterdir()) == []


def test_the_checksums_are_those_of_the_public_files(data):
    assert len(datasets.NAMES) == 8
    for name, checksum in datasets._CHECKSUMS.items():
        path = data / ("graphs" if name.startswith("lazega") else "events") / name
        assert hashlib.sha256(path.read_bytes()).hexdigest() == checksum
