// SPDX-License-Identifier: BSD-3-Clause
// The SQL console. The address holds the last query that was run, as `sql`.
import "./sql.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { go, useAddress } from "../../frame/address";
import { ask, useApi, useLoaded } from "../../frame/api";
import { download } from "../../frame/download";
import { count, seconds } from "../../frame/format";
import type { KeyList } from "../../frame/help";
import { Icon } from "../../frame/icons";
import { useKeys } from "../../frame/keys";
import { Empty, Loaded } from "../../frame/parts";
import { useMetric } from "../../frame/run";
import { useIsSelecting } from "../../frame/selection";
import { type Results, readResults } from "./results";

export const sqlKeys: KeyList = [
  ["Ctrl+Enter", "Run the query"],
  ["/", "Edit it; Escape leaves the editor"],
];

const MAX_ROWS = 500;

function examples(metric: string): Record<string, string> {
  const where = `WHERE metric = '${metric.replaceAll("'", "''")}'`;
  return {
    "Hot functions": `SELECT name, exclusive, inclusive, module\nFROM function_cost\n${where}\nORDER BY exclusive DESC\nLIMIT 20`,
    "Hot lines": `SELECT file, line, sum(exclusive) AS cost\nFROM cost JOIN context ON id = context_id\n${where} AND kind = 'line'\nGROUP BY file, line\nORDER BY cost DESC\nLIMIT 20`,
    "Cost by rank": `SELECT rank, host, sum(exclusive) AS cost\nFROM cost JOIN thread USING (utid) JOIN process USING (upid)\n${where}\nGROUP BY upid\nORDER BY cost DESC`,
    "MPI calls": `SELECT name, caller, sum(count) AS calls, sum(bytes) AS bytes, sum(wait_seconds) AS waited\nFROM mpi_call\nGROUP BY name, caller\nORDER BY waited DESC`,
  };
}

function Schema() {
  const answer = useApi<{ name: string; columns: string[] }[]>("schema");
  return (
    <Loaded answer={answer}>
      {(tables) =>
        tables.map(({ name, columns }) => (
          <details key={name}>
            <summary>{name}</summary>
            <code>{columns.join(", ")}</code>
            <button class="quiet" onClick={() => go({ sql: `SELECT *\nFROM ${name}\nLIMIT 100` })}>
              Show rows
            </button>
          </details>
        ))
      }
    </Loaded>
  );
}

function ResultTable({ columns, rows }: Results) {
  if (!rows.length) return <Empty title="No rows" />;
  return (
    <table aria-label="Results">
      <thead>
        <tr>
          {columns.map((name, i) => (
            <th key={name} class={rows.some((row) => row[i]?.kind === "number") ? "number" : ""}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, MAX_ROWS).map((row, i) => (
          <tr key={i}>
            {row.map(({ text, kind }, column) => (
              <td key={column} class={kind}>
                {text}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

async function runQuery(sql: string) {
  const start = performance.now();
  const response = await ask("query", { limit: MAX_ROWS + 1 }, sql);
  return { ...readResults(await response.text()), elapsed: (performance.now() - start) / 1000 };
}

function summary({ rows, elapsed }: Results & { elapsed: number }): string {
  if (rows.length > MAX_ROWS) return `The first ${count(MAX_ROWS, "row")}; the CSV has all`;
  return `${count(rows.length, "row")} in ${seconds(elapsed)}`;
}

export function Sql() {
  const queries = examples(useMetric().name);
  const sql = useAddress().sql ?? queries["Hot functions"] ?? "";
  const isSelecting = useIsSelecting();
  const [draft, setDraft] = useState(sql);
  const editor = useRef<HTMLTextAreaElement>(null);
  const answer = useLoaded(sql, () => runQuery(sql));
  useEffect(() => setDraft(sql), [sql]);
  useKeys({ "/": () => editor.current?.focus() });
  const run = () => go({ sql: editor.current?.value });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
    if (event.key === "Escape") editor.current?.blur();
  };
  const save = async () =>
    download("query.csv", await (await ask("query", { format: "csv" }, sql)).blob());
  return (
    <div class="pane sql">
      <aside>
        <h3>Examples</h3>
        {Object.entries(queries).map(([title, query]) => (
          <button
            key={title}
            class="quiet"
            aria-current={query === sql}
            onClick={() => go({ sql: query })}
          >
            {title}
          </button>
        ))}
        <h3>Tables</h3>
        <Schema />
      </aside>
      <section>
        <textarea
          ref={editor}
          aria-label="SQL"
          spellcheck={false}
          rows={7}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <div class="toolbar">
          <button class="primary" title="Ctrl+Enter" onClick={run}>
            Run
          </button>
          <span class="note" role="status">
            {answer.loading ? "Running…" : answer.data && summary(answer.data)}
            {isSelecting && ". SQL sees the whole run, whatever the filter."}
          </span>
          <span class="spacer" />
          <button class="quiet" title="Save as CSV" onClick={() => void save()}>
            <Icon name="download" /> CSV
          </button>
        </div>
        <div class="results">
          <Loaded answer={answer}>{(results) => <ResultTable {...results} />}</Loaded>
        </div>
      </section>
    </div>
  );
}
