"""Code that JIT compilers make."""

import os
import random
import struct
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from fixtures.perfdata import PID, Machine, Recording
from tests.harness import notices, perf_record, report, rows, run, tdreport
from tests.symbols.support import (
    BASE,
    CLOCK,
    OTHER_HOST,
    PAGE,
    SECOND,
    THIS_HOST,
    UNKNOWN,
    build,
    names,
    on_x86_64,
    stacks,
    tool,
    write_samples,
)

MAP = f"{BASE:x} 20 new.cold\n{BASE + 0x40:x} 20 JS:*add app.js:1:13\n{BASE + 0x20:x} 20 old\n"
FAST = ["--no-bpf-event", "-e", "cpu-clock:u", "-c", "2000000"]


def write_map(root: Path, text: str, pid: int = PID) -> None:
    (root / "tmp").mkdir(parents=True, exist_ok=True)
    (root / f"tmp/perf-{pid}.map").write_text(text)


def sample_offsets(folder: Path, offsets: list[int]) -> Path:
    recording = Recording(CLOCK)
    recording.mmap("//anon", BASE, PAGE, BASE)
    recording.mmap("/memfd:doublemapper (deleted)", BASE + 0x40, PAGE, 0x5000)
    return write_samples(recording, folder, [BASE + offset for offset in offsets])


def sample_names(folder: Path, listed: list[str]) -> Path:
    write_map(folder, "".join(f"{BASE + i:x} 1 {name}\n" for i, name in enumerate(listed)))
    return sample_offsets(folder, list(range(len(listed))))


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        "\ufeff" + MAP.replace("\n", "\r\n"),
        "# notes\n\n" + MAP.replace(f"{BASE:x} ", f"0X{BASE:X}\t0x"),
    ],
    ids=["plain", "windows", "java"],
)
def test_map(tmp_path: Path, text: str) -> None:
    write_map(tmp_path, text)
    data = sample_offsets(tmp_path, [0, 0x30, 0x5F, 0x60])
    assert names(data, "--symfs", tmp_path) == ["new.cold", "old", "JS:*add app.js:1:13", UNKNOWN]


@pytest.mark.parametrize("seed", range(8))
def test_map_leaves_a_reused_address_unnamed(tmp_path: Path, seed: int) -> None:
    choose = random.Random(seed)
    lines = [(choose.randrange(40), choose.randint(1, 14), choose.choice("fgh")) for _ in range(9)]
    write_map(tmp_path, "".join(f"{BASE + at:x} {size:x} {name}\n" for at, size, name in lines))
    claims = [{name for at, size, name in lines if at <= i < at + size} for i in range(46)]
    assert names(sample_offsets(tmp_path, list(range(46))), "--symfs", tmp_path) == [
        claim.pop() if len(claim) == 1 else UNKNOWN for claim in claims
    ]


def test_names_lose_their_directories(tmp_path: Path) -> None:
    cut = {
        "JS:*f /home/alice/my app (2)/a.js:1:11": "JS:*f a.js:1:11",
        "JS:^ file:///home/alice/b.mjs:3:1": "JS:^ b.mjs:3:1",
        "JS:~g https://alice.example:8080/c.js:1:1": "JS:~g c.js:1:1",
        "JS:*h file:///home/alice/bin/tool:2:9": "JS:*h tool:2:9",
        "JS:*get a/b /home/alice/d.js:1:1": "JS:*get d.js:1:1",
        "py::Grid.step:/home/alice/grid.py": "py::Grid.step:grid.py",
        "py::main:/home/alice/bin/run": "py::main:run",
        "py::f:../alice/e.py": "py::f:e.py",
        "TRACE_1::alice/f.lua:12": "TRACE_1::f.lua:12",
        "[JIT] each@/home/alice/g.rb:4": "[JIT] each@g.rb:4",
        "TRACE-1$/home/alice/h.php$7": "TRACE-1$h.php$7",
    }
    whole = [
        "Ljava/util/HashMap;::get",
        "void a.B$$Lambda$1/0x0000000800c01000.run()",
        "JS:^get node:internal/util:598:30",
        "RegExp:a\\/b+",
        "$lists:map/2",
        "py::f:<frozen importlib._bootstrap>",
    ]
    data = sample_names(tmp_path, [*cut, *whole])
    assert names(data, "--symfs", tmp_path) == [*cut.values(), *whole]
    outputs = [tmp_path / f"out.{kind}" for kind in ("svg", "tex", "html", "folded", "csv")]
    tdreport(data, "--symfs", tmp_path, *(word for path in outputs for word in ("-o", path)))
    assert not [path for path in outputs if "alice" in path.read_text()]


def test_namesakes_stay_apart(tmp_path: Path) -> None:
    def found(user: str, *packages: str) -> list[str]:
        listed = [f"py::f:/home/{user}/{package}/util.py" for package in packages]
        data = sample_names(tmp_path / user, listed)
        tdreport(data, "--symfs", tmp_path / user, "-o", tmp_path / f"{user}.tdp")
        return names(data, "--symfs", tmp_path / user)

    first, second, again = found("alice", "a", "b", "a")
    assert first != second and first == again and first.startswith("py::f:util.py #")
    assert found("bob", "b", "a") == [second, first]
    assert found("carol", "a") == found("dave", "b", "b")[:1] == ["py::f:util.py"]
    merged = report(tmp_path / "carol.tdp", tmp_path / "dave.tdp")
    assert len(merged["cores"][0]["rows"]) == 2


def test_forked_child_compiles_into_inherited_memory(tmp_path: Path) -> None:
    write_map(tmp_path, f"{BASE:x} 1 before_fork\n{BASE + 1:x} 1 in_parent\n")
    write_map(tmp_path, f"{BASE + 1:x} 1 in_child\n", pid=PID + 1)
    recording = Recording(CLOCK)
    recording.mmap("//anon", BASE, PAGE, BASE)
    recording.fork(pid=PID + 1)
    recording.fork(pid=PID + 2)
    recording.fork(pid=PID + 3)
    recording.mmap("//anon", BASE + 1, 1, pid=PID + 3)
    for bit, (offset, child) in enumerate([(1, 0), (1, 1), (0, 1), (0, 2), (1, 3)], 1):
        recording.sample([BASE + offset] * 2, period=1 << bit, pid=PID + child)
    found = names(recording.write(tmp_path / "perf.data"), "--symfs", tmp_path)
    assert found == ["in_parent", "in_child", "before_fork", "before_fork", UNKNOWN]


def test_only_map_of_a_copied_container(tmp_path: Path) -> None:
    data = sample_offsets(tmp_path, [0])
    write_map(tmp_path / "host", f"{BASE:x} 1 unrelated\n", pid=PID + 1)
    assert names(data, "--symfs", tmp_path / "host") == [UNKNOWN]
    write_map(tmp_path, f"{BASE:x} 1 boxed\n", pid=7)
    assert names(data, "--symfs", tmp_path) == ["boxed"]
    write_map(tmp_path, f"{BASE:x} 1 other\n", pid=8)
    assert names(data, "--symfs", tmp_path) == [UNKNOWN]


@pytest.fixture
def host_map() -> Iterator[tuple[int, Path]]:
    """Its number is above any process's, and of this run alone."""
    pid = (1 << 22) + os.getpid()
    path = Path(f"/tmp/perf-{pid}.map")
    path.write_text(f"{BASE:x} 1 f\n")
    yield pid, path
    path.unlink()


@pytest.mark.parametrize(
    "written, machine, command, exits, expected",
    [
        (5, THIS_HOST, ["node"], False, "f"),
        (-5, THIS_HOST, ["node"], False, UNKNOWN),
        (15, THIS_HOST, ["node"], False, UNKNOWN),
        (15, THIS_HOST, ["-a"], False, "f"),
        (15, THIS_HOST, ["-a"], True, UNKNOWN),
        (15, OTHER_HOST, ["node"], False, "f"),
    ],
    ids=["own", "earlier", "later", "outlived", "exited", "copied"],
)
def test_map_of_another_process(
    tmp_path: Path,
    host_map: tuple[int, Path],
    written: int,
    machine: Machine,
    command: list[str],
    exits: bool,
    expected: str,
) -> None:
    pid, path = host_map
    start = path.stat().st_mtime_ns - written * SECOND
    recording = Recording(CLOCK, machine, ["perf", "record", *command], boot_time=start - SECOND)
    recording.comm("node", exec=True, pid=pid)
    recording.mmap("//anon", BASE, PAGE, BASE, pid=pid)
    recording.sample(BASE, period=2, pid=pid)
    if exits:
        recording.exit(pid=pid)
    data = recording.write(tmp_path / "perf.data")
    os.utime(data, ns=(start + 10 * SECOND,) * 2)
    assert names(data) == [expected]
    assert ("build-id-mismatch" in notices(report(data))) == (expected == UNKNOWN)
    assert names(data, "--symfs", "/") == ["f"]


def write_dump(folder: Path, order: str = "<", created: int = 0, flags: int = 0) -> Path:
    """`old` is at BASE from 10 s, and moves away at 12 s. `new` takes its first half at 13 s."""

    def record(kind: int, second: int, words: list[int], rest: bytes = b"") -> bytes:
        body = struct.pack(f"{order}II{len(words)}Q", PID, PID, *words) + rest
        return struct.pack(f"{order}IIQ", kind, 16 + len(body), second * SECOND) + body

    dump = folder / f"jit-{PID}.dump"
    dump.write_bytes(
        struct.pack(f"{order}6I2Q", 0x4A695444, 1, 40, 62, 0, PID, created, flags)
        + record(2, 10, [], bytes(50))
        + record(0, 10, [BASE, BASE, 16, 0], b"old\0" + bytes(16))
        + record(1, 12, [BASE + 64, BASE, BASE + 64, 16, 0])
        + record(0, 13, [BASE, BASE, 8, 1], b"new\0" + bytes(8))
        + struct.pack(f"{order}IIQ", 3, 16, 0)
    )
    return dump


@pytest.mark.parametrize(
    "dump, boot_time, shift, expected",
    [
        ({}, 0, 0, ["old", "new"]),
        ({"order": ">"}, 0, 0, ["old", "new"]),
        ({"created": 10 * SECOND}, None, -7, ["old", "new"]),
        ({"created": time.time_ns() // 1000}, None, 50, ["old", "new"]),
        ({}, None, 0, [UNKNOWN, UNKNOWN]),
        ({"flags": 1}, 0, 0, [UNKNOWN, UNKNOWN]),
    ],
    ids=["one clock", "big-endian", "two clocks", "dated by the wall", "undated", "cycles"],
)
def test_dump_says_when(
    tmp_path: Path, dump: dict, boot_time: int | None, shift: int, expected: list[str]
) -> None:
    recording = Recording(CLOCK, boot_time=boot_time)
    recording.mmap(write_dump(tmp_path, **dump), 2 * BASE, PAGE, time=(10 + shift) * SECOND)
    recording.mmap("//anon", BASE, PAGE, BASE)
    for bit, (second, offset) in enumerate([(11, 0), (14, 0), (14, 15), (14, 16), (14, 70)], 1):
        stack = [BASE + offset, BASE + 1]
        recording.sample(stack, period=1 << bit, time=(second + shift) * SECOND)
    data = recording.write(tmp_path / "perf.data")
    assert names(data) == [*expected, "old", UNKNOWN, "old"]
    assert stacks(data)[expected[1], expected[1]] & 1 << 2


def test_dump_of_another_process(tmp_path: Path) -> None:
    dump = write_dump(tmp_path)
    recording = Recording(CLOCK, THIS_HOST, boot_time=time.time_ns() - 5 * SECOND)
    recording.mmap(dump, 2 * BASE, PAGE, file=dump.stat(), pid=1 << 22)
    recording.mmap("//anon", BASE, PAGE, BASE, pid=1 << 22)
    recording.sample(BASE, period=2, pid=1 << 22)
    data = recording.write(tmp_path / "perf.data")
    assert names(data) == ["old"]
    dump.rename(tmp_path / "aside")
    write_dump(tmp_path)
    assert names(data) == [UNKNOWN]


@pytest.fixture(scope="module")
def jit(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return build(tmp_path_factory.mktemp("jit") / "jit", "jit.c", "-w")


@on_x86_64
@pytest.mark.parametrize("inject", [False, True])
def test_dump_carries_stacks(tmp_path: Path, jit: Path, inject: bool) -> None:
    options = [*FAST, "-k", "1", "--call-graph", "dwarf,1024"]
    data = perf_record(tmp_path / "perf.data", *options, jit, cwd=tmp_path, input="")
    if inject:
        injected = tmp_path / "injected.data"
        tool("perf", "--buildid-dir", tmp_path, "inject", "--jit", "-i", data, "-o", injected)
        data = injected
    generated = [stack for stack in stacks(data) if stack[-1].startswith("py::")]
    assert {stack[stack.index("main") + 1 :][:2] for stack in generated} == {
        ("run_first", "py::first:app.py"),
        ("run_second", "py::second:app.py"),
    }


@on_x86_64
def test_map_in_a_running_container(tmp_path: Path, jit: Path) -> None:
    box = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    if run(*box, "true", status=None).returncode:
        box = []
    private = "mount -t tmpfs none /tmp &&" if box else ""
    script = f"cd {jit.parent} && {private} exec ./jit boxed"
    # The shell that perf runs ends when the JIT has closed its output.
    reading, writing = os.pipe()
    with open(writing), open(reading) as held:
        starter = f'exec 3<&0; ("$@" <&3 2>/dev/null &) | head -n 1 >{tmp_path}/pid'
        command = ["sh", "-c", starter, "sh", *box, "sh", "-c", script]
        data = perf_record(tmp_path / "perf.data", *FAST, *command, stdin=held)
        assert "boxed" in rows(report(data))
    if not box:
        os.unlink(f"/tmp/perf-{int((tmp_path / 'pid').read_text())}.map")
