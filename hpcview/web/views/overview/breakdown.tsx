// SPDX-License-Identifier: BSD-3-Clause
// Where the cost went, by module; and how well the run used its ranks and threads.
import { amount, fixed, percent } from "../../frame/format";
import { type Modules, moduleColours, moduleName, useModules } from "../../frame/modules";
import { Bar, Card, Loaded } from "../../frame/parts";
import { useMetric } from "../../frame/run";
import type { Efficiency, Report } from "./report";

const LEAST_SHARE = 0.005;

function slices({ total, waiting, modules }: Modules) {
  const colours = moduleColours(modules);
  const named = [
    ...modules
      .filter(({ id }) => colours.has(id))
      .map((it) => ({ name: moduleName(it), cost: it.self, colour: colours.get(it.id) })),
    { name: "waiting in OpenMP", cost: waiting, colour: "muted" },
  ].filter(({ cost }) => cost >= LEAST_SHARE * total);
  const rest = named.reduce((left, { cost }) => left - cost, total);
  const others = { name: "all else", cost: rest, colour: "series-other" };
  return rest >= total / 2000 ? [...named, others] : named;
}

function Slices({ modules, reported }: { modules: Modules; reported: number }) {
  const { unit } = useMetric();
  const parts = slices(modules).map((part) => ({ ...part, colour: `var(--${part.colour ?? ""})` }));
  return (
    <>
      <div class="slices">
        {parts.map(({ name, cost, colour }) => (
          <span
            key={name}
            title={name}
            style={{ flex: cost / modules.total, background: colour }}
          />
        ))}
      </div>
      <div class="legend">
        {parts.map(({ name, cost, colour }) => (
          <span key={name}>
            <span class="swatch" style={{ background: colour }} />
            {name} <strong>{percent(cost, modules.total)}</strong>{" "}
            <span class="note">{amount(cost, unit)}</span>
          </span>
        ))}
        {modules.total > 1.001 * reported && (
          <span class="note">Only this bar includes the threads that slept throughout.</span>
        )}
      </div>
    </>
  );
}

/** `total` is the report's. */
export function Breakdown({ total }: { total: number }) {
  const { label, unit } = useMetric();
  return (
    <Card
      title={unit === "seconds" ? "Where the time went" : `Where ${label} arose`}
      note="by module"
    >
      <Loaded answer={useModules()}>
        {(modules) => <Slices modules={modules} reported={total} />}
      </Loaded>
    </Card>
  );
}

export function EfficiencyCard(props: { efficiency: Efficiency; notes: Report["notes"] }) {
  const { efficiency } = props;
  const queued = props.notes.find(({ kind }) => kind === "queued");
  const factors: [string, number, string][] = [
    ["Load balance", efficiency.load_balance, "How evenly the work was shared out"],
    ["Communication", efficiency.communication, "What moving data and waiting for it left over"],
    ["Serial", efficiency.serial, "What serial code left over"],
  ];
  const least = Math.min(...factors.map(([, share]) => share));
  return (
    <Card title="Parallel efficiency" note="the share that was useful work, as a product of three">
      <div class="efficiency">
        <strong>{fixed(100 * efficiency.overall, 0)}%</strong>
        <div>
          {factors.map(([name, share, meaning]) => (
            <p key={name} title={meaning}>
              <span>{name}</span>
              <Bar
                share={share}
                colour={share === least && share < 0.85 ? "var(--hot)" : "var(--series-0)"}
              />
              <span class="number">{fixed(100 * share, 0)}%</span>
            </p>
          ))}
        </div>
      </div>
      {queued && <p class="warning">{queued.text}</p>}
      {!efficiency.complete && (
        <p class="warning">
          Of the measured ranks only. Waiting for the others counts as communication.
        </p>
      )}
    </Card>
  );
}
