#!/usr/bin/env python3
"""Writes a folder's model files as the C table of built_in.h: embed.py FOLDER OUTPUT DEPFILE."""

import json
import sys
from pathlib import Path


def main() -> None:
    folder, output, depfile = (Path(argument) for argument in sys.argv[1:])
    files = {
        str(path.relative_to(folder).with_suffix("")): path for path in folder.rglob("*.model")
    }
    lines = ['#include "metrics/engine/built_in.h"', "const TdBuiltIn td_built_ins[] = {"]
    for name, path in sorted(files.items()):
        # JSON's escapes are C's for ASCII text, once question marks cannot form trigraphs.
        text = json.dumps(path.read_text(encoding="ascii")).replace("?", "\\?")
        lines.append(f'    {{"{name}", {text}}},')
    output.write_text("\n".join([*lines, "    {0},", "};", ""]))

    # A folder changes when a file is added to it.
    inputs = sorted({*files.values(), *(path.parent for path in files.values())})
    escaped = [str(path).replace(" ", "\\ ") for path in [output, *inputs]]
    depfile.write_text(f"{escaped[0]}: {' '.join(escaped[1:])}\n")


if __name__ == "__main__":
    main()
