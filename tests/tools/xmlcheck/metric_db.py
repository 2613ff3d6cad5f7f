# SPDX-License-Identifier: BSD-3-Clause
"""Checks the per-thread files: their table, names and bytes, and their sums against the XML."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path

from document import Document, Element
from metrics import Metric, Metrics, find_sum
from values import PRUNED_SHARE, agrees, column, exclusive_of, inclusive_of

NAME = re.compile(r"[0-9]+\..+-([0-9]{6})-([0-9]{3})-[0-9a-f]{8}-[0-9]+-[0-9]\.metric-db")
MAGIC = b"HPCPROF-metricdb__00.10b"
FIRST_GPU_STREAM = 500

Column = Sequence[float]


def check_metric_db(document: Document, metrics: Metrics) -> int:
    """Returns the number of files."""
    paths = sorted(document.directory.glob("*.metric-db"))
    table = document.by_tag["MetricDB"]
    for index, entry in enumerate(table):
        check_entry(document, metrics, index, entry)
    if document.strict:
        document.expect(bool(table) == bool(paths), "db-table", "MetricDBTable", "files disagree")
        for merged in ("experiment-1.mdb", "experiment.mt"):
            stale = (document.directory / merged).exists()
            document.expect(not stale, "merged", merged, "would hide the per-thread files")
    check_names(document, paths)
    files = [read_file(document, path, len(table)) for path in paths]
    if document.faults or not files:
        return len(files)
    for index in range(0, len(table), 2):
        for path, columns in zip(paths, files):
            check_thread(document, path, columns[index], columns[index + 1])
        for metric in metrics.values():
            if metric.event == table[index]["n"].removesuffix(" (I)"):
                side = index + (metric.side == "E")
                check_summary(document, metric, [columns[side] for columns in files])
    return len(files)


def check_entry(document: Document, metrics: Metrics, index: int, entry: Element) -> None:
    side, kind = ("E", "exclusive") if index % 2 else ("I", "inclusive")
    count = len(document.by_tag["MetricDB"])
    wanted = {"i": index, "db-id": index, "t": kind, "partner": index ^ 1, "db-num-metrics": count}
    for name, value in wanted.items():
        document.expect(entry[name] == str(value), "db-table", entry, f"{name} is not {value}")
    event = entry["n"].removesuffix(f" ({side})")
    document.expect(find_sum(metrics, event, side), "db-table", entry, "no Sum has its name")
    document.expect(count % 2 == 0, "db-table", entry, "a column has no partner")


def check_names(document: Document, paths: list[Path]) -> None:
    threads = []
    for path in paths:
        name = NAME.fullmatch(path.name)
        if not name or int(name[2]) >= FIRST_GPU_STREAM:
            document.expect(False, "db-name", path.name, "is not the name of a thread's file")
            continue
        threads.append((int(name[1]), int(name[2])))
        zeros = [found.start() + 1 for found in re.finditer("(?=-000-)", path.name)]
        alone = set(zeros) <= {name.start(2)}
        document.expect(alone, "db-name", path.name, "Hatchet takes -000- for the thread")
    ranks = len({rank for rank, _ in threads})
    width = len({thread for _, thread in threads})
    grid = [(rank, thread) for rank in range(ranks) for thread in range(width)]
    document.expect(sorted(threads) == grid, "db-grid", "*.metric-db", "the threads leave gaps")


def read_file(document: Document, path: Path, width: int) -> list[Column]:
    data = path.read_bytes()
    rows = len(document.nodes)
    header = MAGIC + struct.pack(">II", rows, width)
    sound = data.startswith(header) and len(data) == len(header) + 8 * rows * width
    if not document.expect(sound, "db-layout", path.name, f"is not {rows} by {width} doubles"):
        return []
    cells = struct.unpack_from(f">{rows * width}d", data, len(header))
    return [cells[index::width] for index in range(width)]


def check_thread(document: Document, path: Path, inclusive: Column, exclusive: Column) -> None:
    slack = 0 if document.strict else PRUNED_SHARE * inclusive[0]
    for rule, found, wanted in (
        ("db-inclusive", inclusive, inclusive_of(document, inclusive)),
        ("db-exclusive", exclusive, exclusive_of(document, inclusive, hatchet=document.strict)),
    ):
        for row, (cell, value) in enumerate(zip(found, wanted), start=1):
            if not agrees(document, cell, value, slack):
                document.expect(False, rule, path.name, f"node {row} has {cell}, not {value}")


def check_summary(document: Document, metric: Metric, threads: list[Column]) -> None:
    if metric.stores in ("nothing", "count"):
        return
    for node, found, cells in zip(document.nodes, column(document, metric), zip(*threads)):
        if metric.side == "E" and node.tag != "S" and document.strict:
            continue  # the files follow Hatchet's rule here, and the XML hpcviewer's
        if metric.stores == "min":  # some files are padding, and stand for no thread
            wanted = [min(cells), min(filter(None, cells), default=0)]
        elif metric.stores == "max":
            wanted = [max(cells)]
        else:
            wanted = [sum(cell * cell if metric.stores == "squares" else cell for cell in cells)]
        if not any(agrees(document, found, value) for value in wanted):
            title = metric.element["n"]
            document.expect(False, "db-sum", node, f"{title} is {found}, not {wanted[0]}")
