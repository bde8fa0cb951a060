"""Under seeded random options, every format gives the same rows, counts, marks and
significance."""

import csv
import random
import re
from pathlib import Path

import pytest

from fixtures.simulator import Method, simulate, zipf
from tests.figures.svg import Figure
from tests.harness import Json, Word, page_data, report, tdreport
from tests.store.recordings import solver
from tests.tables.page_values import frames_of, values_of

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
    assert [(row["name"] + row["marks"], row["samples"]) for row in view["rows"]] == lines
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


# The DRAM stalls of `solve` in each recording of the runs a and b. Its erratic repeats differ by
# far more than sampling explains, but by less than their own spread.
RUNS = {"once": ([40], [70]), "steady": ([40, 41, 42], [70, 71]), "erratic": ([15, 90], [25, 130])}
WHOLE = "Whole program"
TIME = "cycles"

# Whether each change is significant, by its row and its quantity's id.
Changes = dict[tuple[str, str], bool]


@pytest.fixture(scope="module", params=RUNS)
def runs(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> list[Word]:
    """The arguments that compare them."""
    before, after = RUNS[request.param]
    paths = []
    for seed, dram in enumerate(before + after):
        paths.append(tmp_path_factory.mktemp(request.param) / "perf.data")
        windows = 2000 if seed < len(before) else 3000
        simulate(paths[-1], solver(dram, run=5), "sapphirerapids", Method(), windows, seed)
    return ["compare", *paths, "--labels", ",".join("a" * len(before) + "b" * len(after))]


def changes_in_json(parsed: Json) -> Changes:
    found = {}
    for change in parsed["changes"] + parsed["metric_changes"] + parsed["time_changes"]:
        row, quantity = change["name"] or WHOLE, change.get("node") or change.get("metric") or TIME
        found[row, quantity] = change["significant"]
        if "cycles_significant" in change:
            found[row, f"{quantity} {TIME}"] = change["cycles_significant"]
    return found


def changes_in_csv(text: str) -> Changes:
    return {
        (line["name"] or WHOLE, line["quantity"] + suffix): line[column] == "true"
        for line in csv.DictReader(text.splitlines())
        for column, suffix in (("significant", ""), ("cycles_significant", f" {TIME}"))
        if line[column]
    }


def changes_in_tables(text: str, ids: dict[str, str]) -> Changes:
    """From text, Markdown or LaTeX. A line ends with its change, and a title opens each table."""
    text = text.replace(r"\rlap{$^{\sim}$}", "~").replace("$-$", "-")
    text = re.sub(r"\\rlap\S+|&emsp;|\\(caption|texttt|quad)|[\\{}|&`#*]", " ", text)
    found, table = {}, ""
    for line in text.replace(" ~", "~").splitlines():
        if title := re.match(r" *([\w ]+?) +\(.* against a\b", line):
            table = title[1]
        elif cells := re.fullmatch(r" *([A-Za-z].*?)(?: +[\d.]+[kMG]?){2} +\S*\d\w?(~?) *", line):
            if table == "Hottest functions" or table.startswith("The functions that lose most"):
                found[cells[1], TIME] = not cells[2]
            elif table:
                found[table, ids[cells[1]]] = not cells[2]
    return found


def changes_in_figures(view: Json, name: str, figures: Json) -> Changes:
    values = values_of(view, figures)
    return {(name, id): bool(value.significant) for id, value in values.items() if value.change}


def changes_in_page(view: Json) -> Changes:
    found = {}
    for row in view["total"], *view["rows"]:
        found[row["name"], TIME] = row["timeChangeSignificant"]
        found |= changes_in_figures(view, row["name"], row)
    return found


@pytest.mark.parametrize("seed", range(4))
def test_formats_agree_on_significance(runs: list[Word], seed: int) -> None:
    arguments = [*runs, *random_options(seed)]
    parsed = report(*arguments)
    expected = changes_in_json(parsed)
    assert set(expected.values()) == {True, False}

    def written(form: str) -> str:
        return tdreport(*arguments, "--format", form).stdout

    assert changes_in_csv(written("csv")) == expected
    quantities = parsed["runs"][0]["cores"][0]["quantities"]
    ids = {quantity["title"]: id for id, quantity in quantities.items()}
    ids |= {f"{title} {TIME}": f"{id} {TIME}" for title, id in ids.items()} | {"Cycles": TIME}
    # Tables give a node's change in cycles at level 1 alone, and the page's explorer never does.
    deeper = {f"{id} {TIME}" for id, quantity in quantities.items() if quantity["level"] > 1}
    tabled = {key: value for key, value in expected.items() if key[1] not in deeper}
    for form in "text", "markdown":
        assert changes_in_tables(written(form), ids) == tabled, form
    # A paper has the functions' times, and the whole program's shares.
    assert changes_in_tables(written("latex"), ids) == {
        (row, measure): value
        for (row, measure), value in tabled.items()
        if measure == TIME or (row == "Whole program" and " " not in measure)
    }
    view = page_data(written("html"))["views"][1]
    assert changes_in_page(view) == {
        key: value for key, value in tabled.items() if " " not in key[1]
    }


@pytest.mark.parametrize("seed", range(4))
def test_flame_graphs_agree_on_significance(runs: list[Word], seed: int) -> None:
    node = random.Random(seed).choice(["backend_bound", "memory_bound", "retiring"])
    arguments = [*runs, *random_options(seed), "--weight", node]
    expected = changes_in_json(report(*arguments))
    view = page_data(tdreport(*arguments, "--format", "html").stdout)["views"][1]

    def coloured(names: list[str], *options: str) -> list[bool]:
        figure = Figure(*arguments, "--chart", "flame", *options)
        return [figure.frame(name).fill != figure.swatch("No clear change") for name in names]

    # An inverted graph's base frames are the table's rows.
    rows = [row["name"] for row in view["rows"]]
    assert coloured(["all", *rows], "--inverted") == [expected[row, node] for row in (WHOLE, *rows)]
    # Other frames are tested as a family of their own, which the page holds too.
    frames = frames_of(view)
    assert coloured(["all", *frames]) == [
        expected[WHOLE, node],
        *(bool(values_of(view, frame)[node].significant) for frame in frames.values()),
    ]
    # `solve` has one frame, and a change too clear for the family to matter.
    assert coloured(["solve"]) == [expected["solve", node]]
