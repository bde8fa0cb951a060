"""Under seeded random options, every format gives the same rows, counts and marks."""

import csv
import random
import re
from pathlib import Path

import pytest

from fixtures.simulator import Method, simulate, zipf
from tests.figures.svg import Figure
from tests.harness import page_data, report, tdreport

NAME = r"\bf\d+"
MARKS = {"ok": "", "thin": "†", "blended": "‡"}


@pytest.fixture(scope="module")
def recording(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("formats") / "perf.data"
    simulate(path, zipf(12, run=4, seed=3), "sapphirerapids", Method(), 3000, 1)
    return path


def random_options(seed: int) -> list[str]:
    draw = random.Random(seed)
    node = draw.choice(["bad_speculation", "memory_bound", "frontend_bound"])
    spelt = "".join(draw.choice([letter, letter.upper()]) for letter in node)
    optional = [["--sort", spelt], ["--time", f"0%-{draw.randint(10, 90)}%"], ["--raw"]]
    chosen = [word for words in optional if draw.random() < 0.6 for word in words]
    return ["--top", str(draw.randint(2, 8)), *chosen]


@pytest.mark.parametrize("seed", range(8))
def test_formats_agree(recording: Path, seed: int) -> None:
    options = random_options(seed)
    (core,) = report(recording, *(word.lower() for word in options))["cores"]
    names = [row["name"] for row in core["rows"]]
    marked = [row["name"] + MARKS[row["quality"]] for row in core["rows"]]
    counts = [row["samples"] for row in core["rows"]]
    total = f"{core['total']['samples']:,} samples"

    def written(form: str) -> str:
        return tdreport(recording, *options, "--format", form).stdout

    text = written("text")
    lines = re.findall(rf"^({NAME}\S*) +([\d,]+) ", text, re.MULTILINE)
    assert lines == [(name, f"{count:,}") for name, count in zip(marked, counts)]
    markdown = written("markdown")
    assert re.findall(rf"^\| `?({NAME})", markdown, re.MULTILINE) == 2 * names  # and counts
    latex = written("latex")
    assert re.findall(rf"^\\texttt{{({NAME})}}", latex, re.MULTILINE) == names
    table = [row for row in csv.DictReader(written("csv").splitlines()) if row["name"] in names]
    assert [(row["name"] + MARKS[row["quality"]], int(row["samples"])) for row in table] == list(
        zip(marked, counts)
    )
    (view,) = page_data(written("html"))["views"]
    assert [(row["name"] + row["marks"], row["samples"]) for row in view["rows"]] == list(
        zip(marked, counts)
    )
    bars = Figure(recording, *options, "--chart", "breakdown")
    assert [label.replace(" ", "") for label in bars.texts if re.match(NAME, label)] == marked
    for words in text, markdown, latex, bars.words, Figure(recording, *options).words:
        assert total in words


@pytest.mark.parametrize("form", ["svg", "html", "folded"])
def test_a_weight_may_be_in_any_letter_case(recording: Path, form: str) -> None:
    plain, mixed = (
        tdreport(recording, "--weight", node, "--format", form).stdout
        for node in ("memory_bound", "Memory_Bound")
    )
    assert mixed == plain
