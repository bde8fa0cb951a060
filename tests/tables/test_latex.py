"""LaTeX tables: what they say, and that pdflatex sets them within the text."""

import getpass
import re
import shutil
import socket
from pathlib import Path

import pytest

from tests.harness import Word, report, run, tdreport

ONE_COLUMN = r"\documentclass{article}"
ACM = r"\documentclass[twocolumn]{article}\textwidth506.295pt\columnsep24pt"
TIMES = ACM + r"\usepackage[T1]{fontenc}\usepackage{times}"


def latex(*arguments: Word) -> str:
    return tdreport(*arguments, "--format", "tex").stdout


def typeset(folder: Path, preamble: str, tables: str) -> str:
    """Gives the text of the PDF."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    start = preamble + r"\usepackage{booktabs}\begin{document}Text."
    body = f"{start}\n{tables}\\end{{document}}"
    (folder / "paper.tex").write_text(body)
    log = run(
        "pdflatex", "-halt-on-error", "-no-shell-escape", "paper", cwd=folder, status=None
    ).stdout
    assert "Output written" in log, log
    assert not re.search(r"Overfull|too large|Missing character", log), log
    assert "Type 3" not in run("pdffonts", folder / "paper.pdf").stdout
    return run("pdftotext", "-layout", folder / "paper.pdf", "-").stdout


def test_caption_and_anonymity(recording: Path) -> None:
    parsed, text = report(recording), latex(recording)
    assert text.isascii()
    captions = "".join(re.findall(r"\\caption.*", text))
    for core in parsed["cores"]:
        cpu = parsed["cpu"].replace("0x00000000", "Arm MIDR 0x")
        facts = cpu, core["model_title"] or "", parsed["method"], "Simulated"
        assert all(fact in captions for fact in (*facts, f"{core['total']['samples']:,} samples"))
    private = {socket.gethostname(), getpass.getuser(), recording.parent.name}
    assert not private & set(re.findall(r"[\w-]+", text))


def test_numbers_and_marks_are_the_jsons(recordings: dict[str, Path]) -> None:
    lines = latex(recordings["blended"]).splitlines()
    for row in report(recordings["blended"], "--top", 10)["cores"][0]["rows"]:
        name = row["name"].replace("_", r"\_")
        line = next(line for line in lines if line.startswith(rf"\texttt{{{name}}}"))
        assert (r"\ddagger" in line) == (row["quality"] == "blended")
        shown = re.findall(r"& (\d+\.\d)\b(\\rlap)?", line)[1:5]
        for (value, mark), node in zip(shown, row["nodes"].values(), strict=True):
            assert float(value) == pytest.approx(node["value"], abs=0.051)
            assert bool(mark) == node["flagged"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "preamble, width",
    [
        (ONE_COLUMN, []),
        (ACM, ["--width", "acm"]),
        (TIMES, ["--width", "acm"]),
        (ACM, ["--width", "acm-wide"]),
    ],
    ids=["article", "column", "column-times", "page"],
)
def test_tables_compile_and_fit(
    recordings: dict[str, Path], tmp_path: Path, preamble: str, width: list[str]
) -> None:
    pair = [recordings["example"], recordings["tuned"]]
    cases: list[list[Word]] = [
        [recordings["hostile"], "--top", 12, "--title", "Ünï_#1 ^^5c"],
        [recordings["example"], "--level", 3],
        [recordings["example"], "--chart", "tree"],
        [recordings["five"], "--top", 60],
        [recordings["hybrid"]],
        [recordings["plain"]],
        ["compare", *pair * 2, "--labels", "[x1],*x2,é%3,計4"],
        ["compare", *pair * 6, "--labels", ",".join(f"b{run}" for run in range(12))],
    ]
    text = typeset(tmp_path, preamble, "\\clearpage\n".join(latex(*case, *width) for case in cases))
    assert "=HYPERLINK(1+1)" in text and "b11" in text and "U+8A08" in text
