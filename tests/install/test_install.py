"""Each way of installing the last commit gives a program that works once its sources are gone."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from fixtures.simulator import Method, example, simulate
from tests.harness import SOURCE, Word, run

pytestmark = pytest.mark.slow

NOBODY = 65534
# Optimising takes most of a build's time, and has no bearing on what is installed.
QUICK = ("--buildtype=plain", "-Dtests=false")


def as_user(folder: Path, *command: Word, **variables: str) -> str:
    """Runs a command in `folder` with no privileges, as on a cluster."""
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder), **variables}
    return run(*command, cwd=folder, env=environment, **identity).stdout


@pytest.fixture
def home() -> Iterator[Path]:
    """A user's folder, with a clone in `source`. Only its owner can enter pytest's own folders."""
    if not (SOURCE / ".git").exists():
        pytest.skip("needs a git checkout")
    with tempfile.TemporaryDirectory() as folder:
        run("git", "clone", "--quiet", SOURCE.as_uri(), Path(folder) / "source")
        if os.geteuid() == 0:
            run("chown", "-R", f"{NOBODY}:{NOBODY}", folder)
        yield Path(folder)


def install_from(home: Path, source: Path) -> Path:
    prefix = home / ".local"
    as_user(source, "meson", "setup", "build", "--prefix", prefix, *QUICK)
    as_user(source, "meson", "install", "-C", "build")
    shutil.rmtree(source)
    return prefix


def check_installed(home: Path, prefix: Path) -> None:
    program = prefix / "bin" / "tdreport"
    simulate(home / "perf.data", example(), method=Method(level=3), windows=3000)
    assert "hydro::Hex8<double>::stiffness" in as_user(home, program)
    as_user(home, program, "perf.data", "-o", "out.svg", "-o", "out.png", "-o", "out.html")
    assert "stiffness" in (home / "out.svg").read_text()
    assert "stiffness" in (home / "out.html").read_text()
    assert (home / "out.png").read_bytes().startswith(b"\x89PNG")
    assert "neoverse-n1" in as_user(home, program, "models")
    assert "tdreport compare" in as_user(home, "man", "-M", prefix / "share/man", "tdreport")
    assert (prefix / "share/bash-completion/completions/tdreport").is_file()


def test_from_a_clone(home: Path) -> None:
    check_installed(home, install_from(home, home / "source"))


def test_from_the_tarball(home: Path) -> None:
    source = home / "source"
    as_user(source, "meson", "setup", "build", *QUICK)
    as_user(source, "git", "status")  # or meson takes the change of owner for an edit
    as_user(source, "meson", "dist", "-C", "build", "--no-tests")
    (tarball,) = source.glob("build/meson-dist/*.tar.xz")
    as_user(home, "tar", "-xf", tarball)
    shutil.rmtree(source)
    check_installed(home, install_from(home, home / tarball.name.removesuffix(".tar.xz")))


def test_from_the_deb(home: Path) -> None:
    """It is unpacked and not installed, which would change the machine."""
    as_user(home / "source", "dpkg-buildpackage", "-b", "--no-sign", DEB_BUILD_OPTIONS="noopt")
    shutil.rmtree(home / "source")
    (package,) = home.glob("tdreport_*.deb")
    depends = as_user(home, "dpkg-deb", "--field", package, "Depends")
    assert "libdw1" in depends and "fonts-" in depends
    as_user(home, "dpkg-deb", "--extract", package, "root")
    check_installed(home, home / "root" / "usr")
