import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  type SVGProps,
  useEffect,
  useLayoutEffect,
  useId,
  useMemo,
  useRef,
  useState,
} from "react";

import type { Api } from "../server";
import { box, centre, type Point, union } from "./geometry";
import { overlay, type Pick } from "./overlay";
import { Caption, Line, Markers, ShapeBody, type Tone } from "./Shapes";

export interface Hands {
  picked: Pick | undefined;
  onPick: (pick: Pick, byKeyboard: boolean) => void;
  onDrop: (pick: Pick, shape: number) => void;
  onDelete: (pick: Pick) => void;
}

export interface Highlights {
  edits?: Api["Edit"][];
  /** Where a replay is. */
  lit?: string[];
  covered?: ReadonlySet<string>;
  /** How many live mutants each place has. */
  infested?: ReadonlyMap<string, number>;
}

const NO_EDITS: Api["Edit"][] = [];
/** A diagram is fitted to its frame, but stays readable. */
const [LEAST_ON_PHONE, LEAST_SCALE, MOST_SCALE] = [0.55, 0.75, 1.35];
const PHONE_WIDTH = 400;
const LEAST_DRAG = 8;

function Badge({ count, at: [x, y] }: { count: number | undefined; at: Point }): ReactNode {
  if (!count) return null;
  return (
    <g className="badge" transform={`translate(${x},${y})`}>
      <circle r={9} />
      <text y={4}>{count > 9 ? "+" : count}</text>
    </g>
  );
}

export function Diagram({
  sheet,
  label,
  hands,
  edits = NO_EDITS,
  lit,
  covered,
  infested,
}: { sheet: Api["Sheet"]; label: string; hands?: Hands } & Highlights): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const svg = useRef<SVGSVGElement>(null);
  const prefix = useId();
  const [room, setRoom] = useState<Point>([400, 400]);
  const [zoom, setZoom] = useState(1);
  const [drag, setDrag] = useState<{ pick: Pick; from: Point; to?: Point; over?: number }>();
  const { links, marks } = useMemo(() => overlay(sheet, edits), [sheet, edits]);
  useLayoutEffect(() => {
    if (frame.current) setRoom([frame.current.clientWidth, frame.current.clientHeight]);
    const watcher = new ResizeObserver(([entry]) => entry && setRoom([entry.contentRect.width, entry.contentRect.height]));
    if (frame.current) watcher.observe(frame.current);
    return () => watcher.disconnect();
  }, []);

  // A diagram that is larger than its frame is scrolled to what matters, unless the player is at work on it.
  const isEditor = hands !== undefined;
  useEffect(() => {
    const [target, around] = [
      svg.current?.querySelector(".shape.lit") ?? svg.current?.querySelector(".mark .caption, .texts.gone"),
      frame.current,
    ];
    if (isEditor || !target || !around) return;
    const [[x, y], [middleX, middleY]] = [centre(target.getBoundingClientRect()), centre(around.getBoundingClientRect())];
    around.scrollBy(x - middleX, y - middleY);
  }, [lit, edits, room, isEditor]);

  const bounds = union([box(sheet.bounds), ...marks.map((mark) => mark.label)], 10);
  const scale =
    zoom *
    Math.max(
      room[0] < PHONE_WIDTH ? LEAST_ON_PHONE : LEAST_SCALE,
      Math.min(MOST_SCALE, (room[0] - 4) / bounds.width, (room[1] - 4) / bounds.height),
    );
  const pointOf = ({ clientX, clientY }: PointerEvent): Point => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.current?.getScreenCTM()?.inverse());
    return [x, y];
  };
  const move = (event: PointerEvent) => {
    const to = pointOf(event);
    if (!drag || (!drag.to && Math.hypot(to[0] - drag.from[0], to[1] - drag.from[1]) < LEAST_DRAG)) return;
    const over = sheet.shapes.findIndex(({ area, place }) => {
      const { x, y, width, height } = box(area);
      return place && to[0] >= x && to[0] <= x + width && to[1] >= y && to[1] <= y + height;
    });
    setDrag({ ...drag, to, over: over < 0 ? undefined : over });
  };
  const drop = () => {
    if (drag && !drag.to) hands?.onPick(drag.pick, false);
    if (drag?.over !== undefined) hands?.onDrop(drag.pick, drag.over);
    setDrag(undefined);
  };
  const element = (pick: Pick, name: string | null | undefined, classes: string): SVGProps<SVGGElement> => {
    if (!hands || !name) return { className: classes };
    const isPicked = hands.picked?.kind === pick.kind && hands.picked.index === pick.index;
    const press = (event: KeyboardEvent) => {
      if (event.key === "Enter" || event.key === " ") hands.onPick(pick, true);
      else if (event.key === "Delete" || event.key === "Backspace") hands.onDelete(pick);
      else return;
      event.preventDefault();
    };
    const grab = (event: PointerEvent) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag({ pick, from: pointOf(event) });
    };
    return {
      className: `${classes} handle${isPicked ? " picked" : ""}`,
      role: "button",
      tabIndex: 0,

      "aria-pressed": isPicked,
      onKeyDown: press,
      onPointerDown: grab,
    };
  };
  const tone = (place: string | null | undefined): Tone =>
    place && lit?.includes(place) ? "lit" : place && covered?.has(place) ? "covered" : "plain";
  // Transitions between two states share a line, so the telling ones are drawn last, and texts above them all.
  const lines = sheet.links.map((link, index) => ({ link, index, tone: links.get(index) ?? tone(link.place) }));
  const weight = (own: Tone) => ["gone", "plain", "covered", "changed", "lit"].indexOf(own);
  return (
    <div className="diagram">
      <div className="frame" ref={frame} role="group" aria-label={label} tabIndex={0}>
        <svg
          ref={svg}
          role={hands ? "group" : "img"}
          aria-label={hands ? "Editor" : `${label}: ${sheet.shapes.map(({ name }) => name).join(", ")}`}
          width={bounds.width * scale}
          height={bounds.height * scale}
          viewBox={`${bounds.x} ${bounds.y} ${bounds.width} ${bounds.height}`}
          onPointerMove={drag && move}
          onPointerUp={drop}
          onPointerCancel={() => setDrag(undefined)}
        >
          <Markers prefix={prefix} />
          {sheet.entry && (
            <g className="plain">
              <Line path={sheet.entry} stroke="arrow" tone="plain" prefix={prefix} />
              <path className="entry" d={`${sheet.entry.split("L")[0]}h0`} />
            </g>
          )}
          {lines
            .toSorted((a, b) => weight(a.tone) - weight(b.tone))
            .map(({ link, index, tone }) => {
              const { className, onPointerDown } = element({ kind: "link", index }, link.place, tone);
              return (
                <g key={index} className={className} onPointerDown={onPointerDown}>
                  <Line path={link.path} stroke={link.stroke} tone={tone} prefix={prefix} />
                </g>
              );
            })}
          {sheet.shapes.map((shape, index) => (
            <g
              key={index}
              {...element(
                { kind: "shape", index },
                shape.place,
                `shape ${lit ? tone(shape.place) : "plain"}${drag?.over === index ? " target" : ""}`,
              )}
            >
              <title>{shape.place}</title>
              <ShapeBody shape={shape} isState={sheet.events.length > 0} />
              <Badge count={infested?.get(shape.place ?? "")} at={[box(shape.area).x + 2, box(shape.area).y + 2]} />
            </g>
          ))}
          {lines.map(({ link, index, tone }) => (
            <g key={index} {...element({ kind: "link", index }, link.place, `texts ${tone}`)}>
              <title>{link.place}</title>
              {[link.label, ...link.end_texts].map(({ text, area }, own) => (
                <Caption key={own} text={text} area={box(area)} />
              ))}
              <Badge count={infested?.get(link.place ?? "")} at={[box(link.label.area).x - 6, box(link.label.area).y + 8]} />
            </g>
          ))}
          {marks.map(({ pick, text, label, path }, index) => (
            <g key={index} {...element(pick, text, "mark changed")}>
              <title>{`Changed: ${text}`}</title>
              {path && <Line path={path} stroke="arrow" tone="changed" prefix={prefix} />}
              <Caption text={text} area={label} />
            </g>
          ))}
          {drag?.to && <path className="rubber" d={`M${drag.from}L${drag.to}`} markerEnd={`url(#${prefix}changed)`} />}
        </svg>
      </div>
      <div className="zoom">
        <button className="small" aria-label="Zoom out" onClick={() => setZoom(Math.max(0.3, zoom / 1.25))}>
          −
        </button>
        <button className="small" aria-label="Zoom in" onClick={() => setZoom(Math.min(4, zoom * 1.25))}>
          +
        </button>
      </div>
    </div>
  );
}
