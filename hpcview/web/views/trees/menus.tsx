// SPDX-License-Identifier: BSD-3-Clause
// The tree's search, and its menus of libraries to hide and of formulas.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { go, useAddress } from "../../frame/address";
import { askJson, messageOf, useSubject } from "../../frame/api";
import { type Code, placeOf } from "../../frame/code";
import { count, percent } from "../../frame/format";
import { Icon } from "../../frame/icons";
import { moduleName, useModules } from "../../frame/modules";
import { Failure, Loaded } from "../../frame/parts";
import { useRun } from "../../frame/run";
import { SearchField, useFound } from "../../frame/search";

export function listOf(text: string | undefined, separator = "."): string[] {
  return text ? text.split(separator) : [];
}

export function TreeSearch() {
  const answer = useFound();
  const { search } = useAddress();
  const [active, setActive] = useState(0);
  const matches = answer.data?.matches ?? [];
  useEffect(() => setActive(0), [search]);
  const reveal = (match: Code) => {
    go({ context: match.context_id, everywhere: true, row: null, zoom: null, hot: null });
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const match = matches[active];
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, matches.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key === "Enter" && match && !answer.loading) reveal(match);
    else return;
    event.preventDefault();
  };
  return (
    <SearchField onKeyDown={onKeyDown}>
      <Loaded answer={answer}>
        {(found) => (
          <div class="menu matches" role="listbox" onMouseDown={(event) => event.preventDefault()}>
            {matches.map((match, i) => (
              <div
                key={match.context_id}
                role="option"
                aria-selected={i === active}
                onClick={() => reveal(match)}
              >
                <span class="clipped" title={match.name ?? ""}>
                  {match.label}
                  <span class="place">{placeOf(match)}</span>
                </span>
                <span class="number">{percent(match.total, found.total)}</span>
              </div>
            ))}
            <p class="note">
              {count(found.count, "function")}, with {percent(found.cost, found.total)} together
            </p>
          </div>
        )}
      </Loaded>
    </SearchField>
  );
}

function Menu(props: { title: string; count: number; children: ComponentChildren }) {
  const [isOpen, setOpen] = useState(false);
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const close = (event: Event) => {
      if (!(event.target instanceof Node && holder.current?.contains(event.target))) setOpen(false);
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "focusin"])
      addEventListener(type, close, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") setOpen(false);
  };
  return (
    <div class="menu-holder" ref={holder} onKeyDown={onKeyDown}>
      <button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {props.title}
        {props.count > 0 && <span class="tag">{props.count}</span>}
        <Icon name="chevron" />
      </button>
      {isOpen && <div class="menu">{props.children}</div>}
    </div>
  );
}

function Libraries({ hidden }: { hidden: string[] }) {
  const hide = (ids: string[]) => go({ hide: ids.join(".") });
  return (
    <Loaded answer={useModules()}>
      {({ modules, total }) => {
        const libraries = modules.filter(({ role }) => role === "library" || role === "mpi");
        return (
          <>
            <p class="note">The call that enters a hidden library stays, and takes its cost.</p>
            {libraries.map((library) => {
              const id = String(library.id);
              const others = hidden.filter((other) => other !== id);
              return (
                <label key={id} title={library.path}>
                  <input
                    type="checkbox"
                    checked={hidden.includes(id)}
                    onChange={() => hide(hidden.includes(id) ? others : [...others, id])}
                  />
                  <span class="clipped">{moduleName(library)}</span>
                  <span class="note number">{percent(library.self, total)}</span>
                </label>
              );
            })}
            <p>
              <button onClick={() => hide(libraries.map(({ id }) => String(id)))}>Hide all</button>{" "}
              <button onClick={() => hide([])}>Hide none</button>
            </p>
          </>
        );
      }}
    </Loaded>
  );
}

export function LibraryMenu() {
  const hidden = listOf(useAddress().hide);
  return (
    <Menu title="Hide libraries" count={hidden.length}>
      <Libraries hidden={hidden} />
    </Menu>
  );
}

export function FormulaMenu() {
  const formulas = listOf(useAddress().formulas, ";");
  const subject = useSubject();
  const names = useRun().metrics.map(({ name }) => name);
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  // A wrong one is refused here, so that it never takes the tree's place.
  const add = async () => {
    const longer = [...formulas, text].join(";");
    await askJson("tree", { ...subject, formulas: longer, count: 0 });
    go({ formulas: longer });
    setText("");
  };
  const onKeyDown = (event: KeyboardEvent) => {
    setError("");
    if (event.key === "Enter" && text.trim())
      add().catch((failure: unknown) => setError(messageOf(failure)));
  };
  const remove = (formula: string) =>
    go({ formulas: formulas.filter((other) => other !== formula).join(";"), sort: null });
  return (
    <Menu title="Formulas" count={formulas.length}>
      {formulas.map((formula) => (
        <label key={formula}>
          <code class="clipped">{formula}</code>
          <button class="quiet" aria-label={`Remove ${formula}`} onClick={() => remove(formula)}>
            <Icon name="close" />
          </button>
        </label>
      ))}
      <input
        class="formula"
        aria-label="New formula"
        placeholder={`ratio = ${names[1] ?? "1000"} / ${names[0] ?? ""}`}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {error && <Failure text={error} />}
      <p class="note">
        Enter adds a column. Use + - * / ( ), sqrt, min, max, pow and the metrics {names.join(", ")}
        .
      </p>
    </Menu>
  );
}
