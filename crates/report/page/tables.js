// The score, the operator table and the list of tests.

/** @param {HTMLElement} element */
function showScore(element) {
  fill(
    element,
    h("p.figure", page.score),
    h("div", h("p", h("strong", "Mutation score"), ` with ${counted(page.tests.length, "test")}`), bar(page.counts), h("p.muted", tally(page.counts)), ...page.sentences.map((sentence) => h("p.muted.extra", sentence))),
  );
}

/** @param {HTMLElement} section */
function showOperators(section) {
  const headings = ["Operator", "Mutants", "Killed", "Survived", "Score", "Contribution", "Impact"];
  const rows = page.operators.map((operator) => h(
    "tr",
    h("th", operator.name, h("span.id", operator.summary)),
    ...[operator.mutants, operator.killed, operator.survived].map((number) => h("td", grouped(number))),
    h("td", operator.killed + operator.survived > 0 ? percent(operator.score) : "–", bar(operator)),
    h("td", percent(operator.contribution)),
    h("td", `${operator.impact < 0 ? "−" : "+"}${Math.abs(operator.impact * 100).toFixed(1)}%`),
  ));
  section.append(
    h("p.muted", "Contribution is an operator's share of the mutants that can be killed. Impact is how much higher the score is with the operator than without it."),
    scroller(h("table", h("thead", h("tr", ...headings.map((heading) => h("th", heading)))), h("tbody", ...rows))),
  );
}

/** @param {HTMLElement} section */
function showTests(section) {
  const redundant = page.tests.filter((test) => test.redundant).length;
  /** @param {[number, TestRow]} entry */
  const row = ([index, test]) => h(
    "p.test",
    h("span.number", String(index + 1)),
    h("span.element", testName(index)),
    test.redundant && h("span.badge", "redundant"),
    test.kills !== undefined && h("span.muted", `kills ${grouped(test.kills)}`),
  );
  let note = redundant > 0
    ? `Without the ${counted(redundant, "redundant test")}, the others still kill the same mutants.`
    : "Each test kills a mutant that no other does.";
  if (!page.wholeMatrix) note = "The tests stopped at each mutant's first killer.";
  if (page.tests.length === 0) note = "No tests were given.";
  const list = scroller(inBatches([...page.tests.entries()], 50, row));
  section.append(h("p.muted", note), list);
}

/** A box that scrolls, by keyboard too. @param {HTMLElement} content */
function scroller(content) {
  return Object.assign(h("div.scroll", content), { tabIndex: 0 });
}
