"""--debuginfod, against servers that the tests start on the loopback interface."""

import os
import shutil
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest

from tests.harness import PROGRAM, tdreport
from tests.symbols.support import UNKNOWN, address_of, build, build_id, names, sample, tool


class Server(ThreadingHTTPServer):
    """Answers with `files`, by the last two parts of the path, and notes what it is asked."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.files: dict[str, bytes] = {}
        self.asked: list[str] = []
        self.answering = threading.Event()
        self.answering.set()

    def offer(self, binary: Path, kind: str, contents: Path) -> None:
        self.files[f"{build_id(binary).hex()}/{kind}"] = contents.read_bytes()

    def handle_error(self, *_: Any) -> None:
        """A client that has run out of time hangs up."""


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        self.server.asked.append(self.path)
        self.server.answering.wait()
        contents = self.server.files.get(self.path.removeprefix("/buildid/"), b"")
        self.send_response(200 if contents else 404)
        self.send_header("Content-Length", str(len(contents)))
        self.end_headers()
        self.wfile.write(contents)

    def log_message(self, *_: Any) -> None:
        pass


def use_port(monkeypatch: pytest.MonkeyPatch, folder: Path, port: int) -> None:
    for name in list(os.environ):
        if name.startswith("DEBUGINFOD_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(folder / "cache"))


@pytest.fixture
def server(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[Server]:
    with Server() as started:
        use_port(monkeypatch, tmp_path, started.server_address[1])
        threading.Thread(target=started.serve_forever, args=[0.01]).start()
        yield started
        started.answering.set()
        started.shutdown()


def stripped(folder: Path, *how: str) -> tuple[Path, Path, Path]:
    """A stripped program, its debug file out of reach, and a sample in a static function."""
    app = build(folder / "app", "calls.c", "-g")
    data = sample(app, [address_of(app, "leaf")])
    (folder / "served").mkdir()
    tool("objcopy", "--only-keep-debug", app, folder / "served/debug")
    tool("strip", *how, app)
    return app, folder / "served/debug", data


def test_only_when_asked(tmp_path: Path, server: Server) -> None:
    app, debug, data = stripped(tmp_path)
    server.offer(app, "debuginfo", debug)
    by_address = [f"app+{address_of(debug, 'leaf'):#x}"]
    assert names(data, "--inline") == by_address and names(data, "--by", "file") == [UNKNOWN]
    assert server.asked == [] and not (tmp_path / "cache").exists()
    assert "debuginfod" not in tool("readelf", "-d", PROGRAM)

    assert "MB for app" in tdreport(data, "--debuginfod").stderr
    assert names(data, "--debuginfod") == ["leaf"]
    assert names(data, "--debuginfod", "--by", "file") == ["calls.c"]
    assert len(server.asked) == 1
    assert names(data) == by_address


def test_only_what_is_missing(tmp_path: Path, server: Server) -> None:
    app, debug, data = stripped(tmp_path, "--strip-debug")
    server.offer(app, "debuginfo", debug)
    assert names(data, "--debuginfod") == ["leaf"] and server.asked == []
    assert names(data, "--debuginfod", "--by", "file") == ["calls.c"]


@pytest.mark.parametrize("with_binary", [False, True])
def test_binary_that_is_gone(tmp_path: Path, server: Server, with_binary: bool) -> None:
    app, debug, data = stripped(tmp_path, "--strip-debug")
    server.offer(app, *(("executable", app) if with_binary else ("debuginfo", debug)))
    app.unlink()
    assert names(data, "--debuginfod") == ["leaf"]


def test_file_shared_by_dwz(tmp_path: Path, server: Server) -> None:
    app, debug, data = stripped(tmp_path)
    common = tmp_path / "common"
    tool("dwz", "-m", common, debug, shutil.copy(debug, tmp_path / "copy"))
    server.offer(app, "debuginfo", debug)
    server.offer(common, "debuginfo", common)
    common.unlink()
    assert names(data, "--debuginfod", "--by", "file") == ["calls.c"]


def test_another_build_is_refused_and_not_kept(tmp_path: Path, server: Server) -> None:
    app, debug, data = stripped(tmp_path)
    server.offer(app, "debuginfo", build(tmp_path / "other", "calls.c", "-g", "-Dleaf=wrong"))
    result = tdreport(data, "--debuginfod")
    assert "wrong" not in result.stdout and "without the build-id" in result.stderr
    server.offer(app, "debuginfo", debug)
    assert names(data, "--debuginfod") == ["leaf"]


def test_time_limit(tmp_path: Path, server: Server) -> None:
    app, debug, data = stripped(tmp_path)
    server.offer(app, "debuginfo", debug)
    server.answering.clear()
    result = tdreport(data, "--debuginfod", "--debuginfod-timeout", 1, timeout=60)
    assert "app+0x" in result.stdout and "--debuginfod-timeout is up" in result.stderr
    server.answering.set()
    assert names(data, "--debuginfod") == ["leaf"]


def test_wrong_usage(server: Server, monkeypatch: pytest.MonkeyPatch) -> None:
    assert "needs --debuginfod" in tdreport("--debuginfod-timeout", 5, status=2).stderr
    monkeypatch.delenv("DEBUGINFOD_URLS")
    assert "DEBUGINFOD_URLS" in tdreport("--debuginfod", status=2).stderr
