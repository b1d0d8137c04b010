// Which mutant the diagram shows, and which part of the model.

import { useEffect, useEffectEvent, useState } from "react";

import { type Part, partOf } from "../diagram/ModelView";
import { answer, type Api, server } from "../server";
import type { Seat } from "./state";

export function mutantDetail(game: number, number: number): Promise<Api["MutantDetail"]> {
  return answer(server.GET("/api/games/{game}/mutants/{number}", { params: { path: { game, number } } }));
}

interface Viewed {
  mutant: { number: number; edits: Api["Edit"][] } | undefined;
  view: (number: number | undefined) => void;
  part: Part;
  setPart: (part: Part) => void;
}

/** A defender is shown the oldest live mutant. Any other choice holds until that one is settled. */
export function useViewed({ id, info, state, me }: Seat, isDefending: boolean, draft: Api["Edit"][]): Viewed {
  const oldest = isDefending
    ? state.mutants.find(({ fate, changes, by }) => fate === "alive" && changes && by !== me?.seat)?.number
    : undefined;
  const occasion = `${isDefending} ${oldest}`;
  const [chosen, choose] = useState<{ number: number | undefined; occasion: string }>();
  const [loaded, setLoaded] = useState<Viewed["mutant"]>();
  const [part, setPart] = useState(() => partOf(info.board, draft));
  const number = chosen?.occasion === occasion ? chosen.number : oldest;
  const arrive = useEffectEvent((own: number, edits: Api["Edit"][]) => {
    if (own !== number) return;
    setLoaded({ number, edits });
    setPart(partOf(info.board, edits));
  });
  useEffect(() => {
    if (number === undefined) return;
    mutantDetail(id, number).then(
      ({ edits }) => arrive(number, edits),
      () => setLoaded(undefined),
    );
  }, [id, number]);
  return {
    mutant: loaded?.number === number ? loaded : undefined,
    view: (number) => choose({ number, occasion }),
    part,
    setPart,
  };
}
