"""Long outputs leave as they are made, and files are still written whole or not at all."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.harness import PROGRAM, WRAPPER, Word, run, tdreport
from tests.tables.support import record_stacks

DEPTH = 100


def ladder(folder: Path, name_length: int) -> Path:
    """A sample at each depth of one stack, so that the folded text grows with its square."""
    names = [f"f{depth}_".ljust(name_length, "x") for depth in range(DEPTH)]
    return record_stacks(folder, {tuple(names[: depth + 1]): 1 for depth in range(DEPTH)})


@pytest.fixture(scope="module")
def short(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Half a megabyte when folded, which is more than a pipe holds."""
    return ladder(tmp_path_factory.mktemp("short"), 100)


@pytest.fixture(scope="module")
def long(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """20 MB when folded."""
    return ladder(tmp_path_factory.mktemp("long"), 4000)


def start_folding(*arguments: Word, signals: str = "--default-signal") -> "subprocess.Popen[bytes]":
    """Returns once the first bytes have come, and the rest wait for room in the pipe."""
    words = ["env", signals, *WRAPPER, PROGRAM, *arguments, "-q", "--format", "folded"]
    process = subprocess.Popen(
        [str(word) for word in words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    )
    assert process.stdout and process.stdout.read(1)
    return process


@pytest.mark.parametrize("compared", [False, True])
def test_memory_does_not_follow_the_output(
    short: Path, long: Path, compared: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0")  # or freed memory would count
    peaks, sizes = [], []
    for path in short, long:
        with start_folding(*(["compare", path, path] if compared else [path])) as process:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks.append(1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0]))
            sizes.append(len(process.communicate()[0]))
    assert sizes[1] > 20e6 and peaks[1] - peaks[0] < sizes[1] * 0.75


@pytest.mark.parametrize("form", ["folded", "csv", "json"])
def test_nothing_is_lost_between_pieces(long: Path, tmp_path: Path, form: str) -> None:
    text = tdreport(long, "--format", form, "-o", tmp_path / f"out.{form}").stdout
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
    leaves = [re.findall(r"f(\d+)_x{3990}", line)[-1:] for line in text.splitlines()]
    assert {int(leaf[0]) for leaf in leaves if leaf} == set(range(DEPTH))


def test_no_file_changes_unless_all_can(short: Path, tmp_path: Path) -> None:
    old = [tmp_path / "first.bib", tmp_path / "second.folded"]
    for path in old:
        path.write_text("old")
    command = [*WRAPPER, PROGRAM, short, "-o", old[0], "-o", old[1]]
    result = run("sh", "-c", 'ulimit -f 300; exec "$@"', "sh", *command, status=1)
    assert f"cannot write {old[1]}: File too large" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]


def test_a_later_writer_may_fail(short: Path, tmp_path: Path) -> None:
    outputs = "-o", tmp_path / "a.folded", "-o", tmp_path / "a.md"
    assert "no row" in tdreport(short, *outputs, "--function", "absent", status=1).stderr
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_it_quietly_with_its_files_whole(short: Path, tmp_path: Path) -> None:
    with start_folding(short, "-o", tmp_path / "a.folded") as process:
        assert process.stdout and process.stderr
        process.stdout.close()
        assert not process.stderr.read()
    assert process.returncode == -signal.SIGPIPE
    whole = tdreport(short, "--format", "folded").stdout
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.folded", whole)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_nothing(short: Path, tmp_path: Path, number: int) -> None:
    with start_folding(short, "-o", tmp_path / "a.folded") as process:
        (temporary,) = tmp_path.iterdir()
        assert temporary.name != "a.folded"
        process.send_signal(number)
        assert process.wait() == -number
    assert not list(tmp_path.iterdir())


def test_nohup_is_heeded(short: Path, tmp_path: Path) -> None:
    output = tmp_path / "a.folded"
    with start_folding(short, "-o", output, signals="--ignore-signal=HUP") as process:
        process.send_signal(signal.SIGHUP)
        rest = process.communicate()[0]
    assert process.returncode == 0 and output.read_bytes()[1:] == rest


def test_links_and_permissions_stay(short: Path, tmp_path: Path) -> None:
    target, link, fresh = tmp_path / "target", tmp_path / "link.folded", tmp_path / "fresh.folded"
    target.write_text("old")
    target.chmod(0o664)
    link.symlink_to(target)
    tdreport(short, "-o", link, "-o", fresh, umask=0o027)
    assert link.is_symlink() and target.read_text() == fresh.read_text()
    assert [os.stat(path).st_mode & 0o777 for path in (target, fresh)] == [0o664, 0o640]
