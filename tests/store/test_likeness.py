"""A recording counts once, and only times of the same thing are compared."""

import itertools
import shutil
from pathlib import Path

import pytest

from fixtures.perfdata import Group, Machine
from tests.figures.svg import Figure
from tests.harness import SOURCE, Json, Word, notices, report, tdreport
from tests.report.scripted import CYCLES, INSTRUCTIONS, Script
from tests.store.recordings import record
from tests.store.test_compare import compare


def save(path: Path, *arguments: Word) -> Path:
    tdreport(*arguments, "-o", path)
    return path


def runs(folder: Path, *samples: int, name: str = "run") -> list[Path]:
    return [
        record(folder / f"{name}-{i}.data", {"app": {"solve": count, "parse": count // 3}})
        for i, count in enumerate(samples)
    ]


def sentence(parsed: Json) -> str:
    return str(parsed["summaries"][0]["text"])


def test_a_recording_counts_once_in_whatever_files(tmp_path: Path) -> None:
    a, b, c = runs(tmp_path, 300, 330, 360)
    copy = Path(shutil.copy(a, tmp_path / "copy.data"))
    saved = [save(path.with_suffix(".tdp"), path) for path in (a, b, c)]
    merged = save(tmp_path / "all.tdp", a, b, c)
    pair = save(tmp_path / "pair.tdp", a, b)
    whole = report(merged)
    assert "duplicate-input" not in notices(whole)
    given = [[a, b, c, a], [a, copy, *saved], [*saved, merged], [merged, *saved], [a, pair, c, b]]
    for files in given:
        parsed = report(*files)
        assert parsed["cores"] == whole["cores"] and parsed["samples"] == 1320
        assert "duplicate-input" in notices(parsed)


def test_format_1_counts_once_too(tmp_path: Path) -> None:
    old = SOURCE / "tests" / "store" / "format-1.tdp"
    copy, again = Path(shutil.copy(old, tmp_path / "copy.tdp")), save(tmp_path / "new.tdp", old)
    assert report(old, copy, again)["samples"] == report(old)["samples"]


def test_overlaps_that_no_choice_of_files_mends_are_refused(tmp_path: Path) -> None:
    a, b, c = runs(tmp_path, 300, 330, 360)
    merges = save(tmp_path / "ab.tdp", a, b), save(tmp_path / "bc.tdp", b, c)
    parts = a, save(tmp_path / "part.tdp", a, "--symbols", "solve")
    for files in [*itertools.permutations(merges), *itertools.permutations(parts)]:
        assert "twice" in tdreport(*files, status=1).stderr


def test_a_recording_is_no_repeat_of_itself(tmp_path: Path) -> None:
    a, b = runs(tmp_path, 3000, 2700)
    parsed = compare(a, a, a, b, b, b, "--labels", "a,a,a,b,b,b")
    assert [run["repeats"] for run in parsed["runs"]] == [1, 1]
    assert not any(change["significant"] for change in parsed["time_changes"])


@pytest.mark.parametrize("reason", ["merge", "filters", "whole machine", "watched", "incomplete"])
def test_unlike_runs_get_no_change_in_time(tmp_path: Path, reason: str) -> None:
    one, *others = runs(tmp_path, 300, 300, 300, 300)
    if reason == "merge":
        other = save(tmp_path / "three.tdp", *others)
    elif reason == "filters":
        other = save(tmp_path / "part.tdp", others[0], "--symbols", "parse")
    elif reason == "whole machine":
        other = record(tmp_path / "all.data", command=["perf", "record", "-a"])
    elif reason == "watched":
        other = record(
            tmp_path / "p.data", {"app": {"solve": 900}}, command=["perf", "record", "-p", "7"]
        )
    else:
        other = others[0]
        other.write_bytes(other.read_bytes()[: other.stat().st_size // 2])
    for order in itertools.permutations([one, other]):
        parsed = compare(*order)
        assert parsed["time_changes"] == [] and "unlike-runs" in notices(parsed)
        assert "cannot be compared" in sentence(parsed) and reason in sentence(parsed)


@pytest.mark.parametrize("release", ["6.12.0", "6.16.0"])
@pytest.mark.parametrize(
    "group",
    [
        Group([CYCLES], read=False),
        Group([CYCLES, INSTRUCTIONS], read=False),
        Group([CYCLES, INSTRUCTIONS]),
    ],
)
def test_a_throttled_run_gets_no_change_in_time(tmp_path: Path, group: Group, release: str) -> None:
    files = []
    for name, paused in (("whole", 0), ("throttled", 3_000_000)):
        (tmp_path / name).mkdir()
        script = Script(tmp_path / name, [group], Machine(kernel_release=release))
        for _ in range(200):
            script.spend("f", 3 if paused else 6)
            if paused:
                script.throttle()
                script.unthrottle(time=script.now + paused)
        files.append(script.done())
    for parsed in compare(*files), compare(files[0], save(tmp_path / "saved.tdp", files[1])):
        assert parsed["time_changes"] == [] and "throttled" in notices(parsed)["unlike-runs"]


def test_one_brief_pause_leaves_times_comparable(tmp_path: Path) -> None:
    files = []
    for name in "a", "b":
        (tmp_path / name).mkdir()
        script = Script(tmp_path / name, machine=Machine(kernel_release="6.16.0"))
        script.spend("f", 300 + len(files))
        script.throttle()
        script.unthrottle(time=script.now + 1_000_000)
        script.spend("f", 300)
        files.append(script.done())
    assert compare(*files)["time_changes"]


def test_jobs_compare_whatever_their_number_of_ranks(tmp_path: Path) -> None:
    two = save(tmp_path / "two.tdp", *runs(tmp_path, 600, 600, name="rank"))
    four = save(tmp_path / "four.tdp", *runs(tmp_path, 600, 600, 600, 600, name="n7-rank"))
    assert "2.0 times as many cycles" in sentence(compare(two, four))
    hosts = save(tmp_path / "hosts.tdp", *runs(tmp_path, 600, 600, 600, 600, name="node"))
    assert "cannot be compared" in sentence(compare(two, hosts))
    assert "2.0 times as many cycles" in sentence(compare(two, hosts, "--ranks"))


def test_appended_counts_are_repeats(tmp_path: Path) -> None:
    def counted(name: str, *times: int) -> Path:
        lines = (f"{ms}.00,msec,task-clock,{ms}000000,100.00,,\n" for ms in times)
        (tmp_path / name).write_text("".join("# started on Monday\n\n" + line for line in lines))
        return tmp_path / name

    parsed = compare(counted("three.csv", 990, 1000, 1010), counted("one.csv", 1003))
    assert [run["repeats"] for run in parsed["runs"]] == [3, 1]
    assert [(c["delta"], c["significant"]) for c in parsed["time_changes"]] == [(3e6, False)]


def test_one_recording_each_claims_only_large_changes(tmp_path: Path) -> None:
    base, noisy, halved = runs(tmp_path, 6000, 6900, 3000)
    parsed = compare(base, noisy, halved)
    assert {c["run"] for c in parsed["time_changes"] if c["significant"]} == {"run-2"}
    assert "cannot be told from run-0 in cycles (+15%)" in sentence(parsed)
    for summary in parsed["summaries"]:
        assert "noise is unknown" in summary["text"] and "significant" not in summary["text"]
    for chart in ("report", "flame", "breakdown"):
        assert "run-to-run noise" in Figure("compare", base, halved, "--chart", chart).words


def test_repeats_show_small_changes(tmp_path: Path) -> None:
    parsed = compare(*runs(tmp_path, 6000, 6030, 5970, 6900, 6930, 6870), "--labels", "a,a,a,b,b,b")
    assert "It takes 15% more cycles" in sentence(parsed) and "noise" not in sentence(parsed)


@pytest.mark.parametrize("form", ["json", "csv", "md", "tex", "html", "svg", "folded", None])
def test_a_filter_shows_in_every_format(tmp_path: Path, form: str | None) -> None:
    a, b = runs(tmp_path, 300, 330)
    options = ["--cpu", "0-4242", *(["--format", form] if form else [])]
    assert "4242" in tdreport(a, *options).stdout
    assert "4242" in tdreport("compare", a, b, *options).stdout


@pytest.mark.parametrize("form", ["md", "tex", "html", "svg"])
def test_published_reports_name_no_host(tmp_path: Path, form: str) -> None:
    ranks = runs(tmp_path, 300, 300, 300, 900, name="node17-rank")
    others = runs(tmp_path, 300, 300, 300, 900, name="node17")
    for files, name in [(ranks, "rank 3"), (others, "recording 4")]:
        text = tdreport(*files, "--format", form).stdout
        assert "node17" not in text and (name in text or form == "tex")
        assert files[3].name in tdreport(*files).stdout
