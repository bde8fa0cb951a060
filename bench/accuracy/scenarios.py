"""The programs and ways of recording that the benchmark tries."""

import dataclasses
import random
from collections.abc import Iterator
from typing import Any

from bench.accuracy.score import Scenario
from fixtures.simulator import Behaviour, Function, Method, Phase, Program, nested, zipf

_EVENTS = Method(sampling="events", level=1)


def _zipf(name: str, run: float, **options: Any) -> Scenario:
    return Scenario(name, lambda seed: zipf(run=run, seed=seed, **options), run)


def _nested(name: str, run: float, **options: Any) -> Scenario:
    return Scenario(name, lambda seed: nested(run=run, seed=seed, **options), run)


def _loop(name: str, run: float, lengths: str) -> Scenario:
    """A real loop does not last a whole number of windows, so each seed stretches it a little."""

    def program(seed: int) -> Program:
        stretch = random.Random(seed).uniform(1, 1.1)
        return zipf(run=run * stretch, lengths=lengths, loop=True, seed=seed)

    return Scenario(name, program, run)


def _with_callee(seed: int) -> Program:
    """One function of long runs spends a fifth of them in a tiny callee."""
    rng = random.Random(seed)
    functions = [Function(f"f{i}", 1 / (i + 1), Behaviour.draw(rng)) for i in range(10)]
    callee = Function("callee", 0.25, Behaviour.draw(rng), ["f0"])
    caller = Phase([functions[0], callee], run=0.05, loop=True)
    return Program("callee", [Phase([caller, *functions[1:]], callers=["main"], run=5)])


def _in_stages(seed: int) -> Program:
    """Each caller runs three functions in order, in about five windows."""
    rng = random.Random(seed)
    callers = []
    for i in range(8):
        stages = [Function(f"f{i}_{j}", 1 + 2 * (j == 1), Behaviour.draw(rng)) for j in range(3)]
        callers.append(Phase(stages, 1 / (i + 1), [f"caller{i}"], lengths="fixed", turns=1))
    return Program("stages", [Phase(callers, callers=["main"], run=5)])


def by_run_length() -> Iterator[Scenario]:
    for run in (5, 2, 1, 0.5, 0.1):
        for lengths in ("lognormal", "exponential", "heavy", "fixed"):
            yield _zipf(lengths, run, lengths=lengths)
        for lengths in ("lognormal", "fixed"):
            yield _zipf(f"{lengths}, never repeated", run, lengths=lengths, repeats=False)
        for lengths in ("lognormal", "steady", "fixed"):
            yield _loop(f"{lengths}, in a loop", run, lengths)
        yield _nested("nested phases", run)
        yield _zipf("four threads", run, threads=4)
        yield _zipf("varying behaviour", run, variation=0.2)


def variants() -> Iterator[Scenario]:
    base = _zipf("", 1)

    def recorded(name: str, windows: int = 8000, **options: Any) -> Scenario:
        method = Method(level=1, **options)
        return dataclasses.replace(base, name=name, method=method, windows=windows)

    yield recorded("60,000 windows", 60000)
    yield recorded("no call stacks", callchains=False)
    yield recorded("periods that vary by 30%", jitter=0.3)
    yield recorded("throttled for 20% of the time", throttle=0.2)
    yield recorded("10% of records lost", loss=0.1)
    yield dataclasses.replace(base, name="Zen 4", cpu="zen4")
    yield dataclasses.replace(base, name="Neoverse V2", cpu="neoverse-v2")
    yield dataclasses.replace(recorded("two multiplexed groups", 16000, groups=2), cpu="zen4")
    yield _zipf("40 functions", 1, functions=40)
    yield _zipf("long runs", 50)
    yield _nested("pairs inside phases", 0.1, phases=5, functions=2, loop=True)
    yield _nested("pairs inside phases", 1, phases=5, functions=2, loop=True)
    yield dataclasses.replace(_nested("nested phases, with --children", 0.1), children=True)
    yield Scenario("callers in stages, with --children", _in_stages, 5, children=True)
    yield Scenario("a tiny callee inside long runs", _with_callee, 0.05)


def methods() -> Iterator[Scenario]:
    for run in (5, 1, 0.5, 0.1):
        base = dataclasses.replace(_zipf("", run), windows=30000)
        yield dataclasses.replace(base, name="leader")
        yield dataclasses.replace(base, name="events", method=_EVENTS)
