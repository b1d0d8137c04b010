// Marks a place, a mutant's change and its witness on the diagram.

class Diagram {
  /** @param {SVGSVGElement} svg @param {(site: number) => void} onPick */
  constructor(svg, onPick) {
    this.svg = svg;
    this.viewport = new Viewport(svg);
    this.crowded = svg.querySelector(".chip") !== null;
    this.overlay = svg.appendChild(shape("g", { class: "overlay" }));
    svg.querySelector("title")?.remove();
    svg.addEventListener("click", ({ target }) => {
      const picked = target instanceof Element ? target.closest("[data-key]") : null;
      if (picked && !this.viewport.wasDragged()) onPick(Number(picked.getAttribute("data-key")));
    });
  }

  /** @param {Place} [place] @param {Mutant} [mutant] */
  show(place, mutant) {
    this.svg.querySelectorAll(".lit, .gone").forEach((element) => element.classList.remove("lit", "gone"));
    this.overlay.replaceChildren();
    this.svg.classList.toggle("focused", place !== undefined);
    const own = place && this.light(place.key);
    this.viewport.fit();
    if (!own) return;
    const trail = mutant?.witness?.[1] ?? [];
    trail.forEach((site) => this.light(site));
    const { removes = false, adds = null, detail = null } = mutant?.change ?? {};
    this.node(adds?.to)?.classList.add("lit");
    if (this.viewport.scale() < 0.75) this.viewport.fit([...this.svg.querySelectorAll(".lit")].map(boxOf));
    // Text that is added stays readable however small the diagram is drawn.
    this.overlay.setAttribute("font-size", String(12 / Math.min(this.viewport.scale(), 1)));
    const [from, to] = ends(own);
    if (this.crowded && from !== undefined && to !== undefined) {
      this.arrow(from, to, own.textContent, removes ? "removed" : place.mark, 1);
    } else if (removes) {
      own.classList.add("gone");
      const alone = this.svg.querySelectorAll(`.label[data-ends="${from}-${to}"]`).length === 1;
      if (alone && adds?.to !== to) this.line(own)?.classList.add("gone");
    }
    const box = boxOf(own);
    if (adds && !this.crowded && adds.to === to) {
      this.tag({ x: box.x + box.width / 2, y: box.y + box.height * 1.6 }, adds.label, "added");
    } else if (adds) {
      this.arrow(adds.from, adds.to, adds.label, "added", -1);
    } else if (detail) {
      this.tag({ x: box.x + box.width / 2, y: box.y + box.height + 10 }, detail, "added");
    }
    if (!this.crowded) this.number(trail);
  }

  /** @param {number} site */
  element(site) {
    return this.svg.querySelector(`[data-key="${site}"]`);
  }

  /** @param {number | undefined} index */
  node(index) {
    return this.svg.querySelector(`[data-node="${index}"]`);
  }

  /** @param {Element} arrow */
  line(arrow) {
    return this.svg.querySelector(`.line[data-ends="${arrow.getAttribute("data-ends")}"]`);
  }

  /** @param {number} site */
  light(site) {
    const element = this.element(site);
    if (!element) return null;
    const parts = [element, this.line(element), ...ends(element).map((index) => this.node(index))];
    parts.forEach((part) => part?.classList.add("lit"));
    return element;
  }

  /** Writes beside each label the steps of the witness that use it. @param {number[]} trail */
  number(trail) {
    for (const site of new Set(trail)) {
      const element = this.element(site);
      if (!element) continue;
      const steps = trail.flatMap((other, index) => (other === site ? [index + 1] : [])).join(",");
      const box = boxOf(element);
      this.tag({ x: box.x - 6 - 3.6 * steps.length, y: box.y + box.height / 2 }, steps, "step");
    }
  }

  /**
   * @param {number} from @param {number} to @param {string} label @param {string} mark
   * @param {number} side 1 or -1, the side to which the arrow bends
   */
  arrow(from, to, label, mark, side) {
    const [source, target] = [this.node(from), this.node(to)];
    if (!source || !target) return;
    const [a, b] = [boxOf(source), boxOf(target)];
    const { d, middle } = from === to ? loopAt(a, this.crowded ? side : 0) : this.clearestArc(a, b, side);
    this.overlay.prepend(shape("path", { class: `line ${mark}`, d, "marker-end": `url(#tip-${mark})` }));
    this.tag(middle, label, mark);
  }

  /** Of some arcs between two nodes, the first that crosses the fewest lit boxes and labels. @param {DOMRect} a @param {DOMRect} b @param {number} side */
  clearestArc(a, b, side) {
    const obstacles = [...this.svg.querySelectorAll(".node.lit, .label.lit, .tag")].map(boxOf);
    /** @param {Point} point @param {number} margin */
    const hits = ({ x, y }, margin) =>
      obstacles.filter((box) => x > box.x - margin && x < box.x + box.width + margin && y > box.y - 6 && y < box.y + box.height + 6).length;
    const arcs = [1, -1, 2, -2, 3, -3].map((bend) => {
      const arc = arcBetween(a, b, side * bend);
      const along = [0.15, 0.25, 0.35, 0.65, 0.75, 0.85].reduce((sum, part) => sum + hits(arc.at(part), 6), 0);
      return { d: arc.d, middle: arc.at(0.5), crossings: along + 3 * hits(arc.at(0.5), 45) };
    });
    return arcs.reduce((best, arc) => (arc.crossings < best.crossings ? arc : best));
  }

  /** A framed text, kept inside the diagram and off the tags before it. @param {Point} at @param {string} text @param {string} mark */
  tag(at, text, mark) {
    const others = [...this.overlay.querySelectorAll(".tag:not(.step)")].map(boxOf);
    const group = this.overlay.appendChild(shape("g", { class: `tag ${mark}` }));
    const words = group.appendChild(shape("text", { x: at.x, y: at.y }));
    words.textContent = text;
    const [left, right] = this.viewport.sides();
    const { width, height } = words.getBBox();
    const x = Math.max(left + width / 2 + 6, Math.min(at.x, right - width / 2 - 6));
    const clash = mark !== "step" && others.find((other) =>
      Math.abs(other.x + other.width / 2 - x) < (other.width + width) / 2 &&
      Math.abs(other.y + other.height / 2 - at.y) < other.height);
    const y = clash ? clash.y + clash.height + height * 0.8 : at.y;
    words.setAttribute("x", String(x));
    words.setAttribute("y", String(y));
    group.prepend(shape("rect", { x: x - width / 2 - 4, y: y - height / 2 - 1, width: width + 8, height: height + 2, rx: mark === "step" ? height : 4 }));
  }
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  return /** @type {SVGGraphicsElement} */ (element);
}

/** @param {Element} element */
function boxOf(element) {
  return /** @type {SVGGraphicsElement} */ (element).getBBox();
}

/** The nodes that an arrow joins; none for a node. @param {Element} element */
function ends(element) {
  return element.getAttribute("data-ends")?.split("-").map(Number) ?? [];
}
