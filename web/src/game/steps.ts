// The text of a test while it is built. The server reads and counts it for itself.

import type { Api } from "../server";

export interface Made {
  name: string;
  class: string;
}

function escaped(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** The objects that the steps so far name, found by the forms that make them. */
export function objectsIn(text: string, forms: Api["Form"][]): Made[] {
  const found = forms.flatMap(({ label, parts }) => {
    const [first, made] = [parts[0], parts.find((part) => part.kind === "new-name")];
    if (!made || first?.kind !== "text") return [];
    const start = first.text.startsWith("!")
      ? escaped(first.text)
      : `(?<!\\w)${escaped(label)}\\s*(?:\\[[^\\]]*\\])?\\s*(?:\\([^)]*\\))?\\s*:\\s*`;
    return [...text.matchAll(new RegExp(`${start}([\\p{L}\\d_]+)`, "gu"))].map((match) => ({
      name: match[1] ?? "",
      class: made.class,
      at: match.index,
    }));
  });
  return found.sort((a, b) => a.at - b.at);
}

export function freshName(stem: string, made: Made[]): string {
  let number = 1;
  while (made.some(({ name }) => name === stem + number)) number++;
  return stem + number;
}

/** `values` has a text for each part. A pointer that is left out takes its comma with it. */
export function written(parts: Api["Part"][], values: string[]): string {
  const texts = parts.map((part, index) =>
    part.kind === "text"
      ? part.text
      : part.kind === "object" && !values[index]
        ? "\0"
        : (part.kind === "object" ? part.prefix : "") + values[index],
  );
  return texts
    .join("")
    .replace(/\0, |, \0|\0/g, "")
    .replace(", ]", "]");
}

function lines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

export function withStep(text: string, step: string): string {
  return [...lines(text), step].join("\n");
}

export function withoutLastStep(text: string): string {
  return lines(text).slice(0, -1).join("\n");
}

/** Gives the last step an outcome such as ` => done`, or an output such as `/ok`, in place of any that it has. */
export function withOutcome(text: string, outcome: string): string {
  const [, step = "", old = ""] = /^(.*?)(\s*=>(?:(?!=>|, ).)*)?$/.exec(lines(text).at(-1) ?? "") ?? [];
  const last = outcome.startsWith("/") ? step.replace(/\/("[^"]*"|[^",/]*)$/, "") + outcome + old : step + outcome;
  return withStep(withoutLastStep(text), last);
}

export function stepCount(text: string): number {
  const bare = lines(text)
    .filter((line) => !/^\s*(#|test ")/.test(line))
    .map((line) => line.replace(/"[^"]*"|'[^']*'/g, "x").replace(/\[[^\]]*\]|\([^)]*\)/g, ""));
  return bare
    .flatMap((line) => line.split(/^\s*([!?]|check\b)/.test(line) ? ";" : ","))
    .filter((step) => step.trim() && !step.trim().startsWith("=>")).length;
}
