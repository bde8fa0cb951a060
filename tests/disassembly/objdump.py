"""Compares decoding with objdump's, which shares no code with LLVM.

On x86 objdump is asked for Intel's syntax, which marks memory operands and puts them elsewhere.

python3 -m tests.disassembly.objdump LIBRARY...   prints the differences over whole libraries
"""

import functools
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator

from tests.disassembly.dumping import Elf, Instruction, Parts
from tests.harness import run

PREFIXES = re.compile(r"^((lock|rep\w*|notrack|bnd|data16|addr32|[c-gs]s|rex\S*|\{\w+\}) +)+")
X86_ARITHMETIC = re.compile(
    r"v?(add|sub|addsub|hadd|hsub|mul|div|sqrt|min|max|rcp\d*|rsqrt\d*|dp|dpbf16|scalef"
    r"|fn?m(add|sub)+\d*)[ps][sdh]$|fi?(add|subr?|mul|divr?)p?$"
    r"|f(sqrt|prem1?|scale|sin|cos|sincos|pa?tan|2xm1|yl2x|yl2xp1)$|tdp\w+ps$"
)
X86_OTHER = re.compile(
    r"nop|prefetch|endbr|.fence|pause|hlt|syscall|int|ud2|cpuid|rdtsc|rdpkru|wrpkru|xgetbv|xend"
    r"|xabort|xtest|vzero|f?emms|fwait|fn?clex|fn?init|cld$|std$|rdssp|incssp|clflush|tilerelease"
)
X86_FLOAT = re.compile(r"f|v?cvt|v?(?!p)\w+([ps][sdh]|dup|f128|f\d\dx\d)$|vperm\w*(p[sd]|f128)$")
X86_STORES = re.compile(
    r"[vk]?p?mov|set|stos|fi?st|fn?st|v?stmxcsr|f?xsave|v?p?extr|v?p?maskmov|v?p?scatter"
    r"|vp?compress|vcvtps2ph|tilestore|sttilecfg"
)
ARM_ARITHMETIC = re.compile(
    r"f(add|sub|n?mul|div|sqrt|n?m(add?|sub|sb|l[as])|min|max|abd|cadd|cmla|recp|rsqrt)|bf(dot|mml)"
)
ARM_OTHER = re.compile(
    r"(nop|prf.*|bti|hint|pac.*|aut.*|xpac.*|dmb|isb|svc|mrs|msr|dc|brk|udf|yield|sevl|wfe)$"
)


def x86_kind(prefixes: str, name: str, operands: str) -> str:
    memory = re.search(r"PTR|BCST|\[|s:", operands) and name != "lea"
    if "lock" in prefixes or (name == "xchg" and memory):
        return "atomic"
    if re.match(r"(v|f|i|fi)?(div|sqrt)|fprem", name):
        return "divide"
    if re.match(r"j|call|ret|loop|xbegin", name):
        return "branch"
    if X86_OTHER.match(name) or (name, operands) == ("xchg", "ax,ax"):
        return "other"
    if name in ("pop", "popf", "leave", "movs"):
        return "load"
    if memory:
        first = re.search(r"PTR|\[|s:", operands.split(",")[0])
        return "store" if first and X86_STORES.match(name) else "load"
    if name.startswith("push"):
        return "store"
    return "float" if X86_FLOAT.match(name) or name == "tdpbf16ps" else "integer"


def arm_kind(name: str) -> str:
    for kind, pattern in [
        ("atomic", r"(lda?|stl?)x[rp]|cas|swp|(ld|st)(add|clr|eor|set|[su]m(ax|in))"),
        ("divide", r"[fsu]div|fsqrt"),
        ("branch", r"(b|bl|br|blr|ret|[ct]bn?z)(a[ab]z?)?$|b\."),
        ("load", "ld"),
        ("store", "st"),
        ("other", ARM_OTHER.pattern),
        ("float", r"f|[su]cvtf|bf(cvt|dot|mml)"),
    ]:
        if re.match(pattern, name):
            return kind
    return "integer"


@functools.lru_cache(maxsize=1 << 16)
def expected(arch: str, text: str) -> tuple[str, bool, int]:
    """The kind, whether it is floating-point arithmetic, and its bits if that is packed."""
    plain = PREFIXES.sub("", text)
    name, operands = (plain.split(None, 1) + [""])[:2]
    if arch == "aarch64":
        arithmetic = bool(ARM_ARITHMETIC.match(name))
        widths = {r"\bz\d": 1, r"\.(2d|4s|8h)": 128, r"\.(2s|4h)": 64}
        kind, packed = arm_kind(name), arithmetic
    else:
        arithmetic = bool(X86_ARITHMETIC.match(name))
        widths = {"tmm": 8192, "zmm": 512, "ymm": 256, "xmm": 128}
        kind = x86_kind(text.removesuffix(plain), name, operands)
        packed = arithmetic and name[-2] == "p"
    bits = (bits for shape, bits in widths.items() if packed and re.search(shape, operands))
    return kind, arithmetic, next(bits, 0)


def listing(elf: Elf, start: int, end: int) -> dict[int, str]:
    syntax = [] if elf.arch == "aarch64" else ["-Mintel"]
    span = (f"--start-address={start}", f"--stop-address={end}")
    text = run(elf.tools + "objdump", "-dz", "--no-show-raw-insn", *syntax, *span, elf.path).stdout
    return {int(at, 16): rest.strip() for at, rest in re.findall(r"(?m)^ *(\w+):\t([^<\n]*)", text)}


def difference(arch: str, ours: Instruction | None, theirs: str | None) -> str | None:
    if not ours or not theirs:
        return "boundary"
    if re.search(r"\(bad\)|^\.", theirs) or ours.text == "(bad)":
        return None if ours.kind == "other" and re.search(r"bad|^\.", theirs) else "junk"
    if (ours.kind, "f" in ours.flags, ours.bits) != expected(arch, theirs):
        return "kind"
    target = re.search(r"\s(?:0x)?([0-9a-f]+)$", theirs.split("//")[0].strip())
    if target and (ours.kind == "branch" or re.search(r"# |^adr", theirs)):
        return None if ours.text.endswith(" " + target[1]) else "target"
    return None


def compare(elf: Elf, functions: Parts) -> Iterator[tuple[str | None, str]]:
    """For each instruction of neighbouring functions: how it differs, and both texts."""
    theirs = listing(elf, functions[0][0], sum(functions[-1]))
    for at, both in list(theirs.items()):
        # objdump gives wait and the instruction after it one name.
        if re.match(r"f(stcw|stsw|stenv|clex|init|save)", both):
            theirs.update({at: "fwait", at + 1: "fn" + both[1:]})
    for (start, size), ours in zip(functions, elf.decode([[f] for f in functions], show="i")):
        if start not in theirs:  # the unwinding entry of glibc's signal return starts a byte early
            continue
        for at in range(start, start + size):
            decoded, text = ours.instructions.get(at), theirs.get(at)
            if decoded or text:
                fault = difference(elf.arch, decoded, text)
                yield fault, f"{at:x}: {decoded} / {text}" if fault else ""


def batches(elf: Elf, size: int) -> list[Parts]:
    functions = elf.unwound()
    return [functions[i : i + size] for i in range(0, len(functions), size)]


def main() -> None:
    for path in sys.argv[1:]:
        elf = Elf(Path(path))
        faults: Counter[str | None] = Counter()
        examples: dict[tuple[str, str], str] = {}
        for batch in batches(elf, 500):
            for fault, texts in compare(elf, batch):
                faults[fault] += 1
                if fault:
                    examples.setdefault((fault, texts.split(" / ")[1].split()[0]), texts)
        print(f"{path}: {faults.pop(None)} agree, and these differ: {dict(faults)}")
        for (fault, _), texts in examples.items():
            print(" ", fault, texts)


if __name__ == "__main__":
    main()
