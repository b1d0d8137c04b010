// A whole model: its main diagram, any life cycles, and any constraints.

import { type ReactNode, useEffect, useRef } from "react";

import { Choice, Switch } from "../parts";
import type { Api } from "../server";
import { Diagram, type Hands, type Highlights } from "./Diagram";
import { ownerOf } from "./overlay";

/** A sheet by its position, or the constraints. */
export type Part = `${number}` | "constraints";

export function partOf(board: Api["Board"], edits: Api["Edit"][] | undefined): Part {
  const owner = edits?.[0] ? ownerOf(edits[0]) : "";
  return owner === null ? "constraints" : `${board.sheets.findIndex((sheet) => sheet.owner === owner)}`;
}

export function PartChoice({
  board,
  value,
  onChange,
}: {
  board: Api["Board"];
  value: Part;
  onChange: (part: Part) => void;
}): ReactNode {
  const sheets = board.sheets.map(
    ({ owner }, index) => [`${index}`, owner ? `Life cycle of ${owner}` : "Class diagram"] as [Part, string],
  );
  const options = board.constraints.length ? [...sheets, ["constraints", "Constraints"] as [Part, string]] : sheets;
  if (options.length < 2) return null;
  const Chooser = options.length > 2 ? Choice : Switch;
  return <Chooser label="Show" value={value} options={options} onChange={onChange} />;
}

/** A text without the indentation that it had in its file. */
export function unindented(text: string): string {
  const margin = Math.min(
    ...text
      .split("\n")
      .slice(1)
      .filter((line) => line.trim())
      .map((line) => line.search(/\S/)),
  );
  return Number.isFinite(margin) ? text.replaceAll(new RegExp(`\\n[ \\t]{${margin}}`, "g"), "\n") : text;
}

function Constraints({
  board,
  hands,
  edits,
  lit,
  covered,
  infested,
}: { board: Api["Board"]; hands?: Hands } & Highlights): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const first = edits?.find((edit) => edit.kind === "change-constraint")?.name;
  useEffect(() => {
    const changed = list.current?.querySelector<HTMLElement>(".changed");
    if (changed) list.current?.scrollTo({ top: changed.offsetTop - 60 });
  }, [first]);
  return (
    <ul className="constraints" ref={list} aria-label="Constraints" tabIndex={0}>
      {board.constraints.map(({ name, text }, index) => {
        const edit = edits?.find((own) => own.kind === "change-constraint" && own.name === name);
        const body = (
          <>
            <b>
              {name} {infested?.has(name) && <span className="tag attacker">mutant here</span>}{" "}
              {covered?.has(name) && <span className="tag defender">tested</span>}
            </b>
            {edit ? <del>{unindented(text)}</del> : <code>{unindented(text)}</code>}
            {edit && "text" in edit && <ins>{unindented(edit.text) || "(removed)"}</ins>}
          </>
        );
        return (
          <li key={name} className={`${edit ? "changed" : ""} ${lit?.includes(name) ? "lit" : ""}`}>
            {hands ? (
              <button
                aria-pressed={hands.picked?.kind === "constraint" && hands.picked.index === index}
                onClick={() => hands.onPick({ kind: "constraint", index }, true)}
              >
                {body}
              </button>
            ) : (
              <div>{body}</div>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function ModelView({
  board,
  part,
  label,
  ...rest
}: { board: Api["Board"]; part: Part; label: string; hands?: Hands } & Highlights): ReactNode {
  const sheet = board.sheets[Number(part)];
  return sheet ? <Diagram key={part} sheet={sheet} label={label} {...rest} /> : <Constraints board={board} {...rest} />;
}
