import { type ReactNode, useState } from "react";

import { phaseWords, Ranking, Score } from "../game/Score";
import { useAction, useEvents, useLoad, useTitle } from "../hooks";
import { Countdown, Faults, Pending } from "../parts";
import { answer, type Api, server } from "../server";

export function Controls({
  phases,
  send,
}: {
  phases: Api["Phase"][];
  send: (control: Api["Control"]) => Promise<unknown>;
}): ReactNode {
  const action = useAction();
  const any = (...wanted: Api["Phase"][]) => phases.some((phase) => wanted.includes(phase));
  return (
    <div className="row">
      {any("waiting") && (
        <button className="primary" onClick={() => action.run(() => send({ action: "start" }))}>
          Start
        </button>
      )}
      {any("attack", "defence", "open") && (
        <button onClick={() => action.run(() => send({ action: "end-turn" }))}>
          {any("open") ? "Close attacks" : "End this turn"}
        </button>
      )}
      {phases.some((phase) => phase !== "ended") && (
        <button onClick={() => confirm("End now? That cannot be undone.") && action.run(() => send({ action: "end" }))}>
          End now
        </button>
      )}
      <Faults refusal={action.refusal} />
    </div>
  );
}

function Standing({ game, number, skew }: { game: Api["Standing"]; number: number; skew: number }): ReactNode {
  const { status, players, play } = game;
  const names = (role: Api["Role"]) => {
    const team = players.filter((player) => player.role === role).map(({ name }) => name);
    return team.length > 6 ? `${team.slice(0, 5).join(", ")} and ${team.length - 5} more` : team.join(", ");
  };
  return (
    <article className="standing" aria-label={`Table ${number}`}>
      <div className="row heading">
        <h2>
          <a href={`#/games/${game.id}`}>Table {number}</a>
        </h2>
        <span>
          {phaseWords(play, status)} {status.deadline != null && <Countdown until={status.deadline} skew={skew} />}
        </span>
      </div>
      {players[0]?.role === "both" ? (
        <Ranking players={players} most={10} />
      ) : (
        <>
          <Score score={status.score} />
          <div className="teams">
            <span>{names("attacker")}</span>
            <span>{names("defender")}</span>
          </div>
        </>
      )}
    </article>
  );
}

export function Scoreboard({ classId, lesson }: { classId: number; lesson: number }): ReactNode {
  const [shown, show] = useState<{ board: Api["Scoreboard"]; skew: number }>();
  const detail = useLoad(() => answer(server.GET("/api/classes/{class}", { params: { path: { class: classId } } })));
  const isLive = useEvents<Api["Scoreboard"]>(
    `/api/classes/${classId}/lessons/${lesson}/scoreboard`,
    (board) => show({ board, skew: board.now - Date.now() }),
    detail.reload,
  );
  useTitle("Scoreboard");
  if (!shown) return <Pending loaded={detail} />;
  const { board, skew } = shown;
  const send = (body: Api["Control"]) =>
    answer(server.POST("/api/classes/{class}/lessons/{lesson}/control", { params: { path: { class: classId, lesson } }, body }));
  return (
    <div className="projector">
      <div className="row heading">
        <h1>
          <a href={`#/classes/${classId}`}>{detail.value?.name}</a> · {board.title}
        </h1>
        {!isLive && <span className="tag attacker">Reconnecting…</span>}
        <div className="row">
          <Controls phases={board.games.map((game) => game.status.phase)} send={send} />
          <button
            onClick={(event) =>
              void (document.fullscreenElement
                ? document.exitFullscreen()
                : event.currentTarget.closest(".projector")?.requestFullscreen())
            }
          >
            Full screen
          </button>
        </div>
      </div>
      <div className={`standings ${board.games.length > 9 ? "many" : board.games.length < 5 ? "few" : ""}`}>
        {board.games.map((game, index) => (
          <Standing key={game.id} game={game} number={index + 1} skew={skew} />
        ))}
      </div>
    </div>
  );
}
