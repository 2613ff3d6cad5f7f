// SPDX-License-Identifier: BSD-3-Clause
// The rows of a tree that are in sight, under their sortable headings.
import { useMemo, useRef } from "preact/hooks";
import { go, useAddress } from "../../frame/address";
import { amount, percent } from "../../frame/format";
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

const COST_WIDTH = 132;

/** A bar behind a cost, if it would be seen. */
function heat(cost: number, total: number) {
  const width = Math.round((COST_WIDTH * cost) / total);
  return width ? { boxShadow: `inset ${-width}px 0 var(--heat)` } : {};
}

function ratioText(value: number | null): string {
  return value === null ? "-" : String(Number(value.toPrecision(3)));
}

interface LineProps {
  row: Row;
  total: number;
  indent: number;
  isChosen: boolean;
  actions: Actions;
}

/** It is made anew only if it would look different, as most steps change few rows or none. */
function Line(props: LineProps) {
  const { row, total, indent, isChosen } = props;
  const { unit } = useMetric();
  const isNamed = row.kind !== "loop" && row.kind !== "line";
  const isMatch = matchesSearch(row.name, useAddress().search) && isNamed;
  const latest = useRef(props);
  latest.current = props;
  const act = (action: keyof Actions) => (event: Event) => {
    event.stopPropagation();
    latest.current.actions[action](latest.current.row);
  };
  const cost = (value: number) => (
    <span class="cost" role="gridcell" style={heat(value, total)}>
      <span class="note">{value ? amount(value, unit) : ""}</span>
      <span>{value ? percent(value, total) : ""}</span>
    </span>
  );
  const draw = () => (
    <div
      class={`tree-row is-${row.kind}`}
      role="row"
      aria-level={row.depth + 1}
      aria-selected={isChosen}
      aria-expanded={row.hasChildren ? row.isOpen : undefined}
      onClick={act("choose")}
      onDblClick={act("zoom")}
    >
      <span class="subject" role="gridcell" style={{ paddingLeft: indent }}>
        <span
          class="twisty"
          onClick={act("toggle")}
          onDblClick={(event) => event.stopPropagation()}
        />
        <span class="clipped" title={`${row.name} ${row.place}`}>
          {row.kind === "caller" && <span class="note">from </span>}
          <span class={isMatch ? "title match" : "title"}>{titleOf(row)}</span>
        </span>
        {row.kind === "inline" && <span class="tag">inlined</span>}
        <span class="place clipped">{row.place}</span>
      </span>
      {cost(row.total)}
      {cost(row.self)}
      {row.ratios.map((value, i) => (
        <span key={i} class="ratio number" role="gridcell">
          {ratioText(value)}
        </span>
      ))}
    </div>
  );
  return useMemo(draw, [JSON.stringify(row), total, indent, isChosen, unit, isMatch]);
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
          key={range.first + i}
          {...{ row, actions }}
          total={tree.total}
          indent={indent(row)}
          isChosen={row.key === chosen?.row.key}
        />
      ) : (
        <div key={range.first + i} class="tree-row" />
      ),
    );
  };
  return (
    <div class="tree-table">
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
    </div>
  );
}
