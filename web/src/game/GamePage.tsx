import { type ReactNode, useReducer } from "react";

import { useEvents, useLoad, useTitle } from "../hooks";
import { Pending } from "../parts";
import { answer, type Api, server } from "../server";
import { updated } from "./state";
import { Table } from "./Table";

export function GamePage({ id, session }: { id: number; session: Api["Session"] }): ReactNode {
  const loaded = useLoad(async () => {
    const info = await answer(server.GET("/api/games/{game}", { params: { path: { game: id } } }));
    return { info, skew: info.now - Date.now() };
  });
  const [state, update] = useReducer(updated, undefined);
  const isLive = useEvents<Api["View"]>(`/api/games/${id}/events`, update, loaded.reload);
  useTitle(loaded.value?.info.title);
  const isShutOut = [401, 403, 404].includes(loaded.refusal?.status ?? 0);
  if (!loaded.value || !state || isShutOut) return <Pending loaded={loaded} />;
  const { info, skew } = loaded.value;
  return <Table seat={{ id, info, state, skew, me: state.players[info.seat ?? -1] }} isLive={isLive} course={session.course} />;
}
