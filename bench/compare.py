"""How often compare calls a change significant, on simulated runs: the table of docs/comparing.md.

Each trial draws a program of twenty functions, and simulates it three times for 4,000 windows:
twice as it is, and once with 15% of its third function's slots lost to memory, which raises
back-end bound by about 11 points.
"""

import argparse
import dataclasses
import functools
import multiprocessing
import tempfile
from pathlib import Path

from bench.reporter import reporter
from bench.table import print_table
from fixtures.simulator import Behaviour, Function, Method, Program, simulate, zipf

_CHANGED = "f2"
_STALLED = Behaviour(light_operations=0, dram_bound=1e9)
_CASES = [("leader", 1), ("leader", 3), ("leader", 20), ("events", 3)]


def _slowed(program: Program) -> Program:
    (root,) = program.threads
    parts = [
        dataclasses.replace(part, behaviour=part.behaviour.towards(_STALLED, 0.15))
        if isinstance(part, Function) and part.name == _CHANGED
        else part
        for part in root.parts
    ]
    return Program(program.name, [dataclasses.replace(root, parts=parts)])


def _trial(tdreport: Path, sampling: str, run: float, seed: int) -> tuple[bool, float, bool]:
    """Whether alike runs differ anywhere, in what part of their nodes, and whether the real change
    shows."""
    program = zipf(20, run=run, variation=0.1, seed=seed)
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch) / f"{name}.data" for name in ("first", "again", "slowed")]
        for index, each in enumerate([program, program, _slowed(program)]):
            simulate(files[index], each, "zen4", Method(sampling=sampling), 4000, 3 * seed + index)
        report = reporter(tdreport)
        alike, slowed = (report("compare", files[0], other)["changes"] for other in files[1:])
    alarms = [change["significant"] for change in alike]
    found = any(change["significant"] and change["name"] == _CHANGED for change in slowed)
    return any(alarms), sum(alarms) / len(alarms), found


def _row(tdreport: Path, sampling: str, run: float, trials: int) -> list[str]:
    with multiprocessing.Pool() as pool:
        results = pool.map(functools.partial(_trial, tdreport, sampling, run), range(trials))
    alarms, nodes, found = (100 * sum(column) / trials for column in zip(*results))
    return [sampling, str(run), f"{alarms:.0f}%", f"{nodes:.2f}%", f"{found:.0f}%"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.compare", description=__doc__)
    parser.add_argument("--tdreport", type=Path, default=Path("build/cli/tdreport"))
    parser.add_argument("--trials", type=int, default=50)
    options = parser.parse_args()
    titles = ["`--method`", "Periods for which a function runs", "Pairs with a false alarm"]
    rows = (_row(options.tdreport, sampling, run, options.trials) for sampling, run in _CASES)
    print_table([*titles, "Nodes with one", "Change found"], rows)


if __name__ == "__main__":
    main()
