// Whole games between two people, through the real editor.

import assert from "node:assert/strict";
import { test } from "node:test";

import { button, drag, duel, inspect, press, restart, sees } from "./harness.js";

const rounds = (rounds, mutants, steps) => ({ pace: { kind: "rounds", rounds, mutants, steps, turn_seconds: 240 } });
const steps = (page) => page.getByRole("group", { name: "1. Add steps" });
const outcomes = (page) => page.getByRole("group", { name: "2. State the outcome" });
const defend = (page) => page.getByRole("button", { name: /^Defend/ }).click();
const score = (page, attack, defence) => page.getByRole("img", { name: `Attackers ${attack}, defenders ${defence}` }).waitFor();

test("a game on Patient", async () => {
  const [attacker, defender] = await duel("Patient", rounds(2, 2, 24));
  await drag(attacker, "operated", "lowPriority");
  await attacker.getByLabel("Event").selectOption("discharge");
  await press(attacker, "Attack");
  await sees(attacker, "would have two transitions on discharge");
  await attacker.getByLabel("Event").selectOption("downgrade");
  await attacker.reload();
  await sees(attacker, "New: downgrade from operated to lowPriority");
  await press(attacker, "Attack");
  await sees(attacker, "Mutant 1 is alive");

  await press(attacker, "operate from highPriority", "Delete", "Undo");
  await drag(attacker, "upgrade from lowPriority", "highPriority");
  assert.equal(await attacker.getByRole("list", { name: "Your edits" }).getByRole("listitem").count(), 1);
  await inspect(attacker, "attacker");
  await press(attacker, "Attack");

  await sees(defender, "Your turn: 16 steps to spend");
  await press(steps(defender), "register", "upgrade", "upgrade");
  await press(outcomes(defender), "highPriority");
  await defend(defender);
  await sees(defender, "wrong on the model, so it was not added");
  await press(defender, "Step through it", "Next step", "Next step", "Next step");
  await sees(defender.getByRole("region", { name: "Model" }).last(), "the test fails");
  await press(defender, "Close");
  await press(outcomes(defender), "mediumPriority");
  await defend(defender);
  await sees(defender, "Test 1 killed 1 mutant");
  await press(steps(defender), "register", "upgrade");
  await inspect(defender, "defender");
  await press(defender, "Clear", "End turn");
  await score(attacker, 1, 1);

  await press(attacker, "View killing test", "Next step", "Next step", "Next step");
  await sees(attacker.getByRole("region", { name: "Mutant", exact: true }), "the test fails");
  await inspect(attacker, "replay");
  await press(attacker, "Close");

  await restart();
  await button(attacker, "discharge from lowPriority").focus();
  await attacker.keyboard.press("Delete");
  await attacker.keyboard.press("Control+z");
  await attacker.keyboard.press("Enter");
  await attacker.waitForFunction(() => document.activeElement.tagName === "SELECT");
  await attacker.keyboard.type("operate");
  await sees(attacker, "becomes operate to final");
  await button(attacker, "Attack").press("Enter");
  await button(attacker, "End turn").press("Enter");

  await sees(defender, "Your turn: 18 steps to spend");
  await defender.getByLabel("Your test").fill("register, upgrade, operate => error");
  await defender.keyboard.press("Control+Enter");
  await score(attacker, 1, 2);
  await press(defender, "End turn");
  await sees(defender, "You win!");
  await sees(attacker, "The defenders win");
  await sees(attacker, "upgrade, operate, downgrade => error");
  assert.equal(await attacker.locator(".matrix .kills").count(), 2);
  await inspect(attacker, "review");
});

test("a game on Tuxedo", async () => {
  const [attacker, defender] = await duel("Tuxedo", rounds(1, 3, 8));
  await drag(attacker, "Person", "Rental");
  await press(attacker, "Attack");
  await sees(attacker, "would form a cycle");
  await attacker.getByLabel("Master").selectOption("Tuxedo");
  await press(attacker, "Attack");
  await sees(attacker, "Mutant 1 is alive");
  await press(attacker, "Tuxedo");
  await attacker.getByLabel("Type of color").selectOption("Integer");
  await press(attacker, "Attack");
  await sees(attacker, "Mutant 2 is alive");
  await button(attacker, "Person–Rental").getByText("*").click();
  await attacker.getByLabel("Multiplicity of rental").selectOption("0..1");
  await inspect(attacker, "attacker-classes");
  await press(attacker, "Attack");

  await sees(defender, "Your turn: 8 steps");
  await press(steps(defender), "crPerson", "Add", "crTuxedo", "Add", "crRental");
  await inspect(defender, "defender-classes");
  await press(steps(defender), "Add");
  await press(outcomes(defender), "success");
  assert.match(await defender.getByLabel("Your test").inputValue(), /crRental\[tuxedo1, person1\]: rental1 => success$/);
  await defend(defender);
  await sees(defender, "Test 1 killed 2 mutants");
  await press(defender.getByRole("listitem", { name: "Mutant 2" }), "View killing test");
  await press(defender, "Next step", "Next step");
  await inspect(defender, "replay-classes");
  await press(defender, "Close", "Claim equivalent");
  await sees(defender, "Your claim is lost");
  await press(defender, "End turn");
  await score(attacker, 1, 2);
  await sees(attacker, "The defenders win");
});

test("a constraint is edited, claimed to be equivalent, and conceded", async () => {
  const [attacker, defender] = await duel("Expenses", rounds(1, 1, 8));
  await press(attacker, "Constraints");
  await attacker.getByRole("button", { name: /^Expense::positive/ }).click();
  await attacker.getByLabel("Text").fill("0 < amuont");
  await press(attacker, "Attack");
  assert.equal(await attacker.locator("mark").textContent(), "amuont");
  await inspect(attacker, "attacker-constraints");
  await attacker.getByLabel("Text").fill("0 < amount");
  await press(attacker, "Attack");
  await press(steps(defender), "Expense", "new Expense", "Add", "set amount");
  await inspect(defender, "defender-constraints");
  await press(defender, "Claim equivalent");
  await sees(attacker, "Kill it yourself");
  await inspect(attacker, "claim");
  await press(attacker, "Concede");
  await press(defender, "End turn");
  await sees(defender, "A draw");
});

test("names in a model stay text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  const text = `digraph { __start0 -> "${name}"; "${name}" -> b [label="go"]; b -> b [label="<b>stay"]; }`;
  const [attacker] = await duel({ files: [{ name: "m.dot", base64: btoa(text) }] }, rounds(1, 1, 4));
  await press(attacker, name, "Add this transition", "Attack");
  await sees(attacker.getByRole("listitem", { name: "Mutant 1" }), name);
  assert.equal(await attacker.locator("main img").count(), 0);
});

test("on Hard a defender's page holds only the place", async () => {
  const [attacker, defender] = await duel("Patient", { level: "hard", ...rounds(2, 1, 20) });
  await drag(attacker, "operated", "registered");
  await press(attacker, "Attack");
  await sees(defender, "somewhere at operated");
  assert.equal(await button(defender, "View").count(), 0);
  await defender.getByLabel("Your test").fill("register, upgrade => lowPriority");
  await defend(defender);
  await sees(attacker, "They cover 2 places");
  await inspect(defender, "defender-hard");
  assert.doesNotMatch(await attacker.content(), /=&gt; lowPriority/);
});
