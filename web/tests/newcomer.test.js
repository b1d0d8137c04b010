import { test } from "node:test";

import { button, inspect, press, sees, visitor } from "./harness.js";

test("a guest plays a bot one click from the first page", async () => {
  const page = await visitor();
  await page.goto("/");
  await sees(page, "Play a bot");
  await inspect(page, "home");
  await press(page.getByRole("article", { name: "Patient" }), "Defend");
  for (const round of [1, 2, 3]) {
    await sees(page, `Round ${round} of 3 · Defenders’ turn`);
    await press(page, "End turn");
  }
  await sees(page, "The attackers win");
  await press(page, "Attack a bot", "operate from highPriority", "Delete", "Attack");
  await sees(page, "Mutant 1 is alive");
  await press(page, "End turn");
  await sees(page, "Round 2 of 3");
  await page.getByRole("link", { name: "How to play" }).click();
  await inspect(page, "rules");
});

test("the course begins with a test, gives hints, and leads on", async () => {
  const page = await visitor();
  await page.goto("/");
  await page.getByRole("button", { name: "Your first test" }).click();
  await press(page, "Give me a hint");
  await sees(page, "The mistake is in the upgrade");
  await press(page, "register", "upgrade", "lowPriority");
  await inspect(page, "puzzle");
  await page.getByRole("button", { name: /^Defend/ }).click();
  await button(page, "Next puzzle").waitFor();
  await inspect(page, "solved");
  await press(page, "Next puzzle");
  await sees(page, "Puzzle 2: What must not happen");
  await page.goto("/");
  await sees(page, "1 of 9 solved");
});
