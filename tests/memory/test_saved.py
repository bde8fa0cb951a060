"""Memory samples through saving, merging and filters."""

from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import PID
from tests.harness import Json, report, rows, tdreport
from tests.memory.support import Solver, levels_of, typical
from tests.report.scripted import topdown_counts, topdown_group
from tests.report.test_verdicts import MEMORY_BOUND
from tests.store.saved import bodies, rewrite
from tests.store.test_likeness import save
from tests.symbols.support import on_x86_64

pytestmark = on_x86_64


@pytest.fixture(scope="module")
def saved(recorded: Path) -> Path:
    return save(recorded.with_suffix(".tdp"), recorded)


def memory_parts(parsed: Json) -> Json:
    (core,) = parsed["cores"]
    fields = ("name", "samples", "share", "counts", "memory", "touched_by")
    listed = [[row.get(field) for field in fields] for row in (core["total"], *core["rows"])]
    return {"rows": listed, "accesses": core["accesses"], "findings": core["findings"]}


@pytest.mark.parametrize(
    "options",
    [f"--by {by}" for by in "function dso thread cpu file line loop instruction data".split()]
    + ["--children"],
)
def test_a_saved_profile_gives_the_same(recorded: Path, saved: Path, options: str) -> None:
    assert report(saved, *options.split()) == report(recorded, *options.split())


def test_a_saved_profile_gives_the_same_listing(recorded: Path, saved: Path) -> None:
    assert report("annotate", saved) == report("annotate", recorded)


@pytest.mark.parametrize("by", ["function", "dso", "thread", "data"])
@pytest.mark.parametrize("options", [f"--tid {PID + 1},{PID + 2}", "--symbols count,weigh"])
def test_filters_choose_the_same_in_both(
    solver: Solver, recorded: Path, saved: Path, by: str, options: str
) -> None:
    direct = report(recorded, "--by", by, *options.split())
    kept = [
        access
        for access in typical()
        if str(access.tid) in options or solver.FUNCTIONS[access.site] in options
    ]
    assert direct["cores"][0]["total"]["memory"]["levels"] == levels_of(kept)
    assert memory_parts(report(saved, "--by", by, *options.split())) == memory_parts(direct)


@pytest.fixture(scope="module")
def waiting(solver: Solver) -> Path:
    """Two of the four threads read their counts within a barrier."""
    runtime = write_binary(solver.folder / "libgomp.so.1", ["barrier"], 1 << 24)
    recording = solver.begin()
    recording.mmap(runtime.path, runtime.start, runtime.length)
    for access in typical():
        waits = access.site == "counts" and access.tid <= PID + 1
        solver.add(recording, access, code=runtime.addresses["barrier"] + 8 if waits else 0)
    return recording.write(solver.folder / "waiting.data")


@pytest.mark.parametrize("by", ["data", "activity"])
def test_filters_keep_what_was_waiting(tmp_path: Path, waiting: Path, by: str) -> None:
    saved = save(tmp_path / "saved.tdp", waiting)
    older = {name: body for name, body in bodies(saved).items() if not has_activity_by_task(name)}
    old = rewrite(tmp_path / "old.tdp", older)
    assert report(old, "--by", by) == report(saved, "--by", by)

    def shown(path: Path, tid: int) -> list[Json]:
        fields = ("name", "samples", "memory", "activity", "activities")
        found = rows(report(path, "--by", by, "--tid", str(tid))).values()
        return [{field: row.get(field) for field in fields} for row in found]

    assert shown(saved, PID + 1) == shown(waiting, PID + 1)
    assert any(row["activity"] == "openmp" and row["memory"] for row in shown(saved, PID + 1))
    assert shown(old, PID + 2) == shown(saved, PID + 2) == shown(waiting, PID + 2)
    refusal = tdreport(old, "--by", by, "--tid", str(PID + 1), status=1).stderr
    assert "were waiting" in " ".join(refusal.split())


def has_activity_by_task(section: str) -> bool:
    return "activity/process" in section or "function/activity/access" in section


def test_merges_add_up_in_any_order(solver: Solver, recorded: Path, saved: Path) -> None:
    others = typical(400, seed=5)
    other = solver.record(others, "other")
    merged = report(recorded, other, "--by", "data")
    assert rows(merged)["matrix"]["memory"]["levels"] == levels_of(
        access for access in typical() + others if access.data == "matrix"
    )
    assert len(merged["cores"][0]["accesses"]["contended_lines"]) == 2
    both = save(solver.folder / "both.tdp", other, saved)
    assert memory_parts(report(both, "--by", "data")) == memory_parts(merged)


def test_a_run_for_memory_joins_a_run_for_top_down(solver: Solver, recorded: Path) -> None:
    recording = solver.begin([topdown_group()])
    for _ in range(500):
        recording.sample(solver.stack("matrix"), topdown_counts(*MEMORY_BOUND))
    top_down = recording.write(solver.folder / "top-down.data")
    alone = rows(report(top_down))["multiply"]
    joined = save(solver.folder / "joined.tdp", top_down, recorded)
    for files in ([top_down, recorded], [recorded, top_down], [joined]):
        parsed = report(*files)
        found = rows(parsed)["multiply"]
        assert found["memory"] == rows(report(recorded))["multiply"]["memory"]
        assert (found["share"], found["bound"]) == (100, "memory_bound")
        assert found["nodes"] == alone["nodes"]
        assert any("(memory bound; " in one["text"] for one in parsed["cores"][0]["findings"])
        assert rows(report(*files, "--by", "data"))["matrix"]["share"] > 40
