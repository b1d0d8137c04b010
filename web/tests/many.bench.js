// Times a game's page with 1,000 mutants while more arrive. `node --test web/tests/many.bench.js`

import { test } from "node:test";

import { button, get, invitation, PASSWORD, post, sees, visitor } from "./harness.js";

const STATES = ["initial", "registered", "lowPriority", "mediumPriority", "highPriority", "operated", "final"];
const EVENTS = ["register", "upgrade", "downgrade", "operate", "discharge"];
const MUTANTS = 1_000;

test("a page with 1,000 mutants", async (context) => {
  const [teacher, players] = [await visitor(), []];
  await post(teacher, "/teachers", { code: invitation.split("/").at(-1), name: "Teacher", password: PASSWORD });
  await post(teacher, "/classes", { name: "Many" });
  const { code } = await get(teacher, "/classes/1");
  for (let number = 0; number < 40; number++) {
    players.push(await visitor());
    await post(players[number], "/students", { code, name: `Student ${number}`, password: PASSWORD });
  }
  const pace = { kind: "free", grace_seconds: 0 };
  await post(teacher, "/classes/1/lessons", { model: 1, mode: "everyone", size: 40, level: "easy", most_edits: 3, pace });
  await post(teacher, "/classes/1/lessons/1/control", { action: "start" });

  const board = (await get(teacher, "/games/1")).board.sheets[0];
  const isRefused = ({ state, event }) => !board.links.some(({ place }) => place === `${event} from ${state}`);
  const edits = STATES.flatMap((state) =>
    EVENTS.map((event) => ({ kind: "add-transition", owner: "", state, event, target: "final" })),
  ).filter(isRefused);
  const mutants = edits.flatMap((a, i) => edits.slice(0, i).flatMap((b, j) => edits.slice(0, j).map((c) => [a, b, c])));
  const attack = (index) =>
    post(players[index % 40], "/games/1/moves", { id: `${index}`, move: { kind: "attack", edits: mutants[index] } });
  for (let index = 0; index < MUTANTS; index++) await attack(index);

  const [page, start] = [players[0], performance.now()];
  await page.goto("/#/games/1");
  await sees(page, `All ${MUTANTS}`);
  context.diagnostic(`opens in ${Math.round(performance.now() - start)} ms`);
  for (const shown of ["the first rows", "all rows"]) {
    while (shown === "all rows" && (await button(page, /^Show more/).count()))
      await button(page, /^Show more/).dispatchEvent("click");
    const scrolling = page.evaluate(async () => {
      const times = [];
      for (let last = await new Promise(requestAnimationFrame); times.length < 240;) {
        document.querySelector(".column").scrollTop += 12;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times.sort((a, b) => a - b);
    });
    for (let more = 0; more < 40; more++) {
      await attack(MUTANTS + more + (shown === "all rows" ? 40 : 0));
      await page.waitForTimeout(90);
    }
    const times = await scrolling;
    context.diagnostic(
      `${shown}: a frame takes ${times[120].toFixed(1)} ms in the median, and ${times[228].toFixed(1)} ms at p95`,
    );
  }
});
