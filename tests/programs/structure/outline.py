# SPDX-License-Identifier: BSD-3-Clause
"""Prints each scope of a structure file as its path from the function: `f > loop@rows > g`.

A line is shown by the `@tag` in its comment, if it has one. With --lines, functions are followed
by the line of their definition, and inlined ones by the line of their call too.
"""
import linecache
import re
import sys
import xml.etree.ElementTree as tree

WITH_LINES = "--lines" in sys.argv


def place(file, line):
    tag = re.search(r"@\w+", linecache.getline(file, int(line)))
    return tag.group() if tag else "" if line == "0" else ":" + line


def name(element, file):
    text = re.sub(r" \[[^]]*\]$", "", element.get("n"))
    return text + place(file, element.get("l")) if WITH_LINES else text


def walk(element, path):
    for child in element:
        step = None
        if child.tag == "P":
            step = name(child, element.get("n"))
        elif child.tag == "L":
            step = "loop" + place(child.get("f"), child.get("l"))
        elif child.tag == "A" and child.get("n") not in ("", "<inline>"):
            step = name(child, child.get("f"))
            if WITH_LINES:
                step += " from " + place(element.get("f"), element.get("l"))
        if step:
            print(" > ".join(path + [step]))
        walk(child, path + [step] if step else path)


walk(tree.parse(sys.argv[1]).getroot(), [])
