// The page's data, and small helpers that build elements. Text is only ever added as text.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Page} */
const page = JSON.parse(byId("data").textContent);

/**
 * @param {string} spec a tag with any classes, such as `p.muted`
 * @param {...Child} children
 */
function h(spec, ...children) {
  const [tag = "div", ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/**
 * @param {HTMLElement} element
 * @param {...Child} children
 */
function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return element;
}

/** A description, with what it quotes in backticks set as code. @param {string} text */
function described(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}

/**
 * @param {string} spec
 * @param {(self: HTMLElement) => void} action
 * @param {...Child} children
 */
function button(spec, action, ...children) {
  const element = h(`button.${spec}`, ...children);
  element.addEventListener("click", () => action(element));
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {string} title
 */
function titled(element, title) {
  element.title = title;
  return element;
}

/**
 * Shows the first items, and a button for each further batch.
 * @template T
 * @param {T[]} items
 * @param {number} batch
 * @param {(item: T) => HTMLElement} show
 */
function inBatches(items, batch, show) {
  const list = h("div.batches");
  /** @param {number} from @param {number} size */
  const add = (from, size) => {
    list.append(...items.slice(from, from + size).map(show));
    const left = items.length - from - size;
    const more = button("link", () => {
      more.remove();
      add(from + size, 100);
    }, `Show more (${grouped(left)} left)`);
    if (left > 0) list.append(more);
  };
  add(0, items.length <= batch + 2 ? items.length : batch);
  return list;
}

/** @param {number} number */
function grouped(number) {
  return number.toLocaleString("en-US");
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Shows 0% or 100% only when it is exactly that. @param {number} share */
function percent(share) {
  if (share === 0 || share === 1) return `${share * 100}%`;
  return `${Math.min(Math.max(share * 100, 0.1), 99.9).toFixed(1)}%`;
}

/** @param {Counts} counts */
function total(counts) {
  return counts.killed + counts.survived + counts.equivalent + counts.invalid;
}

/** @param {Counts} counts */
function bar(counts) {
  const parts = /** @type {const} */ (["killed", "survived"]).map((verdict) => {
    const part = h(`span.${verdict}`);
    part.style.flexGrow = String(counts[verdict]);
    return part;
  });
  return h("span.bar", ...parts);
}

/** @param {Located} located */
function where({ file, line }) {
  return file ? `${file.replace(/^.*[\\/]/, "")}:${line}` : "";
}

/** @param {number} index */
function testName(index) {
  const test = page.tests[index] ?? {};
  return [test.name, where(test)].filter(Boolean).join(", ") || `test ${index + 1}`;
}

/** @param {Place} place @returns {Mutant[]} */
function mutantsAt(place) {
  return place.mutants.map(([id, verdict, description, reason, killers, witness, change]) => ({
    id,
    verdict,
    description: page.texts[description] ?? "",
    reason: page.texts[reason ?? -1],
    killers: page.killers[killers] ?? [],
    witness: page.witnesses[witness ?? -1],
    change: page.changes[change ?? -1],
  }));
}
