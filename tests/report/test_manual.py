"""The manual's commands run, its links lead somewhere, and it explains every notice."""

import re
from pathlib import Path

import pytest

from fixtures.simulator import example, simulate
from tests.harness import SOURCE, perf_records
from tests.pages import blocks, run_in

PAGES = ["README.md", *sorted(str(p.relative_to(SOURCE)) for p in SOURCE.glob("docs/**/*.md"))]
# These need recordings or a build tree of their own, and are run with the code that they describe.
RUN_ELSEWHERE = {"docs/adding-a-cpu.md", "docs/figures.md", "docs/outputs.md"}
RUN_HERE = [page for page in PAGES if blocks(page, "sh") and page not in RUN_ELSEWHERE]


def runnable(page: str) -> str:
    """The set-up scripts are left out, and the clock stands in for the counters."""
    script = re.sub(r"(?m)^scripts/.*$", "", "".join(blocks(page, "sh")))
    if not perf_records() and re.search(r"(?m)^(perf |tdreport record (?!--dry-run))", script):
        pytest.skip("needs a perf that may record")
    return script.replace("tdreport record -- ", "tdreport record --time-only -- ")


@pytest.mark.parametrize("page", RUN_HERE)
def test_commands_run_and_print_what_the_page_shows(tmp_path: Path, page: str) -> None:
    script = runnable(page)
    if "./app" in script:
        (tmp_path / "app").write_text("#!/bin/sh\nexec build/fixtures/workloads/tight 0.1\n")
        (tmp_path / "app").chmod(0o755)
    else:
        simulate(tmp_path / "perf.data", example(), windows=500)
    printed = " ".join(run_in(tmp_path, script, HOME=str(tmp_path)).split())
    for line in "".join(blocks(page, "text")).splitlines():
        assert " ".join(line.split()) in printed
    for output in re.findall(r"(?m)^tdreport (?!record).* -o ([^\s$]+)(?: +#.*)?$", script):
        assert (tmp_path / output).stat().st_size > 0


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page: Path) -> set[str]:
    """Those written out, and those that GitHub makes from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    made = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
    return made | set(re.findall(r'<a id="([^"]+)"', prose(page)))


@pytest.mark.parametrize("name", PAGES)
def test_relative_links_resolve(name: str) -> None:
    page = SOURCE / name
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)" ]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_troubleshooting_has_every_notice_code_and_no_other() -> None:
    def found(pattern: str, *globs: str) -> set[str]:
        texts = (path.read_text() for glob in globs for path in SOURCE.glob(glob))
        return {code for text in texts for code in re.findall(pattern, text)}

    sources = [f"{folder}/**/*.c" for folder in ("cli", "metrics", "profile", "record", "render")]
    codes = found(r'td_notices_add\([^,]+,\s*"([a-z-]+)"', *sources)
    codes |= found(r"(?m)^notice \S+ (\S+)", "metrics/models/**/*.model")
    assert codes == found(r"(?m)^\| `([a-z-]+)` \|", "docs/troubleshooting.md")
