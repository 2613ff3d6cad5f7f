# SPDX-License-Identifier: BSD-3-Clause
"""Checks that the M values add up: the sums, and the statistics beside them."""

import math
from collections.abc import Sequence

from document import Document, Element
from metrics import Metric, Metrics, find_sum

PRUNED_SHARE = 1e-5  # HPCToolkit drops subtrees below this share of the total


def agrees(document: Document, found: float, wanted: float, slack: float = 0) -> bool:
    return math.isclose(found, wanted, rel_tol=1e-9 if document.strict else 2e-5, abs_tol=slack)


def check_values(document: Document, metrics: Metrics) -> None:
    for value in document.by_tag["M"]:
        assert value.parent
        metric = metrics.get(value["n"])
        storable = metric and metric.stores != "nothing"
        document.expect(storable, "value", value, "its metric is undeclared, or a pure formula")
        document.expect(value["n"] not in value.parent.values, "value", value, "is repeated")
        number = value.parent.values[value["n"]] = float(value["v"])
        document.expect(number and math.isfinite(number), "value", value, "is zero or too large")
    for metric in metrics.values():
        total = find_sum(metrics, metric.event, metric.side)
        if metric.stores == "nothing" or not total:
            continue
        if metric.kind != "Sum":
            check_statistic(document, metric, total)
        elif metric.side == "I":
            check_sums(document, metric, metrics[metric.element["partner"]])


def column(document: Document, metric: Metric) -> list[float]:
    return [node.values.get(metric.id, 0) for node in document.nodes]


def row_of(node: Element) -> int:
    return int(node.attributes.get("i", 1)) - 1


def inclusive_of(document: Document, statements: Sequence[float]) -> list[float]:
    """By row, from the values of the S rows alone. So is exclusive_of."""
    sums = [0.0] * len(document.nodes)
    for node in reversed(document.nodes):
        if node.tag == "S":
            sums[row_of(node)] = statements[row_of(node)]
        if node.parent and node is not document.nodes[0]:
            sums[row_of(node.parent)] += sums[row_of(node)]
    return sums


def exclusive_of(document: Document, statements: Sequence[float], hatchet: bool) -> list[float]:
    direct = [0.0] * len(document.nodes)  # of its S children, and what counts as one
    nested = [0.0] * len(document.nodes)  # the same at any loop depth
    for node in reversed(document.nodes[1:]):
        assert node.parent
        row, parent = row_of(node), row_of(node.parent)
        if node.tag == "S":
            direct[row] = nested[row] = statements[row]
        is_lines = node.tag == "Pr" and document.procedure_name(node) == "<inline>"
        if node.tag == "S" or (is_lines and not hatchet):
            direct[parent] += nested[row]
        if node.tag in ("S", "L") or is_lines:
            nested[parent] += nested[row]
    return [
        direct[row] if hatchet or node.tag == "L" else nested[row]
        for row, node in enumerate(document.nodes)
    ]


def check_sums(document: Document, inclusive: Metric, exclusive: Metric) -> None:
    statements = column(document, inclusive)
    slack = 0 if document.strict else PRUNED_SHARE * statements[0]
    for rule, metric, wanted in (
        ("inclusive", inclusive, inclusive_of(document, statements)),
        ("exclusive", exclusive, exclusive_of(document, statements, hatchet=False)),
    ):
        for node, found, value in zip(document.nodes, column(document, metric), wanted):
            if not agrees(document, found, value, slack):
                document.expect(False, rule, node, f"{metric.element['n']} is {found}, not {value}")


def check_statistic(document: Document, metric: Metric, total: Metric) -> None:
    """What must hold whatever the threads' values were."""
    sums = column(document, total)
    for node, found, whole in zip(document.nodes, column(document, metric), sums):
        if metric.stores == "sum":
            sound = agrees(document, found, whole)
        elif metric.stores == "count":
            sound = found == int(found) and (found > 0 or not whole)
        else:
            limit = whole * whole if metric.stores == "squares" else whole
            sound = found <= limit or agrees(document, found, limit)
            sound = sound and (found > 0 or not whole or metric.stores == "min")
        if not sound:
            title = metric.element["n"]
            document.expect(False, "statistic", node, f"{title} is {found} for a sum of {whole}")
