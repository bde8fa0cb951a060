"""Prints the table of docs/accuracy.md, and any targets that are missed, with status 1."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.table import print_table
from bench.traces import targets
from bench.traces.measure import build_tools, measure
from bench.traces.programs import PROGRAMS
from bench.traces.replay import Run
from bench.traces.score import Row, Score

_SKIDS = (0, 30, 200)
_TITLES = ["Programs", "Recording", "Error", "With `--raw`", "Time `ok`", "Worst `ok`"]
_TITLES += ["Covered", "Time with a verdict", "Wrong verdicts"]


def _runs(lengths: Sequence[float], first_seed: int) -> list[Run]:
    """Kernels differ in their tick, so one skid goes with another."""
    runs = [
        Run(seconds, skid, first_seed + round(seconds) + skid, tick=1 if skid == 30 else 4)
        for seconds in lengths
        for skid in _SKIDS
    ]
    return [*runs, Run(1, max(_SKIDS), first_seed, stacks=True)]


def _summary(rows: Sequence[Row]) -> list[str]:
    each = targets.scores(rows, targets.setting).values()
    usual = [row for row in rows if row.run.seconds == targets.DEFAULT_SECONDS] or rows
    by_skid = targets.scores(usual, lambda row: str(row.run.skid)).values()
    return [
        " / ".join(f"{score.error:.1f}" for score in by_skid),
        " / ".join(f"{score.raw_error:.1f}" for score in by_skid),
        f"{Score(usual).ok_time:.0f}%",
        f"{max(score.worst_ok for score in each):.1f}",
        f"{min(score.coverage for score in each):.0f}%",
        f"{Score(usual).verdict_time:.0f}%",
        f"{max(score.wrong_verdicts for score in each):.1f}%",
    ]


def _table(sets: dict[str, list[Row]]) -> list[list[str]]:
    table = []
    for name, rows in sets.items():
        for method in dict.fromkeys(row.method for row in rows):
            own = [row for row in rows if row.method == method and not row.run.stacks]
            table.append([name, method, *_summary(own)])
        table.append([name, "all four, --children", *_summary([r for r in rows if r.run.stacks])])
    return table


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.traces", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--work", type=Path, help="keeps the traces, about 5 GB, for the next run")
    parser.add_argument("--program", action="append", choices=PROGRAMS, help="default: all")
    parser.add_argument("--seconds", action="append", type=float, help="default: 1, 5 and 20")
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    tools, tdreport = build_tools(options.build), options.build / "cli" / "tdreport"
    runs = _runs(options.seconds or (1, 5, 20), options.first_seed)
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        rows = measure(tdreport, tools, work, options.program or list(PROGRAMS), runs)

    sets: dict[str, list[Row]] = {}
    for row in rows:
        sets.setdefault("Held out" if PROGRAMS[row.program].held_out else "Tuning", []).append(row)
    print_table(_TITLES, _table(sets))
    missed = []
    for name, members in sets.items():
        for stacks in (False, True):
            part = [row for row in members if row.run.stacks == stacks]
            missed += [f"{name}{', --children' * stacks}: {miss}" for miss in targets.misses(part)]
    print("", *missed or ["Every target is met."], sep="\n")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
