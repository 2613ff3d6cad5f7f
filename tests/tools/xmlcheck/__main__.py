# SPDX-License-Identifier: BSD-3-Clause
"""Checks that hpcviewer and Hatchet will read a database's experiment.xml and per-thread files.

It shares nothing with the writer. It prints "[rule] explanation" for each fault, and then exits
with status 1.
"""

import argparse
import sys
from pathlib import Path

from document import Document
from metric_db import check_metric_db
from metrics import read_metrics
from traces import check_traces
from tree import check_tree
from values import check_values


def main() -> int:
    parser = argparse.ArgumentParser(prog="xmlcheck", description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument(
        "--hpctoolkit",
        action="store_true",
        help="allow for HPCToolkit's own output: older versions, six digits, pruned subtrees, "
        "and what Hatchet misreads in it",
    )
    options = parser.parse_args()
    document = Document(options.database, strict=not options.hpctoolkit)
    document.read()
    if not document.faults:  # each stage relies on those before it
        metrics = read_metrics(document)
        check_tree(document)
    if not document.faults:
        check_values(document, metrics)
    if not document.faults:
        files = check_metric_db(document, metrics)
        traces = check_traces(document)
    if document.faults:
        print("\n".join(document.faults[:20]))
        return 1
    counts = f"{len(document.nodes)} nodes, {len(metrics)} metrics, {files} metric-db files"
    print(f"{counts}, {traces} traces")
    return 0


sys.exit(main())
