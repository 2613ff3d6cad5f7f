// SPDX-License-Identifier: BSD-3-Clause
// The code of a context: its source, its instructions, or the call that led to it.
import "./source.css";
import { useMemo } from "preact/hooks";
import { go, useAddress } from "../../frame/address";
import { isExport, useApi } from "../../frame/api";
import type { Code } from "../../frame/code";
import { baseName } from "../../frame/format";
import { Choice, Empty, Loaded } from "../../frame/parts";
import { type Instruction, Instructions } from "./instructions";
import { Lines, type Passage } from "./lines";

const LISTINGS = { source: "Source", instructions: "Instructions", call: "Call site" };
type Listing = keyof typeof LISTINGS;

type Answer = { code: Code; total: number; available: Listing[] } & (
  | { show: null }
  | { show: "instructions"; instructions: Instruction[] }
  | ({ show: "source" | "call" } & Passage)
);

function Heading({ answer, everywhere }: { answer: Answer; everywhere: boolean }) {
  const { code, show, available } = answer;
  if (!show) return null;
  const isMachineCode = show === "instructions";
  const path = isMachineCode ? (code.module ?? "") : answer.file;
  const extent = everywhere ? "on all call paths" : "on this call path";
  return (
    <header>
      <span class="clipped" title={path}>
        <strong>{baseName(path)}</strong>
        <span class="place">
          {isMachineCode ? "all samples of the run, whatever the metric" : `costs ${extent}`}
          {show !== "call" && ` · ${code.label ?? ""}`}
        </span>
      </span>
      {available.length > 1 && !isExport && (
        <Choice<Listing>
          label="Code"
          options={Object.fromEntries(available.map((it) => [it, LISTINGS[it]])) as typeof LISTINGS}
          value={show}
          onChange={(next) => go({ show: next }, { replace: true })}
        />
      )}
    </header>
  );
}

function Body({ answer }: { answer: Answer }) {
  const { code } = answer;
  if (answer.show === "instructions")
    return <Instructions instructions={answer.instructions} code={code} />;
  if (answer.show) return <Lines passage={answer} total={answer.total} context={code.context_id} />;
  if (!code.module) return <Empty title={code.label ?? ""}>This stands for no code.</Empty>;
  return (
    <Empty title="No source for this code">
      {baseName(code.module)} has no line numbers here. Build it with -g, or install its debug
      symbols. Instructions are kept for the hottest functions.
    </Empty>
  );
}

/** Apart from Source, so that a view can ask before it draws its other parts. */
export function useCode(context: number | undefined, everywhere: boolean, isCall = false) {
  const wanted = useAddress().show;
  const show = isCall ? "call" : wanted;
  const answer = useApi<Answer>(
    "source",
    context === undefined ? null : { context, everywhere, show },
  );
  return { context, everywhere, answer };
}

export function Source({ context, everywhere, answer }: ReturnType<typeof useCode>) {
  const body = useMemo(() => answer.data && <Body answer={answer.data} />, [answer.data]);
  return (
    <section class="source" aria-label="Code">
      {context === undefined && <Empty title="Source">Choose a function, loop or line.</Empty>}
      <Loaded answer={answer}>
        {(data) => (
          <>
            <Heading answer={data} everywhere={everywhere} />
            {body}
          </>
        )}
      </Loaded>
    </section>
  );
}
