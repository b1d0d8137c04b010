// Steps through a test on the model, and beside it on a mutant.

import { type KeyboardEvent, type ReactNode, useState } from "react";

import { ModelView, type Part, PartChoice, partOf } from "../diagram/ModelView";
import { Dialog, Icon, Words } from "../parts";
import type { Api } from "../server";

export interface Showing {
  title: string;
  replay: Api["Replay"];
  edits?: Api["Edit"][];
}

function Side({
  name,
  board,
  part,
  frame,
  edits,
}: {
  name: string;
  board: Api["Board"];
  part: Part;
  frame: Api["Frame"] | undefined;
  edits?: Api["Edit"][];
}): ReactNode {
  return (
    <section className="side" aria-label={name}>
      <p className={frame?.holds ? "seen" : "seen wrong"} aria-live="polite">
        <b>{name}</b> <Icon name={frame?.holds ? "tick" : "cross"} />
        <span>
          <Words text={frame?.seen ?? ""} />
        </span>
        {!frame?.holds && <span className="tag attacker">the test fails</span>}
      </p>
      <ModelView
        board={board}
        part={part}
        label={`Diagram of the ${name.toLowerCase()}`}
        edits={edits}
        lit={frame?.places ?? []}
      />
      {board.tested !== "as-machine" && (
        <ul className="objects" aria-label={`Objects in the ${name.toLowerCase()}`} tabIndex={0}>
          {frame?.objects.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      )}
    </section>
  );
}

export function Replay({
  board,
  showing: { title, replay, edits },
  onClose,
}: {
  board: Api["Board"];
  showing: Showing;
  onClose: () => void;
}): ReactNode {
  const [at, setAt] = useState(0);
  const [part, setPart] = useState(() => partOf(board, edits));
  const last = replay.model.length - 1;
  const step = (by: number) => setAt(Math.max(0, Math.min(last, at + by)));
  const press = (event: KeyboardEvent) =>
    event.target instanceof HTMLButtonElement && step({ ArrowRight: 1, ArrowLeft: -1 }[event.key] ?? 0);
  return (
    <Dialog title={title} onClose={onClose}>
      <div className={replay.mutant ? "replay pair" : "replay"}>
        <div className="stack" onKeyDown={press}>
          <div className="row">
            <button aria-disabled={at === 0} onClick={() => step(-1)}>
              Back
            </button>
            <button className="primary" aria-disabled={at === last} onClick={() => step(1)}>
              Next step
            </button>
          </div>
          <ol className="steps">
            {replay.model.map((frame, index) => (
              <li key={index}>
                <button
                  aria-current={index === at && "step"}
                  className={frame.holds && replay.mutant?.[index]?.holds !== false ? "" : "wrong"}
                  onClick={() => setAt(index)}
                >
                  {frame.step || "start"}
                </button>
              </li>
            ))}
          </ol>
          <PartChoice board={board} value={part} onChange={setPart} />
        </div>
        <Side name="Model" board={board} part={part} frame={replay.model[at]} />
        {replay.mutant && <Side name="Mutant" board={board} part={part} frame={replay.mutant[at]} edits={edits} />}
      </div>
    </Dialog>
  );
}
