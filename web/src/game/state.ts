// A game as the browser holds it: the server's rows, each replaced when it changes.

import type { Api } from "../server";

export type State = Omit<Api["View"], "covered"> & { covered: ReadonlySet<string> };

/** What the parts of a game's page share. */
export interface Seat {
  id: number;
  info: Api["GameInfo"];
  state: State;
  me: Api["PlayerRow"] | undefined;
  /** How far the server's clock is ahead of this one. */
  skew: number;
}

function merged<T>(rows: T[], changed: T[], position: (row: T) => number): T[] {
  if (!changed.length) return rows;
  const all = [...rows];
  for (const row of changed) all[position(row)] = row;
  return all;
}

export function updated(state: State | undefined, view: Api["View"]): State {
  // A database that was restored from a backup is behind, and then sends everything.
  const old = state && state.seq <= view.seq ? state : undefined;
  return {
    ...view,
    players: merged(old?.players ?? [], view.players, (row) => row.seat),
    mutants: merged(old?.mutants ?? [], view.mutants, (row) => row.number - 1),
    tests: merged(old?.tests ?? [], view.tests, (row) => row.number - 1),
    covered: view.covered ? new Set(view.covered) : (old?.covered ?? new Set()),
  };
}

/** Whether to offer a move now. The server has the last word. */
export function isOnTurn({ state: { status }, me }: Seat, side: "attack" | "defence"): boolean {
  return (
    me !== undefined &&
    me.role !== (side === "attack" ? "defender" : "attacker") &&
    !me.is_done &&
    (status.phase === side || status.phase === "open")
  );
}

export function budget({ state: { status }, me }: Seat): { mutants: number | undefined; steps: number | undefined } {
  const purse = me?.role === "both" ? me : status;
  return { mutants: purse.mutants_left ?? undefined, steps: purse.steps_left ?? undefined };
}
