import type { ReactNode } from "react";

import { Icon } from "../parts";
import type { Api } from "../server";

export function phaseWords(play: Api["Play"], { phase, round }: Api["Status"]): string {
  const words = {
    waiting: "Not started",
    attack: "Attackers’ turn",
    defence: "Defenders’ turn",
    open: "Free play",
    claims: "A claim is open",
    ended: "Game over",
  };
  if (play.kind === "free" && phase === "defence") return "Attacks are closed";
  return play.kind === "rounds" && (phase === "attack" || phase === "defence")
    ? `Round ${round} of ${play.rounds} · ${words[phase]}`
    : words[phase];
}

export function Score({ score: [attack, defence] }: { score: number[] }): ReactNode {
  return (
    <div className="score" role="img" aria-label={`Attackers ${attack}, defenders ${defence}`}>
      <span className="attacker">
        <Icon name="bug" /> <small>Attackers</small> <b key={attack}>{attack}</b>
      </span>
      <span className="defender">
        <b key={defence}>{defence}</b> <small>Defenders</small> <Icon name="shield" />
      </span>
    </div>
  );
}

/** The best few, and `me` wherever that is. */
export function Ranking({ players, most, me }: { players: Api["Scorer"][]; most: number; me?: Api["Scorer"] }): ReactNode {
  const ranked = players.toSorted((a, b) => b.points - a.points);
  return (
    <ol className="ranking">
      {ranked.map(
        (player, index) =>
          (index < most || player === me) && (
            <li key={index} className={player === me ? "me" : ""}>
              <small>{ranked.findIndex(({ points }) => points === player.points) + 1}</small>
              {player.role !== "both" && (
                <span className={player.role}>
                  <Icon name={player.role === "attacker" ? "bug" : "shield"} />
                  <span className="unseen">{player.role}</span>
                </span>
              )}
              <span className="grow">{player.name}</span>
              <b>{player.points}</b>
            </li>
          ),
      )}
    </ol>
  );
}
