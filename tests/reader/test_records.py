"""Sample fields, counter values, call chains and the records beside samples."""

import random
from pathlib import Path

import pytest

from tests.reader import writer as perf
from tests.reader.reading import column, read, refusal, samples, saved, summary
from tests.reader.writer import KERNEL, USER, USER_DEFERRED, Attr, Writer, padded

both_orders = pytest.mark.parametrize("order", "<>")


def random_event(rng: random.Random, number: int) -> Attr:
    fields = [name for name in perf.FIELDS if name == "identifier" or rng.random() < 0.6]
    formats = [name for name in perf.READ_FORMATS if rng.random() < 0.5]
    branches = rng.choice([0, perf.BRANCH_HW_INDEX]) | rng.choice([0, perf.BRANCH_COUNTERS])
    options = {"branches": branches, "regs": 0b10110, "ids": [100 + number]}
    return Attr(fields=" ".join(fields), read=" ".join(formats), **options)


@both_orders
def test_random_sets_of_fields(tmp_path: Path, order: str) -> None:
    rng = random.Random(1)
    writer = Writer([random_event(rng, number) for number in range(400)], order=order)
    given = {"ip": 0x1234, "time": 5, "cpu": 7, "period": 42, "chain": [USER, 8, 9]}
    given |= {"regs": [1, 2, 3], "stack": b"01234567"}
    records = [writer.sample(i, values=[(100 + i, 77)], **given) for i in range(400)]
    found = {s["event"]: s for s in samples(read(saved(tmp_path, writer.file(*records))))}
    for event, attr in enumerate(writer.attrs):
        for key, name, present, absent in [
            ("ip", "ip", 0x1234, 0),
            ("tid", "tid", 11, -1),
            ("time", "time", 5, -1),
            ("cpu", "cpu", 7, -1),
            ("period", "period", 42, 1000),
            ("readings", "read", [[event, 77, event]], []),
            ("lost", "read", 3 * ("lost" in attr.read), 0),
            ("chain", "callchain", [USER, 8, 9], []),
            ("regs", "regs_user", [1, 2, 3], []),
            ("stack", "stack_user", b"01234567".hex(), ""),
        ]:
            assert found[event][key] == (present if attr.has(name) else absent), (key, attr)


def group(fields: str, formats: str, flags: str = "sample_id_all", ids: bool = True) -> Writer:
    return Writer(
        [
            Attr(0, i, 0 if i else 1000, fields, formats, flags, ids=[i + 1, i + 11] if ids else [])
            for i in range(2)
        ]
    )


@pytest.mark.parametrize(
    "fields, formats, ids",
    [
        ("id read", "group id", True),
        ("id read", "group id", False),
        ("id read", "group enabled running lost", True),
        ("read", "group id", True),
        ("cpu read", "group", False),
        ("tid read", "group", False),
    ],
)
def test_counters_are_told_apart_with_or_without_ids(
    tmp_path: Path, fields: str, formats: str, ids: bool
) -> None:
    writer = group(fields, formats, ids=ids)
    records = [
        writer.sample(id=1 + at, cpu=at, tid=at, values=[(1 + at, n * scale), (2 + at, n)])
        for n in range(1, 4)
        for at, scale in ((0, 1000), (10, 10))
    ]
    parsed = read(saved(tmp_path, writer.file(*records)))
    assert column(parsed["events"], "method") == ["leader", "leader"]
    assert len({reading[2] for s in samples(parsed) for reading in s["readings"]}) == 4
    assert parsed["totals"] == [3030, 6]


def test_inherited_readings_are_per_thread(tmp_path: Path) -> None:
    for flags, expected in ("inherit", True), ("", False):
        writer = group("id tid read", "group id enabled running", flags)
        content = writer.file(writer.sample(values=[(1, 5), (2, 6)]))
        (sample,) = samples(read(saved(tmp_path, content)))
        assert (sample["per_thread"], sample["times"]) == (expected, [900, 800])


def test_readings_must_fit_their_group(tmp_path: Path) -> None:
    writer = group("id read", "group id")
    writer.attrs.append(Attr(fields="id", ids=[3]))
    good = writer.sample(values=[(1, 0), (2, 0)])
    for values, cause in ([(1, 0), (3, 0)], "not in its group"), ([(1, 0)] * 3, "3 values"):
        assert cause in refusal(saved(tmp_path, writer.file(good, writer.sample(values=values))))


def test_samples_that_cannot_be_told_apart_are_refused(tmp_path: Path) -> None:
    writer = Writer([Attr(fields="ip"), Attr(fields="ip", ids=[2])])
    assert "no ids" in refusal(saved(tmp_path, writer.file(writer.sample())))


def test_frequencies_without_periods_cannot_be_compared(tmp_path: Path) -> None:
    attrs = [Attr(fields="id", flags="freq", ids=[i]) for i in (1, 2)]
    alone, both = Writer(attrs[:1]), Writer(attrs)
    assert summary(saved(tmp_path, alone.file(alone.sample())))["totals"] == [1000]  # as in perf
    assert "--no-period" in refusal(saved(tmp_path, both.file(both.sample())))


def test_simpleperf_adds_ids_and_names(tmp_path: Path) -> None:
    writer = Writer([Attr(), Attr(config=1, ids=[2])])
    writer.features[129] = b"event_type_info\0cpu-cycles,0,0\ninstructions:u,0,1\0"
    late = writer.record(32774, writer.words(1, 1, 55))
    parsed = summary(saved(tmp_path, writer.file(writer.sample(), late, writer.sample(1, id=55))))
    assert column(parsed["events"], "name") == ["cpu-cycles", "instructions:u"]
    assert parsed["totals"] == [1, 1]


def test_guest_samples_keep_their_mode(tmp_path: Path) -> None:
    writer = Writer()
    content = writer.file(*(writer.sample(mode=mode) for mode in range(8)))
    assert column(read(saved(tmp_path, content))["records"], "mode") == [0, 1, 2, 3, 4, 5, 0, 0]


@both_orders
def test_lbr_call_stacks_become_call_chains(tmp_path: Path, order: str) -> None:
    options = perf.BRANCH_CALL_STACK | perf.BRANCH_HW_INDEX
    writer = Writer([Attr(fields="ip callchain branch_stack", branches=options)], order=order)
    calls = [(200, 100), (300, 190)]
    content = writer.file(
        writer.sample(ip=110, chain=[USER, 110, 666], branches=calls),
        writer.sample(mode=1, ip=9, chain=[KERNEL, 9, 8, USER, 120], branches=calls),
        writer.sample(mode=1, ip=9, chain=[KERNEL, 9], branches=calls),
        writer.sample(ip=110, chain=[USER, 110], branches=[]),
        writer.record(perf.SAMPLE, writer.words(110, 2, USER, 110, 0), 2),  # no index either
    )
    assert column(read(saved(tmp_path, content))["records"], "chain") == [
        [USER, 110, 201, 301],
        [KERNEL, 9, 8, USER, 120, 201, 301],
        [KERNEL, 9],
        [USER, 110],
        [USER, 110],
    ]


@both_orders
def test_deferred_call_chains_are_joined_in_order(tmp_path: Path, order: str) -> None:
    writer = Writer([Attr(fields="ip tid time callchain")], order=order)

    def waiting(time: int, tid: int, cookie: int) -> bytes:
        return writer.sample(time=time, tid=tid, chain=[KERNEL, time, USER_DEFERRED, cookie])

    def deferred(time: int, tid: int, cookie: int, *chain: int) -> bytes:
        return writer.sideband(22, writer.words(cookie, len(chain), *chain), time=time, tid=tid)

    content = writer.file(
        waiting(1, 50, 7),
        waiting(2, 60, 8),
        writer.sample(time=3, tid=70, chain=[USER, 3]),
        waiting(4, 50, 7),
        deferred(5, 60, 8, 600, 601),
        deferred(6, 50, 7, 500),
        waiting(7, 50, 7),  # after its chain, before the thread is back in user code
        waiting(8, 60, 9),  # its chain is lost
        deferred(9, 60, 10, 666),
        waiting(10, 80, 11),  # the recording ends first
    )
    assert column(read(saved(tmp_path, content))["records"], "chain") == [
        [KERNEL, 1, USER, 500],
        [KERNEL, 2, USER, 600, 601],
        [USER, 3],
        [KERNEL, 4, USER, 500],
        [KERNEL, 7, USER, 500],
        [KERNEL, 8],
        [KERNEL, 10],
    ]


@both_orders
def test_the_records_beside_samples(tmp_path: Path, order: str) -> None:
    w = Writer([Attr(fields="identifier tid time cpu", ids=[5, 6])], order=order)
    mapping = w.pack("ii", 20, 21) + w.words(0x1000, 0x200, 0x30)
    identity = b"\x03\0\0\0" + b"\xab" * 20
    task = w.pack("iiii", 20, 10, 21, 11) + w.words(0)
    cases = [
        (perf.MMAP, 0, mapping + padded("/a"), {"range": [0x1000, 0x200, 0x30], "pid": 20}),
        (perf.MMAP, 1 << 13, mapping + padded("/a"), {"path": "/a", "executable": False}),
        (
            perf.MMAP2,
            1 << 14,
            mapping + identity + w.pack("II", 5, 2) + padded("/b"),
            {"id": "ababab", "executable": True},
        ),
        (
            perf.MMAP2,
            0,
            mapping + identity + w.pack("II", 1, 2) + padded("/b"),
            {"id": "", "executable": False},
        ),
        (perf.COMM, 1 << 13, w.pack("ii", 20, 21) + padded("sh"), {"name": "sh", "exec": True}),
        (perf.FORK, 1 << 13, task, {"tid": 21, "parent": [10, 11], "synthesized": True}),
        (perf.EXIT, 0, task, {"type": "exit", "pid": 20}),
        (perf.LOST, 0, w.words(6, 12), {"type": "lost", "count": 12, "counter": 1}),
        (13, 0, w.words(4), {"type": "lost_samples", "count": 4, "counter": 0}),
        (perf.THROTTLE, 0, w.words(1, 6, 99), {"type": "throttle", "counter": 1}),
        (perf.UNTHROTTLE, 0, w.words(1, 77, 99), {"type": "unthrottle", "counter": -1}),
        (14, 3 << 13, b"", {"out": True, "preempted": True, "tid": 11}),
        (15, 0, w.pack("ii", 30, 31), {"out": False, "tid": 11}),
        (
            17,
            0,
            w.words(64) + w.pack("IHH", 9, 1, 1) + padded("bpf"),
            {"range": [64, 9], "name": "bpf", "removed": True},
        ),
    ]
    records = [w.sideband(kind, body, misc, time=9, cpu=2) for kind, misc, body, _ in cases]
    filtered = w.sideband(13, w.words(4), 1 << 15, time=9)
    entry = w.pack("i", -1) + b"\xcd" * 20
    w.features[2] = w.record(0, entry + b"\x02\0\0\0" + padded("/short"), 1 << 15 | 2)
    w.features[2] += w.record(0, entry + bytes(4) + padded("/full"), 1)
    short, full, *found = read(saved(tmp_path, w.file(*records, filtered)))["records"]
    assert (short["path"], short["id"], full["id"], full["mode"]) == (
        "/short",
        "cdcd",
        "cd" * 20,
        1,
    )
    assert len(found) == len(cases)
    for record, (*_, expected) in zip(found, cases):
        assert record == record | expected | {"time": 9, "cpu": 2}


def test_a_fork_without_a_time_is_perfs_own(tmp_path: Path) -> None:
    w = Writer()
    forks = [w.sideband(perf.FORK, bytes(16) + w.words(time), time=time) for time in (0, 5)]
    assert column(read(saved(tmp_path, w.file(*forks)))["records"], "synthesized") == [True, False]


def switch_format(long_size: int, states: str) -> str:
    fields = [("unsigned short common_type", 0, 2), ("char prev_comm[16]", 8, 16)]
    fields += [("pid_t prev_pid", 24, 4), ("long prev_state", 32, long_size)]
    fields += [("pid_t next_pid", 48 + long_size, 4)]
    lines = [
        f"\tfield:{name};\toffset:{at};\tsize:{size};\tsigned:1;\n" for name, at, size in fields
    ]
    flags = ", ".join(f'{{ {1 << bit:#x}, "{letter}" }}' for bit, letter in enumerate(states))
    printing = f'print fmt: "%s", __print_flags(REC->prev_state & (1/0), "|", {flags})\n'
    return f"name: sched_switch\nID: 300\nformat:\n{''.join(lines)}\n{printing}"


@pytest.mark.parametrize("order, long_size", [("<", 8), (">", 4)])
@pytest.mark.parametrize(
    "states, runnable, blocked, dead",
    [("SDTtXZPI", 0x100, 0x40, 0x10), ("SDTtZXxKWP", 0x400, 0x200, 0x40)],
)
def test_task_states_follow_the_recorded_kernel(
    tmp_path: Path, order: str, long_size: int, states: str, runnable: int, blocked: int, dead: int
) -> None:
    writer = Writer([Attr(2, 300, fields="raw")], order=order, long_size=long_size)
    writer.describe_tracepoints("sched", "name: ((\nID: 300\n", switch_format(long_size, states))
    layout = f"24xi4x{'q' if long_size == 8 else 'i'}16xi"
    records = [
        writer.sample(raw=writer.pack(layout, 5, state, 6))
        for state in (0, runnable, blocked, dead)
    ] + [writer.sample(raw=bytes(28))]
    contents = [writer.file(*records), writer.pipe(*records)]
    formats = writer.features.pop(1)
    for kind in 66, 32777:  # simpleperf's two ways
        contents += [
            writer.file(writer.record(kind, writer.pack("I", len(formats)) + formats), *records)
        ]
    for content in contents:
        parsed = read(saved(tmp_path, content))
        assert column(parsed["events"], "name") == ["sched:sched_switch"]
        assert column(parsed["records"], "switch") == [
            [5, 6, True, False],
            [5, 6, True, False],
            [5, 6, False, False],
            [5, 6, False, True],
            None,
        ]


def test_stat_records_become_scaled_differences(tmp_path: Path) -> None:
    writer = Writer([Attr(period=0, fields="identifier", ids=[i]) for i in (1, 2)])

    def total(counter: int, cpu: int, *values: int) -> bytes:
        return writer.record(
            76, writer.words(counter) + writer.pack("ii", cpu, 0) + writer.words(*values)
        )

    def interval(time: int) -> bytes:
        return writer.record(77, writer.words(0, time))

    first = [total(1, 0, 100, 10, 10), total(1, 1, 7, 10, 10), total(2, 0, 0, 10, 0), interval(50)]
    second = [total(1, 0, 130, 20, 15), total(2, 0, 8, 20, 10), interval(90)]
    parsed = read(saved(tmp_path, writer.pipe(*first, *second)))
    assert column(parsed["events"], "method") == ["counting"] * 2
    assert [(r["time"], r["event"], r["value"], r["coverage"]) for r in parsed["records"]] == [
        (50, 0, 100, 1),
        (50, 0, 7, 1),
        (90, 0, 60, 0.5),
        (90, 1, 8, 1),
    ]
    cut = summary(saved(tmp_path, writer.pipe(*first, second[0], second[1][:-1])))
    assert (cut["totals"], cut["truncated"]) == ([107, 0], True)
