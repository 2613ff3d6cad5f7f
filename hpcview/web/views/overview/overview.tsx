// SPDX-License-Identifier: BSD-3-Clause
// The first page: the run, what is wrong with it, where its cost went, and how far to trust that.
import "./overview.css";
import { useApi } from "../../frame/api";
import { amount, count, fixed, percent, seconds, whole } from "../../frame/format";
import { Card, Empty, Loaded } from "../../frame/parts";
import { useMetric, useRun } from "../../frame/run";
import { Breakdown, EfficiencyCard } from "./breakdown";
import { Findings } from "./findings";
import { HotPath, HotSpots } from "./hot";
import type { Report } from "./report";

/** Notes of these kinds put every number in doubt, so they come first. */
const GRAVE_NOTES = ["few_samples", "no_samples"];

function Figure({ label, value }: { label: string; value: string }) {
  return (
    <div class="figure">
      <strong>{value}</strong>
      <span class="note">{label}</span>
    </div>
  );
}

function Heading({ report }: { report: Report }) {
  const { title, processes, threads } = useRun();
  const metric = useMetric();
  const { run } = report;
  const date = new Date((run.start ?? 0) * 1000);
  const members =
    run.world_size > 1 ? count(run.ranks, "rank") : count(processes, "process", "processes");
  const facts = [
    ...(threads ? [members, count(threads, "thread")] : ["Summed over all threads"]),
    run.hosts.length > 1 ? count(run.hosts.length, "host") : run.hosts[0],
    run.start && date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    report.selection && `only ${report.selection}`,
  ];
  return (
    <header class="heading">
      <div>
        <h1 class="clipped" title={run.command ?? title}>
          {title} <code>{run.command}</code>
        </h1>
        <p class="note">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {!!run.elapsed && (
        <Figure
          label={run.unfinished ? "elapsed, at least" : "elapsed"}
          value={seconds(run.elapsed)}
        />
      )}
      <Figure
        label={`${metric.label}, ${report.selection ? "selected" : "in all"}`}
        value={amount(report.total, report.unit)}
      />
    </header>
  );
}

function Trust({ report }: { report: Report }) {
  const { samples, precision, complete_stacks: complete, overhead } = report.quality ?? {};
  const isTooShort = report.notes.some(({ kind }) => kind === "no_samples");
  const counted = useRun().isImported ? "samples, estimated" : "samples";
  const notes = report.notes.filter(({ kind }) => !GRAVE_NOTES.includes(kind) && kind !== "queued");
  return (
    <Card title="How far to trust this" class="trust">
      <div class="measures">
        {!!samples && <Figure label={counted} value={whole(samples)} />}
        {!!precision && (
          <Figure label="points on a share" value={`±${fixed(100 * precision, 1)}`} />
        )}
        {typeof complete === "number" && (
          <Figure label="complete stacks" value={percent(Math.floor(1000 * complete), 1000)} />
        )}
        {typeof overhead === "number" && (
          <Figure label="cost of measuring" value={`${fixed(100 * overhead, 2)}%`} />
        )}
      </div>
      <ul>
        {!samples && !isTooShort && <li>The database has no count of samples for this metric.</li>}
        {notes.map(({ text }) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </Card>
  );
}

function Sections({ report }: { report: Report }) {
  const grave = report.notes.filter(({ kind }) => GRAVE_NOTES.includes(kind));
  return (
    <>
      <Heading report={report} />
      {report.alarm.length > 0 && <div class="warning">{report.alarm.join("\n")}</div>}
      {grave.map(({ text }) => (
        <div key={text} class="warning grave">
          {text}
        </div>
      ))}
      <Findings findings={report.findings} />
      {report.total ? (
        <div class="columns">
          <Breakdown total={report.total} />
          {report.efficiency && (
            <EfficiencyCard efficiency={report.efficiency} notes={report.notes} />
          )}
        </div>
      ) : (
        <Empty title="Nothing was measured here" command="hpcrun -e CPUTIME@f2000 PROGRAM">
          Choose another metric or selection, or sample a short program faster:
        </Empty>
      )}
      <div class="columns">
        <div class="cards">
          <HotSpots report={report} kind="functions" />
          <HotPath report={report} />
        </div>
        <div class="cards">
          <HotSpots report={report} kind="loops" />
          <Trust report={report} />
        </div>
      </div>
    </>
  );
}

export function Overview() {
  return (
    <div class="page overview">
      <Loaded answer={useApi<Report>("overview")}>
        {(report) => <Sections report={report} />}
      </Loaded>
    </div>
  );
}
