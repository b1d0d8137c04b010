// Zooming and dragging a diagram.

class Viewport {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.whole = { x, y, width, height };
    svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, at);
    }, { passive: false });
    this.travel = 0;
    svg.addEventListener("pointerdown", () => (this.travel = 0));
    svg.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      this.travel += Math.hypot(event.movementX, event.movementY);
      svg.viewBox.baseVal.x -= event.movementX / this.scale();
      svg.viewBox.baseVal.y -= event.movementY / this.scale();
    });
  }

  wasDragged() {
    return this.travel > 4;
  }

  /** Screen pixels for each unit of the diagram. */
  scale() {
    return this.svg.getScreenCTM()?.a || 1;
  }

  /** The left and right edges of what is visible. @returns {[number, number]} */
  sides() {
    const { x, width } = this.svg.viewBox.baseVal;
    const half = this.svg.clientWidth / this.scale() / 2;
    return [x + width / 2 - half, x + width / 2 + half];
  }

  /** @param {number} factor @param {Point} [at] the point that stays where it is */
  zoom(factor, at) {
    const box = this.svg.viewBox.baseVal;
    const { x, y } = at ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    Object.assign(box, {
      x: x - (x - box.x) / factor,
      y: y - (y - box.y) / factor,
      width: box.width / factor,
      height: box.height / factor,
    });
  }

  /** Shows these boxes with a margin, or else all of the diagram. @param {DOMRect[]} [boxes] */
  fit(boxes = []) {
    const [x, y] = [Math.min(...boxes.map((box) => box.x)) - 90, Math.min(...boxes.map((box) => box.y)) - 90];
    const width = Math.max(...boxes.map((box) => box.x + box.width)) + 90 - x;
    const height = Math.max(...boxes.map((box) => box.y + box.height)) + 90 - y;
    Object.assign(this.svg.viewBox.baseVal, boxes.length > 0 ? { x, y, width, height } : this.whole);
    // A small diagram is not blown up.
    this.zoom(Math.min(1, 1.35 / this.scale()));
  }
}
