// SPDX-License-Identifier: BSD-3-Clause
// The data objects by cost, size and leak, beside one of them in full.
import "./data.css";
import { go, useAddress } from "../../frame/address";
import { askJson, useApi } from "../../frame/api";
import { amount, bytes, count } from "../../frame/format";
import type { KeyList } from "../../frame/help";
import { useKeys } from "../../frame/keys";
import { Bar, Card, Empty, Loaded, SaveButtons, chosen } from "../../frame/parts";
import { useMetric } from "../../frame/run";
import { useIsSelecting } from "../../frame/selection";
import { Choosable, Figure, stepIn } from "../charts/figures";
import { MemoryCard } from "./curve";
import { type DataObject, type Detail, ObjectDetail } from "./object";

interface Objects {
  objects: DataObject[];
  count: number;
  total: number;
  cautions: string[];
  isExact: boolean;
  peak: number;
  allocated: number;
  allocations: number;
  leaked: number;
}

const ORDERS = {
  importance: "Object",
  cost: "Cost",
  size: "Size",
  peak: "At peak",
  leak: "Leaked",
};
type Order = keyof typeof ORDERS;

export const dataKeys: KeyList = [
  ["↑ ↓", "Choose an object"],
  ["← →", "Page through its threads"],
  ["s", "Sort by the next column"],
];

const bytesOrBlank = (value: number) => (value ? bytes(value) : "");

function ObjectTable({ data, shown }: { data: Objects; shown: number | undefined }) {
  const { unit, label } = useMetric();
  const order = chosen(ORDERS, useAddress().sort);
  const orders = Object.keys(ORDERS) as Order[];
  const isShown = ({ id }: DataObject) => id === shown;
  const step = (by: number) => () =>
    go({ object: stepIn(data.objects, isShown, by)?.id ?? shown, page: null }, { replace: true });
  useKeys({
    ArrowUp: step(-1),
    ArrowDown: step(1),
    s: () => go({ sort: orders[orders.indexOf(order) + 1] }),
  });
  return (
    <table class="objects">
      <thead>
        <tr>
          {orders.map((key) => (
            <th
              key={key}
              class={key === "importance" ? "" : "number"}
              aria-sort={key === order ? "descending" : "none"}
            >
              <button class="quiet" onClick={() => go({ sort: key })}>
                {key === "cost" ? label : ORDERS[key]}
              </button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {data.objects.map((object) => (
          <Choosable
            key={object.id}
            isChosen={isShown(object)}
            onClick={() => go({ object: object.id, page: null })}
          >
            <td class="wide" title={`${object.name} ${object.place}`}>
              {object.name} <span class="note">{object.place}</span>
            </td>
            <td class="number">
              {object.cost > 0 && (
                <>
                  {amount(object.cost, unit)} <Bar share={object.cost / data.total} />
                </>
              )}
            </td>
            <td class="number">{bytesOrBlank(object.bytes)}</td>
            <td class="number">{bytesOrBlank(object.peak)}</td>
            <td class="number">{bytesOrBlank(object.leaked)}</td>
          </Choosable>
        ))}
      </tbody>
    </table>
  );
}

function Measured({ data }: { data: Objects }) {
  const { object, context, page, sort } = useAddress();
  const metric = useMetric().name;
  const detail = useApi<Detail | null>("object", { object, context, page });
  const csv = async () => [
    [
      "id",
      "name",
      "kind",
      "place",
      metric,
      "bytes",
      "peak_live",
      "leaked",
      "allocated",
      "allocations",
    ],
    ...(await askJson<Objects>("objects", { metric, sort, limit: data.count })).objects.map(
      (row) => [
        row.id,
        row.name,
        row.kind,
        row.place,
        row.cost,
        row.bytes,
        row.peak,
        row.leaked,
        row.allocated,
        row.allocations,
      ],
    ),
  ];
  const notes = [
    useIsSelecting() && "of the whole run, whatever is selected",
    data.count > data.objects.length && `the first ${data.objects.length} of ${data.count}`,
    data.isExact ? "every allocation" : "small blocks are sampled",
  ];
  return (
    <div class="list-and-detail data">
      <div class="pile">
        <Card
          class="stretched"
          title="Objects"
          note={notes.filter(Boolean).join("; ")}
          tools={<SaveButtons name="objects" csv={csv} />}
        >
          <dl class="figures">
            <Figure title="Peak of one process" value={bytes(data.peak)} />
            <Figure title="Allocated" value={bytes(data.allocated)}>
              in {count(data.allocations, "call")}
            </Figure>
            <Figure title="Never freed" value={bytes(data.leaked)} />
          </dl>
          <div class="scrolled">
            <ObjectTable data={data} shown={detail.data?.object.id} />
          </div>
          <p class="aside">{data.cautions.join(" ")}</p>
        </Card>
        <MemoryCard />
      </div>
      <div class="pile">
        <Loaded answer={detail}>
          {(one) => one && <ObjectDetail detail={one} total={data.total} />}
        </Loaded>
      </div>
    </div>
  );
}

export function Data() {
  const answer = useApi<Objects | null>("objects", { sort: useAddress().sort });
  return (
    <Loaded answer={answer}>
      {(data) =>
        data ? (
          <Measured data={data} />
        ) : (
          <div class="page">
            <Empty title="This run did not measure its data" command="hpcrun --memory ./app">
              That finds the arrays that take the time and the memory, who touched each first, and
              what leaked. It needs no rebuild.
            </Empty>
            <MemoryCard />
          </div>
        )
      }
    </Loaded>
  );
}
