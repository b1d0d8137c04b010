// The boxes, texts and arrowheads of a diagram.

import type { ReactNode } from "react";

import type { Api } from "../server";
import { type Box, box, centre, LINE_HEIGHT } from "./geometry";

const PADDING = 8;

export function Caption({ text, area }: { text: string; area: Box }): ReactNode {
  if (!text) return null;
  const [x, y] = centre(area);
  return (
    <g className="caption">
      <rect {...area} rx={5} />
      <text x={x} y={y + 4}>
        {text}
      </text>
    </g>
  );
}

export function ShapeBody({ shape, isState }: { shape: Api["Shape"]; isState: boolean }): ReactNode {
  const area = box(shape.area);
  const [x, y] = centre(area);
  if (shape.is_junction) {
    return (
      <>
        <path className="box" d={`M${x},${area.y}L${area.x + area.width},${y}L${x},${area.y + area.height}L${area.x},${y}z`} />
        <text className="member" x={area.x + area.width + 4} y={y + 4}>
          {shape.name}
        </text>
      </>
    );
  }
  const baseline = (top: number, row: number) => top + (row + 0.5) * LINE_HEIGHT + 4;
  const top = (index: number) =>
    shape.compartments
      .slice(0, index)
      .reduce(
        (sum, lines) => sum + lines.length * LINE_HEIGHT + PADDING,
        area.y + (shape.detail ? 2 : 1) * LINE_HEIGHT + 2 * PADDING,
      );
  return (
    <>
      <rect className="box" {...area} rx={isState ? 14 : 4} />
      {shape.is_final && (
        <rect className="rule" x={area.x + 3.5} y={area.y + 3.5} width={area.width - 7} height={area.height - 7} rx={11} />
      )}
      <text className="name" x={x} y={baseline(area.y + PADDING, 0)}>
        {shape.name}
      </text>
      <text x={x} y={baseline(area.y + PADDING, 1)}>
        {shape.detail}
      </text>
      {shape.compartments.map((lines, index) => (
        <g key={index}>
          <path className="rule" d={`M${area.x},${top(index)}h${area.width}`} />
          {lines.map((line, row) => (
            <text key={row} className="member" x={area.x + PADDING} y={baseline(top(index) + PADDING / 2, row)}>
              {line}
            </text>
          ))}
        </g>
      ))}
    </>
  );
}

const SYMBOLS = { generalisation: "M0,6L13,0V12z", aggregation: "M0,6L8,1L16,6L8,11z", composition: "M0,6L8,1L16,6L8,11z" };
export const TONES = ["plain", "covered", "lit", "gone", "changed"] as const;
export type Tone = (typeof TONES)[number];

/** A page may show several diagrams, so their ids start with `prefix`. */
export function Markers({ prefix }: { prefix: string }): ReactNode {
  return (
    <defs>
      {TONES.map((tone) => (
        <marker
          key={tone}
          id={prefix + tone}
          viewBox="0 0 10 10"
          refX={9}
          refY={5}
          markerWidth={11}
          markerHeight={11}
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path className={`tip ${tone}`} d="M0,1L10,5L0,9z" />
        </marker>
      ))}
      {Object.entries(SYMBOLS).map(([name, path]) => (
        <marker
          key={name}
          id={prefix + name}
          viewBox="-1 -1 18 14"
          refX={0}
          refY={6}
          markerWidth={18}
          markerHeight={14}
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path className={`symbol ${name}`} d={path} />
        </marker>
      ))}
    </defs>
  );
}

export function Line({
  path,
  stroke,
  tone,
  prefix,
}: {
  path: string;
  stroke: Api["Stroke"];
  tone: Tone;
  prefix: string;
}): ReactNode {
  return (
    <>
      <path className="reach" d={path} />
      <path
        className={stroke === "dashed" ? "line dashed" : "line"}
        d={path}
        markerEnd={stroke === "arrow" ? `url(#${prefix}${tone})` : undefined}
        markerStart={stroke in SYMBOLS ? `url(#${prefix}${stroke})` : undefined}
      />
    </>
  );
}
