// The kill matrix: places by tests, a page at a time. A place unfolds into its mutants.

const MATRIX_ROWS = 25;
const MATRIX_COLUMNS = 30;

class Matrix {
  /** @param {HTMLElement} section */
  constructor(section) {
    this.places = [...page.places].sort((a, b) => a.site - b.site);
    this.first = { place: 0, test: 0 };
    /** @type {Place | undefined} */
    this.unfolded = undefined;
    this.view = h("div");
    section.append(
      h("p.muted", "How many of each place's mutants each test kills. Open a place to see its mutants one by one."),
      this.view,
    );
    this.render();
  }

  render() {
    const tests = Array.from({ length: Math.min(MATRIX_COLUMNS, page.tests.length - this.first.test) }, (_, column) => this.first.test + column);
    const heading = h("tr", h("th", "Place"), h("th", "Survived"), ...tests.map((test) => titled(h("th.cell", String(test + 1)), testName(test))));
    const rows = this.places.slice(this.first.place, this.first.place + MATRIX_ROWS).flatMap((place) => [
      this.placeRow(place, tests),
      ...(place === this.unfolded ? mutantsAt(place).map((mutant) => mutantRow(mutant, tests)) : []),
    ]);
    const left = this.view.querySelector(".scroll")?.scrollLeft ?? 0;
    const table = scroller(h("table", h("thead", heading), h("tbody", ...rows)));
    fill(this.view, h("nav", this.pager("place", MATRIX_ROWS, this.places.length), this.pager("test", MATRIX_COLUMNS, page.tests.length)), table);
    table.scrollLeft = left;
  }

  /** A button that changes the view, and keeps the focus when the view is drawn anew. @param {string} key @param {() => void} change @param {string} text */
  control(key, change, text) {
    const control = button("link", () => {
      change();
      this.render();
      /** @type {HTMLElement | null} */ (this.view.querySelector(`[data-control="${key}"]`))?.focus({ preventScroll: true });
    }, text);
    control.dataset.control = key;
    return control;
  }

  /** @param {"place" | "test"} axis @param {number} size @param {number} count */
  pager(axis, size, count) {
    const first = this.first[axis];
    /** @param {number} step @param {string} text */
    const turn = (step, text) => first + step >= 0 && first + step < count && this.control(`${axis}${step}`, () => (this.first[axis] += step), text);
    const range = `${axis}s ${grouped(first + 1)}–${grouped(Math.min(first + size, count))} of ${grouped(count)}`;
    return count > size && h("span", turn(-size, "‹ Previous"), ` ${range} `, turn(size, "Next ›"));
  }

  /** @param {Place} place @param {number[]} tests */
  placeRow(place, tests) {
    const open = place === this.unfolded;
    const toggle = this.control(`site${place.site}`, () => (this.unfolded = open ? undefined : place), `${open ? "▾" : "▸"} ${place.element}`);
    toggle.ariaExpanded = String(open);
    const kills = new Map(place.kills);
    const cells = tests.map((test) => {
      const killed = kills.get(test) ?? 0;
      const cell = h("td.cell", killed > 0 ? grouped(killed) : "");
      if (killed > 0) cell.style.background = `rgb(18 160 110 / ${0.1 + (0.4 * killed) / total(place.counts)})`;
      return cell;
    });
    const omitted = Object.assign(h("td.muted", "too large for this page; --matrix writes it all"), { colSpan: tests.length });
    const { survived } = place.counts;
    return h("tr", h("th.element", toggle), h(survived > 0 ? "td.survivors" : "td", grouped(survived)), ...(place.kills ? cells : [omitted]));
  }
}

/** @param {Mutant} mutant @param {number[]} tests */
function mutantRow(mutant, tests) {
  const killers = new Set(mutant.killers);
  return h(
    "tr.mutant",
    titled(h("th", ...described(mutant.description)), mutant.id),
    h(mutant.verdict === "survived" ? "td.survivors" : "td", mutant.verdict),
    ...tests.map((test) => h("td.cell", killers.has(test) && "●")),
  );
}
