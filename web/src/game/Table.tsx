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

type Side = "attack" | "defence" | "claim";

const WIDE_DIAGRAM = 750;
const SIDES: Record<Side, string> = { attack: "Make a mutant", defence: "Write a test", claim: "Answer the claim" };

/** What the player works on, and the choices. A pick holds until the turn or the claim changes. */
function useSide(
  { me, state: { status } }: Seat,
  claimed: Api["MutantRow"] | undefined,
): [Side | undefined, Side[], (side: Side) => void] {
  const [chosen, choose] = useState<{ side: Side; occasion: string }>();
  const occasion = `${status.phase} ${claimed?.number}`;
  const roles: Record<Api["Role"], Side[]> = { attacker: ["attack"], defender: ["defence"], both: ["attack", "defence"] };
  const sides: Side[] = me && status.phase !== "ended" ? [...roles[me.role], ...(claimed ? (["claim"] as const) : [])] : [];
  const usual = claimed?.by === me?.seat ? sides.at(-1) : (sides.find((side) => side === status.phase) ?? sides[0]);
  return [chosen?.occasion === occasion ? chosen.side : usual, sides, (side) => choose({ side, occasion })];
}

export function Table({ seat, isLive, course }: { seat: Seat; isLive: boolean; course: string[] }): ReactNode {
  const { id, info, state, me } = seat;
  const { board } = info;
  const alive = useMemo(() => state.mutants.filter(({ fate }) => fate === "alive"), [state.mutants]);
  const claims = alive.filter(({ claim_deadline }) => claim_deadline != null);
  const claimed = claims.find(({ by }) => by === me?.seat) ?? (me?.role === "attacker" ? claims[0] : undefined);
  const [side, sides, setSide] = useSide(seat, claimed);
  const draft = useDraft(`mutant ${id} ${info.seat}`);
  const { mutant: shown, view, part, setPart } = useViewed(seat, side === "defence", draft.edits);
  const [picked, setPicked] = useState<Pick>();
  const [isWide, setWide] = useState((board.sheets[0]?.bounds[2] ?? 0) > WIDE_DIAGRAM);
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

  const infested = useMemo(
    () =>
      alive
        .flatMap(({ places }) => places)
        .reduce((all, place) => all.set(place, (all.get(place) ?? 0) + 1), new Map<string, number>()),
    [alive],
  );
  const sheet = board.sheets[Number(part)] ?? board.sheets[0];
  const isEditing = side === "attack" && !shown;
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
      <div className={`columns ${side || state.status.phase === "ended" ? "" : "watched"} ${isWide ? "wide" : ""}`}>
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
            <button className="small" aria-pressed={isWide} onClick={() => setWide(!isWide)}>
              {isWide ? "Narrower" : "Wider"}
            </button>
          </p>
        </section>
        {side && (
          <section className="card bench" aria-label="Your move">
            <Task seat={seat} mover={mover} />
            {sides.length > 1 && (
              <Switch
                label="Your move"
                value={side}
                options={sides.map((own) => [own, SIDES[own]] as const)}
                onChange={setSide}
              />
            )}
            {side === "claim" && claimed && <ClaimBench key={claimed.number} seat={seat} mover={mover} mutant={claimed} />}
            {side === "attack" && (
              <AttackBench
                seat={seat}
                mover={mover}
                draft={draft}
                inspector={inspector || undefined}
                onSent={sent}
                tested={sheet?.events.length ? "as-machine" : board.tested}
              />
            )}
            {side === "defence" && <DefenceBench seat={seat} mover={mover} />}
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
