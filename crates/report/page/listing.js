// Source code with its mutants inline, and the score of each function.

class CodeView {
  /** @param {HTMLElement} card @param {Listing[]} listings */
  constructor(card, listings) {
    this.listings = listings;
    this.lines = h("div.scroll.lines");
    this.lines.tabIndex = 0;
    /** @type {Map<number, (all: boolean) => void>} */
    this.expanders = new Map();
    this.choice = Object.assign(document.createElement("select"), { ariaLabel: "File" });
    this.choice.append(...listings.map(({ name }) => new Option(name, name)));
    this.choice.addEventListener("change", () => this.draw());
    const legend = [["good", "all killed"], ["fair", "some survive"], ["poor", "most survive"], ["untested", "not reached"]];
    fill(card, h("div.toolbar", this.choice, h("ul.legend", ...legend.map(([mark, text]) => h(`li.${mark}`, text)))), this.lines);
    this.draw();
  }

  draw() {
    const { name, text } = this.listings[this.choice.selectedIndex] ?? { name: "", text: "" };
    /** @type {Map<number | undefined, Place[]>} */
    const byLine = new Map();
    page.places.filter((place) => place.file === name).forEach((place) => byLine.get(place.line)?.push(place) ?? byLine.set(place.line, [place]));
    this.expanders.clear();
    fill(this.lines);
    text.replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/).forEach((code, index) => this.lines.append(this.line(index + 1, code, byLine.get(index + 1))));
  }

  /** A line shows its most telling survivor, and all its mutants on request.
   * @param {number} number @param {string} code @param {Place[]} [places] */
  line(number, code, places) {
    const row = h("div.row", h("span.number", String(number)), h("code", code));
    if (!places) return h("div", row);
    /** @param {Verdict} verdict */
    const sum = (verdict) => places.reduce((all, place) => all + place.counts[verdict], 0);
    const [survived, killed] = [sum("survived"), sum("killed")];
    const mutants = places.flatMap(mutantsAt).sort((a, b) => Number(b.verdict === "survived") - Number(a.verdict === "survived"));
    const list = h("div.inline");
    const label = survived > 0 ? `${grouped(survived)} of ${grouped(survived + killed)} survive` : `${grouped(killed)} killed`;
    const toggle = button("link", (self) => expand(self.ariaExpanded !== "true"), label);
    /** @param {boolean} all */
    const expand = (all) => {
      toggle.ariaExpanded = String(all);
      fill(list, ...mutants.slice(0, all ? undefined : Math.min(survived, 1)).map(inlineMutant));
    };
    this.expanders.set(number, expand);
    expand(false);
    row.append(toggle);
    let mark = survived > killed ? "poor" : "fair";
    if (survived === 0) mark = killed > 0 ? "good" : "plain";
    else if (killed === 0 && places.some((place) => place.mark === "untested")) mark = "untested";
    return h(`div.marked.${mark}`, row, list);
  }

  /** @param {Located} [located] @param {boolean} [all] whether to show all the line's mutants */
  show(located, all = false) {
    this.lines.querySelector(".chosen")?.classList.remove("chosen");
    if (!located?.file || !located.line) return;
    if (this.choice.value !== located.file) {
      this.choice.value = located.file;
      this.draw();
    }
    if (all) this.expanders.get(located.line)?.(true);
    const line = /** @type {HTMLElement | undefined} */ (this.lines.children[located.line - 1]);
    line?.classList.add("chosen");
    this.lines.scrollTop = (line?.offsetTop ?? 0) - this.lines.clientHeight / 4;
  }
}

/** @param {Mutant} mutant */
function inlineMutant(mutant) {
  const [killer] = mutant.killers;
  const why = mutant.reason ?? (killer === undefined ? "" : `by ${testName(killer)}`);
  return titled(h(`div.mutant.${mutant.verdict}`, h("span.verdict", mutant.verdict), excerpt(mutant), h("span.id", [mutant.id.split("-")[0], why].filter(Boolean).join(" · "))), mutant.id);
}

/** @param {HTMLElement} section @param {FunctionRow[]} functions @param {(row: FunctionRow) => void} onChoose */
function showFunctions(section, functions, onChoose) {
  const rows = [...functions].sort((a, b) => b.survived - a.survived).map((row) => h(
    "tr",
    h("th", button("link", () => onChoose(row), row.name || "(outside functions)"), h("span.id", where(row))),
    ...[total(row), row.killed, row.survived].map((number) => h("td", grouped(number))),
    h("td", row.killed + row.survived > 0 ? percent(row.score) : "–", bar(row)),
  ));
  const headings = ["Function", "Mutants", "Killed", "Survived", "Score"].map((heading) => h("th", heading));
  const body = h("tbody");
  rows.forEach((row) => body.append(row));
  section.append(h("p.muted", "Those with the most survivors first."), scroller(h("table", h("thead", h("tr", ...headings)), body)));
}
