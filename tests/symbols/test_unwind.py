"""Stacks from copies of the user stack, and from arm64's link register."""

import re
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures.perfdata import PID, Machine, Recording
from tests.harness import perf_record
from tests.symbols.support import (
    CLOCK,
    FOR_ARM64,
    HOST,
    address_of,
    build,
    load,
    on_x86_64,
    stacks,
    tool,
)

ARM64 = replace(HOST, arch="aarch64")
ALL_REGISTERS, LINK_REGISTER = 2**33 - 1, 1 << 30
NO_TABLES = "-fno-asynchronous-unwind-tables -fno-unwind-tables"


def record_stacks(app: Path, *arguments: int) -> Path:
    options = ["-e", "cpu-clock:u", "-F", 999, "--call-graph", "dwarf,16384"]
    return perf_record(app.with_name("perf.data"), *options, app, *arguments)


@pytest.mark.parametrize("flags", ["", "-fuse-ld=lld", "-static", f"-g {NO_TABLES}"])
def test_rules(tmp_path: Path, flags: str) -> None:
    data = record_stacks(build(tmp_path / "app", "calls.c", *flags.split()), 50_000_000)
    in_leaf = [stack for stack in stacks(data) if stack[-1] == "leaf"]
    assert [(stack[0], *stack[-3:]) for stack in in_leaf] == [("_start", "main", "outer", "leaf")]


def test_frame_pointers_where_there_are_no_rules(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-O0", *NO_TABLES.split())
    hottest, _ = stacks(record_stacks(app, 50_000_000)).most_common(1)[0]
    assert hottest[-3:] == ("main", "outer", "leaf")


def test_signal_frame_and_realigned_stack(tmp_path: Path) -> None:
    hottest, _ = stacks(record_stacks(build(tmp_path / "app", "signals.c"))).most_common(1)[0]
    own = ["_start", "main", "compare", "realigned", "handler", "spin"]
    assert [name for name in hottest if name in own] == own


class RecordingWithRegisters(Recording):
    """Its samples end with the user's registers and stack."""

    def __init__(self, mask: int, machine: Machine = ARM64) -> None:
        super().__init__(CLOCK, machine)
        self.mask = mask

    def _attr(self, index: int) -> bytes:
        attr = bytearray(super()._attr(index))
        regs_user, stack_user = 1 << 12, 1 << 13
        (sample_type,) = struct.unpack_from("<Q", attr, 24)
        struct.pack_into("<Q", attr, 24, sample_type | regs_user | stack_user)
        struct.pack_into("<QI", attr, 80, self.mask, 16384)
        return bytes(attr)

    def add(self, ip: int, chain: list[int], registers: list[int], stack: bytes = b"") -> None:
        user_context, abi_64, sample, user_mode = 2**64 - 512, 2, 9, 2
        chain = [user_context, *chain] if chain else []
        words = [self.id(0), ip, PID | PID << 32, self.now, 0, 1, len(chain), *chain]
        words += [abi_64, *registers, len(stack)]
        filled = struct.pack("<Q", len(stack)) if stack else b""
        self.raw(sample, struct.pack(f"<{len(words)}Q", *words) + stack + filled, user_mode)


def arm64_stack(folder: Path, flags: str, *arguments: str) -> tuple[str, ...]:
    tool("qemu-aarch64", "--version")
    app = build(folder / "app", "snapshot.c", "-static", *flags.split(), compiler=FOR_ARM64)
    snapshot = subprocess.check_output(["qemu-aarch64", "-cpu", "max", app, *arguments])
    registers = list(struct.unpack_from("<33Q", snapshot))
    recording = RecordingWithRegisters(ALL_REGISTERS)
    load(recording, app)
    recording.mmap("[vdso]", 2**32, 2**47)  # wherever QEMU keeps its signal return
    recording.add(registers[32], [], registers, snapshot[33 * 8 :])
    (stack,) = stacks(recording.write(folder / "perf.data"))
    return stack


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "-mbranch-protection=pac-ret+leaf", f"-g {NO_TABLES}"])
def test_arm64(tmp_path: Path, flags: str) -> None:
    stack = arm64_stack(tmp_path, flags)
    assert (stack[0], *stack[-4:]) == ("_start", "main", "framed", "framed", "leaf")


@pytest.mark.slow
def test_arm64_signal_frame(tmp_path: Path) -> None:
    stack = arm64_stack(tmp_path, "", "signal")
    assert stack[0] == "_start" and stack[-4:] == ("handler", "framed", "framed", "leaf")
    assert stack[-8:-5] == ("main", "raise", "__pthread_kill_implementation")


def test_arm64_link_register_counts_only_in_a_leaf(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", compiler=FOR_ARM64)
    recording = RecordingWithRegisters(LINK_REGISTER)
    shift = load(recording, app)
    leaf, outer, main = (shift + address_of(app, name) + 32 for name in ("leaf", "outer", "main"))
    recording.add(leaf, [leaf, main], [outer | 0x2A << 48])
    recording.add(outer, [outer, main], [outer])
    found = stacks(recording.write(tmp_path / "perf.data"))
    assert set(found) == {("main", "outer", "leaf"), ("main", "outer")}


@on_x86_64
def test_stub_without_rules(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-fuse-ld=lld")
    sp_and_ip = 0x180
    recording = RecordingWithRegisters(sp_and_ip, HOST)
    shift = load(recording, app)
    stub = shift + int(re.findall(r"(\w+) <getpid@plt>:", tool("objdump", "-d", app))[0], 16)
    stack = struct.pack("<Q", shift + address_of(app, "outer") + 32)
    recording.add(stub, [], [0x7FFF0000, stub], stack)
    assert set(stacks(recording.write(tmp_path / "perf.data"))) == {("outer", "getpid@plt")}
