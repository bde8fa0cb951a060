"""Folded stacks, read by flamegraph.pl's rules."""

import collections
import re
from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import HARDWARE, Event, Group, Recording
from tests.harness import Word, report, run, tdreport
from tests.tables.support import record_stacks

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")


def folded(*arguments: Word) -> list[str]:
    return tdreport(*arguments, "--format", "folded").stdout.splitlines()


def by_leaf(lines: list[str]) -> dict[str, int]:
    weights: dict[str, int] = collections.Counter()
    for stack, weight in (line.rsplit(" ", 1) for line in lines):
        weights[stack.split(";")[-1]] += int(weight)
    return weights


def test_stacks_are_weighed_by_period(tmp_path: Path) -> None:
    binary = write_binary(tmp_path / "app", ["main", "a;b", "worker 7"])
    main, first, second = (address + 8 for address in binary.addresses.values())
    written = Recording([Group([Event("cycles", HARDWARE, 0, period=1)])])
    written.comm("app", exec=True)
    written.mmap(binary.path, binary.start, binary.length, build_id=binary.build_id)
    for stack, cycles in (
        ([first, main], 5),
        ([second, main], 70),
        ([main], 300),
        ([first, main], 1),
    ):
        written.sample(stack, [cycles])
    written.write(tmp_path / "perf.data")
    expected = ["main 300", "main;a:b 6", "main;worker_7 70"]
    assert sorted(folded(tmp_path / "perf.data")) == [f"[simulated];{line}" for line in expected]


def test_a_hybrid_cpu_keeps_both_cores(recordings: dict[str, Path]) -> None:
    lines = folded(recordings["hybrid"])
    assert {tuple(line.split(";")[:2]) for line in lines} == {
        ("[simulated]", "cpu_core"),
        ("[simulated]", "cpu_atom"),
    }


def test_weight_is_the_cycles_lost_to_a_node(recordings: dict[str, Path]) -> None:
    cycles = by_leaf(folded(recordings["example"]))
    lost = by_leaf(folded(recordings["example"], "--weight", "memory_bound"))
    for row in report(recordings["example"], "--top", 4)["cores"][0]["rows"]:
        expected = row["nodes"]["memory_bound"]["value"]
        assert 100 * lost[row["name"]] / cycles[row["name"]] == pytest.approx(expected, abs=1.5)


def test_two_runs_give_two_columns(recordings: dict[str, Path]) -> None:
    files = recordings["example"], recordings["tuned"]
    lines = [re.findall(r"^(.*) (\d+) (\d+)$", line)[0] for line in folded("compare", *files)]
    for column, file in enumerate(files, 1):
        assert {f"{line[0]} {line[column]}" for line in lines if line[column] != "0"} == set(
            folded(file)
        )


def test_compared_stacks_meet_and_are_sorted(tmp_path: Path) -> None:
    """Names sort between a function's own line and those of its callees, and two fold alike."""
    stacks = [("f",), ("f", "g"), ("f2",), ("f2", "g"), ("f_",), ("f", "a;b"), ("f", "a:b", "g")]
    runs = [
        {("main", *stack): 1 << i for i, stack in enumerate(own)}
        for own in (stacks, [("f", "a:b"), ("f", "a;b"), ("new",), *stacks[1:4]])
    ]
    expected: dict[str, list[int]] = collections.defaultdict(lambda: [0, 0])
    for side, cycles in enumerate(runs):
        for stack, count in cycles.items():
            expected[";".join(name.replace(";", ":") for name in stack)][side] += count
    files = [record_stacks(tmp_path / name, cycles) for name, cycles in zip("ab", runs)]
    assert folded("compare", *files) == [
        f"[simulated];{stack} {before} {after}"
        for stack, (before, after) in sorted(expected.items())
    ]


@pytest.mark.slow
def test_flamegraph_pl_reads_every_line(recording: Path) -> None:
    if not FLAMEGRAPH.exists():
        pytest.skip("needs the flamegraph.pl of libdevel-nytprof-perl")
    lines = folded(recording)
    drawn = run("perl", FLAMEGRAPH, input="\n".join(lines))
    assert "Ignored" not in drawn.stderr
    assert f"all ({sum(by_leaf(lines).values()):,} samples" in drawn.stdout
