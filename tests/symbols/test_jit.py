"""Code that JIT compilers make."""

import struct
from pathlib import Path

import pytest

from fixtures.perfdata import PID, Recording
from tests.symbols.support import BASE, CLOCK, PAGE, UNKNOWN, names, write_samples

MAP = f"{BASE:x} 40 old\n{BASE + 0x40:x} 20 JS:*add app.js:1:13\n{BASE:x} 20 new.cold\n"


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
    (tmp_path / "tmp").mkdir()
    (tmp_path / f"tmp/perf-{PID}.map").write_text(text)
    recording = Recording(CLOCK)
    recording.mmap("//anon", BASE, PAGE, BASE)
    recording.mmap("/memfd:doublemapper (deleted)", BASE + 0x40, PAGE, 0x5000)
    data = write_samples(recording, tmp_path, [BASE + offset for offset in (0, 0x30, 0x5F, 0x60)])
    assert names(data, "--symfs", tmp_path) == ["new.cold", "old", "JS:*add app.js:1:13", UNKNOWN]


def test_dump_needs_no_injection(tmp_path: Path) -> None:
    def record(kind: int, body: bytes) -> bytes:
        return struct.pack("<IIQII", kind, 24 + len(body), 0, PID, PID) + body

    dump = tmp_path / f"jit-{PID}.dump"
    dump.write_bytes(
        struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
        + record(2, bytes(50))
        + record(0, struct.pack("<4Q", BASE, BASE, 16, 0) + b"wasm::fib\0" + bytes(16))
        + record(1, struct.pack("<5Q", BASE + 64, BASE, BASE + 64, 16, 0))
        + struct.pack("<IIQ", 3, 16, 0)
    )
    recording = Recording(CLOCK)
    recording.mmap(dump, 2 * BASE, PAGE)
    recording.mmap("//anon", BASE, PAGE, BASE)
    data = write_samples(recording, tmp_path, [BASE + 15, BASE + 16, BASE + 70])
    assert names(data) == ["wasm::fib", UNKNOWN, "wasm::fib"]
