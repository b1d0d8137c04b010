// The panel of places, and of one place's mutants with the tests that catch them.

class Places {
  /** @param {HTMLElement} panel @param {(place?: Place, mutant?: Mutant) => void} onShow */
  constructor(panel, onShow) {
    this.panel = panel;
    this.onShow = onShow;
    this.weak = page.places.filter((place) => place.counts.survived > 0);
    this.filter = Object.assign(document.createElement("input"), {
      type: "search",
      placeholder: "Find a place by name",
      ariaLabel: "Find a place by name",
    });
    this.results = h("div.scroll");
    this.filter.addEventListener("input", () => this.search());
    this.search();
  }

  search() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const found = page.places.filter((place) => words.every((word) => place.element.toLowerCase().includes(word)));
    fill(this.results, found.length === 0 && h("p.muted", "No place has that name."), inBatches(found, 40, (place) => this.row(place)));
  }

  showList() {
    const summary = this.weak.length > 0
      ? `${counted(page.counts.survived, "survivor")} in ${counted(this.weak.length, "place")}, most telling first.`
      : "The tests kill every mutant that can be killed.";
    fill(this.panel, h("h2", this.weak.length > 0 ? "Faults that the tests miss" : "No fault goes unnoticed"), h("p.muted", summary), this.filter, this.results);
    this.onShow();
  }

  /** @param {Place} place */
  row(place) {
    const { survived } = place.counts;
    const example = survived > 0 && page.texts[place.mutants[0]?.[2] ?? -1];
    return button(
      `place.${place.mark}`,
      () => this.open(place),
      h("span.element", place.element),
      h("span.tally", survived > 0 ? `${grouped(survived)} of ${grouped(survived + place.counts.killed)} survive` : "none survive"),
      h("span.muted", ...described([where(place), example].filter(Boolean).join(" · "))),
    );
  }

  /** @param {Place} place */
  open(place) {
    const mutants = mutantsAt(place);
    const survivors = mutants.filter((mutant) => mutant.verdict === "survived");
    /** @type {Map<Witness | undefined, Mutant[]>} */
    const byWitness = new Map();
    survivors.forEach((mutant) => byWitness.get(mutant.witness)?.push(mutant) ?? byWitness.set(mutant.witness, [mutant]));
    const unlisted = total(place.counts) - mutants.length;
    const back = button("link", () => this.showList(), "← All places");
    fill(
      this.panel,
      h("nav", back, this.neighbour(place, -1, "Previous"), this.neighbour(place, 1, "Next")),
      h("h2.element", place.element),
      h("p.muted", [where(place), tally(place.counts), place.mark === "untested" && "never tried"].filter(Boolean).join(" · ")),
      h(
        "div.scroll",
        inBatches([...byWitness], 10, ([witness, caught]) => this.witnessCard(place, witness, caught)),
        ...(/** @type {const} */ (["killed", "equivalent", "invalid"])).map((verdict) => settled(verdict, mutants)),
        unlisted > 0 && h("p.muted", `${counted(unlisted, "more mutant")} here would make this page too large; --json lists all.`),
      ),
    );
    this.onShow(place);
    /** @type {HTMLElement | null} */ (this.panel.querySelector(".fault"))?.click();
    back.focus({ preventScroll: true });
  }

  /** @param {Place} place @param {number} step @param {string} text */
  neighbour(place, step, text) {
    const other = this.weak.includes(place) && this.weak[this.weak.indexOf(place) + step];
    return other && button("link", () => this.open(other), text);
  }

  /** @param {Place} place @param {Witness | undefined} witness @param {Mutant[]} mutants */
  witnessCard(place, witness, mutants) {
    /** @param {Mutant} mutant */
    const fault = (mutant) => button("fault", (self) => {
      this.panel.querySelector(".chosen")?.classList.remove("chosen");
      self.classList.add("chosen");
      this.onShow(place, mutant);
    }, ...described(mutant.description), excerpt(mutant), h("span.id", mutant.id));
    const heading = mutants.length === 1 ? "This test catches this fault" : `This test catches these ${grouped(mutants.length)} faults`;
    return h(
      "article",
      witness && h("div.witness", h("p", heading, button("link", (self) => copy(witness[0], self), "Copy")), h("code", witness[0])),
      objects(mutants[0]),
      inBatches(mutants, 3, fault),
    );
  }
}

/** A constraint or a line of code, with the mutant's change in it. @param {Mutant} mutant */
function excerpt({ change }) {
  if (!change?.excerpt) return null;
  const [before, old, now, after] = change.excerpt.map((text) => text.replace(/\s+/g, " "));
  return h("code.excerpt", before, h("del", old), h("ins", now), after);
}

/** The object diagram of a mutant's witness. As an image, it can run nothing. @param {Mutant} [mutant] */
function objects(mutant) {
  const svg = mutant?.change?.objects;
  if (!svg) return null;
  return Object.assign(h("img.objects"), { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: "The objects at the end of this test" });
}

/** @param {Counts} counts */
function tally(counts) {
  return Object.entries(counts).filter(([, number]) => number > 0).map(([verdict, number]) => `${grouped(number)} ${verdict}`).join(", ");
}

/** The mutants with one verdict, folded away. @param {Verdict} verdict @param {Mutant[]} all */
function settled(verdict, all) {
  const mutants = all.filter((mutant) => mutant.verdict === verdict);
  /** @param {Mutant} mutant */
  const row = ({ description, killers: [killer], reason }) =>
    h("p", ...described(description), h("span.id", killer === undefined ? reason : `killed by ${testName(killer)}`));
  return mutants.length > 0 && h("details", h("summary", `${grouped(mutants.length)} ${verdict}`), inBatches(mutants, 20, row));
}

/** @param {string} text @param {HTMLElement} control */
async function copy(text, control) {
  try {
    await navigator.clipboard.writeText(text);
    control.textContent = "Copied";
  } catch {
    control.textContent = "Select the text to copy it";
  }
}
