// SPDX-License-Identifier: BSD-3-Clause
// The rows of a tree that are in sight, under their sortable headings.
import { go, useAddress } from "../../frame/address";
import { amount, percent } from "../../frame/format";
import { Icon } from "../../frame/icons";
import { type Range, Rows, indices } from "../../frame/rows";
import { useMetric } from "../../frame/run";
import { matchesSearch } from "../../frame/search";
import { Column, type Row, type Tree, titleOf } from "./model";

const ROW_HEIGHT = 25;
const INDENT = { step: 14, room: 260 };

export interface Actions {
  choose: (row: Row) => void;
  toggle: (row: Row) => void;
  zoom: (row: Row) => void;
}

function Heading(props: {
  tree: Tree;
  column: number;
  title: string;
  hint: string;
  class: string;
}) {
  const isReversed = !!useAddress().reversed;
  const isSorted = props.tree.sort === props.column;
  const ascends = isReversed !== (props.column === Column.name);
  return (
    <button
      class={props.class}
      title={props.hint}
      data-sorted={isSorted && (ascends ? "ascending" : "descending")}
      onClick={() => go({ sort: props.column, reversed: isSorted && !isReversed })}
    >
      <span class="clipped">{props.title}</span>
    </button>
  );
}

function Cost({ cost, total }: { cost: number; total: number }) {
  const { unit } = useMetric();
  return (
    <span class="cost" role="gridcell" style={{ "--share": percent(cost, total) }}>
      <span class="note">{cost ? amount(cost, unit) : ""}</span>
      <span>{cost ? percent(cost, total) : ""}</span>
    </span>
  );
}

function ratioText(value: number | null): string {
  return value === null ? "-" : String(Number(value.toPrecision(3)));
}

function Line(props: {
  row: Row;
  tree: Tree;
  indent: number;
  isChosen: boolean;
  actions: Actions;
}) {
  const { row, tree, actions } = props;
  const isNamed = row.kind !== "loop" && row.kind !== "line";
  const isMatch = matchesSearch(row.name, useAddress().search) && isNamed;
  const toggle = (event: Event) => {
    event.stopPropagation();
    actions.toggle(row);
  };
  return (
    <div
      class={`tree-row is-${row.kind}`}
      role="row"
      aria-level={row.depth + 1}
      aria-selected={props.isChosen}
      aria-expanded={row.hasChildren ? row.isOpen : undefined}
      onClick={() => actions.choose(row)}
      onDblClick={() => actions.zoom(row)}
    >
      <span class="subject" role="gridcell" style={{ paddingLeft: props.indent }}>
        <span class="twisty" onClick={toggle} onDblClick={(event) => event.stopPropagation()}>
          {row.hasChildren && <Icon name="chevron" />}
        </span>
        <span class="clipped" title={`${row.name} ${row.place}`}>
          {row.kind === "caller" && <span class="note">from </span>}
          <span class={isMatch ? "title match" : "title"}>{titleOf(row)}</span>
        </span>
        {row.kind === "inline" && <span class="tag">inlined</span>}
        <span class="place clipped">{row.place}</span>
      </span>
      <Cost cost={row.total} total={tree.total} />
      <Cost cost={row.self} total={tree.total} />
      {row.ratios.map((value, i) => (
        <span key={i} class="ratio number" role="gridcell">
          {ratioText(value)}
        </span>
      ))}
    </div>
  );
}

/** Deep in a tree, indenting starts afresh and takes smaller steps, so that names stay in sight. */
function indenter(rows: Row[]): (row: Row) => number {
  const depths = rows.map(({ depth }) => depth);
  const deepest = Math.max(...depths);
  const base = deepest * INDENT.step > INDENT.room ? Math.min(...depths) : 0;
  const step = Math.min(INDENT.step, INDENT.room / Math.max(deepest - base, 1));
  return ({ depth }) => 6 + (depth - base) * step;
}

export function Table(props: {
  tree: Tree;
  chosen: { row: Row; index: number } | undefined;
  isTopDown: boolean;
  actions: Actions;
  onRange: (range: Range) => void;
}) {
  const { tree, chosen, actions } = props;
  const draw = (range: Range) => {
    const rows = indices(range).map((index) => tree.rows[index - tree.first]);
    const indent = indenter(rows.filter((row) => !!row));
    return rows.map((row, i) =>
      row ? (
        <Line
          key={row.key}
          {...{ row, tree, actions }}
          indent={indent(row)}
          isChosen={row.key === chosen?.row.key}
        />
      ) : (
        <div key={range.first + i} class="tree-row" />
      ),
    );
  };
  return (
    <>
      <div class="tree-row tree-head">
        <Heading
          tree={tree}
          column={Column.name}
          class="subject"
          title="Name"
          hint="Sort by name"
        />
        <Heading
          tree={tree}
          column={Column.total}
          class="cost"
          title="Total"
          hint="Inclusive: with all that it calls"
        />
        <Heading
          tree={tree}
          column={Column.self}
          class="cost"
          title="Self"
          hint="Exclusive: in its own code"
        />
        {tree.columns.map((name, i) => (
          <Heading
            key={name}
            tree={tree}
            column={Column.firstRatio + i}
            class="ratio"
            title={name}
            hint={`Of the ${props.isTopDown ? "total" : "self"} cost; "-" where samples are too few`}
          />
        ))}
      </div>
      <Rows
        role="treegrid"
        label="Tree"
        count={tree.count}
        rowHeight={ROW_HEIGHT}
        reveal={chosen && { index: chosen.index, key: chosen.row.key }}
        onRange={props.onRange}
      >
        {draw}
      </Rows>
    </>
  );
}
