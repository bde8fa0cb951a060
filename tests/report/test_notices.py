"""Notices as a user meets them: short, true, given once, and explained on request."""

import os
import re
from pathlib import Path

import pytest

from fixtures.elf import write_binary
from fixtures.perfdata import SOFTWARE, Event, Group, Machine
from fixtures.simulator import Method, simulate, zipf
from tests.harness import SOURCE, Word, notices, report, shared, tdreport
from tests.report.scripted import CYCLES, PERIOD, SAPPHIRE_RAPIDS, Script

CLOCK = Event("cpu-clock", SOFTWARE, 0, period=PERIOD)
TWO_LINES = 200


def said(*arguments: Word) -> dict[str, str]:
    """The notices on standard error, of which none may be long, repeated or about nothing."""
    lines = re.findall(r"(?m)^notice \[(.*?)\] (.*)$", tdreport(*arguments).stderr)
    for code, text in lines:
        assert len(f"notice [{code}] {text}") <= TWO_LINES, text
        assert not re.search(r"(?<![\d.])0(\.0+)?%", text), text
    assert len(lines) == len(dict(lines)), lines
    return dict(lines)


def plain(folder: Path, event: Event = CLOCK, machine: Machine = SAPPHIRE_RAPIDS) -> Script:
    folder.mkdir(exist_ok=True)
    script = Script(folder, [Group([event], read=False)], machine)
    script.spend("main;f", 100, [PERIOD])
    return script


def spend_in(script: Script, path: str, samples: int, start: int = 0x7F0000000000) -> None:
    script.mmap(path, start, 0x1000)
    for _ in range(samples):
        script.sample([start + 8], [PERIOD])


@pytest.mark.parametrize("event", [CLOCK, CYCLES])
@pytest.mark.parametrize("cpuid", ["GenuineIntel,6,143,8", "GenuineIntel,6,28,10"])
def test_a_plain_recording_gets_under_400_bytes(tmp_path: Path, event: Event, cpuid: str) -> None:
    script = plain(tmp_path, event, Machine(cpuid))
    spend_in(script, "/absent/libgone.so.1", 50)
    printed = tdreport(script.done(), "-o", tmp_path / "a.md", "-o", tmp_path / "a.json").stderr
    assert len(printed.encode()) < 400 and "perf record" not in printed
    assert ("unknown-cpu" in printed) == (event is CYCLES and ",28," in cpuid)
    method = "timer samples" if event is CLOCK else "one sampled event"
    assert method in (tmp_path / "a.md").read_text()
    assert "What to do" in tdreport(*printed.splitlines()[-1].split()[2:]).stdout


def test_the_corpus_gets_short_notices_alone_and_compared() -> None:
    paths = sorted([*shared("corpus").glob("*.data"), *shared("emulated").glob("*.data")])
    assert all([said(path, "--children") or "stat" in path.name for path in paths])
    emulated = [path for path in paths if path.name.startswith("n1-leader")]
    assert "throttled" in said("compare", *emulated)


def test_the_worst_run_speaks_for_all(tmp_path: Path) -> None:
    paths = []
    for number, unnamed in enumerate([0, 25, 100, 11]):
        script = plain(tmp_path / str(number))
        spend_in(script, "/absent/libgone.so", unnamed)
        paths.append(script.done())
    compare: list[Word] = ["compare", *paths, "--labels", "a,b,c,d"]
    printed = said(*compare)
    assert printed["unresolved-symbols"].startswith("c; also in b, d: 50.0% of the time")
    assert printed["no-topdown-events"].startswith("No hardware events")
    assert tdreport(*compare, "--format", "md").stdout.count("unnamed code") == 1
    assert "20.0%" in notices(report(*compare)["runs"][1])["unresolved-symbols"]
    assert said(*paths).keys() == printed.keys()


def test_both_kinds_of_core_share_a_notice(tmp_path: Path) -> None:
    counts = tmp_path / "counts.csv"
    kinds = ("cpu_core", "cpu_atom")
    counts.write_text("".join(f"1000,,{pmu}/cycles/,1000,100.00,,\n" for pmu in kinds))
    text = said(counts, "--model", "alderlake")["no-topdown-events"]
    assert set(text.partition(": ")[0].split(", ")) == set(kinds)


def test_only_the_first_rank_of_a_job_speaks(tmp_path: Path) -> None:
    perf = tmp_path / "perf"
    perf.write_text("#!/bin/sh\necho perf version 6.1\n")
    perf.chmod(0o755)

    def printed(rank: int, *options: str) -> str:
        command = ["record", "--time-only", "--perf", str(perf), *options, "--", "true"]
        env = {**os.environ, "PMI_RANK": str(rank)}
        return tdreport(*command, env=env, cwd=tmp_path, status=None).stderr

    if "perf_event" in printed(0):
        pytest.skip("this user may not record")
    assert "notice [call-graph]" in printed(0)
    assert printed(1) == printed(0, "--quiet") == ""


@pytest.mark.parametrize("lost, noticed", [(1, False), (50, True)])
def test_a_negligible_loss_is_not_mentioned(tmp_path: Path, lost: int, noticed: bool) -> None:
    script = plain(tmp_path)
    script.spend("main;g", 3000, [PERIOD])
    script.lost(lost)
    assert ("lost-samples" in said(script.done())) == noticed


@pytest.mark.parametrize(
    "binaries, advice",
    [
        (["libjvm.so"], "java with -XX:"),
        (["libnode.so.108"], "node with --perf-basic-prof"),
        (["python3.12"], "-X perf"),
        (["libcoreclr.so"], "DOTNET_"),
        (["libjvm.so", "node"], "have the runtime"),
        ([], "have the runtime"),
    ],
)
def test_advice_fits_the_runtime(tmp_path: Path, binaries: list[str], advice: str) -> None:
    script = plain(tmp_path)
    for number, name in enumerate(binaries):
        spend_in(script, str(write_binary(tmp_path / name, ["run"]).path), 1, (number + 1) << 40)
    spend_in(script, "//anon", 100)
    text = said(script.done())["unresolved-symbols"]
    assert advice in text and ("node" in text) == ("node" in advice)


def test_a_cpu_with_a_name_but_no_cpuid() -> None:
    result = tdreport(shared("corpus/multi-6events-callgraph.data"))
    assert "Celeron" in result.stdout and "has no CPUID" in result.stderr


def test_every_code_is_explained_in_the_manuals_words() -> None:
    page = (SOURCE / "docs/troubleshooting.md").read_text()
    entries = re.findall(r"(?m)^\| `([a-z-]+)` \|(.*)", page)
    assert tdreport("explain", "notices").stdout.split() == [code for code, _ in entries]
    for code, cells in entries:
        printed = tdreport("explain", code).stdout
        assert set(re.findall(r"\w+", re.sub(r"\]\(.*?\)", "", cells))) <= set(
            re.findall(r"\w+", printed)
        )
        assert "`" not in printed and "](" not in printed
    assert "--metrics uop-sources" in tdreport("explain", "uop-sources", "--model=haswell").stdout
    assert "lost-samples?" in tdreport("explain", "lost-sample", status=2).stderr


@pytest.fixture(scope="module")
def runs(tmp_path_factory: pytest.TempPathFactory) -> list[Path]:
    """Their functions run for long, so that no notice depends on the rows."""
    folder = tmp_path_factory.mktemp("runs")
    paths = [folder / "a.data", folder / "b.data"]
    for functions, path in enumerate(paths, 3):
        simulate(path, zipf(functions, run=100), "sapphirerapids", Method(level=2), windows=400)
    return paths


@pytest.mark.parametrize("command", [[], ["compare"]])
def test_quiet_keeps_outputs_and_errors(tmp_path: Path, command: list[str]) -> None:
    data = tmp_path / "perf.data"
    simulate(data, zipf(3), "plain", Method(), windows=50)
    for form in ("text", "json", "md"):
        words: list[Word] = [*command, data, data, "--format", form, "--grey"]
        loud, quiet = tdreport(*words), tdreport(*words, "--quiet")
        assert "no-topdown-events" in loud.stderr and quiet.stderr == ""
        assert quiet.stdout == loud.stdout and "simulated" in quiet.stdout
        assert ("no-topdown-events" in quiet.stdout) == (form != "text")
    assert "No such file" in tdreport(*command, "-q", data, tmp_path / "gone", status=1).stderr


def idle_options(printed: str) -> list[str]:
    return re.findall(r"--[a-z-]+", "".join(re.findall(r"\[no-effect\].*", printed)))


@pytest.mark.parametrize(
    "options, idle",
    [
        ("--dpi 300 --grey --top 3", "--dpi --grey"),
        ("--dpi 300 --width ieee -o a.pdf", "--dpi"),
        ("--dpi 300 --width 1200px -o a.pdf", ""),
        ("--dpi 72 --top 3 --chart flame -o a.png -o a.csv", ""),
        ("--chart tree --fill --top 3 --level 2 -o a.svg", "--fill --top"),
        ("--chart flame", "--chart"),
        ("--mix -o a.svg", ""),
        ("--mix --chart flame --function f -o a.svg", "--function --mix"),
        ("--chart timeline -o a.csv --title T", "--title"),
        ("--children --by dso -o a.folded", "--by --children"),
        ("--children --dsos zipf -o a.folded", ""),
        ("--children --no-children --model zen4 -o a.tdp", "--model"),
    ],
)
def test_idle_options_are_named(runs: list[Path], tmp_path: Path, options: str, idle: str) -> None:
    printed = tdreport(runs[0], *options.split(), cwd=tmp_path).stderr
    assert sorted(idle_options(printed)) == idle.split()


CHARTS = ["report", "breakdown", "flame", "tree", "timeline"]
OTHER_FORMATS = "txt methods.tex bib caption.txt md tex csv json html folded pb.gz tdp".split()


@pytest.mark.parametrize("compared", [False, True])
@pytest.mark.parametrize("chart", CHARTS)
def test_what_is_said_to_have_no_effect_has_none(
    runs: list[Path], tmp_path: Path, chart: str, compared: bool
) -> None:
    options = {"--chart": chart, "--top": "2", "--level": "1", "--sort": "bad_speculation"}
    options |= {"--weight": "backend_bound", "--width": "ieee", "--dpi": "50", "--title": "T"}
    options |= {"--by": "dso", "--model": "icelake"}
    options |= dict.fromkeys("--fill --inverted --icicle --grey --children --source".split(), "")
    options |= {"--no-whiskers": ""}
    if compared:
        options |= {"--absolute": "", "--no-changes": "", "--nodes": "retiring"}
    inputs: list[Word] = ["compare", *runs] if compared else [runs[0]]

    def write(output: Path, without: list[str]) -> tuple[bytes, list[str]]:
        words = " ".join(f"{name} {options[name]}" for name in options if name not in without)
        printed = tdreport(*inputs, *words.split(), "-o", output).stderr
        return output.read_bytes(), idle_options(printed)

    for extension in ["svg", *OTHER_FORMATS[: -2 if compared else None]]:
        content, idle = write(tmp_path / f"all.{extension}", [])
        assert idle and write(tmp_path / f"fewer.{extension}", idle)[0] == content, extension
