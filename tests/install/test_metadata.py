"""Facts that packaging formats make us state twice."""

import re

from tests.harness import SOURCE, tdreport


def test_versions_agree() -> None:
    version = tdreport("--version").stdout.split()[1]
    assert f"\nversion: {version}\n" in (SOURCE / "CITATION.cff").read_text()
    assert f"\n  version: {version}\n" in (SOURCE / "packaging/conda/recipe.yaml").read_text()
    assert f"\n## {version} " in (SOURCE / "CHANGELOG.md").read_text()
    assert (SOURCE / "debian/changelog").read_text().startswith(f"tdreport ({version}) ")


def test_the_deb_needs_the_listed_libraries_and_fonts() -> None:
    listed = re.findall(r"^build (.*)", (SOURCE / "scripts/packages.txt").read_text(), re.MULTILINE)
    library_or_font = re.compile(r"[\w.-]+-dev\b|fonts-[\w-]+")
    needed = set(library_or_font.findall(" ".join(listed))) - {"libc6-dev"}
    assert set(library_or_font.findall((SOURCE / "debian/control").read_text())) == needed
