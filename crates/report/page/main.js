// Puts the page together.

/** @param {Diagram} diagram */
function showDiagramTools({ viewport }) {
  const legend = [["good", "all killed"], ["fair", "half or more"], ["poor", "under half"], ["untested", "never tried"]];
  fill(byId("legend"), ...legend.map(([mark, text]) => h(`li.${mark}`, text)));
  fill(
    byId("zoom"),
    titled(button("tool", () => viewport.zoom(1.4), "+"), "Zoom in (or Ctrl and the wheel); drag to move"),
    titled(button("tool", () => viewport.zoom(1 / 1.4), "−"), "Zoom out"),
    button("tool", () => viewport.fit(), "Fit"),
  );
}

/** @param {Diagram} diagram @param {Mutant} [mutant] */
function caption({ crowded }, mutant) {
  if (mutant && !mutant.witness?.[1].length && !mutant.change?.removes && !mutant.change?.adds) {
    return "The fault is in the highlighted element.";
  }
  if (mutant) {
    return `Red is gone in the mutant, and blue is new. ${crowded ? "The test takes the highlighted way." : "Numbers follow the steps of the test."}`;
  }
  return `${crowded ? "Each square stands for an arrow that leaves its box. Click one" : "Click a label or a box"} to see its mutants. ${page.note}`;
}

function start() {
  const svg = byId("canvas").querySelector("svg");
  const diagram = svg && new Diagram(svg, (site) => {
    const place = page.places.find((place) => place.key === site);
    if (place) places.open(place);
  });
  const code = page.listings.length > 0 ? new CodeView(byId("code"), page.listings) : undefined;
  const places = new Places(byId("places"), (place, mutant) => {
    diagram?.show(place, mutant);
    code?.show(place, true);
    if (diagram) byId("caption").textContent = caption(diagram, mutant);
  });
  if (diagram) showDiagramTools(diagram);
  else byId("picture").remove();
  if (code) {
    showFunctions(byId("functions"), page.functions, (row) => {
      code.show(row);
      byId("code").scrollIntoView();
    });
  } else {
    ["code", "functions"].forEach((id) => byId(id).remove());
  }
  places.showList();
  code?.show(page.places[0]);
  showScore(byId("score"));
  showOperators(byId("operators"));
  showTests(byId("tests"));
  if (page.wholeMatrix && page.tests.length > 0) new Matrix(byId("matrix"));
  else byId("matrix").remove();
}

start();
