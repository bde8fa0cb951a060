"""The accuracy targets, through simulated perf.data files. bench/accuracy tries many more."""

import sys

import pytest

from bench.accuracy import scenarios
from bench.accuracy.score import measure, misses
from tests.harness import BUILD, SOURCE, Json, report, run

SEED = 501
ALL = {
    f"{scenario.run:g} {scenario.name}": scenario
    for table in (scenarios.by_run_length, scenarios.variants, scenarios.methods)
    for scenario in table()
}
QUICK = [
    "5 lognormal",
    "5 varying behaviour",
    "2 heavy",
    "2 lognormal, never repeated",
    "2 fixed",
    "2 lognormal, in a loop",
    "5 steady, in a loop",
    "1 exponential",
    "1 fixed",
    "1 lognormal, never repeated",
    "1 fixed, never repeated",
    "1 fixed, in a loop",
    "1 nested phases",
    "1 four threads",
    "1 throttled for 20% of the time",
    "1 two multiplexed groups",
    "1 Neoverse V2",
    "0.5 lognormal",
    "0.5 fixed",
    "0.5 fixed, in a loop",
    "0.1 lognormal",
    "0.1 steady, in a loop",
    "0.1 pairs inside phases",
    "0.05 a tiny callee inside long runs",
    "50 long runs",
    "0.5 events",
]


@pytest.mark.parametrize("name", QUICK)
def test_meets_its_targets(name: str) -> None:
    score = measure(report, ALL[name], [SEED])
    assert misses(ALL[name], score) == []


def test_the_benchmark_sees_plain_attribution_fail() -> None:
    def plain(*arguments: str) -> Json:
        return report(*arguments, *["--raw"] * ("--raw" not in arguments))

    scenario = ALL["2 exponential"]
    score = measure(plain, scenario, [SEED])
    assert "error" in misses(scenario, score)
    assert score.worst_ok <= 5 and score.coverage >= 90, "--raw must still be marked honestly"


def test_callers_of_blended_functions_are_sound() -> None:
    score = measure(report, ALL["0.1 nested phases, with --children"], [SEED])
    # main, the phases and the functions each hold a third of the time.
    assert score.ok_share == pytest.approx(200 / 3)
    assert score.worst_ok < 0.5


@pytest.mark.slow
def test_the_benchmark_command_prints_a_table() -> None:
    command = ["-m", "bench.accuracy", "--table", "methods", "--seeds", 1, "--build", BUILD]
    lines = run(sys.executable, *command, cwd=SOURCE).stdout.strip().splitlines()
    assert len(lines) == 2 + len(list(scenarios.methods()))
