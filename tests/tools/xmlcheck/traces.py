# SPDX-License-Identifier: BSD-3-Clause
"""Checks the trace files: their names and bytes, their ids, and the table that declares them."""

import re
import struct
from pathlib import Path

from document import Document
from metric_db import FIRST_GPU_STREAM

NAME = re.compile(r".+-([0-9]{6})-([0-9]{3})-[0-9a-f]{8}-[0-9]+-[0-9]\.hpctrace")
HEADER = b"HPCRUN-trace______01.01b" + bytes(8)
RECORD = struct.Struct(">QI")


def check_traces(document: Document) -> int:
    """Returns the number of files."""
    paths = sorted(document.directory.glob("*.hpctrace"))
    table = document.by_tag["TraceDB"]
    if not paths:  # hpcviewer replaces them with a merged file
        document.expect(not (table and document.strict), "trace-table", "TraceDB", "has no files")
        return 0
    if not document.expect(table, "trace-table", paths[0].name, "has no TraceDB"):
        return 0
    check_names(document, paths)
    ids = {int(node["it"]) for node in document.by_tag["S"] if "it" in node.attributes}
    times = [time for path in paths for time in read_times(document, path, ids)]
    if times:
        wanted = {"u": 10**9, "db-min-time": min(times), "db-max-time": max(times)}
        for name, value in wanted.items():
            holds = table[0][name] == str(value)
            document.expect(holds, "trace-table", table[0], f"{name} is not {value}")
    return len(paths)


def check_names(document: Document, paths: list[Path]) -> None:
    seen = set()
    for path in paths:
        match = NAME.fullmatch(path.name)
        if not document.expect(match, "trace-name", path.name, "is misnamed") or not match:
            continue
        on_gpu = document.strict and int(match[2]) >= FIRST_GPU_STREAM
        document.expect(not on_gpu, "trace-name", path.name, "would be shown as a GPU stream")
        document.expect(match.groups() not in seen, "trace-name", path.name, "repeats a thread")
        seen.add(match.groups())


def read_times(document: Document, path: Path, ids: set[int]) -> list[int]:
    data = path.read_bytes()
    whole = data.startswith(HEADER) and (len(data) - len(HEADER)) % RECORD.size == 0
    if not document.expect(whole, "trace-bytes", path.name, "has a wrong header or size"):
        return []
    records = list(RECORD.iter_unpack(data[len(HEADER) :]))
    times = [time for time, _ in records]
    unknown = {trace_id for _, trace_id in records} - ids - (set() if document.strict else {0})
    document.expect(not unknown, "trace-id", path.name, f"no S has it={min(unknown, default=0)}")
    document.expect(times == sorted(times), "trace-order", path.name, "its times go back")
    document.expect(len(times) >= 2, "trace-bytes", path.name, "is too short to be drawn")
    return times
