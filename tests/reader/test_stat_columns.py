"""perf stat's default table, as perf prints it and as people post it."""

import os
import re
from pathlib import Path

import pytest

from tests.harness import perf_records, report, run
from tests.reader.reading import column, read, refusal, saved, summary

TABLE = """
 Performance counter stats for './bin/app -n 3' (5 runs):

          1,234.50 msec task-clock:u              #    0.998 CPUs utilized     ( +-  0.12% )
             8,353      page-faults               #    6.766 K/sec             ( +-  1.00% )
     4,120,361,644      cycles                    #    3.338 GHz       ( +-  0.10% )  (50.00%)
     6,030,902,081      instructions              #    1.46  insn per cycle
                                                  #    0.06  stalled cycles per insn  (75.00%)
                17      cpu/event=0x9c,umask=0x1/
                        TopdownL1                 #     20.1 %  tma_backend_bound
                                                  #     18.8 %  tma_retiring    (12.00%)
     <not counted>      branches                                                (0.00%)
   <not supported>      LLC-loads
             12.25 Joules power/energy-pkg/

           # Table of individual measurements:
           1.237 (-0.002) ####

           # Final result:
             1.239 +- 0.002 seconds time elapsed  ( +-  0.16% )

       1.200000000 seconds user
       0.030000000 seconds sys
"""
NAMES = ["task-clock:u", "page-faults", "cycles", "instructions", "cpu/event=0x9c,umask=0x1/"]
NAMES += ["branches", "LLC-loads", "power/energy-pkg/"]
TOTALS = [1_234_500_000, 8353, 4_120_361_644, 6_030_902_081, 17, 0, 0, 12]


def in_locale(group: str, decimal: str) -> str:
    return re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: group if mark[0] == "," else decimal, TABLE)


def with_margin(margin: str) -> str:
    return "".join(margin.format(n) + line for n, line in enumerate(TABLE.splitlines(True), 8))


FORMS: dict[str, str | bytes] = {
    "plain": TABLE,
    "C": in_locale("", "."),
    "German": in_locale(".", ","),
    "French": in_locale("\u202f", ","),
    "French in Latin-1": in_locale("\xa0", ",").encode("latin-1"),
    "spaces": in_locale(" ", ","),
    "Swiss": in_locale("\u2019", "."),
    "Pashto": in_locale("\u066c", "\u066b"),
    "Indian": TABLE.replace("4,120,361,644", "4,12,03,61,644"),
    "Taiwanese": TABLE.replace("4,120,361,644", "41,2036,1644").replace("8,353", "8353"),
    "mail": with_margin("> > "),
    "comment": with_margin("# "),
    "C comment": with_margin(" * "),
    "diff": with_margin("+"),
    "log": with_margin("2024-01-01T10:00:{}Z "),
    "web page": re.sub(" +", " ", TABLE).replace("<", "&lt;").replace(">", "&gt;"),
    "no-break spaces": TABLE.replace("  ", "\xa0 "),
    "tabs": re.sub("  +", "\t", TABLE),
    "colours": TABLE.replace("20.1", "\033[31m20.1\033[m").replace("1.46", "\033[32m1.46\033[m"),
    "Windows": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "wrapped": TABLE.replace("#    3.338 GHz       ", "#\n3.338 GHz "),
    "arrow": TABLE.replace("0x1/", "0x1/   <---- this one"),
    "session": f"me@box:~$ perf stat ./bin/app\n  1000  cycles\n5 big dogs\n{TABLE}\n2 more\n$",
    "no title": TABLE.split(":\n", 1)[1],
}


@pytest.mark.parametrize("form", FORMS)
def test_locales_and_postings(tmp_path: Path, form: str) -> None:
    parsed = read(saved(tmp_path, FORMS[form]))
    assert (column(parsed["events"], "name"), parsed["totals"]) == (NAMES, TOTALS)
    assert column(parsed["records"], "coverage") == [1, 1, 0.5, 0.75, 1, 1]
    assert not parsed["truncated"]


def test_the_title_and_the_elapsed_time(tmp_path: Path) -> None:
    assert report(saved(tmp_path, TABLE))["seconds"] == 1.239
    for target, workload, system_wide in [
        ("'./bin/app -n 3'", ["app"], False),
        ("""'sh -c echo {"a": 1}'""", ["sh"], False),
        ("'/home/Ann Lee/app'", None, False),
        ("process id '12'", None, False),
        ("'system wide'", None, True),
        ("'CPU(s) 0-3'", None, True),
    ]:
        parsed = summary(saved(tmp_path, TABLE.replace("'./bin/app -n 3'", target)))
        assert (parsed["workload"] or None, parsed["system_wide"]) == (workload, system_wide)


@pytest.mark.parametrize(
    "row, name, value, coverage",
    [
        ("  2835.650105  task-clock-msecs  #  0.999 CPUs", "task-clock", 2_835_650_105, 1),
        ("  2835.650105 task-clock  #  0.999 CPUs utilized", "task-clock", 2_835_650_105, 1),
        ("  2835,650105      task-clock (msec)  #  0,999 CPUs", "task-clock", 2_835_650_105, 1),
        ("  2,835,650,105      task-clock  #  0.999 CPUs", "task-clock", 2_835_650_105, 1),
        ("  3803  cache-misses  #  8.022 M/sec  (scaled from 25.00%)", "cache-misses", 3803, 0.25),
        ("  3,803 cycles     #  0.000 GHz     [83.25%]", "cycles", 3803, 0.8325),
        ("  3803  raw 0x1a8   #  0.000 M/sec", "raw 0x1a8", 3803, 1),
        ("  3803      unc_clocks [uncore_imc_0]", "unc_clocks [uncore_imc_0]", 3803, 1),
        ("  3803      cycles        jobs/7   #  0.1 GHz", "cycles", 3803, 1),
        ("  3,803 ms   xe_00.0/gt-c6/", "xe_00.0/gt-c6/", 3803, 1),
        ("  3803      a:b   // mine\n2 more cycles than\n5 dogs", "a:b", 3803, 1),
        ("CPU12    3 803      cycles", "cycles", 3803, 1),
        ("S0-D0-L3-ID0    8     3 803      cycles", "cycles", 3803, 1),
        ("N1 128 803 cycles", "cycles", 803, 1),
        ("S0-D0-C1     3 803      cpu/cycles,percore/", "cpu/cycles,percore/", 3803, 1),
        ("  Web Content-77     3,803      cycles", "cycles", 3803, 1),
        ("  kworker/0:1-mm_-9     3,803      my_event", "my_event", 3803, 1),
    ],
)
def test_rows_of_all_versions(
    tmp_path: Path, row: str, name: str, value: int, coverage: float
) -> None:
    parsed = read(saved(tmp_path, f" Performance counter stats for 'a':\n\n{row}\n"))
    assert (column(parsed["events"], "name"), parsed["totals"]) == ([name], [value])
    assert column(parsed["records"], "coverage") == [coverage]


def test_rows_alone(tmp_path: Path) -> None:
    text = "I get\n\n    1,234,567      cycles\n    2,000      my_event\n\nwith\n  4  threads"
    assert summary(saved(tmp_path, text))["totals"] == [1_234_567, 2000]
    assert "nor the counts" in refusal(saved(tmp_path, "   12  apples\n   7  pears\n"))


@pytest.mark.parametrize(
    "heading", ["", "#           time CPU      counts unit events\n", "time counts unit events\n"]
)
def test_intervals_among_the_programs_output(tmp_path: Path, heading: str) -> None:
    text = "".join(
        f"{heading}{before}     {second}.000100000 CPU1     {second}.000      cycles\n"
        f"     {second}.000100000 CPU1     #   0,5 more    (50,00%)\n 12  steps\n"
        for second, before in [(1, ""), (2, "working...")]
    )
    records = read(saved(tmp_path, text))["records"]
    assert [(r["time"], r["cpu"], r["value"], r["coverage"]) for r in records] == [
        (1_000_100_000, 1, 1000, 0.5),
        (2_000_100_000, 1, 2000, 0.5),
    ]


@pytest.mark.parametrize(
    "rows, cause",
    [
        ("  1.234 msec task-clock", "ambiguous"),
        ("  1.234      cycles\n  0.500000000 seconds time elapsed", "ambiguous"),
        ("  1,234,56      cycles", "not a count"),
        ("  1.2E+11      cycles", "not a count"),
        ("  12      cycles   that is a lot", "not a count"),
        ("  n/a      cycles", "not a count"),
        ("           cycles   # 3.1 GHz", "not a count"),
        ("  12x34      my_event   # 3.1 M/sec", "not a count"),
    ],
)
def test_doubtful_rows_are_named(tmp_path: Path, rows: str, cause: str) -> None:
    message = refusal(saved(tmp_path, f"Performance counter stats:\n  5  branches\n{rows}\n"))
    assert "line 3: " in message and cause in message


def test_intervals_without_a_heading_keep_their_first_rows(tmp_path: Path) -> None:
    text = "".join(f"{n}.000000000   5   mine\n{n}.000000000   7   cycles\n" for n in (1, 2))
    assert summary(saved(tmp_path, text))["totals"] == [10, 14]


def test_metrics_alone_get_the_remedy(tmp_path: Path) -> None:
    text = """ Performance counter stats for 'system wide':

      %  tma_retiring %  tma_backend_bound
                25.1                 58.7

       8.004286201 seconds time elapsed
"""
    assert "--metric-only" in refusal(saved(tmp_path, text))


@pytest.mark.parametrize("options", ["", "-I 10 --summary", "-r 2 --table"])
def test_real_perf(tmp_path: Path, options: str) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    events = ["task-clock:u", "software/config=2,period=1/u", "page-faults:u"]
    program = ["sh", "-c", "echo 1 and 2 >&2; sleep 0.03"]
    command = ["perf", "stat", *options.split(), "-e", ",".join(events), *program]
    text = run(*command, env={**os.environ, "LC_ALL": "C"}).stderr
    parsed = report(saved(tmp_path, text))
    assert column(parsed["events"], "name") == events
    faults = int(re.findall(r"(\d+) +page-faults", text)[-1])
    assert column(parsed["events"], "total")[1:] == [faults] * 2
    elapsed = float(re.findall(r"([\d.]+) (?:\+- \S+ )?seconds time", text)[0])
    assert parsed["seconds"] == pytest.approx(elapsed, rel=1e-3)
