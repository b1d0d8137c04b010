// After the game: the survivors' tests, the kill matrix and the timeline.

import type { ReactNode } from "react";

import { useLoad } from "../hooks";
import { Card, Faults, Words } from "../parts";
import { answer, type Api, server } from "../server";
import { clock } from "../words";
import type { Seat } from "./state";

const MOST_SURVIVORS = 100;

function Race({ timeline }: { timeline: Api["Moment"][] }): ReactNode {
  const scores = timeline.flatMap(({ score }) => score);
  const [low, high] = [Math.min(0, ...scores), Math.max(1, ...scores)];
  const path = (side: number) =>
    timeline
      .map(
        ({ score }, index) =>
          `${index ? "H" : "M"}${4 + (392 * index) / Math.max(1, timeline.length - 1)}${index ? "V" : ","}${76 - (70 * ((score[side] ?? 0) - low)) / (high - low) - 2 * side}`,
      )
      .join("");
  return (
    <svg
      className="race"
      viewBox="0 0 400 80"
      preserveAspectRatio="none"
      role="img"
      aria-label="The two sides’ points, move by move"
    >
      <path className="attacker" d={path(0)} />
      <path className="defender" d={path(1)} />
    </svg>
  );
}

function Matrix({ matrix, mutants }: { matrix: boolean[][]; mutants: Api["MutantRow"][] }): ReactNode {
  return (
    <div className="scrolls" role="group" aria-label="Kill matrix" tabIndex={0}>
      <table className="matrix">
        <thead>
          <tr>
            <th>Test</th>
            {matrix[0]?.map((_, test) => (
              <th key={test}>{test + 1}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {matrix.map((row, index) => (
            <tr key={index}>
              <th scope="row" className={mutants[index]?.fate}>
                Mutant {index + 1}
              </th>
              {row.map((kills, test) => (
                <td key={test} className={kills ? "kills" : ""}>
                  {kills && "✓"}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Review({ seat: { id, state }, onReplay }: { seat: Seat; onReplay: (mutant: number) => void }): ReactNode {
  const { value: review, refusal } = useLoad(() =>
    answer(server.GET("/api/games/{game}/review", { params: { path: { game: id } } })),
  );
  if (!review) return <Faults refusal={refusal} />;
  const { survivors, matrix, timeline } = review;
  return (
    <>
      <Card title="What would have killed the survivors">
        {!survivors.length && <p className="quiet">No mutant survived.</p>}
        <ul className="rows">
          {survivors.slice(0, MOST_SURVIVORS).map(({ number, witness }) => (
            <li key={number} className="survived">
              <div className="row">
                <b className="grow">Mutant {number}</b>
                {witness && (
                  <button className="small" onClick={() => onReplay(number)}>
                    Replay
                  </button>
                )}
              </div>
              <p>
                <Words text={state.mutants[number - 1]?.changes?.join("; ") ?? ""} />
              </p>
              {witness ? <pre>{witness}</pre> : <p className="quiet">No killing test was found. It may behave like the model.</p>}
            </li>
          ))}
        </ul>
      </Card>
      {Boolean(matrix[0]?.length) && (
        <Card
          title="Which test kills which mutant"
          aside={
            (matrix.length < state.mutants.length || matrix[0]?.length !== state.tests.length) && (
              <small>the first 100 of each</small>
            )
          }
        >
          <Matrix matrix={matrix} mutants={state.mutants} />
        </Card>
      )}
      <Card title="Timeline">
        <Race timeline={timeline} />
        <ol className="timeline">
          {timeline.map(({ at, text, score }, index) => (
            <li key={index}>
              <small>{clock(at - (timeline[0]?.at ?? at))}</small>
              <span className="grow">{text}</span>
              <small>{score.join(" : ")}</small>
            </li>
          ))}
        </ol>
      </Card>
    </>
  );
}
