// The mutants and the tests so far. A row is drawn again only when it changes, so a thousand stay fluid.

import { memo, type MouseEvent, type ReactNode, useState } from "react";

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

type Deed = "view" | "replay" | "claim" | "view-test";

/** It has no handler of its own, since a new one at each update would draw its row again. */
function RowButton({ deed, number, children }: { deed: Deed; number: number; children: string }): ReactNode {
  return (
    <button className="small" name={deed} value={number}>
      {children}
    </button>
  );
}

function Paged<T>({
  rows,
  empty,
  onDeed,
  children,
}: {
  rows: T[];
  empty: string;
  onDeed: Record<Deed, (number: number) => void>;
  children: (row: T) => ReactNode;
}): ReactNode {
  const [most, setMost] = useState(PAGE);
  const click = ({ target }: MouseEvent) =>
    target instanceof HTMLButtonElement && onDeed[target.name as Deed](Number(target.value));
  if (!rows.length) return <p className="quiet">{empty}</p>;
  return (
    <>
      <ul className={most > PAGE ? "rows long" : "rows"} onClick={click}>
        {rows.slice(0, most).map(children)}
      </ul>
      {rows.length > most && <button onClick={() => setMost(most + 2 * PAGE)}>{`Show more (${rows.length - most} left)`}</button>}
    </>
  );
}

interface MutantProps {
  mutant: Api["MutantRow"];
  author: string | undefined;
  isOwn: boolean;
  isViewed: boolean;
  showsPoints: boolean;
  showsKiller: boolean;
  mayClaim: boolean;
  skew: number;
}

const MutantItem = memo(function MutantItem({
  mutant,
  author,
  isOwn,
  isViewed,
  showsPoints,
  showsKiller,
  mayClaim,
  skew,
}: MutantProps): ReactNode {
  const { number, fate, changes, places, killer, points } = mutant;
  return (
    <li className={`${fate} ${isViewed ? "viewed" : ""}`} aria-label={`Mutant ${number}`}>
      <div className="row">
        <b>Mutant {number}</b>
        <span className={`tag ${fate}`}>{killer ? `killed by test ${killer}` : fate}</span>
        {showsPoints && points > 0 && <span className="tag">{counted(points, "point")}</span>}
        <small>{author}</small>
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
          <RowButton deed="view" number={number}>
            View
          </RowButton>
        )}
        {showsKiller && (
          <RowButton deed="replay" number={number}>
            View killing test
          </RowButton>
        )}
        {mayClaim && fate === "alive" && !mutant.was_claimed && !isOwn && (
          <RowButton deed="claim" number={number}>
            Claim equivalent
          </RowButton>
        )}
      </div>
    </li>
  );
});

const TestItem = memo(function TestItem({
  test: { number, steps, kills, text },
  author,
  isShown,
}: {
  test: Api["TestRow"];
  author: string | undefined;
  isShown: boolean;
}): ReactNode {
  return (
    <li aria-label={`Test ${number}`}>
      <div className="row">
        <b>Test {number}</b>
        {kills > 0 && <span className="tag killed">{counted(kills, "kill")}</span>}
        <small>{`${counted(steps, "step")} · ${author}`}</small>
        {isShown && (
          <RowButton deed="view-test" number={number}>
            View
          </RowButton>
        )}
      </div>
      {text != null && <code className="brief">{text.replaceAll("\n", ", ")}</code>}
    </li>
  );
});

export function Lists({ seat, mover, viewing }: { seat: Seat; mover: Mover; viewing: Viewing }): ReactNode {
  const { state, me, info, skew } = seat;
  const [shown, show] = useState<"all" | "alive">("all");
  const alive = state.mutants.filter(({ fate }) => fate === "alive");
  const mutants = shown === "all" ? [...alive, ...state.mutants.filter(({ fate }) => fate !== "alive").reverse()] : alive;
  const isShown = (test: Api["TestRow"] | undefined) => test !== undefined && (test.text != null || test.by === me?.seat);
  const { kind } = info.rules.play;
  const mayClaim = isOnTurn(seat, "defence") && info.board.tested !== "as-machine" && kind !== "puzzle";
  const claim = (mutant: number) => {
    const cost = info.stake ? counted(info.stake, "step") : "a point";
    if (confirm(`Claim that no test can kill mutant ${mutant}? If one can, you lose ${cost}.`))
      mover.send({ kind: "claim", mutant });
  };
  const onDeed = { view: viewing.onView, replay: viewing.onReplay, "view-test": viewing.onViewTest, claim };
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
        <Paged rows={mutants} empty={shown === "all" ? "None yet." : "None is alive."} onDeed={onDeed}>
          {(mutant) => (
            <MutantItem
              key={mutant.number}
              mutant={mutant}
              author={state.players[mutant.by]?.name}
              isOwn={mutant.by === me?.seat}
              isViewed={viewing.viewed === mutant.number}
              showsPoints={kind === "free"}
              showsKiller={isShown(state.tests[(mutant.killer ?? 0) - 1])}
              mayClaim={mayClaim}
              skew={skew}
            />
          )}
        </Paged>
      </Card>
      <Card title="Tests" aside={<small>{state.tests.length} in the suite</small>}>
        {state.tests.some(({ text }) => text == null) && (
          <details>
            <summary>{`They cover ${counted(state.covered.size, "place")}`}</summary>
            <p className="quiet">{[...state.covered].join(" · ")}</p>
          </details>
        )}
        <Paged rows={state.tests.toReversed()} empty="None yet." onDeed={onDeed}>
          {(test) => <TestItem key={test.number} test={test} author={state.players[test.by]?.name} isShown={isShown(test)} />}
        </Paged>
      </Card>
      {kind !== "puzzle" && (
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
