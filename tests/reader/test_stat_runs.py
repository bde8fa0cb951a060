"""Several runs of perf stat in one file."""

import re
from pathlib import Path

import pytest

from tests.harness import perf_records, report, run, tdreport
from tests.reader.reading import column, refusal, saved, summary


@pytest.mark.parametrize("form", ["", "-x,", "-j"])
@pytest.mark.parametrize("options", ["", "--append -o {}", "-I 1000 --summary"])
def test_each_run_is_a_source(tmp_path: Path, form: str, options: str) -> None:
    if not perf_records():
        pytest.skip("needs a perf that may record")
    path = tmp_path / "runs"
    faults = []
    for pause in "0.01", "0.02", "0.03":
        words = f"{form} {options.format(path)} -e task-clock:u,page-faults:u sleep {pause}"
        printed = run("perf", "stat", *words.split(), env={"PATH": "/usr/bin:/bin"}).stderr
        with path.open("a") as file:
            file.write(printed)
        last = re.findall(r'(\d+)(?: +|,,|\.0+", "unit" : "", "event" : ")page', path.read_text())
        faults.append(int(last[-1]))
    parsed = report(path)
    assert column(parsed["events"], "name") == ["task-clock:u", "page-faults:u"]
    assert parsed["events"][1]["total"] == sum(faults)
    weights = column(parsed["cores"][0]["ranks"], "weight")
    assert len(weights) == 3 and sum(weights) == parsed["events"][0]["total"]
    tdreport(path, "-o", tmp_path / "runs.tdp")
    assert parsed == report(tmp_path / "runs.tdp")


@pytest.mark.parametrize(
    "lines, names, totals",
    [
        # Events, counts, microseconds running, and percentages.
        ("a 1 900 100|a 2 901 100|a 4 900 100", "a", [7]),
        ("a 5 900 100|a 5 900 100", "aa", [5, 5]),
        ("a 1 900 100|b 2 900 100|a 1 900 100|b 2 900 100", "ab", [2, 4]),
        ("a 1 450 50|b 2 450 50|a 3 447 49|c 4 447 49", "abac", [1, 2, 3, 4]),
        ("a 1 450 50|b 2 450 50|a 3 447 49|c 4 447 49|" * 2, "abac", [2, 4, 6, 8]),
        (
            "a 1 900 100|b 2 900 100|a 3 800 100|c 4 800 100|a 5 700 100|b 6 700 100",
            "abac",
            [6, 8, 3, 4],
        ),
        (
            "b 1 900 100|a 2 900 100|c 3 800 100|a 4 800 100|b 5 700 100|a 6 700 100",
            "baca",
            [6, 8, 3, 4],
        ),
    ],
)
def test_unmarked_runs(tmp_path: Path, lines: str, names: str, totals: list[int]) -> None:
    rows = [line.split() for line in lines.split("|") if line]
    text = "".join(f"{n},,{name},{time}000,{percent}.00,,\n" for name, n, time, percent in rows)
    parsed = summary(saved(tmp_path, text))
    assert (column(parsed["events"], "name"), parsed["totals"]) == (list(names), totals)


def test_a_run_after_intervals_is_not_their_summary(tmp_path: Path) -> None:
    text = "".join(f"{row},,cycles,1000,100.00\n" for row in ("1.0,100", "2.0,200", "310"))
    assert summary(saved(tmp_path, text))["totals"] == [610]


def test_runs_have_their_own_times_and_start_together(tmp_path: Path) -> None:
    rows = ("1.0,100", "2.0,200", "1.0,10", "2.0,20", "3.0,30")
    parsed = report(saved(tmp_path, "".join(f"{row},,cycles,1000,100.00\n" for row in rows)))
    core = parsed["cores"][0]
    assert sorted(column(core["ranks"], "seconds")) == [2, 3]
    assert [part["counts"]["cycles"] for part in core["timeline"]["lanes"][0]["slices"]] == [
        110,
        220,
        30,
    ]


def test_different_programs_do_not_share_formulas(tmp_path: Path) -> None:
    text = "Performance counter stats for 'a':\n 5  cycles\n"
    text += "Performance counter stats for 'b':\n 9  instructions\n"
    assert "different programs" in refusal(saved(tmp_path, text))
