# SPDX-License-Identifier: BSD-3-Clause
"""Checks the tree's ids, references, inlining and special procedures, and the source copies."""

from document import Document, Element

FLAGS = {"<program root>": "4", "<thread root>": "4", "<partial call paths>": "4"}
FLAGS["<no activity>"] = "3"


def check_tree(document: Document) -> None:
    tables = {"lm": document.table("LoadModule"), "f": document.table("File")}
    tables["n"] = document.procedures
    for number, node in enumerate(document.nodes[1:], start=2):
        document.expect(node["i"] == str(number), "id", node, f"i={node['i']} for {number}")
        for name, table in tables.items():
            known = name not in node.attributes or node[name] in table
            document.expect(known, "reference", node, f"{name} is in no table")
    if document.faults:
        return
    check_static_ids(document)
    check_trace_ids(document)
    check_sources(document)
    for node in document.nodes[1:]:
        if node.tag in ("PF", "Pr"):
            check_frame(document, node)
        if document.strict:
            tags = [child.tag for child in node.nodes()]
            first = all(tag == "S" for tag in tags[: tags.count("S")])
            document.expect(first, "order", node, "Hatchet would give a late S the wrong file")


def check_static_ids(document: Document) -> None:
    """The flat view merges on s, so one s is one piece of code."""
    pieces: dict[str, tuple[str | None, ...]] = {}
    for node in document.nodes[1:]:
        if node.tag in ("PF", "Pr"):
            document.expect(node["s"] == node["n"], "static", node, "s differs from n")
            piece: tuple[str | None, ...] = ("procedure",)
        else:  # a statement and a call on one line may share it
            piece = (node["l"], node.attributes.get("f"))
        if document.strict and node.tag in ("PF", "Pr"):
            piece += (node["lm"], node["f"], node["l"])
        same = pieces.setdefault(node["s"], piece) == piece
        document.expect(same, "static", node, f"s={node['s']} also stands for other code")


def check_trace_ids(document: Document) -> None:
    seen = {"0"}
    for node in document.by_tag["S"]:
        if "it" in node.attributes:
            document.expect(node["it"] not in seen, "trace", node, "it is 0 or repeated")
            seen.add(node["it"])
    if any(document.directory.glob("*.hpctrace")):
        document.expect(document.by_tag["TraceDB"], "trace", "SecHeader", "traces need a TraceDB")


def check_sources(document: Document) -> None:
    for file in document.by_tag["File"]:
        if document.strict and file["n"].startswith("./src/"):
            copied = (document.directory / file["n"]).is_file()
            document.expect(copied, "source", file, f"{file['n']} is not in the database")


def check_frame(document: Document, node: Element) -> None:
    assert node.parent
    name = document.procedure_name(node)
    children = node.nodes()
    if not name:
        lone = node.tag == "Pr" and [child.tag for child in children] == ["Pr"]
        named = lone and document.procedure_name(children[0])
        document.expect(named, "inline", node, "only the Pr around one inlined call has no name")
    elif node.tag == "Pr" and name != "<inline>":
        wrapped = node.parent.tag == "Pr" and not document.procedure_name(node.parent)
        document.expect(wrapped, "inline", node, "an inlined call needs an unnamed Pr around it")
    if name in FLAGS:
        flag = document.procedures[node["n"]].attributes.get("f")
        right = flag == FLAGS[name] or (flag == "1" and not document.strict)
        document.expect(right, "flag", node, f"{name} has flag {flag}")
        document.expect(node.parent is document.nodes[0], "flag", node, f"{name} is no root")
