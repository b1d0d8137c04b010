// A game's page: the model, the player's bench, and the mutants and tests so far.

import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";

import type { Hands } from "../diagram/Diagram";
import { ModelView, type Part, PartChoice } from "../diagram/ModelView";
import type { Pick } from "../diagram/overlay";
import { useAction } from "../hooks";
import { Faults, Switch } from "../parts";
import { answer, type Api, server } from "../server";
import { Banner, Task } from "./Banner";
import { AttackBench, ClaimBench, DefenceBench } from "./Benches";
import { deleted, dropped, useDraft } from "./draft";
import { Inspector } from "./Inspector";
import { Lists, type Viewing } from "./Lists";
import { useMover } from "./mover";
import { Replay, type Showing } from "./Replay";
import { Review } from "./Review";
import type { Seat } from "./state";
import { mutantDetail, useViewed } from "./viewed";

type Side = "attack" | "defence";

/** A player with both roles may pick a side, until the turn changes. */
function useSide({ me, state: { status } }: Seat): [Side | undefined, (side: Side) => void] {
  const [chosen, choose] = useState<{ side: Side; phase: Api["Phase"] }>();
  const either = chosen?.phase === status.phase ? chosen.side : status.phase === "defence" ? "defence" : "attack";
  const side =
    me && status.phase !== "ended" ? ({ attacker: "attack", defender: "defence", both: either } as const)[me.role] : undefined;
  return [side, (side) => choose({ side, phase: status.phase })];
}

export function Table({ seat, isLive, course }: { seat: Seat; isLive: boolean; course: string[] }): ReactNode {
  const { id, info, state, me } = seat;
  const { board } = info;
  const [side, setSide] = useSide(seat);
  const draft = useDraft(`mutant ${id} ${info.seat}`);
  const { mutant: shown, view, part, setPart } = useViewed(seat, side === "defence", draft.edits);
  const [picked, setPicked] = useState<Pick>();
  const [showing, show] = useState<Showing>();
  const looking = useAction();
  const model = useRef<HTMLElement>(null);
  const mover = useMover(id, (replay) => show({ title: "Your test on the model", replay }));

  const viewing: Viewing = {
    viewed: shown?.number,
    onView: (number) => {
      view(number);
      setPicked(undefined);
      model.current?.scrollIntoView({ block: "nearest", behavior: "smooth" });
    },
    onReplay: (number) =>
      looking.run(() =>
        mutantDetail(id, number).then(
          ({ replay, edits }) => replay && show({ title: `A test that kills mutant ${number}`, replay, edits }),
        ),
      ),
    onViewTest: (number) =>
      looking.run(() =>
        answer(server.GET("/api/games/{game}/tests/{number}", { params: { path: { game: id, number } } })).then(({ replay }) =>
          show({ title: `Test ${number}`, replay }),
        ),
      ),
  };

  const alive = useMemo(() => state.mutants.filter(({ fate }) => fate === "alive"), [state.mutants]);
  const infested = useMemo(
    () =>
      alive
        .flatMap(({ places }) => places)
        .reduce((all, place) => all.set(place, (all.get(place) ?? 0) + 1), new Map<string, number>()),
    [alive],
  );
  const claimed = alive.find((mutant) => mutant.claim_deadline != null && (mutant.by === me?.seat || me?.role === "attacker"));
  const sheet = board.sheets[Number(part)] ?? board.sheets[0];
  const isEditing = side === "attack" && !shown && !claimed;
  const hands: Hands | undefined = sheet && {
    picked,
    onPick: (pick, byKeyboard) => {
      mover.dismiss();
      setPicked(pick);
      requestAnimationFrame(() => {
        const inspector = document.getElementById("inspector");
        if (byKeyboard) (inspector?.querySelector<HTMLElement>("select, textarea, button") ?? inspector)?.focus();
        else inspector?.scrollIntoView({ block: "nearest", behavior: "smooth" });
      });
    },
    onDrop: (pick, shape) => {
      mover.dismiss();
      const [edits, next] = dropped(draft.edits, board, sheet, pick, shape);
      if (edits !== draft.edits) draft.set(edits);
      setPicked(next);
    },
    onDelete: (pick) => draft.set(deleted(draft.edits, sheet, pick)),
  };
  const undo = (event: KeyboardEvent) => {
    if (isEditing && event.key === "z" && (event.ctrlKey || event.metaKey) && !(event.target instanceof HTMLTextAreaElement))
      draft.undo();
  };
  const inspector = isEditing && sheet && picked && (
    <Inspector
      key={`${part} ${picked.kind} ${picked.index}`}
      board={board}
      sheet={sheet}
      draft={draft}
      pick={picked}
      onPick={setPicked}
    />
  );
  const sent = () => {
    draft.forget();
    setPicked(undefined);
  };
  const choosePart = (next: Part) => {
    setPart(next);
    setPicked(undefined);
  };

  return (
    <div className="game" onKeyDown={undo}>
      <Banner seat={seat} mover={mover} isLive={isLive} course={course} />
      <div className={side || state.status.phase === "ended" ? "columns" : "columns watched"}>
        <section className="card model" aria-label="Model" ref={model}>
          <div className="row heading">
            <h2>{shown ? `Mutant ${shown.number}` : isEditing ? "Make your mutant" : "The model"}</h2>
            <PartChoice board={board} value={part} onChange={choosePart} />
            {shown && (
              <button className="small" onClick={() => view(undefined)}>
                {side === "attack" ? "Back to my mutant" : "Show the model alone"}
              </button>
            )}
          </div>
          <Faults refusal={looking.refusal} />
          <ModelView
            board={board}
            part={part}
            label="Diagram"
            hands={isEditing ? hands : undefined}
            edits={shown?.edits ?? (isEditing ? draft.edits : undefined)}
            covered={state.covered}
            infested={infested}
          />
          <p className="legend">
            <span className="covered">tested</span> <span className="changed">the mutant’s</span>{" "}
            <span className="gone">only the model’s</span> <span className="infested">live mutants</span>
          </p>
        </section>
        {side && (
          <section className="card bench" aria-label="Your move">
            <Task seat={seat} mover={mover} />
            {me?.role === "both" && (
              <Switch
                label="Your side"
                value={side}
                options={[
                  ["attack", "Make a mutant"],
                  ["defence", "Write a test"],
                ]}
                onChange={setSide}
              />
            )}
            {claimed && <ClaimBench key={claimed.number} seat={seat} mover={mover} mutant={claimed} />}
            {!claimed && side === "attack" && (
              <AttackBench seat={seat} mover={mover} draft={draft} inspector={inspector || undefined} onSent={sent} />
            )}
            {!claimed && side === "defence" && <DefenceBench seat={seat} mover={mover} />}
          </section>
        )}
        {state.status.phase === "ended" && (
          <div className="column" role="group" aria-label="Review" tabIndex={0}>
            {info.rules.play.kind === "puzzle" && mover.outcome}
            <Review key={state.seq} seat={seat} onReplay={viewing.onReplay} />
          </div>
        )}
        <div className="column" role="group" aria-label="The game so far" tabIndex={0}>
          <Lists seat={seat} mover={mover} viewing={viewing} />
        </div>
      </div>
      {showing && <Replay board={board} showing={showing} onClose={() => show(undefined)} />}
    </div>
  );
}
