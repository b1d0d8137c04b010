import { useState } from "react";

import { useAction } from "../hooks";
import { Faults, Words } from "../parts";
import { type Api, sendMove } from "../server";
import type { Mover } from "./Benches";

/** What came of a move is shown until the next one. */
export function useMover(game: number, onReplay: (replay: Api["Replay"]) => void): Mover {
  const action = useAction();
  const [receipt, setReceipt] = useState<Api["Receipt"]>();
  const [last, setLast] = useState<Api["Move"]["kind"]>();
  const send = (move: Api["Move"], onTaken?: () => void) =>
    action.run(async () => {
      setReceipt(undefined);
      setLast(move.kind);
      const answer = await sendMove(game, move);
      setReceipt(answer);
      if (!answer.replay) onTaken?.();
    });
  const replay = receipt?.replay;
  const outcome = (
    <div className="outcome" aria-live="polite">
      <Faults refusal={action.refusal} />
      {receipt?.message && (
        <div className={`notice ${receipt.luck}`}>
          <p>
            <Words text={receipt.message} />
          </p>
          {replay && (
            <button className="small" onClick={() => onReplay(replay)}>
              Step through it
            </button>
          )}
        </div>
      )}
    </div>
  );
  return { isBusy: action.isBusy, send, last, outcome, dismiss: () => setReceipt((last) => (last?.replay ? last : undefined)) };
}
