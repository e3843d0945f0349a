// The list of keys and gestures.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { bindings, showsHelp } from "./keys";

const KEY_NAMES: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

const GESTURES = [
  ["Drag", "Measure a span, and get its statistics"],
  ["Shift+drag", "Pan; so does the middle button"],
  ["Ctrl+wheel", "Zoom; so does the wheel alone on the axis, or while all rows fit"],
  ["Click", "Select an activity; on the axis, set the cursor; on a name, fold or unfold"],
];

const MODEL_KEYS = [
  ["1 to 5", "Add a node of each kind"],
  ["Arrows", "Go to another node"],
  ["J", "Join the node to the one that is chosen next"],
  ["Enter, Backspace", "Enter and leave a subgraph"],
  ["Delete", "Remove the node or the arc"],
  ["Ctrl+Z, Ctrl+Y", "Undo and redo"],
  ["Ctrl+S", "Save"],
];

const DRILL_KEYS = [
  ["Arrows", "Move the lens; without it, turn or shift the picture"],
  ["+, -, Home", "Zoom the picture, and reset it"],
  [", . Enter", "Choose a task, and enter it"],
  ["Backspace", "Go up a level"],
  ["A, D; W, S", "Pan and zoom the tunnel's time"],
  ["L; X", "The lens; the cutting plane"],
  ["[ ]; { }", "Move the plane; turn it"],
];

function List({ title, entries }: { title: string; entries: string[][] }): JSX.Element {
  return (
    <section>
      <h2>{title}</h2>
      <dl>
        {entries.map(([keys, does]) => (
          <>
            <dt>{keys}</dt>
            <dd>{does}</dd>
          </>
        ))}
      </dl>
    </section>
  );
}

export function Help(): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const name = (key: string): string => KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return (
    <dialog ref={dialog} aria-label="Keys" onClose={() => (showsHelp.value = false)}>
      <div class="columns">
        <List title="Timeline" entries={bindings.map(({ keys, does }) => [keys.map(name).join(" "), does])} />
        <div>
          <List title="Mouse" entries={GESTURES} />
          <List title="Model" entries={MODEL_KEYS} />
          <List title="Drill-down" entries={DRILL_KEYS} />
        </div>
      </div>
      <form method="dialog">
        <button>Close</button>{" "}
        <a href="licences.txt" target="_blank">
          The libraries in this page
        </a>
      </form>
    </dialog>
  );
}
