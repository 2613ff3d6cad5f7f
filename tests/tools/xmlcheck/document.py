# SPDX-License-Identifier: BSD-3-Clause
"""Reads experiment.xml, and checks which elements and attributes stand where."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

BODY = "(M )*((S|L|Pr|C) )*"

# For each element, patterns for its children and for its attributes; a space follows each name.
GRAMMAR = {
    "": ("HPCToolkitExperiment ", ""),
    "HPCToolkitExperiment": ("Header SecCallPathProfile ", "version "),
    "Header": ("(Info )?", "n "),
    "SecCallPathProfile": ("SecHeader SecCallPathProfileData ", "i n "),
    "SecHeader": (
        "MetricTable MetricDBTable (TraceDBTable )?LoadModuleTable FileTable ProcedureTable "
        "(Info )?",
        "",
    ),
    "MetricTable": ("(Metric )*", ""),
    "Metric": (
        "(MetricFormula )*(Info )?",
        "i n (o )?v (md )?(em )?(es )?(ep )?(mp )?t (partner )?(fmt )?show (show-percent )?",
    ),
    "MetricFormula": ("", "t (i )?frm (i )?"),
    "MetricDBTable": ("(MetricDB )*", ""),
    "MetricDB": ("", "i n t partner db-glob db-id db-num-metrics db-header-sz "),
    "TraceDBTable": ("TraceDB ", ""),
    "TraceDB": ("", "i u db-glob db-min-time db-max-time db-header-sz "),
    "LoadModuleTable": ("(LoadModule )*", ""),
    "LoadModule": ("", "i n "),
    "FileTable": ("(File )*", ""),
    "File": ("", "i n "),
    "ProcedureTable": ("(Procedure )*", ""),
    "Procedure": ("", "i n (f )?(v )?"),
    "Info": ("(NV )*", "(n )?"),
    "NV": ("", "n v (t )?"),
    "SecCallPathProfileData": ("(M )*(PF )*", ""),
    "PF": (BODY, "i s l lm f n (str )?"),
    "Pr": (BODY, "i s l lm f n a (str )?"),
    "L": (BODY, "i s l f (v )?(str )?"),
    "C": ("(M )*(PF )+", "i s l (v )?(str )?"),
    "S": ("(M )*", "i s l (it )?(str )?"),
    "M": ("", "n v "),
}
NODE_TAGS = {"SecCallPathProfileData", "PF", "Pr", "L", "C", "S"}

# Hatchet compares ids as strings, so they have no padding.
INTEGER = "0|[1-9][0-9]*"
FORMS = dict.fromkeys("i s l lm f it partner db-id db-num-metrics".split(), INTEGER) | {
    "a": "1",
    "o": f"-1|{INTEGER}",
    "show": "[0-4]",
    "show-percent": "[01]",
    "Procedure.f": "[0134]",  # 2 makes hpcviewer drop the subtree
    "Procedure.v": "0|0x[0-9a-f]+",
    "C.v": "0|0x[0-9a-f]+",
    "L.v": "0|0x[0-9a-f]+",
    "M.v": r"-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?",
    "Metric.v": "derived-incr",
    "Metric.t": "inclusive|exclusive|nil",
    "MetricDB.t": "inclusive|exclusive|nil",
    "MetricFormula.t": "combine|finalize|view",
    "MetricDB.db-glob": r"\*\.metric-db",
    "MetricDB.db-header-sz": "24",
    "TraceDB.db-header-sz": "32",
    "SecCallPathProfile.i": "0",
}
TEXT = r"[^\x00-\x1f\x7f]*"


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    parent: Element | None
    children: list[Element] = field(default_factory=list)
    values: dict[str, float] = field(default_factory=dict)  # its M children, by metric id

    def __getitem__(self, name: str) -> str:
        return self.attributes[name]

    def nodes(self) -> list[Element]:
        return [child for child in self.children if child.tag != "M"]


class Document:
    def __init__(self, directory: Path, strict: bool) -> None:
        self.directory = directory
        self.strict = strict
        self.faults: list[str] = []
        self.by_tag: dict[str, list[Element]] = defaultdict(list)
        self.nodes: list[Element] = []  # in document order, the implicit root first
        self.procedures: dict[str, Element] = {}
        self._open = Element("", {}, 0, None)
        self._parser = expat.ParserCreate()

    def expect(self, holds: object, rule: str, where: Element | str, explanation: str) -> bool:
        if not holds:
            place = where if isinstance(where, str) else f"line {where.line}: {where.tag}"
            self.faults.append(f"[{rule}] {place}: {explanation}")
        return bool(holds)

    def table(self, tag: str) -> dict[str, Element]:
        entries: dict[str, Element] = {}
        for entry in self.by_tag[tag]:
            self.expect(entry["i"] not in entries, "id", entry, "repeats an id")
            entries[entry["i"]] = entry
        return entries

    def procedure_name(self, node: Element) -> str:
        return self.procedures[node["n"]]["n"]

    def read(self) -> None:
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        self._parser.StartDoctypeDeclHandler = self._doctype
        try:
            data = (self.directory / "experiment.xml").read_bytes()
            self._parser.Parse(data, True)
        except (OSError, expat.ExpatError) as error:
            self.expect(False, "xml", "experiment.xml", str(error))
            return
        self.expect(data.isascii(), "ascii", "experiment.xml", "holds bytes that are not ASCII")
        self._check_children(self._open)
        root = self._open.children[0]
        versions = ["2.2"] if self.strict else ["2.0", "2.1", "2.2"]
        self.expect(root.attributes.get("version") in versions, "version", root, "unknown version")
        if not self.faults:
            self.procedures = self.table("Procedure")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, self._parser.CurrentLineNumber, self._open)
        self._open.children.append(element)
        self._open = element
        self.by_tag[tag].append(element)
        if tag in NODE_TAGS:
            self.nodes.append(element)
        if not self.expect(tag in GRAMMAR, "children", element, "is no element of the format"):
            return
        names = "".join(f"{name} " for name in attributes)
        wanted = GRAMMAR[tag][1]
        self.expect(re.fullmatch(wanted, names), "attributes", element, f"{names}for {wanted}")
        for name, value in attributes.items():
            form = FORMS.get(f"{tag}.{name}", FORMS.get(name, TEXT))
            self.expect(re.fullmatch(form, value), "form", element, f"{name}={value!r}")

    def _end(self, tag: str) -> None:
        if tag in GRAMMAR:
            self._check_children(self._open)
        assert self._open.parent
        self._open = self._open.parent

    def _check_children(self, element: Element) -> None:
        tags = "".join(f"{child.tag} " for child in element.children)
        wanted = GRAMMAR[element.tag][0]
        self.expect(re.fullmatch(wanted, tags), "children", element, f"{tags[:80]}for {wanted}")

    def _text(self, text: str) -> None:
        self.expect(text.isspace(), "text", self._open, "holds text")

    def _doctype(self, _name: str, system: str | None, _public: str | None, _inner: int) -> None:
        found = not system or (self.directory / system).exists()
        self.expect(found, "doctype", "experiment.xml", f"names the missing file {system}")
