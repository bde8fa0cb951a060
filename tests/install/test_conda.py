"""scripts/install-conda, and the recipe that it builds. The slow tests share one install."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.code.test_rows import Program
from tests.harness import SOURCE, run, tdreport
from tests.install.user import as_user, check_installed, new_home
from tests.symbols.support import on_x86_64

SCRIPT = SOURCE / "scripts" / "install-conda"
CONDAS = ("micromamba", "mamba", "conda")
GLIBC = re.compile(r"ld-linux|lib(c|dl|m|pthread|resolv|rt)\.so")


def conda() -> str:
    found = next(filter(None, map(shutil.which, CONDAS)), None)
    if not found:
        pytest.skip("needs micromamba, mamba or conda")
    return found


def network() -> dict[str, str]:
    """How this machine reaches conda-forge."""
    wanted = re.compile(r"\w+_proxy|SSL_CERT_\w+|\w+_CA_BUNDLE|\w+_SSL_VERIFY", re.IGNORECASE)
    return {name: value for name, value in os.environ.items() if wanted.fullmatch(name)}


@pytest.fixture(scope="module")
def home() -> Iterator[Path]:
    """After an upgrade, by a user whose modules point compilers at the system's libraries."""
    variables = {"MAMBA_EXE": conda(), "TDREPORT_OPTIMIZATION": "0", **network()}
    variables |= {"CC": "/usr/bin/gcc", "CPATH": "/usr/include", "CFLAGS": "-not-an-option"}
    with new_home() as folder:
        as_user(folder, "mkdir", "-p", "tmp", ".local/lib/tdreport/env-earlier")
        as_user(folder, "source/scripts/install-conda", TMPDIR=f"{folder}/tmp", **variables)
        shutil.rmtree(folder / "source")
        yield folder


def environment(home: Path) -> Path:
    (only,) = (home / ".local/lib/tdreport").iterdir()
    return only


@pytest.mark.slow
def test_the_command_installs_a_working_program(home: Path) -> None:
    check_installed(home, home / ".local")
    assert not list((home / "tmp").iterdir())
    assert not list(home.rglob("*gcc_impl*"))


@pytest.mark.slow
def test_the_package_brings_its_fonts_and_no_build_tools(home: Path) -> None:
    records = [json.loads(path.read_text()) for path in environment(home).glob("conda-meta/*.json")]
    packages = {record["name"]: record for record in records}
    assert "__glibc >=2.17,<3.0.a0" in packages["tdreport"]["depends"]
    assert not [name for name in packages if re.match("r-|llvm|libllvm|python", name)]
    fonts = as_user(home, environment(home) / "bin/fc-list", "Liberation Sans", "file")
    for style in "Regular", "Bold":
        assert f"{environment(home)}/share/fonts/tdreport/LiberationSans-{style}.ttf" in fonts


@pytest.mark.slow
def test_only_glibc_comes_from_the_system(home: Path) -> None:
    program = environment(home) / "bin/tdreport"
    system = ":".join(str(folder) for folder in Path("/usr/lib").glob("*-linux-gnu"))
    loaded = re.findall(r"(/\S+) \(0x", as_user(home, "ldd", program, LD_LIBRARY_PATH=system))
    outside = [Path(path) for path in loaded if not path.startswith(f"{environment(home)}/")]
    assert outside and not [path for path in outside if not GLIBC.match(path.name)]
    # Static libraries leave the name of their compiler.
    compilers = run("readelf", "--string-dump=.comment", program).stdout
    assert "conda-forge" in compilers and "Debian" not in compilers


@pytest.mark.slow
@on_x86_64
def test_it_runs_on_the_oldest_glibc_and_decodes(home: Path) -> None:
    create = ("create", "--yes", "--override-channels", "--channel", "conda-forge")
    packages = ("sysroot_linux-64=2.17", "patchelf")
    as_user(home, conda(), *create, "--prefix", home / "old", *packages, **network())
    (loader,) = home.glob("old/*/sysroot/lib64/ld-2.17.so")
    # Run as a command, this loader would call every constructor twice.
    old = shutil.copy(environment(home) / "bin/tdreport", environment(home) / "bin/old")
    run(home / "old/bin/patchelf", "--set-interpreter", loader, old)
    variables = {"LD_LIBRARY_PATH": str(loader.parent), "LD_BIND_NOW": "1"}
    data = Program(home).record()
    for command in ("annotate", data), (data, "--by", "loop"):
        assert as_user(home, old, *command, **variables) == tdreport(*command).stdout
    as_user(home, old, data, "-o", "old.pdf", **variables)
    assert "nest" in run("pdftotext", home / "old.pdf", "-").stdout


def test_without_conda_it_says_what_to_do(tmp_path: Path) -> None:
    (tmp_path / "dirname").symlink_to("/usr/bin/dirname")
    said = run(SCRIPT, env={"HOME": str(tmp_path), "PATH": str(tmp_path)}, status=1).stderr
    assert "module avail" in said and "micromamba-installation" in said


def test_a_failure_keeps_the_earlier_install(tmp_path: Path) -> None:
    earlier = tmp_path / "my tools/lib/tdreport/env-earlier"
    earlier.mkdir(parents=True)
    offline = tmp_path / "offline"
    offline.write_text('#!/bin/sh\necho "cannot reach $*"\nexit 1\n')
    offline.chmod(0o755)
    variables = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "MAMBA_EXE": str(offline)}
    options = ("--prefix=~/my tools", "--channel", "a-mirror")
    said = run(SCRIPT, *options, env={"PATH": "/usr/bin:/bin", **variables}, status=1).stderr
    if "needs 4 GB" in said:
        pytest.skip(said)
    (log,) = tmp_path.glob("tdreport-*")
    assert "--channel a-mirror" in said and str(log) in said
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize("words", [["--prefix"], ["--prefix="], ["--prefix", ""], ["folder"]])
def test_bad_options(words: list[str]) -> None:
    assert run(SCRIPT, *words, status=2).stderr.startswith("Usage:")
