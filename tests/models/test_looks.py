"""Nodes take their short titles, colours and patterns from model files."""

from pathlib import Path

import pytest

from fixtures.simulator import Method, example, simulate
from tests.figures.svg import Figure
from tests.harness import Word, page_data, tdreport

# Without the optional attributes: usual nodes, one under another title, and a new node.
PLAIN_MODEL = """\
layout arm
event stall_frontend 0x23
event stall_backend 0x24
node frontend_bound = stall_frontend / cycles
    title Starved of instructions altogether
node memory_bound = stall_backend / cycles / 2
node l2_bound = stall_backend / cycles / 4
node mine = stall_backend / cycles / 2
    title Waiting for something else altogether
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("looks") / "perf.data"
    simulate(path, example(), "neoverse-n1", Method(), 500)
    return path


def under_model(recording: Path, folder: Path, text: str) -> list[Word]:
    (folder / "mine.model").write_text(text)
    return [recording, "--model", folder / "mine.model"]


def colours(arguments: list[Word]) -> dict[str, str]:
    (view,) = page_data(tdreport(*arguments, "--format", "html").stdout)["views"]
    return {node["id"]: node["colour"] for node in view["quantities"] if node["level"]}


def test_a_model_without_them_keeps_the_usual_looks(recording: Path, tmp_path: Path) -> None:
    arguments = under_model(recording, tmp_path, PLAIN_MODEL)
    assert colours(arguments) == {
        "frontend_bound": "#f0e442",
        "memory_bound": "#0072b2",
        "l2_bound": "#73b1d5",
        "mine": "#96999c",
    }
    text = tdreport(*arguments).stdout
    assert "Front" in text.split() and all(pattern in text for pattern in "▒░▓")


def test_a_node_is_a_shade_of_a_parent_that_is_absent(recording: Path, tmp_path: Path) -> None:
    text = PLAIN_MODEL.replace("node memory_bound", "let unused")
    assert colours(under_model(recording, tmp_path, text))["l2_bound"] == "#73b1d5"


def test_a_model_gives_a_node_its_own(recording: Path, tmp_path: Path) -> None:
    looks = "short Else\ncolour 0x8000fF\npattern level\nnode memory_bound\ncolour 0x000000\n"
    arguments = under_model(recording, tmp_path, PLAIN_MODEL + looks)
    assert (colours(arguments)["mine"], colours(arguments)["l2_bound"]) == ("#8000ff", "#737373")
    assert "#8000ff" in {box.fill for box in Figure(*arguments, "--chart", "breakdown").boxes}
    text = tdreport(*arguments).stdout
    assert "Else" in text and "═" in text and "▓" not in text
