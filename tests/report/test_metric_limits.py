"""A metric and its interval keep to the values that it can have, and are cut nowhere else."""

from pathlib import Path

from fixtures.perfdata import HARDWARE, Event, Group
from tests.harness import page_data, tdreport
from tests.report.scripted import CYCLES, INSTRUCTIONS, PERIOD, Script
from tests.tables.page_values import values_of

MODEL = """\
metric load = branch_misses / branches
    unit percent
metric excess = (branch_misses - branches) / branches
    unit percent
metric lead = branches - branch_misses
metric lag = -1000 * lead / cycles
metric surplus = max(0, lag)
"""


def figures(folder: Path, misses: int) -> dict[str, tuple[float, ...]]:
    """Each metric's low end, value and high end, from a few windows of 100 branches."""
    branches = Event("branches", HARDWARE, 4), Event("branch-misses", HARDWARE, 5)
    script = Script(folder, [Group([CYCLES, INSTRUCTIONS, *branches])])
    script.spend("f", 5, [PERIOD, PERIOD, 100, misses])
    (folder / "mine.model").write_text(MODEL)
    page = tdreport(script.done(), "--model", folder / "mine.model", "--format", "html").stdout
    (view,) = page_data(page)["views"]
    return {
        name: tuple(float(text.replace("−", "-")) for text in (value.low, value.text, value.high))
        for name, value in values_of(view, view["rows"][0]).items()
    }


def test_a_shares_interval_ends_at_100_and_another_percentages_does_not(tmp_path: Path) -> None:
    found = figures(tmp_path, 97)
    assert found["branch_miss_rate"] == (*found["load"][:2], 100) and found["load"][2] > 110


def test_a_share_that_the_counts_put_over_100_stays_there(tmp_path: Path) -> None:
    found = figures(tmp_path, 150)
    assert found["branch_miss_rate"] == found["load"] and found["load"][1] == 150


def test_a_difference_may_be_negative(tmp_path: Path) -> None:
    found = figures(tmp_path, 97)
    assert (found["excess"][1], found["lag"][1]) == (-3, -3)
    assert found["surplus"][:2] == (0, 0)
    assert figures(tmp_path, 103)["excess"][0] < 0
