// Where a player makes a move: an attack, a test, or the answer to a claim.

import type { ReactNode } from "react";

import { useKept } from "../hooks";
import { Countdown, Icon, Words } from "../parts";
import type { Api } from "../server";
import { counted } from "../words";
import { described, type Draft } from "./draft";
import { budget, isOnTurn, type Seat } from "./state";
import { stepCount } from "./steps";
import { TestBuilder } from "./TestBuilder";

export interface Mover {
  isBusy: boolean;
  /** `onTaken` is called if the move was made, and was no wrong test. */
  send: (move: Api["Move"], onTaken?: () => void) => void;
  last: Api["Move"]["kind"] | undefined;
  /** What came of the last move. */
  outcome: ReactNode;
  /** For when the player begins the next one. */
  dismiss: () => void;
}

interface Props {
  seat: Seat;
  mover: Mover;
}

const GUIDES: Record<Api["Tested"], string> = {
  "as-machine":
    "Click a transition to change or delete it, or drag it onto another state. Drag from one state to another to add one.",
  "by-events":
    "Click a line to change its multiplicity or delete it, or a class to change a type. Drag from a class to another to make it depend on that one: it then cannot be created unless one of those exists.",
  "by-actions":
    "Open the constraints and click one to edit it. In the diagram, click a line for its multiplicities or a class for its parameters.",
};

export function AttackBench({
  seat,
  mover,
  draft,
  inspector,
  onSent,
  tested,
}: Props & { draft: Draft; inspector: ReactNode; onSent: () => void; tested: Api["Tested"] }): ReactNode {
  const { edits } = draft;
  const isOpen = isOnTurn(seat, "attack");
  return (
    <>
      {inspector ?? <p className="guide">{GUIDES[tested]}</p>}
      <div className="row heading">
        <h3>
          Your edits <small>{`${edits.length} of at most ${seat.info.rules.most_edits}`}</small>
        </h3>
        <button className="small" disabled={!draft.canUndo} onClick={draft.undo}>
          Undo
        </button>
      </div>
      <ul className="edits" aria-label="Your edits">
        {edits.map((edit, index) => (
          <li key={index}>
            <span>
              <Words text={described(edit)} />
            </span>
            <button className="small" aria-label={`Drop edit ${index + 1}`} onClick={() => draft.set(edits.toSpliced(index, 1))}>
              <Icon name="cross" />
            </button>
          </li>
        ))}
      </ul>
      <div className="launch">
        {mover.outcome}
        <button
          className="primary attacker"
          disabled={!isOpen || !edits.length}
          aria-busy={mover.isBusy}
          onClick={() => mover.send({ kind: "attack", edits }, onSent)}
        >
          <Icon name="bug" /> {isOpen ? "Attack" : "Not your turn: prepare a mutant"}
        </button>
      </div>
    </>
  );
}

export function DefenceBench({ seat, mover }: Props): ReactNode {
  const [text, setText] = useKept(`test ${seat.id} ${seat.info.seat}`, "");
  const { play } = seat.info.rules;
  const [isOpen, steps, left] = [
    isOnTurn(seat, "defence"),
    stepCount(text),
    play.kind === "puzzle" ? play.most_steps : budget(seat).steps,
  ];
  const submit = () => isOpen && steps > 0 && mover.send({ kind: "defend", test: text }, () => setText(""));
  return (
    <TestBuilder
      board={seat.info.board}
      text={text}
      onChange={(next) => {
        mover.dismiss();
        setText(next);
      }}
      onSubmit={submit}
    >
      {mover.outcome}
      <button className="primary defender" disabled={!isOpen || !steps} aria-busy={mover.isBusy} onClick={submit}>
        <Icon name="shield" /> {isOpen ? "Defend" : "Not your turn: prepare a test"}
        {isOpen && steps > 0 && (
          <small>{left === undefined ? counted(steps, "step") : `${steps} of ${counted(left, "step")}`}</small>
        )}
      </button>
    </TestBuilder>
  );
}

export function ClaimBench({ seat, mover, mutant }: Props & { mutant: Api["MutantRow"] }): ReactNode {
  const [text, setText] = useKept(`proof ${seat.id} ${mutant.number}`, "");
  const prove = () => mover.send({ kind: "prove", mutant: mutant.number, test: text });
  return (
    <>
      <p className="notice bad">
        It is claimed that no test can kill mutant {mutant.number}. Kill it yourself within{" "}
        <Countdown until={mutant.claim_deadline ?? 0} skew={seat.skew} />, or it is void.
      </p>
      <TestBuilder board={seat.info.board} text={text} onChange={setText} onSubmit={prove}>
        {mover.last === "prove" && mover.outcome}
        <button className="primary attacker" disabled={!text.trim()} onClick={prove}>
          Prove it
        </button>
        <button onClick={() => mover.send({ kind: "concede", mutant: mutant.number })}>Concede</button>
      </TestBuilder>
    </>
  );
}
