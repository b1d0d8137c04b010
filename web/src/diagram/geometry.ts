// Routes a mutant's new arrows among what the original's layout already holds.

export type Point = readonly [number, number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const LINE_HEIGHT = 17;
/** Text is set in a 12 px monospace font, as the server's layout assumes. */
const LETTER_WIDTH = 7.25;
const BENDS = [0, 30, -30, 60, -60, 95, -95, 135, -135, 180, -180];

export function box([x = 0, y = 0, width = 0, height = 0]: number[]): Box {
  return { x, y, width, height };
}

export function centre({ x, y, width, height }: Box): Point {
  return [x + width / 2, y + height / 2];
}

export function pill(text: string, [x, y]: Point): Box {
  const width = text.length * LETTER_WIDTH + 12;
  return { x: x - width / 2, y: y - LINE_HEIGHT / 2 - 1, width, height: LINE_HEIGHT + 2 };
}

export function union(boxes: Box[], margin: number): Box {
  const [x, y] = [Math.min(...boxes.map((own) => own.x)) - margin, Math.min(...boxes.map((own) => own.y)) - margin];
  return {
    x,
    y,
    width: Math.max(...boxes.map((own) => own.x + own.width)) + margin - x,
    height: Math.max(...boxes.map((own) => own.y + own.height)) + margin - y,
  };
}

function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function border(area: Box, [towardsX, towardsY]: Point): Point {
  const [x, y] = centre(area);
  const reach = Math.max((2 * Math.abs(towardsX - x)) / area.width, (2 * Math.abs(towardsY - y)) / area.height, 1e-9);
  return [x + (towardsX - x) / reach, y + (towardsY - y) / reach];
}

/** The nearest free place for a text, going down and up from a point. */
export function beside(text: string, [x, y]: Point, taken: Box[]): Box {
  const places = [0, 1, -1, 2, -2, 3, -3].map((step) => pill(text, [x, y + step * (LINE_HEIGHT + 4)]));
  return places.find((place) => !taken.some((other) => overlaps(place, other))) ?? pill(text, [x, y]);
}

export function route(from: Box, to: Box, text: string, taken: Box[]): { path: string; label: Box } {
  const [[fromX, fromY], [toX, toY]] = [centre(from), centre(to)];
  if (fromX === toX && fromY === toY) {
    const label = beside(text, [from.x - 32 - pill(text, [0, 0]).width / 2, fromY], taken);
    return { path: `M${from.x},${fromY - 7}c-38,-24 -38,38 0,14`, label };
  }
  const length = Math.hypot(toX - fromX, toY - fromY);
  const others = taken.filter((other) => other !== from && other !== to);
  const routes = BENDS.map((bend) => {
    const control: Point = [
      (fromX + toX) / 2 - (2 * bend * (toY - fromY)) / length,
      (fromY + toY) / 2 + (2 * bend * (toX - fromX)) / length,
    ];
    const [start, end] = [border(from, control), border(to, control)];
    const along = (axis: 0 | 1, t: number) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * end[axis];
    const dots = Array.from({ length: 19 }, (_, index) => ({
      x: along(0, (index + 1) / 20) - 5,
      y: along(1, (index + 1) / 20) - 5,
      width: 10,
      height: 10,
    }));
    const label = pill(text, [along(0, 0.5), along(1, 0.5)]);
    const hidesEnd = [start, end].some(([x, y]) => overlaps(label, { x: x - 14, y: y - 14, width: 28, height: 28 }));
    const cost =
      8 * Number(hidesEnd) +
      8 * taken.filter((other) => overlaps(label, other)).length +
      dots.filter((dot) => others.some((other) => overlaps(dot, other))).length +
      Math.abs(bend) / 100;
    return { path: `M${start}Q${control} ${end}`, label, cost };
  });
  return routes.reduce((best, own) => (own.cost < best.cost ? own : best));
}
