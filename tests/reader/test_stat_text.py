"""The text of perf stat -x and -j, as perf writes it and as people pass it on."""

import re
from pathlib import Path

import pytest

from tests.harness import perf_record, perf_records, report, run
from tests.reader.reading import column, piped, read, refusal, saved, summary

RAW_NAME = "cpu/event=0x9c,umask=0x1/u"
ROWS = [
    ["12.50", "msec", "task-clock", "12500000", "100.00", "0.998", "CPUs utilized"],
    ["9007199254740993", "", "cycles", "6250000", "50.00", "", ""],
    ["", "", "", "", "0.25", "stalled cycles per insn"],
    ["42", "", RAW_NAME, "6250000", "50.00", "3.360", "K/sec"],
    ["<not counted>", "", "instructions", "0", "0.00", "", ""],
    ["<not supported>", "", "branches", "0", "100.00", "", ""],
]
NAMES = ["task-clock", "cycles", RAW_NAME, "instructions", "branches"]
TOTALS = [12_500_000, 9007199254740993, 42, 0, 0]


def csv(separator: str = ",", before: tuple = (), after_event: tuple = (), mark: str = ".") -> str:
    rows = [[*row[:3], *after_event, *row[3:]] for row in ROWS]
    rows = [[re.sub(r"(?<=\d)\.(?=\d)", mark, cell) for cell in row] for row in rows]
    return "".join(separator.join([*before, *row]) + "\n" for row in rows)


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    "separator", [",", ";", "\t", " ", "|", ":", "::", ", ", "@", "-", ".", "_"]
)
def test_separators_locales_and_columns(tmp_path: Path, separator: str, mark: str) -> None:
    time = "     1.000512345"
    for before, after_event in [
        ((), ()),
        ((time,), ()),
        (("CPU3",), ("0.52%",)),
        ((time, "S0-D0-C1", "2"), ()),
        (("N0", "64"), ("/jobs/7", "10.00%")),
        ((time, "my app-77"), ()),
    ]:
        parsed = read(saved(tmp_path, csv(separator, before, after_event, mark)))
        assert column(parsed["events"], "name") == NAMES, before
        assert parsed["totals"] == TOTALS, before
        assert column(parsed["records"], "coverage") == [1, 0.5, 0.5]
        assert column(parsed["records"], "time") == [1000512345 if time in before else -1] * 3
        assert column(parsed["records"], "cpu") == [3 if "CPU3" in before else -1] * 3


def test_what_names_and_running_times_imply(tmp_path: Path) -> None:
    events = summary(saved(tmp_path, csv()))["events"]
    assert column(events, "pmu") == [None, None, "cpu", None, None]
    assert column(events, "exclude_kernel") == [False, False, True, False, False]
    assert column(events, "group") == [0, 1, 1, 3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "# started on Mon Jan  1 00:00:00 2024\n\n" + csv(),
        "warning: 3 files, 2 errors\n1,2,3,4,5\n10 of 20 done\r" + csv() + "5 big dogs\n",
        '{"level": "info", "event": "start"}\n{"broken": \n' + csv(),
        "\ufeff" + csv().replace("\n", "\r\n"),
        "value,unit,event,run,percent\n" + csv().rstrip(),
        "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
        csv(";").replace(".00", "").replace("9007199254740993", "9.007.199.254.740.993"),
        "".join(",".join(row[:3]) + "\n" for row in ROWS),  # before Linux 4.1
    ],
)
def test_text_around_the_counts(tmp_path: Path, text: str) -> None:
    parsed = piped(saved(tmp_path, text))
    assert (column(parsed["events"], "name"), parsed["totals"]) == (NAMES, TOTALS)
    assert not parsed["truncated"]


@pytest.mark.parametrize("mark", ".,")
def test_json_as_perf_writes_it(tmp_path: Path, mark: str) -> None:
    text = (
        '{"interval" : 0.5, "cpu" : "2", "counter-value" : "1~500000", "unit" : "msec", '
        '"event" : "task-clock", "event-runtime" : 15, "pcnt-running" : 100~00, '
        '"metric-value" : 0~9, "metric-unit" : "CPUs utilized"}\n'
        '{"interval" : 0.5, "cpu" : "2", "metric-value" : 0~25, "metric-unit" : "more"}\n'
        "the program's own line\n"
        '{"interval" : 0.5, "cpu" : "2", "counter-value" : "42~000000", "unit" : "", '
        f'"event" : "{RAW_NAME}", "event-runtime" : 5, "pcnt-running" : 33~00, \n'
    )
    parsed = read(saved(tmp_path, text.replace("~", mark)))
    assert column(parsed["events"], "name") == ["task-clock", RAW_NAME]
    assert [(r["time"], r["cpu"], r["value"], r["coverage"]) for r in parsed["records"]] == [
        (500_000_000, 2, 1_500_000, 1),
        (500_000_000, 2, 42, 0.33),
    ]


def lines(*rows: str) -> str:
    return "".join(f"{row},1000,100.00,,\n" for row in rows)


def test_repeated_names_are_events_of_their_own(tmp_path: Path) -> None:
    rows = [
        f"{time},CPU{cpu},{n},,cycles" for time in (1.5, 2.5) for n in (1, 10) for cpu in (0, 1)
    ]
    parsed = summary(saved(tmp_path, lines(*rows, "summary,CPU0,2,,cycles", "CPU1,2,,cycles")))
    assert (parsed["totals"], parsed["system_wide"]) == ([4, 40], True)


def test_appended_runs_add_up_if_their_events_match(tmp_path: Path) -> None:
    runs = [("1,,a", "2,,b"), ("10,,a", "20,,c"), ("100,,a", "200,,b")]
    parsed = summary(saved(tmp_path, "".join("# started on Mon\n" + lines(*run) for run in runs)))
    assert column(parsed["events"], "name") == ["a", "b", "a", "c"]
    assert parsed["totals"] == [101, 202, 10, 20]


@pytest.mark.parametrize("tail", ["", "2.0,4", "2.0,40,,instr"])
def test_a_cut_interval_is_left_out(tmp_path: Path, tail: str) -> None:
    text = lines("1.0,10,,cycles", "1.0,20,,instructions", "2.0,30,,cycles") + tail
    parsed = summary(saved(tmp_path, text))
    assert (parsed["totals"], parsed["truncated"]) == ([10, 20], True)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("1.234;;cycles;1000;100.00", "decimals or a thousands separator"),
        ("1,234,,cycles,1000,100.00", "decimals or a thousands separator"),
        ("1.23E+11,,cycles,1000,100.00", "rounded"),
        ("working...1234,,cycles,1000,100.00", "perf stat -o"),
        ("99999999999999999999,,cycles,1000,100.00", "not a count"),
        ("#N/A,,cycles,1000,100.00", "not a count"),
        (",msec,task-clock,1000,100.00", "not a count"),
        ("1.50,msec.,task-clock,1000,100.00", "not a clock's unit"),
        ("1234,,cycles", "lacks a running time"),
    ],
)
def test_doubtful_lines_are_named(tmp_path: Path, line: str, cause: str) -> None:
    message = refusal(saved(tmp_path, f"# comment\r\n{lines('5,,branches')}{line}\n"))
    assert "line 3: " in message and cause in message


def test_endless_other_text_is_refused(tmp_path: Path) -> None:
    assert "limit of 16 MiB" in refusal(saved(tmp_path, ("word " * 2000 + "\n") * 1700))


@pytest.mark.parametrize("separator", ":-._/=")
def test_separators_that_names_hold(tmp_path: Path, separator: str) -> None:
    names = ["sched:sched_switch", "L1-dcache-loads:u", "uops_dispatched.port_0", "a.0", "cpu/x=1/"]
    rows = [["1.000000001", "7", "", name, "1000", "100.00", "0.125", "K/sec"] for name in names]
    parsed = summary(saved(tmp_path, "".join(separator.join(row) + "\n" for row in rows)))
    assert (column(parsed["events"], "name"), parsed["totals"]) == (names, [7] * 5)


@pytest.mark.parametrize("separator", ",;\t -")
@pytest.mark.parametrize("value", ["", "n/a", "NaN"])
def test_an_interval_without_a_count_is_named(tmp_path: Path, separator: str, value: str) -> None:
    good = separator.join(["1.000000001", "5", "", "branches", "1000", "100.00\n"])
    for place in [], ["CPU0"]:
        for event in ["", "cycles"], ["msec", "task-clock"]:
            bad = separator.join(["1.000000001", *place, value, *event, "1000", "100.00\n"])
            for text, line in (good + bad, 2), (bad + good, 1):
                assert re.search(
                    f"line {line}: .*not a count", refusal(saved(tmp_path, text))
                ), text


def test_small_counts_and_old_clocks_keep_their_fractions(tmp_path: Path) -> None:
    rows = [
        f"{second}.5,{row}"
        for second in range(100)
        for row in ("0.43,Joules,power/energy-pkg/", "0.521234,,task-clock")
    ]
    assert summary(saved(tmp_path, lines(*rows)))["totals"] == [43, 52_123_400]


@pytest.mark.parametrize(
    "event, percent, total",
    [
        ("instructions", "0.00", 800),
        ("instructions", "100.00", 400),
        ("cpu_atom/cycles/", "0.00", 400),
    ],
)
def test_intervals_spent_waiting_for_a_counter(
    tmp_path: Path, event: str, percent: str, total: int
) -> None:
    """The task runs for 1, 4 and 3 ms, and the event counts 100 in each ms."""
    text = ""
    for second, busy in enumerate([1, 4, 3], 1):
        text += f"{second}.0,{busy}.00,msec,task-clock,{busy}000000,100.00\n"
        counted = f"{busy}00,,{event},{busy}000000,100.00"
        text += f"{second}.0,{f'<not counted>,,{event},0,{percent}' if second == 2 else counted}\n"
    assert report(saved(tmp_path, text))["events"][1]["total"] == total


def test_a_cgroup_inside_another_counts_once(tmp_path: Path) -> None:
    text = lines("1,,cycles,jobs/7", "10,,cycles,jobs", "100,,cycles,jobs2")
    assert summary(saved(tmp_path, text))["totals"] == [110]


@pytest.mark.parametrize(
    "command",
    ["script", "script -G", "script --header", "script -F ip,sym,dso", "report --stdio"],
)
def test_text_of_other_commands_gets_the_remedy(tmp_path: Path, command: str) -> None:
    busy = ["sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"]
    data = perf_record(tmp_path / "perf.data", "-g", "-e", "cpu-clock:u", *busy)
    text = run("perf", *command.split(), "-i", data).stdout
    message = refusal(saved(tmp_path, text))
    assert f"text of perf {command.split()[0]}; pass the perf.data" in message


@pytest.mark.parametrize("form", ["-x,", "-x;", "-x\t", "-x:", "-x-", "-x.", "-j"])
@pytest.mark.parametrize("options", ["", "-I 10 --summary", "-r 2"])
def test_real_perf(tmp_path: Path, form: str, options: str) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    events = ["task-clock:u", "software/config=2,period=1/u", "page-faults:u"]
    program = ["sh", "-c", "echo 1, 2 and 3 >&2; sleep 0.03"]
    text = run("perf", "stat", form, *options.split(), "-e", ",".join(events), *program).stderr
    parsed = report(saved(tmp_path, text))
    assert column(parsed["events"], "name") == events
    last = re.findall(r'(\d+)(?:[-,;:.\t]{2}|\.0+", "unit" : "", "event" : ")page-faults', text)[-1]
    assert column(parsed["events"], "total")[1:] == [int(last)] * 2
