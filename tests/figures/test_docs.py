"""The commands of docs/figures.md, its gallery, and the two-column page in it."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from docs.gallery import regenerate
from tests.figures.recordings import Recordings
from tests.harness import PROGRAM, SOURCE, WRAPPER, run, tdreport
from tests.pages import blocks


def test_documented_commands(recordings: Recordings, tmp_path: Path) -> None:
    shutil.copy(recordings["example"], tmp_path / "perf.data")
    shutil.copy(recordings["tuned"], tmp_path)
    commands = "".join(blocks("docs/figures.md", "sh")).splitlines()
    assert commands
    for program, *arguments in map(shlex.split, commands):
        assert program == "tdreport"
        tdreport(*arguments, cwd=tmp_path)
        assert (tmp_path / arguments[-1]).stat().st_size > 0


def test_manual_shows_the_whole_gallery() -> None:
    shown = set(re.findall(r"\(gallery/([\w-]+)\.png\)", (SOURCE / "docs/figures.md").read_text()))
    assert shown == {*regenerate.PICTURES, "paper"}
    assert shown == {path.stem for path in regenerate.HERE.glob("*.png")}


@pytest.mark.slow
def test_gallery_and_two_column_page(tmp_path: Path) -> None:
    assert not WRAPPER, "the slow suite runs natively"
    regenerate.draw(PROGRAM, tmp_path)
    assert {path.stem for path in tmp_path.glob("*.png")} == {*regenerate.PICTURES, "paper"}
    assert not re.search("Overfull|Warning", (tmp_path / "paper.log").read_text(errors="replace"))

    paper = tmp_path / "paper.pdf"
    assert re.search(r"Pages: +1\n", run("pdfinfo", paper).stdout)
    fonts = run("pdffonts", paper).stdout.splitlines()[2:]
    assert all("Type 3" not in font and font.split()[-5] == "yes" for font in fonts)
    text = run("pdftotext", paper, "-").stdout
    assert "Table 1" in text and text.count("Light operations") == 3

    sizes = run("pdftohtml", "-xml", "-i", "-zoom", 3, "-stdout", paper).stdout
    ours = re.findall(r'size="(\d+)" family="[^"]*Liberation', sizes)
    assert ours and min(map(int, ours)) >= 3 * 7
