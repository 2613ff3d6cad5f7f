// SPDX-License-Identifier: BSD-3-Clause
// The frame around the views: tabs, the metric, the selection, the theme, and failures.
import "./app.css";
import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useRef, useState } from "preact/hooks";
import { go, href, useAddress, useRedrawing } from "./address";
import { askJson, isExport, messageOf, useLoaded } from "./api";
import { Help, type KeyList } from "./help";
import { Icon } from "./icons";
import { useKeys } from "./keys";
import { Failure, Loaded } from "./parts";
import { type Run, RunContext, useMetric, useRun } from "./run";
import { SelectionBar, useIsSelecting } from "./selection";
import { ThemeContext, useTheme, useThemeSwitch } from "./theme";

export interface View {
  id: string;
  title: string;
  component: ComponentType;
  keys?: KeyList;
  /** Where it appears: by default when served, and not in `hpcview export --format html`. */
  appears?: "exported" | "always";
}

function MetricPicker() {
  const { metrics } = useRun();
  const metric = useMetric();
  const picker = useRef<HTMLSelectElement>(null);
  useKeys({ m: () => picker.current?.focus() });
  return (
    <select
      ref={picker}
      aria-label="Metric"
      value={metric.name}
      onChange={(event) => {
        go({ metric: event.currentTarget.value });
      }}
    >
      {metrics.map(({ name, label }) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** Shows a fault of the page's own, which would otherwise reach only the console. */
function Guarded({ view }: { view: View }) {
  const [fault] = useErrorBoundary() as [unknown, unknown];
  const [rejection, setRejection] = useState("");
  useEffect(() => {
    const listener = (event: PromiseRejectionEvent) => {
      setRejection(messageOf(event.reason));
    };
    addEventListener("unhandledrejection", listener);
    return () => {
      removeEventListener("unhandledrejection", listener);
    };
  }, []);
  if (fault) return <Failure text={`This view failed: ${messageOf(fault)}`} />;
  return (
    <>
      {rejection && <Failure text={rejection} />}
      <view.component />
    </>
  );
}

function Frame({ views, switchTheme }: { views: View[]; switchTheme: () => void }) {
  const run = useRun();
  const theme = useTheme();
  const address = useAddress();
  const view = views.find(({ id }) => id === address.view) ?? views[0];
  const [isBarOpen, setBarOpen] = useState(false);
  const hasBar = (useIsSelecting() || isBarOpen) && !isExport;
  const help = useRef<HTMLDialogElement>(null);
  const showHelp = () => help.current?.showModal();
  const toggleBar = () => {
    setBarOpen(!hasBar);
  };
  const visit = (id: string) => () => {
    go({ view: id });
  };
  useKeys({
    ...Object.fromEntries(views.map(({ id }, i) => [String(i + 1), visit(id)])),
    f: toggleBar,
    t: switchTheme,
    "?": showHelp,
  });
  if (!view) return null;
  const title = `${run.title} · ${view.title} · Plumbline`;
  if (document.title !== title) document.title = title;
  return (
    <>
      <header class="top">
        <span class="brand" title={run.newRuns[0]}>
          <Icon name="bob" />
          <span>{run.title}</span>
        </span>
        <nav>
          {views.map(({ id, title }) => (
            <a key={id} href={href({ view: id })} aria-current={id === view.id && "page"}>
              {title}
            </a>
          ))}
        </nav>
        {!isExport && <MetricPicker />}
        {!isExport && (
          <button aria-pressed={hasBar} onClick={toggleBar}>
            <Icon name="filter" /> Filter
          </button>
        )}
        <button class="quiet" aria-label="Switch theme" title="Switch theme" onClick={switchTheme}>
          <Icon name={theme === "dark" ? "sun" : "moon"} />
        </button>
        <button class="quiet" aria-label="Keys" title="Keys" onClick={showHelp}>
          <Icon name="help" />
        </button>
      </header>
      {hasBar && <SelectionBar onClose={toggleBar} />}
      <main>
        <Guarded key={view.id} view={view} />
      </main>
      <Help dialog={help} title={view.title} keys={view.keys ?? []} />
    </>
  );
}

export function App({ views }: { views: View[] }) {
  useRedrawing();
  const [theme, switchTheme] = useThemeSwitch();
  const answer = useLoaded("run", () => askJson<Run>("run", {}));
  const shown = views.filter(
    ({ appears }) => appears === "always" || isExport === (appears === "exported"),
  );
  return (
    <ThemeContext.Provider value={theme}>
      <Loaded answer={answer}>
        {(run) => (
          <RunContext.Provider value={run}>
            <Frame views={shown} switchTheme={switchTheme} />
          </RunContext.Provider>
        )}
      </Loaded>
    </ThemeContext.Provider>
  );
}
