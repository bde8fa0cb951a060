"""Measures tdreport against simulated truth, on programs whose run lengths can be chosen."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench.accuracy import scenarios
from bench.accuracy.faults import run_experiment
from bench.accuracy.score import Scenario, measure, misses
from bench.reporter import Reporter, reporter
from bench.table import print_table

_SIMULATED = {
    "runs": scenarios.by_run_length,
    "variants": scenarios.variants,
    "methods": scenarios.methods,
}
_TURNS = (10000, 1000, 100, 4)


def _scored(report: Reporter, scenario: Scenario, seeds: Sequence[int]) -> list[str]:
    score = measure(report, scenario, seeds)
    return [
        f"{scenario.run:g}",
        scenario.name,
        f"{score.plain_error:.2f}",
        f"{score.error:.2f}",
        f"{score.gain:.1f}x" if score.gain < 100 else "over 100x",
        f"{score.ok_share:.0f}%",
        f"{score.worst_ok:.1f}" if score.ok_errors else "-",
        f"{score.coverage:.0f}%",
        f"{score.width:.1f}",
        ", ".join(misses(scenario, score)),
    ]


def _faults(report: Reporter, workload: Path) -> Iterable[list[str]]:
    for turn in _TURNS:
        blame = run_experiment(report, workload, turn)
        yield [f"{turn:,}", f"{blame.plain:.1f}%", f"{blame.corrected:.1f}%", blame.quality]


def main() -> None:
    tables = [*_SIMULATED, "faults"]
    parser = argparse.ArgumentParser(prog="python3 -m bench.accuracy", description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="default: all")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seeds", type=int, default=5, help="recordings of each scenario")
    parser.add_argument("--first-seed", type=int, default=7001)
    options = parser.parse_args()
    report = reporter(options.build / "cli" / "tdreport")
    seeds = range(options.first_seed, options.first_seed + options.seeds)

    for table in options.table or tables:
        if table in _SIMULATED:
            titles = ["Run", "Scenario", "Plain", "Error", "Gain", "ok", "Worst ok", "Covered"]
            rows = (_scored(report, scenario, seeds) for scenario in _SIMULATED[table]())
            print_table([*titles, "Width", "Misses"], rows)
        else:
            workload = options.build / "fixtures" / "workloads" / "faults"
            titles = ["Faults per call", "Plain", "Corrected", "Quality"]
            print_table(titles, _faults(report, workload))


if __name__ == "__main__":
    main()
