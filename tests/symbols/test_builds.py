"""Whether the file at a recorded path is the one that ran, where no build-id settles it."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import Machine, Recording
from tests.harness import notices, perf_record, report, rows
from tests.symbols.support import (
    BASE,
    CLOCK,
    OTHER_HOST,
    SECOND,
    THIS_HOST,
    UNKNOWN,
    build,
    names,
    write_samples,
)

FAST = ["--no-bpf-event", "-e", "cpu-clock:u", "-c", "1000000"]
SOURCE = """#include <time.h>
__attribute__((noipa)) void NAME(void) { for (volatile int i = 0; i < STEPS; i++); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 30) NAME(); }
"""


def settle() -> None:
    """Lets more time pass than file dates can be wrong by."""
    time.sleep(0.05)


def record(app: Path, machine: Machine = THIS_HOST, listed: bytes = b"") -> Path:
    """Maps `app` now, with perf's clock unrelated to this machine's."""
    binary = write_binary(app, ["ran"], start=BASE)
    recording = Recording(CLOCK, machine)
    recording.mmap(app, binary.start, binary.length, file=app.stat(), build_id=listed, time=1 << 60)
    data = write_samples(recording, app.parent, [binary.addresses["ran"]])
    settle()
    return data


def replace(app: Path, function: str) -> None:
    write_binary(app.with_name("new"), [function], start=BASE).path.rename(app)


@pytest.mark.parametrize("how", ["overwritten", "replaced", "older build moved in", "cp -p"])
def test_changed_file_is_refused(tmp_path: Path, how: str) -> None:
    app, older = tmp_path / "app", write_binary(tmp_path / "older", ["never"], start=BASE).path
    os.utime(older, (1e9, 1e9))
    data = record(app)
    assert names(data) == ["ran"]
    {
        "overwritten": lambda: shutil.copyfile(older, app),
        "replaced": lambda: replace(app, "never"),
        "older build moved in": lambda: older.rename(app),
        "cp -p": lambda: shutil.copy2(older, app),
    }[how]()
    assert names(data) == [UNKNOWN]
    assert "--symfs" in notices(report(data))["build-id-mismatch"]
    assert names(data, "--symfs", "/") == ["never"]


def test_new_mode_or_link_changes_nothing(tmp_path: Path) -> None:
    data = record(tmp_path / "app")
    (tmp_path / "app").chmod(0o700)
    os.link(tmp_path / "app", tmp_path / "link")
    assert names(data) == ["ran"]


def test_copy_on_another_machine(tmp_path: Path) -> None:
    data = record(tmp_path / "app", OTHER_HOST)
    replace(tmp_path / "app", "ran")
    assert names(data) == ["ran"]


def test_copy_under_symfs(tmp_path: Path) -> None:
    app, copy = tmp_path / "app", Path(f"{tmp_path}/root{tmp_path}")
    data = record(app)
    copy.mkdir(parents=True)
    shutil.copy(app, copy)
    replace(app, "never")
    assert names(data, "--symfs", tmp_path / "root") == ["ran"]


def test_same_build_id_outweighs_a_new_inode(tmp_path: Path) -> None:
    app = tmp_path / "app"
    data = record(app, listed=write_binary(app, ["ran"]).build_id)
    replace(app, "ran")
    assert names(data) == ["ran"]
    assert names(Path(shutil.copy(data, tmp_path / "copy.data"))) == ["ran"]


def test_each_run_of_an_overwritten_file_is_judged_alone(tmp_path: Path) -> None:
    binary = write_binary(tmp_path / "app", ["second"], start=BASE)
    status = binary.path.stat()
    recording = Recording(CLOCK, THIS_HOST, boot_time=status.st_mtime_ns - 2 * SECOND)
    for bit, second in [(1, 1), (2, 3)]:
        recording.mmap(binary.path, binary.start, binary.length, file=status, time=second * SECOND)
        recording.sample(binary.addresses["second"], period=1 << bit)
    assert names(recording.write(tmp_path / "perf.data")) == [UNKNOWN, "second"]


@pytest.mark.parametrize("listed, last", [(True, "second"), (False, UNKNOWN)])
def test_copy_is_not_every_file_that_its_path_held(tmp_path: Path, listed: bool, last: str) -> None:
    binary = write_binary(tmp_path / "app", ["second"], start=BASE)
    recording = Recording(CLOCK, OTHER_HOST)
    for bit in (1, 2):
        (tmp_path / str(bit)).touch()
        recording.mmap(
            binary.path,
            binary.start,
            binary.length,
            file=(tmp_path / str(bit)).stat(),
            build_id=binary.build_id * listed,
        )
        recording.sample(binary.addresses["second"], period=1 << bit)
    assert names(recording.write(tmp_path / "perf.data")) == [UNKNOWN, last]


@pytest.fixture(scope="module")
def builds(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("builds")
    (folder / "app.c").write_text(SOURCE)
    for name, steps in [("first", 100_000), ("second", 100_001)]:
        build(folder / name, folder / "app.c", f"-DNAME={name}", f"-DSTEPS={steps}")
    return folder


@pytest.fixture
def app(tmp_path: Path, builds: Path) -> Path:
    return Path(shutil.copy(builds / "first", tmp_path / "app"))


def found(*arguments: str | Path, **how: object) -> set[str]:
    return set(rows(report(*arguments, **how))) & {"first", "second"}


def test_rebuilt_after_a_compressed_recording(tmp_path: Path, app: Path, builds: Path) -> None:
    data = perf_record(tmp_path / "perf.data", *FAST, "-z", app)
    assert found(data) == {"first"}
    settle()
    app.unlink()  # as linkers do, which on ext4 gives the same inode number again
    shutil.copy(builds / "second", app)
    assert found(data) == set()


def test_overwritten_after_a_recording_that_comes_by_pipe(
    tmp_path: Path, app: Path, builds: Path
) -> None:
    def through_pipe() -> set[str]:
        with subprocess.Popen(["cat", data], stdout=subprocess.PIPE) as cat:
            return found("-", stdin=cat.stdout)

    data = perf_record(tmp_path / "perf.data", *FAST, "-B", app)
    assert through_pipe() == {"first"}
    settle()
    shutil.copyfile(builds / "second", app)
    assert through_pipe() == set()


@pytest.mark.parametrize("removal", ["rm app;", ""], ids=["replaced", "overwritten"])
def test_rebuilt_during_the_recording(
    tmp_path: Path, app: Path, builds: Path, removal: str
) -> None:
    script = f"./app; sleep 0.05; {removal} cp {builds}/second app; ./app"
    data = perf_record(tmp_path / "perf.data", *FAST, "sh", "-c", script, cwd=tmp_path)
    listed = report(data, "--by", "thread")["cores"][0]["rows"]
    runs = [row["name"].split(":")[1] for row in listed if row["name"].startswith("app:")]
    assert sorted(len(found(data, "--pid", pid)) for pid in runs) == [0, 1]
    assert found(data) == {"second"}
