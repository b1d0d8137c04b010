// The curves of arrows that are drawn over a diagram.

/** @param {DOMRect} box @param {number} side 1 for above, -1 for below, and 0 for the left */
function loopAt(box, side) {
  if (side === 0) {
    const y = box.y + box.height / 2;
    return { d: `M${box.x},${y - 7}c-44,-24 -44,38 0,14`, middle: { x: box.x - 48, y: y - 26 } };
  }
  const [x, y] = [box.x + box.width / 2, side > 0 ? box.y : box.y + box.height];
  return { d: `M${x - 10},${y}c-24,${-44 * side} 44,${-44 * side} 20,0`, middle: { x, y: y - 48 * side } };
}

/** @param {DOMRect} a @param {DOMRect} b @param {number} side how far the arc bends, and by its sign to which side */
function arcBetween(a, b, side) {
  /** @param {DOMRect} box */
  const centre = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
  const [p, q] = [centre(a), centre(b)];
  const reach = (side * 90) / Math.hypot(q.x - p.x, q.y - p.y) + side * 0.1;
  const bend = { x: (p.x + q.x) / 2 + (q.y - p.y) * reach, y: (p.y + q.y) / 2 - (q.x - p.x) * reach };
  /** @param {DOMRect} box */
  const border = (box) => {
    const { x, y } = centre(box);
    const out = Math.max((2 * Math.abs(bend.x - x)) / box.width, (2 * Math.abs(bend.y - y)) / box.height);
    return { x: x + (bend.x - x) / out, y: y + (bend.y - y) / out };
  };
  const [start, end] = [border(a), border(b)];
  return {
    d: `M${start.x},${start.y}Q${bend.x},${bend.y} ${end.x},${end.y}`,
    /** The point a part of the way along. @param {number} t */
    at: (t) => ({
      x: (1 - t) ** 2 * start.x + 2 * t * (1 - t) * bend.x + t ** 2 * end.x,
      y: (1 - t) ** 2 * start.y + 2 * t * (1 - t) * bend.y + t ** 2 * end.y,
    }),
  };
}
