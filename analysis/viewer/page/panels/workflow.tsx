// The tree of a trace's spans, as 'tickwire workflow' lists it, with a bar for each.
import { batch, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { css, ownColour } from "../colours";
import * as format from "../format";
import { resource } from "../resource";
import { foldTo, isUnfolded, spanKey, spanTitle } from "../spans";
import { revealRow, toggle } from "../timeline/layout";
import { extent, fit, shown } from "../timeline/navigation";
import { filterShapes, isLoaded, shownEdition, trace } from "../trace";
import { type Level, level, LEVELS, pick, tab, zoomed } from "../view";
import { Answered, Hint, ShowMore } from "../widgets";

type Period = [from: number, to: number];

interface Branch {
  id: string;
  name: string;
  level: Level;
  depth: number;
  ranks: number;
  location: number;
  state: "completed" | "ended" | "failed" | "unfinished";
  status: number | null;
  goes_on: boolean;
  touched_by_gap: boolean;
  unknown_after: string | null;
  began_earlier: boolean;
  first_ns: number;
  end_ns: number;
  start_ns: number | null;
  duration_ns: number | null;
  queued_ns: number | null;
  /** Null if it has no children. */
  idle_ns: number | null;
  delay_ns: number | null;
  awaited: string | null;
  clock_error_ns: number;
  queued: Period[];
  idle: Period[];
}

interface Workflow {
  spans: Branch[];
  left_out: number;
}

const PAGE_ROWS = 300;
const PERIODS_MAX = 500;
const INDENT = 14;
const AXIS_PARTS = 4;

const workflowResource = resource<Workflow>(
  () => (isLoaded.value && tab.value === "workflow" ? { route: "workflow" } : null),
  () => shownEdition.value,
);

/** What the filter has left out hides nothing by being folded. */
function unfoldedRows(spans: Branch[]): Branch[] {
  const kept = filterShapes.value && new Set(filterShapes.value.map(({ id }) => id));
  let foldedAt = Infinity;
  return spans.filter((span) => {
    if (span.depth > foldedAt) return false;
    const isKept = !kept || kept.has(span.location);
    foldedAt = isKept && !isUnfolded(span.id) ? span.depth : Infinity;
    return isKept;
  });
}

function stateOf(span: Branch): string {
  if (span.state === "failed") return `failed: ${span.status}`;
  if (span.goes_on && trace.value?.is_live) return span.start_ns === null ? "queued" : "running";
  return span.state;
}

function goTo({ location, first_ns, start_ns, end_ns }: Branch): void {
  batch(() => {
    pick.value = { location, lane: 0, time: start_ns ?? first_ns, slack: 0 };
    fit({ from: first_ns, to: end_ns });
    revealRow(location);
  });
}

function placed([from, to]: Period): JSX.CSSProperties {
  const all = extent.value;
  const scale = 100 / (all.to - all.from);
  return { left: `${(from - all.from) * scale}%`, width: `${(to - from) * scale}%` };
}

function longest(periods: Period[]): Period[] {
  return [...periods].sort((a, b) => b[1] - b[0] - (a[1] - a[0])).slice(0, PERIODS_MAX);
}

function Bars({ span }: { span: Branch }): JSX.Element {
  const isPrefixed = span.level === "workflow" || span.level === "application";
  const colour = ownColour(isPrefixed ? `${span.level} ${span.name}` : span.name);
  return (
    <div class="track">
      {zoomed.value && <i class="in-view" style={placed([shown.value.from, shown.value.to])} />}
      {span.start_ns !== null && (
        <i class="ran" style={{ ...placed([span.start_ns, span.end_ns]), background: css(colour) }} />
      )}
      {longest(span.queued).map((period) => (
        <i class="queued" style={placed(period)} />
      ))}
      {longest(span.idle).map((period) => (
        <i class="idle" style={placed(period)} />
      ))}
    </div>
  );
}

function SpanRow({ span }: { span: Branch }): JSX.Element {
  const isCut = span.state === "unfinished" || span.began_earlier;
  const bound = span.clock_error_ns > 0 ? `± ${format.duration(2 * span.clock_error_ns)}` : undefined;
  function fold(event: Event): void {
    event.stopPropagation();
    toggle(spanKey(span.id));
  }
  return (
    <tr
      class={`${span.state} ${pick.value?.location === span.location ? "chosen" : ""}`}
      onClick={() => goTo(span)}
    >
      <td class="name" title={`${span.level} ${span.id}`} style={{ paddingLeft: 6 + INDENT * span.depth }}>
        {span.idle_ns === null ? (
          <span class="fold" />
        ) : (
          <button
            class="fold"
            aria-label={`Inside ${span.name}`}
            aria-expanded={isUnfolded(span.id)}
            onClick={fold}
          />
        )}
        <button>{spanTitle(span)}</button>
      </td>
      <td class="state">
        {stateOf(span)}
        {span.touched_by_gap && ", events lost"}
        {span.unknown_after !== null && `, after the unknown '${span.unknown_after}'`}
      </td>
      <td>{format.duration(span.queued_ns)}</td>
      <td title={bound}>
        {isCut && span.duration_ns !== null && "≥ "}
        {format.duration(span.duration_ns)}
      </td>
      <td>{format.duration(span.idle_ns)}</td>
      <td title={span.awaited === null ? undefined : `after ${span.awaited}`}>
        {format.duration(span.delay_ns)}
      </td>
      <td class="bars">
        <Bars span={span} />
      </td>
    </tr>
  );
}

function Axis(): JSX.Element {
  const { from, to } = extent.value;
  const step = (to - from) / AXIS_PARTS;
  return (
    <div class="axis">
      {Array.from({ length: AXIS_PARTS }, (_, part) => (
        <span>{format.duration(from + part * step)}</span>
      ))}
    </div>
  );
}

function Tree({ answer }: { answer: Workflow }): JSX.Element {
  const limit = useSignal(PAGE_ROWS);
  const rows = unfoldedRows(answer.spans);
  if (rows.length === 0) return <Hint>There is no span here.</Hint>;
  return (
    <div class="scrolls">
      <table class="workflow" aria-label="Spans">
        <thead>
          <tr>
            <th>Span</th>
            <th class="state">State</th>
            <th>Queued</th>
            <th>Duration</th>
            <th title="The time in which none of its children ran">Idle</th>
            <th title="From the end of what it waited for to its begin">Delay</th>
            <th class="bars">
              <Axis />
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit.value).map((span) => (
            <SpanRow key={span.id} span={span} />
          ))}
        </tbody>
      </table>
      <ShowMore limit={limit} rows={rows.length} step={5 * PAGE_ROWS} />
      {answer.left_out > 0 && (
        <Hint>
          The last {format.count(answer.left_out)} are left out; start the viewer with --workflow, --step or
          --level.
        </Hint>
      )}
    </div>
  );
}

export function WorkflowPanel(): JSX.Element {
  return (
    <>
      <div class="bar workflow" role="group" aria-label="Unfold to">
        <span>Unfold to</span>
        {LEVELS.map((each) => (
          <button aria-pressed={each === level.value} onClick={() => foldTo(each)}>
            {each}
          </button>
        ))}
        <span class="last">
          <i class="swatch queued" /> queued <i class="swatch idle" /> idle: no child runs
        </span>
      </div>
      <Answered of={workflowResource}>{(answer) => <Tree answer={answer} />}</Answered>
    </>
  );
}
