#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""Checks the runtime's imports and exports against the reviewed lists.

Usage: signal_path.py LIBRARY LISTS...

The call graph comes from the disassembly. Any mention of a function counts as a call, and so does a
pointer to it in data, so the graph has every path that a signal handler could take. OBJDUMP names
the disassembler, for a cross build. A name in a list stands for every function that has it.
"""

import bisect
import fileinput
import os
import re
import subprocess
import sys
from typing import Union

Node = Union[int, str]
START = re.compile(r"([0-9a-f]+) <(.+)>:")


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


class Graph:
    """Functions are known by address, as static ones may share a name, and imports by name."""

    def __init__(self, library: str) -> None:
        objdump = os.environ.get("OBJDUMP", "objdump")
        lines = binutils(objdump, "-d", "--no-show-raw-insn", "-j", ".text", library)
        starts = (START.fullmatch(line) for line in lines)
        self.names = {int(start[1], 16): bare(start[2]) for start in starts if start}
        self.starts = sorted(self.names)
        self.callees: dict[Node, set[Node]] = {}
        self.read_code(lines)

    def read_code(self, lines: list[str]) -> None:
        callees: set[Node] = set()
        pages: dict[str, int] = {}  # AArch64 makes an address from a page and then an offset
        for line in lines:
            if start := START.fullmatch(line):
                callees = self.callees.setdefault(int(start[1], 16), set())
                pages.clear()
            elif page := re.search(r"\tadrp\t(\w+), ([0-9a-f]+)", line):
                pages[page[1]] = int(page[2], 16)
            elif offset := re.search(r"\tadd\tx\d+, (x\d+), #(\w+)$", line):
                if offset[1] in pages:
                    callees |= {pages[offset[1]] + int(offset[2], 16)} & self.names.keys()
            elif mention := re.search(r"([0-9a-f]+) <([^>]+)>", line):
                callees |= self.mentioned(int(mention[1], 16), mention[2])
            if written := re.search(r"\t(?!adrp|st|cmp|cb|tb)\w+\t[xw](\d+),", line):
                pages.pop(f"x{written[1]}", None)

    def mentioned(self, address: int, label: str) -> set[Node]:
        """A jump may lead into the middle of a function's cold part."""
        start = self.starts[max(bisect.bisect(self.starts, address) - 1, 0)]
        if start <= address and self.names[start] == bare(label) and "@" not in label:
            return {start}
        return set() if "+" in label else {bare(label)} | self.named({bare(label)})

    def name(self, node: Node) -> str:
        return node if isinstance(node, str) else self.names[node]

    def named(self, names: set[str]) -> set[Node]:
        return {address for address, name in self.names.items() if name in names}

    def paths_from(self, roots: set[Node], outside: set[str]) -> dict[Node, str]:
        path_to = {root: self.name(root) for root in roots if self.name(root) not in outside}
        queue = list(path_to)
        for caller in queue:
            for callee in self.callees.get(caller, set()) - path_to.keys():
                if self.name(callee) not in outside:
                    path_to[callee] = f"{path_to[caller]} > {self.name(callee)}"
                    queue.append(callee)
        return path_to


def in_tables(library: str, graph: Graph) -> set[Node]:
    """Functions that data points to, such as the sample sources'."""
    words = (line.split() for line in binutils("readelf", "-rW", library))
    targets = {int(w[-1], 16) for w in words if len(w) == 4 and w[2].endswith("_RELATIVE")}
    return {target for target in targets if target in graph.names}


def symbols(library: str, which: str) -> set[str]:
    return {bare(line.split()[-1]) for line in binutils("nm", "-D", which, library)}


def main(library: str, *lists_paths: str) -> int:
    lists = read_lists(lists_paths)
    graph = Graph(library)
    faults = [f"handler {name} is gone" for name in lists["handler"] - set(graph.names.values())]

    roots = graph.named(lists["handler"]) | in_tables(library, graph)
    path_to = graph.paths_from(roots, lists["outside"])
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
