// The mutants and the tests so far. Only the first rows are made, so a thousand cost no more than fifty.

import { type ReactNode, useState } from "react";

import { Card, Countdown, Switch, Words } from "../parts";
import type { Api } from "../server";
import { counted } from "../words";
import type { Mover } from "./Benches";
import { Ranking } from "./Score";
import { isOnTurn, type Seat } from "./state";

const PAGE = 40;

export interface Viewing {
  viewed: number | undefined;
  onView: (mutant: number) => void;
  onReplay: (mutant: number) => void;
  onViewTest: (test: number) => void;
}

function Paged<T>({ rows, empty, children }: { rows: T[]; empty: string; children: (row: T) => ReactNode }): ReactNode {
  const [most, setMost] = useState(PAGE);
  if (!rows.length) return <p className="quiet">{empty}</p>;
  return (
    <>
      <ul className="rows">{rows.slice(0, most).map(children)}</ul>
      {rows.length > most && <button onClick={() => setMost(most + 2 * PAGE)}>{`Show more (${rows.length - most} left)`}</button>}
    </>
  );
}

function MutantItem({
  seat,
  mover,
  viewing,
  mutant,
}: {
  seat: Seat;
  mover: Mover;
  viewing: Viewing;
  mutant: Api["MutantRow"];
}): ReactNode {
  const { info, state, me, skew } = seat;
  const { number, fate, changes, places, killer, points } = mutant;
  const test = state.tests[(killer ?? 0) - 1];
  const isOwn = mutant.by === me?.seat;
  const mayClaim =
    fate === "alive" &&
    !mutant.was_claimed &&
    !isOwn &&
    isOnTurn(seat, "defence") &&
    info.board.tested !== "as-machine" &&
    info.rules.play.kind !== "puzzle";
  const claim = () => {
    const cost = info.stake ? counted(info.stake, "step") : "a point";
    if (confirm(`Claim that no test can kill mutant ${number}? If one can, you lose ${cost}.`))
      mover.send({ kind: "claim", mutant: number });
  };
  return (
    <li className={`${fate} ${viewing.viewed === number ? "viewed" : ""}`} aria-label={`Mutant ${number}`}>
      <div className="row">
        <b>Mutant {number}</b>
        <span className={`tag ${fate}`}>{killer ? `killed by test ${killer}` : fate}</span>
        {info.rules.play.kind === "free" && points > 0 && <span className="tag">{counted(points, "point")}</span>}
        <small>{state.players[mutant.by]?.name}</small>
      </div>
      <p>
        <Words text={changes?.join("; ") ?? `somewhere at \`${places.join("` and `")}\``} />
      </p>
      {mutant.claim_deadline != null && (
        <p className="quiet">
          Claimed to be equivalent: <Countdown until={mutant.claim_deadline} skew={skew} /> to answer
        </p>
      )}
      <div className="row">
        {(changes || isOwn) && (
          <button className="small" onClick={() => viewing.onView(number)}>
            View
          </button>
        )}
        {test && (test.text != null || test.by === me?.seat) && (
          <button className="small" onClick={() => viewing.onReplay(number)}>
            View killing test
          </button>
        )}
        {mayClaim && (
          <button className="small" onClick={claim}>
            Claim equivalent
          </button>
        )}
      </div>
    </li>
  );
}

export function Lists({ seat, mover, viewing }: { seat: Seat; mover: Mover; viewing: Viewing }): ReactNode {
  const { state, me, info } = seat;
  const [shown, show] = useState<"all" | "alive">("all");
  const alive = state.mutants.filter(({ fate }) => fate === "alive");
  const mutants = shown === "all" ? [...alive, ...state.mutants.filter(({ fate }) => fate !== "alive").reverse()] : alive;
  const hidesTests = state.tests.some(({ text }) => text == null);
  return (
    <>
      <Card
        title="Mutants"
        aside={
          <Switch
            label="Which mutants"
            value={shown}
            options={[
              ["all", `All ${state.mutants.length}`],
              ["alive", `Alive ${alive.length}`],
            ]}
            onChange={show}
          />
        }
      >
        <Paged rows={mutants} empty={shown === "all" ? "None yet." : "None is alive."}>
          {(mutant) => <MutantItem key={mutant.number} seat={seat} mover={mover} viewing={viewing} mutant={mutant} />}
        </Paged>
      </Card>
      <Card title="Tests" aside={<small>{state.tests.length} in the suite</small>}>
        {hidesTests && (
          <details>
            <summary>{`They cover ${counted(state.covered.size, "place")}`}</summary>
            <p className="quiet">{[...state.covered].join(" · ")}</p>
          </details>
        )}
        <Paged rows={state.tests.toReversed()} empty="None yet.">
          {({ number, by, steps, kills, text }) => (
            <li key={number} aria-label={`Test ${number}`}>
              <div className="row">
                <b>Test {number}</b>
                {kills > 0 && <span className="tag killed">{counted(kills, "kill")}</span>}
                <small>{`${counted(steps, "step")} · ${state.players[by]?.name}`}</small>
                {(text != null || by === me?.seat) && (
                  <button className="small" onClick={() => viewing.onViewTest(number)}>
                    View
                  </button>
                )}
              </div>
              {text != null && <code className="brief">{text.replaceAll("\n", ", ")}</code>}
            </li>
          )}
        </Paged>
      </Card>
      {info.rules.play.kind !== "puzzle" && (
        <Card title="Players">
          <Ranking players={state.players} most={10} me={me} />
          <ul className="recent" aria-label="Just now">
            {state.recent.toReversed().map(({ text }, index) => (
              <li key={index}>{text}.</li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
