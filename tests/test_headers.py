"""A name has one meaning in the whole program."""

import shlex

from tests.harness import SOURCE, run

LAYERS = "base reader symbols disassembly profile metrics render record check cli".split()
LIBRARIES = ["glib-2.0", "pangocairo", "libdw", "jansson", "libzstd"]


def test_all_headers_compile_together() -> None:
    headers = [path for layer in LAYERS for path in sorted((SOURCE / layer).rglob("*.h"))]
    assert len(headers) > len(LAYERS)
    flags = shlex.split(run("pkg-config", "--cflags", *LIBRARIES).stdout)
    flags += ["-std=gnu11", "-D_GNU_SOURCE", "-fsyntax-only", "-Werror", f"-I{SOURCE}"]
    includes = "".join(f'#include "{path.relative_to(SOURCE)}"\n' for path in headers)
    run("cc", *flags, "-x", "c", "-", input=includes)
