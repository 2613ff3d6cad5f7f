# SPDX-License-Identifier: BSD-3-Clause
"""Checks the metric table: titles, pairs, units and formulas."""

import re
from dataclasses import dataclass

from document import Document, Element

TITLE = re.compile(r"(.+):(Sum|Mean|StdDev|CfVar|Min|Max)(?::(accum2|num-src))? \(([IE])\)")
DERIVED_TITLE = re.compile(r"(.+) \(([IE])\)")
FORMULA = re.compile(r"([$@#][0-9]+|[0-9.]+|sum|min|max|sqrt|pow|[-+*/(),])+")
DEVIATION = "sqrt(({b}/{c})-pow({a}/{c},2))"

# What a column stores, with its combine and finalize formulas.
KINDS = {
    "Sum": ("sum", "sum({a},{a})", "{a}"),
    "Mean": ("sum", "sum({a},{a})", "{a}/{c}"),
    "StdDev": ("sum", "sum({a},{a})", DEVIATION),
    "CfVar": ("sum", "sum({a},{a})", DEVIATION + "/({a}/{c})"),
    "Min": ("min", "min({a},{a})", "{a}"),
    "Max": ("max", "max({a},{a})", "{a}"),
    "accum2": ("squares", "sum({a},{a})", None),
    "num-src": ("count", "{a}", "{a}"),
}


@dataclass
class Metric:
    element: Element
    event: str
    statistic: str
    companion: str | None
    side: str  # "I" or "E"
    formulas: dict[str, str]

    @property
    def id(self) -> str:
        return self.element["i"]

    @property
    def kind(self) -> str:
        return self.companion or self.statistic

    @property
    def stores(self) -> str:
        return "nothing" if "view" in self.formulas else KINDS[self.kind][0]


Metrics = dict[str, Metric]


def find_sum(metrics: Metrics, event: str, side: str) -> Metric | None:
    wanted = (event, "Sum", side)
    return next((m for m in metrics.values() if (m.event, m.kind, m.side) == wanted), None)


def read_metrics(document: Document) -> Metrics:
    metrics: Metrics = {}
    for element in document.table("Metric").values():
        title = TITLE.fullmatch(element["n"])
        derived = DERIVED_TITLE.fullmatch(element["n"])
        children = [child for child in element.children if child.tag == "MetricFormula"]
        formulas = {child["t"]: child["frm"].replace(" ", "") for child in children}
        document.expect(len(formulas) == len(children), "formula", element, "repeats a formula")
        if title:
            metric = Metric(element, title[1], title[2], title[3], title[4], formulas)
        elif derived and "view" in formulas:
            metric = Metric(element, derived[1], "derived", None, derived[2], formulas)
        else:
            document.expect(False, "title", element, f"{element['n']!r} is not EVENT:Sum (I)")
            continue
        metrics[element["i"]] = metric
    titles = {metric.element["n"] for metric in metrics.values()}
    document.expect(len(titles) == len(metrics), "title", "MetricTable", "repeats a title")
    for metric in metrics.values():
        check_pair(document, metrics, metric)
        check_display(document, metric)
        check_operands(document, metrics, metric)
        check_formulas(document, metrics, metric)
    for pair in document.by_tag["NV"]:  # matched by first letter, wherever they stand
        document.expect(pair["n"] in ("units", "period"), "units", pair, "is private metadata")
    return metrics


def check_pair(document: Document, metrics: Metrics, metric: Metric) -> None:
    element = metric.element
    if metric.companion:
        return
    inclusive = element["t"] == "inclusive"
    document.expect(inclusive == (metric.side == "I"), "pair", element, "t and title disagree")
    partner = metrics.get(element.attributes.get("partner", ""))
    matches = (
        partner is not None
        and partner.element.attributes.get("partner") == metric.id
        and (partner.event, partner.kind) == (metric.event, metric.kind)
        and partner.side != metric.side
    )
    document.expect(matches, "pair", element, "its partner is not its other half")
    has_sum = metric.kind == "derived" or find_sum(metrics, metric.event, metric.side)
    document.expect(has_sum, "pair", element, "is a statistic of an event with no Sum")


def check_display(document: Document, metric: Metric) -> None:
    element = metric.element
    pairs = [(nv["n"], nv["v"]) for info in element.children for nv in info.children]
    document.expect(("units", "events") in pairs, "units", element, "its values would vanish")
    if metric.companion:
        document.expect(element["show"] == "4", "show", element, "a companion is listed")
    if metric.kind != "Sum":
        percent = element.attributes.get("show-percent", "0")
        document.expect(percent == "0", "show", element, "only a Sum has a percentage")
    if (metric.kind, metric.side) != ("Sum", "I"):
        position = element.attributes.get("o", "-1")
        document.expect(position == "-1", "position", element, "only an inclusive Sum has o")


def check_operands(document: Document, metrics: Metrics, metric: Metric) -> None:
    positions = [other.element.attributes.get("o") for other in metrics.values()]
    for formula in metric.formulas.values():
        sound = FORMULA.fullmatch(formula) and formula.count("(") == formula.count(")")
        document.expect(sound, "formula", metric.element, f"cannot read {formula}")
        for sign, number in re.findall(r"([$@#])([0-9]+)", formula):
            known = positions.count(number) == 1 if sign == "#" else number in metrics
            document.expect(known, "formula", metric.element, f"{sign}{number} is no metric")


def check_formulas(document: Document, metrics: Metrics, metric: Metric) -> None:
    if "view" in metric.formulas:
        document.expect(len(metric.formulas) == 1, "formula", metric.element, "view is not alone")
        return
    family = (metric.event, metric.statistic, metric.side)
    companions = {
        other.companion: f"${other.id}"
        for other in metrics.values()
        if (other.event, other.statistic, other.side) == family
    }
    ids = {"a": f"${metric.id}", "b": companions.get("accum2"), "c": companions.get("num-src")}
    for use, template in zip(("combine", "finalize"), KINDS[metric.kind][1:]):
        wanted = template and template.format(**ids)
        found = metric.formulas.get(use)
        document.expect(found == wanted, "formula", metric.element, f"{use}: {found} for {wanted}")
