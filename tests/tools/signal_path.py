#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Checks the runtime's imports and exports against the reviewed lists.

Usage: signal_path.py LIBRARY LISTS...

The call graph comes from the disassembly. Any mention of a function counts as a call, and so does a
pointer to it in data, so the graph has every path that a signal handler could take. OBJDUMP names
the disassembler, for a cross build.
"""

import os
import fileinput
import re
import subprocess
import sys


def binutils(*command: str) -> list[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def read_lists(paths: tuple[str, ...]) -> dict[str, set[str]]:
    lists: dict[str, set[str]] = {}
    with fileinput.input(paths, encoding="utf-8") as file:
        for line in file:
            if words := line.split("#")[0].split():
                lists.setdefault(words[0], set()).update(words[1:])
    return lists


def bare(symbol: str) -> str:
    """Without version, @plt, offset, or a compiler's suffix such as .cold."""
    return re.split(r"[@.+-]", symbol)[0]


def call_graph(library: str) -> tuple[dict[str, set[str]], dict[int, str]]:
    objdump = os.environ.get("OBJDUMP", "objdump")
    lines = binutils(objdump, "-d", "--no-show-raw-insn", "-j", ".text", library)
    starts = (re.fullmatch(r"([0-9a-f]+) <(.+)>:", line) for line in lines)
    by_address = {int(start[1], 16): bare(start[2]) for start in starts if start}
    graph: dict[str, set[str]] = {}
    callees: set[str] = set()
    pages: dict[str, int] = {}  # AArch64 makes an address from a page and then an offset
    for line in lines:
        if start := re.fullmatch(r"[0-9a-f]+ <(.+)>:", line):
            callees = graph.setdefault(bare(start[1]), set())
            pages.clear()
        elif page := re.search(r"\tadrp\t(\w+), ([0-9a-f]+)", line):
            pages[page[1]] = int(page[2], 16)
        elif offset := re.search(r"\tadd\tx\d+, (x\d+), #(\w+)$", line):
            if offset[1] in pages and (name := by_address.get(pages[offset[1]] + int(offset[2], 16))):
                callees.add(name)
        elif mention := re.search(r"<([^>+]+)>", line):
            callees.add(bare(mention[1]))
        if written := re.search(r"\t(?!adrp|st|cmp|cb|tb)\w+\t[xw](\d+),", line):
            pages.pop(f"x{written[1]}", None)
    return graph, by_address


def in_tables(library: str, by_address: dict[int, str]) -> set[str]:
    """Functions that data points to, such as the sample sources'."""
    words = (line.split() for line in binutils("readelf", "-rW", library))
    targets = (int(w[-1], 16) for w in words if len(w) == 4 and w[2].endswith("_RELATIVE"))
    return {by_address[target] for target in targets if target in by_address}


def symbols(library: str, which: str) -> set[str]:
    return {bare(line.split()[-1]) for line in binutils("nm", "-D", which, library)}


def main(library: str, *lists_paths: str) -> int:
    lists = read_lists(lists_paths)
    graph, by_address = call_graph(library)
    faults = [f"handler {name} is gone" for name in lists["handler"] - graph.keys()]

    roots = lists["handler"] | in_tables(library, by_address)
    path_to = {name: name for name in roots - lists["outside"]}
    queue = list(path_to)
    for caller in queue:
        for callee in graph.get(caller, set()) - lists["outside"] - path_to.keys():
            path_to[callee] = f"{path_to[caller]} > {callee}"
            queue.append(callee)
    unsafe = (symbols(library, "--undefined-only") & path_to.keys()) - lists["safe"]
    faults += [f"not on the list of signal-safe functions: {path_to[name]}" for name in unsafe]

    named = {line.split()[-1] for line in binutils("nm", library)}
    exports = {name for name in symbols(library, "--defined-only") if f"late_{name}" not in named}
    exports -= {"PLUMBLINE"}  # the version's own symbol
    faults += [f"exported, but not a listed hook: {name}" for name in exports - lists["hook"]]
    faults += [f"a listed hook is not exported: {name}" for name in lists["hook"] - exports]
    for fault in sorted(faults):
        print(f"{library}: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
