// A server of its own for each test file, and browsers to play on it. Needs `cargo build --release`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const PASSWORD = "correct horse";
export const LAPTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 800 };

const onPath = process.env.PATH.split(delimiter)
  .map((path) => join(path, "chromium"))
  .find(existsSync);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath });
const data = mkdtempSync(join(tmpdir(), "mutineer-"));
let child;

async function start(port) {
  child = spawn(process.env.MUTINEER ?? "target/release/mutineer", ["serve", "--json", "--port", port, "--data", data], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(createInterface(child.stdout), "line");
  return JSON.parse(line);
}

export const { url, invitation } = await start("0");

export async function restart() {
  child.kill("SIGKILL");
  await once(child, "exit");
  await start(new URL(url).port);
}

after(async () => {
  await browser.close();
  child.kill();
  await once(child, "exit");
  rmSync(data, { recursive: true });
});

/** A page in a browser of its own, on which a script error or a breach of the content policy fails the test. */
export async function visitor() {
  const page = await (await browser.newContext({ baseURL: url, viewport: LAPTOP, reducedMotion: "reduce" })).newPage();
  page.setDefaultTimeout(15_000);
  page.on("pageerror", assert.ifError);
  page.on("console", (message) => assert.doesNotMatch(message.text(), /Content Security Policy/));
  page.on("dialog", (dialog) => dialog.accept());
  return page;
}

export async function post(page, path, data) {
  const response = await page.request.post(`/api${path}`, { data });
  assert.ok(response.ok(), `${path}: ${await response.text()}`);
  return response.json();
}

export const get = async (page, path) => (await page.request.get(`/api${path}`)).json();
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const sees = (scope, text) => scope.getByText(text).first().waitFor();

export async function press(scope, ...names) {
  for (const name of names) await button(scope, name).click();
}

export async function drag(page, from, to) {
  const [start, end] = await Promise.all([from, to].map((name) => button(page, name).boundingBox()));
  await page.mouse.move(start.x + start.width / 2, start.y + start.height / 2);
  await page.mouse.down();
  await page.mouse.move(end.x + end.width / 2, end.y + end.height / 2, { steps: 5 });
  await page.mouse.up();
}

/** At both widths, axe finds nothing serious and nothing sticks out. `SHOTS` names a folder for pictures. */
export async function inspect(page, name) {
  await page.evaluate(axe.source);
  for (const [device, size] of Object.entries({ phone: PHONE, laptop: LAPTOP })) {
    await page.setViewportSize(size);
    const { violations } = await page.evaluate("axe.run()");
    if (process.env.SHOTS)
      await page.screenshot({
        path: join(process.env.SHOTS, `${name}-${device}.png`),
        fullPage: !(await page.locator("dialog").count()),
      });
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${name}, ${device}: ${id} at ${nodes[0].html}: ${nodes[0].failureSummary}`),
      [],
    );
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), size.width, `${name} is too wide on a ${device}`);
  }
}

let teacher;

/** A class of two in a started game. Gives their pages, an attacker's first, and the game's path. */
export async function duel(model, settings) {
  if (!teacher)
    await post((teacher = await visitor()), "/teachers", {
      code: invitation.split("/").at(-1),
      name: "Teacher",
      password: PASSWORD,
    });
  const { id } = await post(teacher, "/classes", { name: "Testing" });
  const { code, models } = await get(teacher, `/classes/${id}`);
  const chosen =
    typeof model === "string" ? models.find(({ name }) => name === model) : await post(teacher, `/classes/${id}/models`, model);
  const pages = [await visitor(), await visitor()];
  for (const [index, page] of pages.entries())
    await post(page, "/students", { code, name: `Student ${2 * id - 1 + index}`, password: PASSWORD });
  const lesson = await post(teacher, `/classes/${id}/lessons`, {
    model: chosen.id,
    mode: "teams",
    size: 1,
    level: "easy",
    ...settings,
  });
  await post(teacher, `/classes/${id}/lessons/${lesson.id}/control`, { action: "start" });
  const game = `/games/${lesson.games[0]}`;
  if ((await get(pages[0], game)).seat !== 0) pages.reverse();
  await Promise.all(pages.map((page) => page.goto(`/#${game}`)));
  return [...pages, game];
}
