"""Events, groups, PMUs and the machine, from full headers and from bare ones."""

import shlex
from pathlib import Path

import pytest

from tests.harness import Json
from tests.reader.reading import column, saved, summary
from tests.reader.writer import Attr, Writer

HARDWARE, SOFTWARE, CACHE, RAW = 0, 1, 3, 4


def numbered(*attrs: Attr) -> Writer:
    for number, attr in enumerate(attrs):
        attr.ids = [number + 1]
    return Writer(list(attrs))


def described(folder: Path, writer: Writer, *records: bytes) -> Json:
    return summary(saved(folder, writer.file(*records, writer.round())))


def events(folder: Path, writer: Writer, *keys: str) -> list[tuple]:
    return [tuple(event[key] for key in keys) for event in described(folder, writer)["events"]]


def test_names_come_from_encodings(tmp_path: Path) -> None:
    writer = numbered(
        Attr(HARDWARE, 7),
        Attr(SOFTWARE, 2, flags="disabled exclude_kernel"),
        Attr(CACHE, 0x10002),
        Attr(RAW, 0x8000),
        Attr(2, 55),
        Attr(14, 0x180),
    )
    writer.features[6] = writer.string("x86_64")
    assert events(tmp_path, writer, "name", "kind", "pmu") == [
        ("stalled-cycles-frontend", "hardware", "cpu"),
        ("page-faults:u", "software", "software"),
        ("LLC-load-misses", "cache", "cpu"),
        ("raw 0x8000", "core", "cpu"),
        ("tracepoint/config=0x37/", "tracepoint", "tracepoint"),
        ("type14/config=0x180/", "other_pmu", None),
    ]


def test_an_update_renames_an_event(tmp_path: Path) -> None:
    writer = numbered(Attr(), Attr())
    update = writer.record(78, writer.words(2, 2) + b"renamed\0")
    parsed = summary(saved(tmp_path, writer.pipe(writer.comm("app"), update, writer.sample())))
    assert column(parsed["events"], "name") == ["cycles", "renamed"]


@pytest.mark.parametrize("mapped", [True, False])
def test_arm_events_share_one_core(tmp_path: Path, mapped: bool) -> None:
    writer = numbered(Attr(8, 0x11), Attr(RAW, 0x08), Attr(HARDWARE, 0), Attr(9, 1))
    writer.features[9] = writer.string("0x00000000410fd490")
    if mapped:
        writer.name_pmus(armv8_pmuv3_0=8, arm_cmn_0=9, software=1)
    core = "armv8_pmuv3_0" if mapped else "cpu"
    assert events(tmp_path, writer, "kind", "pmu") == [
        ("core", core),
        ("core", core),
        ("hardware", core),
        ("other_pmu", "arm_cmn_0" if mapped else None),
    ]


def test_a_raw_event_takes_the_core_of_its_group(tmp_path: Path) -> None:
    writer = numbered(Attr(8), Attr(RAW), Attr(9), Attr(RAW))
    writer.name_pmus(armv8_cortex_a53=8, armv8_cortex_a72=9)
    writer.list_groups((0, 2), (2, 2))
    assert (
        events(tmp_path, writer, "pmu") == [("armv8_cortex_a53",)] * 2 + [("armv8_cortex_a72",)] * 2
    )


@pytest.mark.parametrize("evidence", ["mappings", "names", "encodings"])
def test_hybrid_cores(tmp_path: Path, evidence: str) -> None:
    generic = Attr(HARDWARE, 10 << 32 | 1) if evidence != "names" else Attr(10, 1)
    writer = numbered(Attr(HARDWARE, 4 << 32), Attr(RAW, 0x400), Attr(10, 0x71), generic)
    writer.features[9] = writer.string("GenuineIntel,6,151,2")
    if evidence == "mappings":
        writer.name_pmus(cpu_core=4, cpu_atom=10)
    if evidence == "names":
        writer.name_events("cycles", "slots", "cpu_atom/topdown_fe_bound.all/", "r1")
    assert events(tmp_path, writer, "pmu", "config") == [
        ("cpu_core", 0),
        ("cpu_core", 0x400),
        ("cpu_atom", 0x71),
        ("cpu_atom", 1),
    ]


def member(kind: int, config: int, period: int = 0, flags: str = "") -> Attr:
    return Attr(kind, config, period, "id read", "group id", flags)


def test_groups_are_found_from_the_attrs(tmp_path: Path) -> None:
    writer = numbered(
        *(member(RAW, 0x400), member(HARDWARE, 0, 1000), member(RAW, 0x8000)),
        *(member(RAW, 0x400), member(HARDWARE, 0, 1000)),
        *(member(HARDWARE, 0, 1000, "disabled"), member(RAW, 1), member(SOFTWARE, 3, 1)),
        Attr(SOFTWARE, 9, fields="id", flags=""),
        Attr(fields="id read"),
    )
    assert events(tmp_path, writer, "group", "method") == (
        [(0, "leader")] * 3
        + [(3, "leader")] * 2
        + [(5, "leader")] * 3
        + [(8, "events"), (9, "leader")]
    )


def test_groups_whose_members_all_have_periods_are_found_from_readings(tmp_path: Path) -> None:
    writer = numbered(*(member(RAW, config, 1000) for config in range(5)))
    first = writer.sample(0, values=[(1, 10), (2, 20)])
    second = writer.sample(3, values=[(3, 30), (4, 40), (5, 50)])
    parsed = described(tmp_path, writer, *[first] * 100, second)
    assert column(parsed["events"], "group") == [0, 0, 2, 2, 2]
    assert parsed["totals"] == [10, 20, 30, 40, 50]


def test_a_group_is_not_a_series_unless_all_its_samples_read_it(tmp_path: Path) -> None:
    writer = numbered(Attr(fields="id"), member(RAW, 1, 500))
    writer.list_groups((0, 2))
    parsed = described(
        tmp_path, writer, writer.sample(0), writer.sample(1, values=[(1, 7), (2, 9)])
    )
    assert column(parsed["events"], "method") == ["events", "events"]
    assert parsed["totals"] == [1000, 500]


def test_the_machine(tmp_path: Path) -> None:
    w = Writer()
    w.features[5] = w.string("simulated 1")
    w.features[7] = w.pack("II", 8, 4)
    w.features[9] = w.string("AuthenticAMD,25,17,10")
    w.features[31] = w.pack("II", 1, 2) + b"".join(
        map(w.string, ["bus_width", "0x20", "slots", "0x00000008", "armv8_pmuv3_0"])
    )
    for cores, smt in (("0", "1"), 1), (("0", "1,5"), 2), (("0-1",), 2), ((), 0):
        w.features[13] = w.strings("0-7") + w.strings(*cores)
        parsed = described(tmp_path, w)
        assert parsed == parsed | {"cpuid": "AuthenticAMD-25-11-A", "cpus": 4, "slots": 8}
        assert (parsed["smt"], parsed["simulated"]) == (smt, True)


@pytest.mark.parametrize(
    "command, system_wide, workload",
    [
        ("perf record -ge cycles -o -a ./app -a -- x", False, "./app -a -- x"),
        ("perf record -gaF99 sleep 1", True, "sleep 1"),
        ("perf --no-pager record --cpu=0 --call-graph dwarf -z app", True, "app"),
        ("perf record --call dwarf --switch-output --stat app", False, "app"),
        ("perf record -a -p 12 -- sleep 1", False, "sleep 1"),
        ("perf record -Iax --all-cpus", True, None),
        ("perf stat -I 100 record -o f -x , -a app", True, "app"),
        ("simpleperf record -f 99 --cpu 0 --duration 1 app", False, "app"),
        ("perf record -e", False, None),
        ("perf record --off-cpu -a app", True, "app"),
        ("perf record --off-cpu-thresh 9 --off-cpu app", False, "app"),
        ("perf mem record -t load -a -p app", True, "app"),
        ("perf c2c record -u -l 50 -a app", True, "app"),
        ("perf c2c record -k -- -k 1 -a -- app", True, "app"),
    ],
)
def test_the_command_line(
    tmp_path: Path, command: str, system_wide: bool, workload: str | None
) -> None:
    writer = Writer()
    writer.features[11] = writer.strings(*shlex.split(command))
    parsed = described(tmp_path, writer)
    assert parsed["system_wide"] == system_wide
    assert parsed["workload"] == (workload and workload.split())


@pytest.mark.parametrize("command", ["", "perf sched record app"])
@pytest.mark.parametrize("thread, system_wide", [(-1, True), (77, False)])
def test_records_show_a_system_wide_recording(
    tmp_path: Path, command: str, thread: int, system_wide: bool
) -> None:
    writer = Writer()
    writer.features[11] = writer.strings(*command.split())
    thread_map = writer.record(73, writer.words(1, thread) + bytes(16))
    id_index = writer.record(69, writer.words(1, 1, 0, 0, thread))
    for record in thread_map, id_index:
        assert described(tmp_path, writer, record)["system_wide"] == system_wide
