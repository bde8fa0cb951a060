"""The kernel and its modules: relocated, moved, hidden, or not the recorded ones."""

import gzip
import lzma
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures.perfdata import Machine, Recording
from tests.harness import notices, perf_record, report, tdreport
from tests.symbols.support import (
    CLOCK,
    FOR_ARM64,
    HOST,
    UNKNOWN,
    address_of,
    build,
    build_id,
    names,
    on_x86_64,
    rows_in_order,
    sample,
    tool,
    write_samples,
)

KERNEL = "[kernel.kallsyms]"
TEXT = 0xFFFFFFFF9A000000
MODULE = 0xFFFFFFFFC0200000
ID = bytes(range(1, 21))
TABLE = """\
0000000000000000 A fixed_percpu_data
ffffffff81000000 T _text
ffffffff81000100 T __ia32_sys_getpid
ffffffff81000100 T __x64_sys_getpid
ffffffff81000200 t show
ffffffff81000300 t show
ffffffff81000380 T show
ffffffff81000400 t copy.isra.0
ffffffff81000500 T _etext
ffffffff81000600 D jiffies
ffffffffc0500040 t nat_out\t[nf_nat]
ffffffffc0500000 t nat_in\t[nf_nat]
ffffffffc0501000 d nat_table\t[nf_nat]
"""
OFFSETS = [0x110, 0x210, 0x310, 0x390, 0x410, 0x510, 0x610]
NAMES = ["__x64_sys_getpid", "show", "show", "show", "copy", UNKNOWN, UNKNOWN]


class KernelRecording(Recording):
    """`text` is where the kernel was loaded, or 0 if that was hidden."""

    def __init__(self, text: int = TEXT, identity: bytes = ID, machine: Machine = Machine()):
        super().__init__(CLOCK, machine)
        if text:
            self.mmap(f"{KERNEL}_text", text, 0x500, text, pid=-1)
        if identity:
            self._build_ids[KERNEL] = self._build_id_record(KERNEL, identity, mode=1)


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def data(tmp_path: Path) -> Path:
    return write_samples(KernelRecording(), tmp_path, [TEXT + offset for offset in OFFSETS])


@pytest.mark.parametrize("mark", ["llvm", "lto_priv"])
def test_namesakes_of_a_link_time_optimised_kernel(tmp_path: Path, mark: str) -> None:
    symbols = ["f", f"f.{mark}.1", f"f.{mark}.12", f"f.{mark}.12.cold"]
    lines = [f"{TEXT + 0x100 * i:x} t {name}\n" for i, name in enumerate(["_text", *symbols])]
    addresses = [TEXT + 0x110 + 0x100 * i for i in range(4) for _ in range(2**i)]
    data = write_samples(KernelRecording(), tmp_path, addresses)
    parsed = report(data, "--kallsyms", write(tmp_path / "kallsyms", "".join(lines)))
    found = parsed["cores"][0]["rows"]
    assert [row["samples"] for row in found] == [12, 2, 1]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", " \r\n"),
        "".join(sorted(TABLE.splitlines(True)[2:])) + TABLE,
    ],
    ids=["plain", "windows", "unsorted"],
)
def test_table_from_another_boot(tmp_path: Path, data: Path, text: str) -> None:
    found = rows_in_order(data, "--kallsyms", write(tmp_path / "kallsyms", text))
    assert [row["name"] for row in found] == NAMES
    assert [row["samples"] for row in found[1:4]] == [1, 1, 1]


@pytest.mark.parametrize("entry", ["", "/kallsyms"], ids=["old", "new"])
def test_cached_table(tmp_path: Path, data: Path, entry: str) -> None:
    cached = write(tmp_path / KERNEL / (ID.hex() + entry), TABLE)
    assert names(data, "--buildid-dir", tmp_path) == NAMES
    cached.write_text("".join("0" * 16 + line[16:] for line in TABLE.splitlines(True)))
    assert set(names(data, "--buildid-dir", tmp_path)) == {UNKNOWN}


def test_hidden_addresses_need_a_table_of_that_boot(tmp_path: Path) -> None:
    recording = KernelRecording(text=0)
    data = write_samples(recording, tmp_path, [0xFFFFFFFF81000110])
    table = write(tmp_path / KERNEL / ID.hex(), TABLE)
    assert names(data, "--buildid-dir", tmp_path) == [UNKNOWN]
    assert names(data, "--kallsyms", table) == ["__x64_sys_getpid"]


def running_table() -> dict[str, int]:
    lines = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    table = {words[2]: int(words[0], 16) for words in lines}
    if not table.get("_text"):
        pytest.skip("kallsyms hides its addresses")
    return table


@pytest.mark.parametrize(
    "identity, release, moved, expected",
    [
        (b"", HOST.kernel_release, 0, "schedule"),
        (ID, HOST.kernel_release, 0, UNKNOWN),
        (b"", "2.6.32", 0, UNKNOWN),
        (b"", None, 0, UNKNOWN),
        (b"", HOST.kernel_release, 0x200000, UNKNOWN),
    ],
)
def test_running_kernel_must_be_the_recorded_one(
    tmp_path: Path, identity: bytes, release: str | None, moved: int, expected: str
) -> None:
    table = running_table()
    recording = KernelRecording(
        table["_text"] + moved, identity, replace(HOST, kernel_release=release)
    )
    assert names(write_samples(recording, tmp_path, [table["schedule"] + moved])) == [expected]


def test_real_recording_agrees_with_perf(tmp_path: Path) -> None:
    running_table()
    copy = ["dd", "if=/dev/zero", "of=/dev/null", "bs=512", "count=200000"]
    data = perf_record(tmp_path / "perf.data", "-e", "cpu-clock", *copy)
    lines = tool("perf", "script", "-i", data, "-F", "ip,sym,dso").splitlines()
    by_perf = {line.split()[1].split(".")[0] for line in lines if "[kernel." in line}
    rows = report(data)["cores"][0]["rows"]
    assert {row["name"] for row in rows if row["dso"] == KERNEL} == by_perf


@on_x86_64
def test_vmlinux(tmp_path: Path) -> None:
    layout = (
        "-Wl,-Ttext-segment=0xffffffff81000000,--defsym=_text=outer,--unresolved-symbols=ignore-all"
    )
    flags = ["calls.c", "-g", "-static", "-nostdlib", "-fno-pie", "-mcmodel=kernel", layout]
    image = build(tmp_path / "vmlinux", *flags)
    leaf = TEXT + address_of(image, "leaf") - address_of(image, "outer")
    data = write_samples(KernelRecording(identity=build_id(image)), tmp_path, [leaf])
    assert names(data, "--vmlinux", image) == ["leaf"]
    assert "calls.c:" in names(data, "--vmlinux", image, "--raw", "--by", "line")[0]
    build(image, *flags, "-O1")
    assert names(data, "--vmlinux", image) == [UNKNOWN]
    assert "build-id-mismatch" in notices(report(data, "--vmlinux", image))


def test_module_that_has_moved(tmp_path: Path) -> None:
    recording = KernelRecording()
    recording.mmap("/lib/modules/0/nf-nat.ko.xz", MODULE, 0x3000, pid=-1)
    data = write_samples(recording, tmp_path, [MODULE + 8, MODULE + 0x48, MODULE + 0x1008])
    found = rows_in_order(data, "--kallsyms", write(tmp_path / "kallsyms", TABLE))
    assert [row["name"] for row in found] == ["nat_in", "nat_out", UNKNOWN]
    assert found[0]["dso"] == "[nf_nat]"


@pytest.mark.parametrize("suffix", ["", ".xz", ".gz", ".zst"])
def test_module_file(tmp_path: Path, suffix: str) -> None:
    text = "".join(
        f'.section {section},"ax"\n.balign 32\n.type {name},%function\n{name}: .skip 20\n'
        for section, name in [(".text", "run"), (".init.text", "start"), (".text.unlikely", "rare")]
    )
    plain = build(tmp_path / "a.ko", "-r", "-nostdlib", write(tmp_path / "a.s", text))
    module = tmp_path / f"a.ko{suffix}"
    if suffix == ".zst":
        tool("zstd", "-q", plain)
    elif suffix:
        module.write_bytes((lzma if suffix == ".xz" else gzip).compress(plain.read_bytes()))
    recording = KernelRecording()
    recording.mmap(module, MODULE, 0x1000, build_id=build_id(plain), pid=-1)
    data = write_samples(recording, tmp_path, [MODULE + 4, MODULE + 36, MODULE + 68])
    assert names(data) == ["run", "rare", UNKNOWN]


@pytest.mark.parametrize("compiler, flag", [("gcc", "-gz"), (FOR_ARM64, "-gdwarf-4")])
def test_module_lines_are_those_of_the_linked_code(
    tmp_path: Path, compiler: str, flag: str
) -> None:
    flags = ["calls.c", "-g", flag, "-ffunction-sections"]
    app = build(tmp_path / "app", *flags, compiler=compiler)
    module = build(tmp_path / "a.ko", *flags, "-r", "-nostdlib", compiler=compiler)
    offsets = range(0, 64, 4)
    linked = sample(app, [address_of(app, "outer") + offset for offset in offsets])
    expected = names(linked, "--raw", "--by", "line"), names(linked, "--inline")
    assert "calls.c:14" in expected[0] and "inner" in expected[1]

    recording = KernelRecording()
    recording.mmap(module, MODULE, 0x1000, build_id=build_id(module), pid=-1)
    start = MODULE + address_of(app, "outer") - address_of(app, "leaf")
    data = write_samples(recording, tmp_path, [start + offset for offset in offsets])
    assert (names(data, "--raw", "--by", "line"), names(data, "--inline")) == expected


def test_options_that_name_the_wrong_file(tmp_path: Path, data: Path) -> None:
    packed = write(tmp_path / "packed", "MZ")
    assert "not an ELF file" in tdreport(data, "--vmlinux", packed, status=1).stderr
    assert "not a directory" in tdreport(data, "--buildid-dir", packed, status=1).stderr
    assert "No such file" in tdreport(data, "--kallsyms", tmp_path / "none", status=1).stderr


@pytest.mark.parametrize("grown, expected", [(0, "schedule"), (64, UNKNOWN)])
def test_rebuilt_kernel_of_the_same_release(tmp_path: Path, grown: int, expected: str) -> None:
    table = running_table()
    recording = Recording(CLOCK, HOST)
    text = table["_text"]
    recording.mmap(f"{KERNEL}_text", text, table["_etext"] - text + grown, text, pid=-1)
    assert names(write_samples(recording, tmp_path, [table["schedule"]])) == [expected]
