"""The programs of the benchmark, and how to trace them."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

_SOURCES = Path(__file__).resolve().parent / "programs"
_TEXT_BYTES = 1_500_000
# valgrind runs `rep movsb` a byte at a time, which no CPU does.
_TUNABLES = ":".join(f"glibc.cpu.x86_rep_{op}_threshold=0x7fffffff" for op in ("stosb", "movsb"))


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    held_out: bool = False  # no constant of the estimator may be chosen by its results


PROGRAMS = {
    "python": Program(("python", "-S", str(_SOURCES / "library.py"))),
    "containers": Program(("containers",)),
    "xz": Program(("xz", "1")),
    "solver": Program(("solver", "60000", "80")),
    "small-solver": Program(("solver", "9000", "400")),
    "sqlite": Program(("sqlite",)),
    "zstd": Program(("zstd",)),
    "lapack-threads": Program(("lapack",)),
    "jpeg": Program(("jpeg",)),
    "bzip2": Program(("bzip2",)),
    "expat": Program(("expat",)),
    "fftw": Program(("fftw",)),
    "xz-threads": Program(("xz", "3")),
    "gmp": Program(("gmp",), held_out=True),
    "lua": Program(("lua",), held_out=True),
    "glpk": Program(("glpk",), held_out=True),
    "gsl-threads": Program(("gsl",), held_out=True),
    "pcre2": Program(("pcre2",), held_out=True),
    "png": Program(("png",), held_out=True),
    "qhull": Program(("qhull",), held_out=True),
}


def _text() -> bytes:
    """The kernel's and the C library's headers."""
    folders = (Path("/usr/include/linux"), Path("/usr/include"))
    headers = (path for folder in folders for path in sorted(folder.glob("*.h")))
    return b"".join(path.read_bytes() for path in headers)[:_TEXT_BYTES]


def trace(name: str, tools: Path, work: Path) -> Path:
    """The folder of the program's trace, which is made unless `work` has it."""
    folder = work / name
    if (folder / "contexts").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "input").write_bytes(_text())
    # valgrind looks for a tool and its own parts in one folder.
    for part in (tools / "tracer-amd64-linux", Path("/usr/libexec/valgrind/default.supp")):
        (folder / part.name).unlink(missing_ok=True)
        (folder / part.name).symlink_to(part)
    program, *arguments = PROGRAMS[name].command
    environment = {
        "PATH": os.environ["PATH"],
        "VALGRIND_LIB": str(folder),
        "GLIBC_TUNABLES": _TUNABLES,
        "PYTHONHOME": "/usr",
        "PYTHONHASHSEED": "0",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with open(folder / "input", "rb") as text:
        subprocess.run(
            ["valgrind", "-q", "--tool=tracer", "--demangle=no", tools / program, *arguments],
            cwd=folder,
            env=environment,
            stdin=text,
            stdout=subprocess.DEVNULL,
            check=True,
        )
    return folder
