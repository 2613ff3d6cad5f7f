// SPDX-License-Identifier: BSD-3-Clause
// The top-down, bottom-up and flat trees, beside the source of the chosen row.
// hpcview/server/tree.c lists the keys of the address, which are its parameters.
import "./trees.css";
import { useRef, useState } from "preact/hooks";
import { type Changes, go, href, pick, useAddress } from "../../frame/address";
import { askJson, useApi, useSubject } from "../../frame/api";
import type { KeyList } from "../../frame/help";
import { Icon } from "../../frame/icons";
import { useKeys } from "../../frame/keys";
import { Choice, Empty, Loaded, SaveButtons, chosen } from "../../frame/parts";
import type { Range } from "../../frame/rows";
import { useMetric } from "../../frame/run";
import { Source, useCode } from "../source/source";
import { FormulaMenu, LibraryMenu, TreeSearch, listOf } from "./menus";
import { type Row, TREES, type Tree, titleOf } from "./model";
import { type Actions, Table } from "./table";

export const treeKeys: KeyList = [
  ["↑ ↓", "Choose a row; PageUp and PageDown go further"],
  ["→ ←", "Open or close it; Enter does either"],
  ["h", "Follow the hot path from it"],
  ["z", "Zoom to it; so does a double click"],
  ["Backspace", "Zoom out"],
  ["/", "Search"],
];

const SHAPE_KEYS = ["tree", "sort", "reversed", "formulas", "hide"];
const POSITION_KEYS = ["open", "zoom", "row", "context", "everywhere", "hot"];

/** Rows are asked for in blocks, with one to spare on each side. */
const BLOCK = 40;
const PAGE_STEP = 20;

function blocksAround({ first, end }: Range) {
  const start = Math.max(Math.floor(first / BLOCK) - 1, 0) * BLOCK;
  return { first: start, count: (Math.ceil(end / BLOCK) + 1) * BLOCK - start };
}

/** The address is ahead of the server's answer while keys are being pressed. */
function chosenIn(tree: Tree, key: string | undefined) {
  const at = tree.rows.findIndex((row) => row.key === key);
  const row = tree.rows[at] ?? tree.chosen;
  const index = at < 0 ? tree.chosenIndex : tree.first + at;
  return row && index !== null ? { row, index } : undefined;
}

function Breadcrumbs({ path }: { path: Row[] }) {
  if (!path.length) return null;
  return (
    <nav class="crumbs" aria-label="Zoom">
      <a href={href({ zoom: null })}>All</a>
      {path.map((row) => (
        <span key={row.key} class="clipped">
          <Icon name="chevron" />
          <a href={href({ zoom: row.key })}>{titleOf(row)}</a>
        </span>
      ))}
    </nav>
  );
}

function Splitter({ onMove }: { onMove: (share: number) => void }) {
  const onPointerMove = (event: PointerEvent) => {
    if (event.buttons) onMove(Math.min(Math.max(event.clientX / innerWidth, 0.25), 0.85));
  };
  return (
    <div
      class="splitter"
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
    />
  );
}

function useTree(blocks: Changes) {
  const address = useAddress();
  const subject = useSubject();
  const { unit } = useMetric();
  const query = pick(address, [...SHAPE_KEYS, ...POSITION_KEYS]);
  const answer = useApi<Tree>("tree", { ...query, ...blocks });
  const csv = async () => {
    const { rows, columns, count } = await askJson<Tree>("tree", { ...subject, ...query });
    if (rows.length < count) throw new Error("Too many rows are open to save; close or zoom.");
    return [
      ["depth", "kind", "name", "place", `total (${unit})`, `self (${unit})`, ...columns],
      ...rows.map((it) => [it.depth, it.kind, it.name, it.place, it.total, it.self, ...it.ratios]),
    ];
  };
  return { answer, csv };
}

export function Trees() {
  const address = useAddress();
  const kind = chosen(TREES, address.tree);
  const metric = useMetric();
  const [blocks, setBlocks] = useState(blocksAround({ first: 0, end: BLOCK }));
  const [split, setSplit] = useState(0.53);
  const { answer, csv } = useTree(blocks);
  const tree = answer.data;
  const isAhead = answer.loading && !!address.row && !address.hot;
  const here = tree && chosenIn(tree, isAhead ? address.row : undefined);
  const open = isAhead ? listOf(address.open) : (tree?.open ?? []);

  // Rows of the tree that was shown before must not be taken for rows of this one.
  const shownKind = useRef(kind);
  if (!answer.loading) shownKind.current = kind;
  const isTopDown = shownKind.current === "top-down";

  const at = (row: Row, keys = open): Changes => ({
    row: row.key,
    open: keys.join("."),
    context: row.kind === "module" ? null : row.context,
    everywhere: !isTopDown,
    hot: null,
  });
  const without = (row: Row) => open.filter((key) => key !== row.key);
  const actions: Actions = {
    choose: (row) => go(at(row), { replace: true }),
    toggle: (row) =>
      go(at(row, open.includes(row.key) ? without(row) : [...open, row.key]), { replace: true }),
    zoom: (row) => go({ ...at(row, [...without(row), row.key]), zoom: row.key }),
  };
  const withRow = (action: (row: Row) => void) => () => {
    if (here) action(here.row);
  };
  const step = (rows: number) => () => {
    if (!tree) return;
    const index = (here?.index ?? 0) + rows - tree.first;
    const row = tree.rows[Math.min(Math.max(index, 0), tree.rows.length - 1)];
    if (row) actions.choose(row);
  };
  const followHotPath = withRow((row) => go({ ...at(row), hot: true }));
  const rise = (row: Row) => {
    if (row.depth) go({ ...at(row), row: row.parent, context: null }, { replace: true });
  };
  const isOpen = (row: Row) => row.hasChildren && open.includes(row.key);
  useKeys({
    ArrowDown: step(1),
    ArrowUp: step(-1),
    PageDown: step(PAGE_STEP),
    PageUp: step(-PAGE_STEP),
    ArrowRight: withRow((row) => (row.hasChildren && !isOpen(row) ? actions.toggle : step(1))(row)),
    ArrowLeft: withRow((row) => (isOpen(row) ? actions.toggle : rise)(row)),
    Enter: withRow(actions.toggle),
    Backspace: () => go({ zoom: tree?.zoomPath.at(-2)?.key }),
    h: followHotPath,
    z: withRow(actions.zoom),
  });

  const switchTree = (next: string) =>
    go({ tree: next, open: null, zoom: null, row: null, hot: null, sort: null, reversed: null });
  const row = here?.row.kind === "module" ? undefined : here?.row;
  const code = useCode(row?.context, !isTopDown, row?.kind === "caller");
  const follow = (range: Range) => {
    const wanted = blocksAround(range);
    if (wanted.first !== blocks.first || wanted.count !== blocks.count) setBlocks(wanted);
  };
  return (
    <>
      <div class="toolbar">
        <Choice label="Tree" options={TREES} value={kind} onChange={switchTree} />
        <TreeSearch />
        <button title="Follow the heaviest calls from the chosen row" onClick={followHotPath}>
          <Icon name="flame" /> Hot path
        </button>
        <button title="Show only the chosen row's part" onClick={withRow(actions.zoom)}>
          <Icon name="zoom" /> Zoom
        </button>
        <LibraryMenu />
        <FormulaMenu />
        <span class="spacer" />
        {row && (
          <a href={href({ view: "ranks", context: row.context, everywhere: !isTopDown })}>
            This row by rank and thread
          </a>
        )}
        <SaveButtons name={kind} csv={csv} />
      </div>
      <div class="pane trees">
        <section
          class="tree"
          style={{ width: `${100 * split}%`, "--formulas": tree?.columns.length ?? 0 }}
        >
          <Loaded answer={answer}>
            {(data) =>
              data.count ? (
                <>
                  <Breadcrumbs path={data.zoomPath} />
                  <Table tree={data} chosen={here} {...{ isTopDown, actions }} onRange={follow} />
                </>
              ) : (
                <Empty title={`No ${metric.label} here`}>Choose another metric or selection.</Empty>
              )
            }
          </Loaded>
        </section>
        <Splitter onMove={setSplit} />
        <Source {...code} />
      </div>
    </>
  );
}
