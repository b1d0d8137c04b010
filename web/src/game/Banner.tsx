// The top of a game's page: the score, whose turn it is, and what can be done next.

import { type ReactNode, useState } from "react";

import { go, useAction, useLoad } from "../hooks";
import { Choice, Countdown, Dialog, Faults, Form, Words } from "../parts";
import { answer, type Api, server } from "../server";
import { Controls } from "../teach/Scoreboard";
import { counted } from "../words";
import type { Mover } from "./Benches";
import { phaseWords, Score } from "./Score";
import { budget, isOnTurn, type Seat } from "./state";

function result({ info, state: { status, players }, me }: Seat): string {
  if (info.rules.play.kind === "puzzle") return "Solved!";
  if (players[0]?.role === "both") {
    const best = players.filter(({ points }) => points === Math.max(...players.map((own) => own.points)));
    return best.length > 1 ? "A draw at the top" : best[0] === me ? "You win!" : `${best[0]?.name} wins`;
  }
  const [attack = 0, defence = 0] = status.score;
  if (attack === defence) return "A draw";
  const winner = attack > defence ? "attacker" : "defender";
  return me?.role === winner ? "You win!" : `The ${winner}s win`;
}

function headline(seat: Seat): string {
  const { info, state, me } = seat;
  const { mutants, steps } = budget(seat);
  if (state.status.phase === "ended") return result(seat);
  if (!me) return "You are watching";
  if (state.status.phase === "waiting")
    return `You will ${{ attacker: "attack", defender: "defend", both: "attack and defend" }[me.role]}. Study the model!`;
  if (info.rules.play.kind === "puzzle") return me.role === "attacker" ? "You attack" : "You defend";
  if (isOnTurn(seat, "attack") && mutants) return `Your turn: ${counted(mutants, "mutant")} to make`;
  if (isOnTurn(seat, "defence") && steps) return `Your turn: ${counted(steps, "step")} to spend`;
  return info.rules.play.kind === "free" && (isOnTurn(seat, "attack") || isOnTurn(seat, "defence"))
    ? "Move whenever you like"
    : "Waiting for the others";
}

function Latecomer({ seat: { id, state }, classId, onClose }: { seat: Seat; classId: number; onClose: () => void }): ReactNode {
  const students = useLoad(() => answer(server.GET("/api/classes/{class}", { params: { path: { class: classId } } }))).value
    ?.students;
  const free = students?.filter(({ name }) => state.players.every((player) => player.name !== name)) ?? [];
  const roles: Api["Role"][] = state.players[0]?.role === "both" ? ["both"] : ["attacker", "defender"];
  const [[chosen, choose], [role, setRole]] = [useState<string>(), useState(roles[0] ?? "both")];
  const student = chosen ?? String(free[0]?.id);
  const seat = () =>
    answer(
      server.POST("/api/games/{game}/players", { params: { path: { game: id } }, body: { student: Number(student), role } }),
    ).then(onClose);
  return (
    <Dialog title="Seat a student" onClose={onClose}>
      {free.length ? (
        <Form button="Seat" onSubmit={seat}>
          <Choice
            label="Student"
            value={student}
            options={free.map((own) => [String(own.id), own.name] as const)}
            onChange={choose}
          />
          <Choice label="Role" value={role} options={roles} onChange={setRole} />
        </Form>
      ) : (
        students && <p>Every student of the class has a seat here.</p>
      )}
    </Dialog>
  );
}

function Onwards({ seat: { info, me, state }, course }: { seat: Seat; course: string[] }): ReactNode {
  const action = useAction();
  const open = (created: Promise<Api["Created"]>) => created.then(({ id }) => go(`/games/${id}`));
  const strength = state.players.find((player) => player.bot)?.bot ?? "medium";
  const again = (role: Api["Role"]) =>
    action.run(() =>
      open(answer(server.POST("/api/games", { body: { model: info.model, role, strength, level: info.rules.level } }))),
    );
  const button = (text: string, onClick: () => void, className?: string) => (
    <button className={className} aria-busy={action.isBusy} onClick={onClick}>
      {text}
    </button>
  );
  if (info.homework != null) return button("Back to the homework", () => go(`/homework/${info.homework}`), "primary");
  if (info.puzzle != null) {
    const next = () =>
      open(answer(server.POST("/api/course/{number}", { params: { path: { number: (info.puzzle ?? 0) + 1 } } })));
    return info.puzzle < course.length
      ? button("Next puzzle", () => action.run(next), "primary")
      : button("Now play a bot", () => go("/"), "primary");
  }
  if (!me) return null;
  return (
    <>
      <Faults refusal={action.refusal} />
      {button("Attack a bot", () => again("attacker"))}
      {button("Defend against a bot", () => again("defender"))}
    </>
  );
}

export function Banner({
  seat,
  mover,
  isLive,
  course,
}: {
  seat: Seat;
  mover: Mover;
  isLive: boolean;
  course: string[];
}): ReactNode {
  const { id, info, state, me, skew } = seat;
  const [{ status }, { play, level }] = [state, info.rules];
  const [isSeating, setSeating] = useState(false);
  const turn = (["attack", "defence"] as const).find((side) => play.kind === "rounds" && isOnTurn(seat, side));
  const control = (body: Api["Control"]) =>
    answer(server.POST("/api/games/{game}/control", { params: { path: { game: id } }, body }));
  const moves =
    play.kind === "free" && play.moves != null && me && status.phase !== "ended"
      ? ` · ${counted(Math.max(0, play.moves - me.moves), "move")} left`
      : "";
  return (
    <div className={`banner ${turn ?? ""} ${status.phase === "ended" ? "ended" : ""}`}>
      <div className="about">
        <h1>{play.kind === "puzzle" ? `Puzzle ${info.puzzle}: ${info.title}` : info.title}</h1>
        <small>
          {level === "easy" ? "Easy" : "Hard"}
          {play.kind !== "puzzle" && ` · ${phaseWords(play, status)}${moves}`}
        </small>
      </div>
      {play.kind !== "puzzle" && state.players[0]?.role !== "both" && <Score score={status.score} />}
      <div className="row turn">
        {!isLive && <span className="tag attacker">Reconnecting…</span>}
        <strong role="status">{headline(seat)}</strong>
        {status.deadline != null && status.phase === "open" && <small>attacks close in</small>}
        {status.deadline != null && <Countdown until={status.deadline} skew={skew} />}
        {turn && <button onClick={() => mover.send({ kind: "pass" })}>End turn</button>}
        {status.phase === "ended" && <Onwards seat={seat} course={course} />}
        {info.teaches != null && <Controls phases={[status.phase]} send={control} />}
        {info.teaches != null && status.phase !== "ended" && <button onClick={() => setSeating(true)}>Seat a student</button>}
      </div>
      {isSeating && info.teaches != null && <Latecomer seat={seat} classId={info.teaches} onClose={() => setSeating(false)} />}
    </div>
  );
}

export function Task({ seat: { info, state }, mover }: { seat: Seat; mover: Mover }): ReactNode {
  if (info.rules.play.kind !== "puzzle") return null;
  return (
    <div className="notice task">
      <p>
        <Words text={info.rules.play.task} />
      </p>
      <div aria-live="polite">
        {state.hints.map((hint, index) => (
          <p key={index}>
            <b>Hint {index + 1}.</b> <Words text={hint} />
          </p>
        ))}
      </div>
      {state.hints_left > 0 && (
        <button className="small" onClick={() => mover.send({ kind: "hint" })}>
          {state.hints.length ? "Another hint" : "Give me a hint"}
        </button>
      )}
    </div>
  );
}
