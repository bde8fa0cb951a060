"""--format methods and --format bib: true of their report, and fit for IEEEtran."""

import getpass
import re
import shutil
import socket
from pathlib import Path

import pytest

from fixtures.simulator import Method, simulate, zipf
from tests.harness import SOURCE, Word, perf_record, report, run, tdreport
from tests.memory.support import Solver, typical
from tests.parallel.test_balance import MPI, SOLVE, SPIN, job, steps

MODEL = r"""model My $Core_1
include zen4
reference mine = author: Ada Lövé and B. Other; title: 100% {of} \input{x} & more; \
    journal: J_1; pages: 1-9; year: 2020
cite Our own tuning [mine] [linux-pmu-events]
node retiring = 0.5 * ex_ret_ops / all_slots
"""
FLOPS = "1000,,r76,9,100.00,,\n4000,,rf03,5,50.00,,\n"


def methods(*arguments: Word) -> str:
    """The paragraph as it reads, after a check that the references are just those that it cites."""
    text, bib = (tdreport(*arguments, "--format", form).stdout for form in ("methods", "bib"))
    assert set(re.findall(r"\\cite{(.*?)}", text)) == set(re.findall(r"@\w+{(.*),", bib))
    assert "yasin2014" in bib and bib.isascii()
    text = re.sub(r"(?m)^%.*", "", text)
    assert text.isascii()
    text = re.sub(r"\\(allowbreak|texttt|emph)|[{}\\]", "", text.replace("~", " "))
    return " ".join(text.split())


@pytest.fixture(scope="module")
def cases(
    recordings: dict[str, Path], tmp_path_factory: pytest.TempPathFactory
) -> dict[str, list[Word]]:
    folder = tmp_path_factory.mktemp("methods")
    (folder / "my.model").write_text(MODEL)
    (folder / "stat.csv").write_text(FLOPS)
    for threads in 1, 4, 8:
        program = zipf(3, threads=threads)
        simulate(folder / f"t{threads}.data", program, method=Method(level=1), windows=80 * threads)
    ranks = [folder / f"rank-{rank}.data" for rank in range(4)]
    for seed, path in enumerate(ranks):
        simulate(path, zipf(4), "zen3", Method(level=1, sampling="events"), 300, seed)
    team = [steps((SOLVE, 40), (MPI, 10)), steps((SOLVE, 20), (SPIN, 30))]
    return {name: [recordings[name]] for name in ("example", "hybrid", "hostile", "plain")} | {
        "own model": [recordings["five"], "--model", folder / "my.model"],
        "stat": [folder / "stat.csv", "--model", "zen5", "--set", "ghz=2.5"],
        "ranks": [*ranks],
        "ranks with threads": [*job(tmp_path_factory.mktemp("job"), team, team)],
        "repeats": ["compare", *ranks, "--labels", "o_d,o_d,n%w,n%w"],
        "scaling": ["compare", folder / "t1.data", folder / "t4.data", folder / "t8.data"],
        "two CPUs": ["compare", recordings["example"], recordings["hybrid"]],
        "memory": [Solver(folder).record(typical(200))],
        "filtered": [recordings["example"], "-S", "multiply", "--time", "10%-90%", "--raw"],
    }


def test_it_has_the_facts_of_the_report(recording: Path) -> None:
    parsed, text = report(recording), methods(recording)
    assert tdreport("--version").stdout.strip() in text and "simulated" in text
    assert parsed["cpu"].removeprefix("0x00000000") in text and "under Linux 6." in text
    assert all(event["name"].split("#")[0] in text for event in parsed["events"])
    assert f"{sum(core['total']['samples'] for core in parsed['cores']):,} samples" in text
    for core in parsed["cores"]:
        assert not core["total"]["nodes"] or f"{core['model_title']} model" in text
        claims = {quantity["validation"] for quantity in core["quantities"].values()}
        assert all(claim in text for claim in claims if claim.startswith("checked"))
        assert ("our own proposal" in claims) <= ("proposed by tdreport" in text)
    assert "our own" not in text.lower()
    private = {socket.gethostname(), getpass.getuser(), recording.parent.name}
    # An account may be called "user", as the privilege level is.
    rest = re.sub(r"\buser (and kernel )?code\b", "", text)
    assert not private & set(re.findall(r"[\w-]+", rest))


def test_a_real_recording(tmp_path: Path) -> None:
    events = "-e", "cpu-clock/period=250000/u", "-e", "page-faults/freq=99/u"
    path = perf_record(tmp_path / "perf.data", *events, "--", "true")
    text = methods(path)
    assert f"under Linux {run('uname', '-r').stdout.strip()}." in text
    assert f"(version {run('perf', '--version').stdout.split()[-1]})" in text
    assert "with a period of 250,000 ns; page-faults/freq=99/u at 99 Hz" in text
    assert "Only user code" in text and "no top-down breakdown" in text
    assert not re.search("simulated|pipeline slots|group was", text)


@pytest.mark.parametrize(
    "case, said, unsaid",
    [
        (
            "example",
            "to level 3|retiring = |corrected its ratios|citeintel-perfmon",
            "POP|skid|up to",
        ),
        ("hybrid", "2 kinds of core|On cpu_core, the|On cpu_atom, the", "For "),
        (
            "own model",
            "supplied as a file|not checked by|0.5 *|Our own tuning citemine",
            "published",
        ),
        ("stat", "perf stat|scaled up|ghz = 2.5|multiply-add|flops = ", "samples|interval|Linux 6"),
        (
            "ranks",
            "4 recordings, one for each rank|period of up to|skid|proposed by tdreport",
            "blend|published",
        ),
        ("ranks with threads", "4 workers in 2 processes|citepop-hybrid-metrics", "repeats"),
        ("repeats", "2 repeats|spread of the repeats|citebenjamini1995", "noise is unknown"),
        (
            "scaling",
            "For runs t4 and t8,|POP metrics|computation scaling|noise is unknown",
            "repeats",
        ),
        ("two CPUs", "The CPUs differ|For run example, the|For run hybrid, the", "repeats"),
        ("memory", "faster than 30 cycles|core cycles", "FLOP"),
        ("filtered", "hydro::CsrMatrix|-time 10%-90%|not corrected", "corrected its"),
    ],
)
def test_it_says_what_holds(
    cases: dict[str, list[Word]], case: str, said: str, unsaid: str
) -> None:
    text = methods(*cases[case])
    assert [words for words in said.split("|") if words not in text] == []
    assert not re.search(unsaid, text)


def test_level_limits_the_claims(recordings: dict[str, Path]) -> None:
    assert "level 2" in methods(recordings["example"])
    assert "level 2" not in methods(recordings["example"], "--level", 1)


def test_files_and_saved_profiles(recordings: dict[str, Path], tmp_path: Path) -> None:
    tdreport(
        recordings["example"], "-o", "a.methods.tex", "-o", "a.bib", "-o", "a.tdp", cwd=tmp_path
    )
    for form, name in ("methods", "a.methods.tex"), ("bib", "a.bib"):
        assert (
            tdreport(tmp_path / "a.tdp", "--format", form).stdout == (tmp_path / name).read_text()
        )


def test_the_tools_entry_is_its_citation_file(recordings: dict[str, Path]) -> None:
    bib = tdreport(recordings["plain"], "--format", "bib").stdout
    fields = re.findall(
        r'(?m)^(?:title|version|  - name): "?(.*?)"?$', (SOURCE / "CITATION.cff").read_text()
    )
    assert len(fields) == 3 and all(field in bib for field in fields)


def test_built_in_models_cite_known_references() -> None:
    text = "".join(path.read_text() for path in SOURCE.glob("metrics/models/**/*.model"))
    cites = re.findall(r"(?m)^cite .*", text.replace("\\\n", ""))
    keys = {key for cite in cites for key in re.findall(r"\[(.*?)\]", cite)}
    assert keys == set(re.findall(r"(?m)^reference (\S+)", text))


@pytest.mark.parametrize(
    "line, error",
    [
        ("reference a b = title: T", "2:11: expected a key"),
        ("reference a = year: 2020", "needs a title"),
        ("reference a = title: T; editor: E", "2:25: expected FIELD: TEXT"),
        ("reference a = title:", "expected FIELD: TEXT"),
    ],
)
def test_mistakes_in_a_reference(tmp_path: Path, line: str, error: str) -> None:
    (tmp_path / "m.model").write_text(f"include zen4\n{line}\n")
    assert error in tdreport("explain", "ipc", "--model", tmp_path / "m.model", status=1).stderr


def test_an_older_models_brackets_are_words(recordings: dict[str, Path], tmp_path: Path) -> None:
    (tmp_path / "m.model").write_text("include zen4\ncite The manual [3]\n")
    assert "source is The manual [3]." in methods(
        recordings["five"], "--model", tmp_path / "m.model"
    )


@pytest.mark.slow
@pytest.mark.parametrize("packages", ["", r"\usepackage[T1]{fontenc}\usepackage{url}"])
def test_they_compile_together(cases: dict[str, list[Word]], tmp_path: Path, packages: str) -> None:
    if not shutil.which("bibtex") or not run("kpsewhich", "IEEEtran.bst", status=None).stdout:
        pytest.skip("needs bibtex and IEEEtran")
    entries: set[str] = set()
    body = ""
    for arguments in cases.values():
        body += tdreport(*arguments, "--format", "methods").stdout
        entries |= set(tdreport(*arguments, "--format", "bib").stdout.strip().split("\n\n"))
    (tmp_path / "refs.bib").write_text("\n".join(sorted(entries)))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[conference]{{IEEEtran}}{packages}\begin{{document}}{body}"
        r"\bibliographystyle{IEEEtran}\bibliography{refs}\end{document}"
    )
    latex = "pdflatex", "-halt-on-error", "-no-shell-escape", "paper"
    run(*latex, cwd=tmp_path)
    assert not re.search("Warning|error", run("bibtex", "paper", cwd=tmp_path).stdout)
    run(*latex, cwd=tmp_path)
    log = run(*latex, cwd=tmp_path).stdout
    assert not re.search("undefined|Overfull|Missing character", log), log
    text = " ".join(run("pdftotext", tmp_path / "paper.pdf", "-").stdout.split())
    assert "A. Yasin" in text and f"[{len(entries)}]" in text and "[?]" not in text
