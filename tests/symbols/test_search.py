"""Where binaries and debug files are found, and which are refused."""

import os
import resource
import shutil
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import Recording
from tests.harness import notices, perf_record, report, rows
from tests.symbols.support import (
    BASE,
    CLOCK,
    HOST,
    PAGE,
    UNKNOWN,
    address_of,
    build,
    build_id,
    load,
    names,
    sample,
    tool,
    write_samples,
)


@pytest.fixture
def app(tmp_path: Path) -> Path:
    return build(tmp_path / "app", "calls.c", "-g")


@pytest.fixture
def data(app: Path) -> Path:
    return sample(app, [address_of(app, "leaf")])


def move(file: Path, to: Path) -> Path:
    to.parent.mkdir(parents=True, exist_ok=True)
    return file.rename(to)


def id_link(binary: Path) -> str:
    digits = build_id(binary).hex()
    return f".build-id/{digits[:2]}/{digits[2:]}"


def split_debug(binary: Path, name: str = "symbols.dbg") -> Path:
    debug = binary.with_name(name)
    tool("objcopy", "--only-keep-debug", binary, debug)
    tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", binary)
    return debug


def by_address(app: Path) -> list[str]:
    """What a sample in `leaf` will be called once `app` is stripped."""
    return [f"app+{address_of(app, 'leaf'):#x}"]


def test_another_build_is_refused(app: Path, data: Path) -> None:
    build(app, "calls.c", "-O1")
    assert names(data) == [UNKNOWN]
    assert "build-id-mismatch" in notices(report(data))


@pytest.mark.parametrize("entry", ["", "/elf"], ids=["old", "new"])
def test_cache_layouts(tmp_path: Path, app: Path, data: Path, entry: str) -> None:
    cache = tmp_path / ".debug"
    move(app, cache / (id_link(app) + entry))
    build(app, "calls.c", "-O1")
    assert names(data, "--buildid-dir", cache) == ["leaf"]
    assert names(data, env={**os.environ, "PERF_BUILDID_DIR": str(cache)}) == ["leaf"]
    assert names(data, env={**os.environ, "HOME": str(tmp_path)}) == ["leaf"]


def test_cache_that_perf_made_for_a_short_id(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-Wl,--build-id=md5")
    data = perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", app, 30_000_000)
    tool("perf", "--buildid-dir", tmp_path / "cache", "buildid-cache", "--add", app)
    app.unlink()
    assert "leaf" in rows(report(data, "--buildid-dir", tmp_path / "cache"))


@pytest.mark.parametrize("place", ["{folder}", "{folder}/.debug", "root/usr/lib/debug{folder}"])
def test_debug_link(tmp_path: Path, app: Path, data: Path, place: str) -> None:
    (tmp_path / "root").mkdir()
    debug = split_debug(app)
    move(debug, tmp_path / place.format(folder=tmp_path) / debug.name)
    move(app, tmp_path / "cache" / id_link(app) / "elf")
    options = ["--symfs", tmp_path / "root", "--buildid-dir", tmp_path / "cache"]
    assert names(data, *options) == ["leaf"]


def test_debug_link_is_checked_without_a_build_id(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-Wl,--build-id=none")
    data = sample(app, [address_of(app, "leaf")])
    expected = by_address(app)
    debug = split_debug(app)
    assert names(data) == ["leaf"]
    debug.write_bytes(debug.read_bytes().replace(b"leaf", b"loaf"))
    assert names(data) == expected


def test_debug_file_by_id_serves_even_alone(tmp_path: Path, app: Path, data: Path) -> None:
    expected = by_address(app)
    move(split_debug(app), tmp_path / "root/usr/lib/debug" / (id_link(app) + ".debug"))
    assert names(data) == expected
    assert names(data, "--symfs", tmp_path / "root") == ["leaf"]
    app.unlink()
    assert names(data, "--symfs", tmp_path / "root") == ["leaf"]


def test_mini_debug_info(tmp_path: Path) -> None:
    app = build(tmp_path / "app", "calls.c", "-rdynamic")
    data = sample(app, [address_of(app, "leaf"), address_of(app, "outer") + 1])
    mini = tmp_path / "mini"
    tool("objcopy", "--only-keep-debug", app, mini)
    tool("objcopy", "-S", "-K", "leaf", "-K", "frame_dummy", mini)
    tool("xz", mini)
    tool("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={mini}.xz", app)
    assert names(data) == ["leaf", "outer"]


def test_deleted_file_needs_its_build_id(app: Path) -> None:
    leaf = [address_of(app, "leaf")]
    assert names(sample(app, leaf, path=f"{app} (deleted)")) == ["leaf"]
    assert names(sample(app, leaf, path=f"{app} (deleted)", identify=False)) == [UNKNOWN]


def real_looking(app: Path, arch: str | None) -> Path:
    recording = Recording(CLOCK, replace(HOST, arch=arch))
    shift = load(recording, app, identify=False)
    recording.mmap("[vdso]", 2 * BASE, 2 * PAGE)
    return write_samples(recording, app.parent, [shift + address_of(app, "leaf")])


def test_without_build_ids_the_file_must_fit(tmp_path: Path, app: Path) -> None:
    assert names(real_looking(app, "s390x")) == [UNKNOWN]
    data = real_looking(app, HOST.arch)
    assert names(data) == ["leaf"]
    (tmp_path / "more.s").write_text(".text\n.skip 70000\n")
    build(app, "calls.c", tmp_path / "more.s")
    assert names(data) == [UNKNOWN]


@pytest.mark.parametrize("flags", ["", "-static", "-Wl,-z,noseparate-code", "-fuse-ld=lld"])
def test_real_mappings_fit(tmp_path: Path, flags: str) -> None:
    app = build(tmp_path / "app", "calls.c", *flags.split())
    data = perf_record(tmp_path / "perf.data", "-B", "-e", "cpu-clock:u", app, 30_000_000)
    parsed = report(data)
    assert "leaf" in rows(parsed) and "build-id-mismatch" not in notices(parsed)


def test_system_library_of_another_machine_is_refused(tmp_path: Path) -> None:
    libc = Path(tool("gcc", "-print-file-name=libc.so.6").strip()).resolve()
    listed = tool("nm", "-D", libc).splitlines()
    start = next(int(line.split()[0], 16) for line in listed if " qsort@" in line)
    for release, expected in [(HOST.kernel_release, "qsort"), ("2.6.32", UNKNOWN)]:
        recording = Recording(CLOCK, replace(HOST, kernel_release=release))
        data = write_samples(recording, tmp_path, [load(recording, libc, identify=False) + start])
        assert names(data) == [expected]
        assert names(data, "--symfs", "/") == ["qsort"]


@pytest.mark.parametrize("kind", ["fifo", "folder", "device", "empty", "cut short"])
def test_paths_that_name_no_binary(app: Path, data: Path, kind: str) -> None:
    contents = app.read_bytes()
    app.unlink()
    {
        "fifo": lambda: os.mkfifo(app),
        "folder": app.mkdir,
        "device": lambda: app.symlink_to("/dev/zero"),
        "empty": app.touch,
        "cut short": lambda: app.write_bytes(contents[:5000]),
    }[kind]()
    assert names(data, "--inline", timeout=60) == [UNKNOWN]


def test_debuginfod_is_never_asked(app: Path, data: Path) -> None:
    expected = by_address(app)
    split_debug(app).unlink()
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        assert names(data, "--inline", env={**os.environ, "DEBUGINFOD_URLS": url}) == expected
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_more_binaries_than_descriptors(tmp_path: Path) -> None:
    recording = Recording(CLOCK, HOST)
    first = write_binary(tmp_path / "first", ["f"], start=BASE)
    for i in range(2000):
        recording.mmap(shutil.copy(first.path, tmp_path / f"{i}.so"), first.start, first.length)
        recording.sample(first.addresses["f"])
    parsed = report(
        recording.write(tmp_path / "perf.data"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    assert [row["name"] for row in parsed["cores"][0]["rows"]] == ["f"] * 2000


def test_vdso_is_the_recorded_kernels(tmp_path: Path) -> None:
    vdso = write_binary(tmp_path / "vdso", ["__vdso_made_up"], start=BASE)
    recording = Recording(CLOCK, HOST)
    recording.mmap("[vdso]", vdso.start, vdso.length, build_id=vdso.build_id)
    data = write_samples(recording, tmp_path, [vdso.addresses["__vdso_made_up"]])
    assert names(data) == [UNKNOWN]
    move(vdso.path, tmp_path / "cache" / id_link(vdso.path) / "vdso")
    assert names(data, "--buildid-dir", tmp_path / "cache") == ["__vdso_made_up"]


def test_vdso_of_this_kernel(tmp_path: Path) -> None:
    source = "#include <time.h>\nint main() { for (int i = 0; i < 3e6; i++) clock_getres(0, 0); }"
    (tmp_path / "clock.c").write_text(source)
    app = build(tmp_path / "app", tmp_path / "clock.c")
    data = perf_record(tmp_path / "perf.data", "-e", "cpu-clock:u", "-c", 50_000, app)
    parsed = report(data, "--buildid-dir", tmp_path)
    in_vdso = [row["name"] for row in parsed["cores"][0]["rows"] if row["dso"] == "[vdso]"]
    assert any(name.endswith("clock_getres") for name in in_vdso)
