"""The accuracy targets on some real programs' traces. `python3 -m bench.traces` tries them all."""

import platform
from pathlib import Path

import pytest

from bench.traces import targets
from bench.traces.measure import build_tools, measure
from bench.traces.methods import methods
from bench.traces.programs import trace
from bench.traces.replay import Run, Trace
from bench.traces.score import Score, score_rows
from tests.harness import BUILD, PROGRAM, notices, report, run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the tracer's kernel is x86-64's"),
]


@pytest.fixture(scope="module")
def work(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("traces")


def test_the_targets_are_met(work: Path) -> None:
    """One recording of each gives some 44 verdicts, too few to show a rate of 2%, so five are
    pooled."""
    seeds = range(5)
    runs = [
        Run(5, skid, seed, tick=1 if skid == 30 else 4) for skid in (0, 30, 200) for seed in seeds
    ]
    runs += [Run(1, 200, seed, stacks=True) for seed in seeds[:2]]
    programs = ["containers", "solver", "sqlite", "lapack-threads"]
    rows = measure(PROGRAM, build_tools(BUILD), work, programs, runs)
    for stacks in False, True:
        assert not list(targets.misses([row for row in rows if row.run.stacks == stacks]))


def test_a_held_out_program_misses_only_the_target_for_noise(work: Path) -> None:
    """Without skid, gmp's error is about the target of 0.8 points. That of one recording varies by
    a fifth, and a verdict near its threshold comes and goes, so many recordings are pooled."""
    seeds = {0: range(16), 30: range(4), 200: range(4)}
    runs = [Run(5, skid, seed) for skid in seeds for seed in seeds[skid]]
    rows = measure(PROGRAM, build_tools(BUILD), work, ["gmp"], runs)
    assert not list(targets.wrong_claims(rows))
    default = [row for row in rows if row.method == "events"]
    for score in targets.scores(default, lambda row: row.model).values():
        assert score.verdict_time >= 60
    without_skid = [row for row in default if row.run.skid == 0]
    for score in targets.scores(without_skid, lambda row: row.model).values():
        assert score.error < 1


def test_perf_reads_the_threads_and_stacks_that_were_traced(work: Path) -> None:
    tools = build_tools(BUILD)
    lapack = Trace(trace("lapack-threads", tools, work), tools)
    path = lapack.record(methods(PROGRAM)[0], Run(0.3, 0, stacks=True), work / "perf.data")
    with open(path, "rb") as stream:
        text = run("perf", "script", "-i", "-", "-F", "tid,ip,sym", stdin=stream).stdout
    samples = [sample.split() for sample in text.strip().split("\n\n")]
    assert len(samples) == report(path)["samples"] and len({s[0] for s in samples}) >= 4
    stacks = {tuple(lapack.names[int(word[1:])] for word in sample[2::2]) for sample in samples}
    assert ("dlasr_", "dsteqr_", "dsyev_", "solve", "start_thread") in {s[:5] for s in stacks}


@pytest.mark.parametrize("ticks", [2, 5])
def test_short_tasks_are_covered(work: Path, ticks: int) -> None:
    tools = build_tools(BUILD)
    solver, short = Trace(trace("solver", tools, work), tools), Run(5, 0, tick=1, task_ticks=ticks)
    for method in methods(PROGRAM)[:4]:
        path = solver.record(method, short, work / "perf.data")
        score = Score(list(score_rows(PROGRAM, path, "solver", solver, method, short)))
        assert score.coverage >= 90 and score.worst_ok <= 5
        # With under 5% of the counts missing, rows are sound and there is no notice.
        assert ("short-tasks" in notices(report(path))) == (score.ok_time == 0)
