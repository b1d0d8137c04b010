// The attacker's draft: a list of edits, with what each gesture on the diagram does to it.

import type { Pick } from "../diagram/overlay";
import { touches } from "../diagram/overlay";
import { useKept } from "../hooks";
import type { Api } from "../server";

type Edit = Api["Edit"];

const MOST_UNDONE = 50;

export interface Draft {
  edits: Edit[];
  canUndo: boolean;
  /** Typing in one text is one step to undo, so it passes the same `gesture`. */
  set: (edits: Edit[], gesture?: string) => void;
  undo: () => void;
  forget: () => void;
}

export function useDraft(key: string): Draft {
  const empty = { edits: [], past: [] };
  const [{ edits, past, last }, keep] = useKept<{ edits: Edit[]; past: Edit[][]; last?: string }>(key, empty);
  return {
    edits,
    canUndo: past.length > 0,
    set: (next, gesture) =>
      keep({ edits: next, past: gesture && gesture === last ? past : [...past, edits].slice(-MOST_UNDONE), last: gesture }),
    undo: () => keep({ edits: past.at(-1) ?? edits, past: past.slice(0, -1) }),
    forget: () => keep(empty),
  };
}

export function replaced(edits: Edit[], isOld: (edit: Edit) => boolean, edit: Edit | undefined): Edit[] {
  return [...edits.filter((own) => !isOld(own)), ...(edit ? [edit] : [])];
}

export interface Arrow {
  event: string;
  target: string;
  output?: string | null;
}

/** A transition of the model as the draft has it. */
export function arrowOf(edits: Edit[], sheet: Api["Sheet"], link: Api["Link"]): Arrow {
  const edit = edits.find((own) => touches(own, sheet, link));
  if (edit?.kind === "change-transition") return { event: edit.new_event, target: edit.target, output: edit.output };
  return { event: link.transition?.event ?? "", target: sheet.shapes[link.to]?.name ?? "", output: link.transition?.output };
}

export function withArrow(edits: Edit[], sheet: Api["Sheet"], link: Api["Link"], { event, target, output }: Arrow): Edit[] {
  const old = arrowOf([], sheet, link);
  const isSame = event === old.event && target === old.target && (output ?? null) === (old.output ?? null);
  const edit: Edit = {
    kind: "change-transition",
    owner: sheet.owner,
    state: sheet.shapes[link.from]?.name ?? "",
    event: old.event,
    new_event: event,
    target,
    output,
  };
  return replaced(edits, (own) => touches(own, sheet, link), isSame ? undefined : edit);
}

export function withMaster(edits: Edit[], sheet: Api["Sheet"], link: Api["Link"], master: string): Edit[] {
  const own = link.association;
  if (own?.master == null) return edits;
  const edit: Edit = { kind: "retarget-dependency", association: own.name, master };
  return replaced(edits, (other) => touches(other, sheet, link), own.ends[own.master]?.class === master ? undefined : edit);
}

/** It starts with an event that the state does not take yet, if there is one. */
export function newArrow(edits: Edit[], sheet: Api["Sheet"], from: number, target: string): Arrow {
  const state = sheet.shapes[from];
  const added = edits.flatMap((edit) =>
    edit.kind === "add-transition" && edit.owner === sheet.owner && edit.state === state?.name ? [edit.event] : [],
  );
  const used = [...added, ...sheet.links.filter((link) => link.from === from).map((link) => link.transition?.event)];
  const event = sheet.events.find((own) => !used.includes(own)) ?? sheet.events[0] ?? "";
  return { event, target, output: state?.output == null ? sheet.outputs[0] : undefined };
}

/** The edits after something is dragged onto a shape, and what is picked then. */
export function dropped(edits: Edit[], board: Api["Board"], sheet: Api["Sheet"], pick: Pick, onto: number): [Edit[], Pick] {
  const [target, link, edit] = [sheet.shapes[onto]?.name ?? "", sheet.links[pick.index], edits[pick.index]];
  if (pick.kind === "link" && link) {
    return [
      link.transition
        ? withArrow(edits, sheet, link, { ...arrowOf(edits, sheet, link), target })
        : withMaster(edits, sheet, link, target),
      pick,
    ];
  }
  if (pick.kind === "edit" && edit) {
    return [
      edits.with(
        pick.index,
        edit.kind === "add-dependency"
          ? { ...edit, master: target }
          : edit.kind === "add-transition"
            ? { ...edit, target }
            : edit,
      ),
      pick,
    ];
  }
  const [source, added]: [string, Pick] = [sheet.shapes[pick.index]?.name ?? "", { kind: "edit", index: edits.length }];
  if (sheet.events.length)
    return [
      [...edits, { kind: "add-transition", owner: sheet.owner, state: source, ...newArrow(edits, sheet, pick.index, target) }],
      added,
    ];
  return board.tested === "by-events" && source !== target
    ? [[...edits, { kind: "add-dependency", dependent: source, master: target }], added]
    : [edits, pick];
}

export function deleted(edits: Edit[], sheet: Api["Sheet"], pick: Pick): Edit[] {
  const link = sheet.links[pick.index];
  if (pick.kind === "edit") return edits.toSpliced(pick.index, 1);
  if (pick.kind !== "link" || !link) return edits;
  const isOld = (own: Edit) => touches(own, sheet, link);
  if (link.transition)
    return replaced(edits, isOld, {
      kind: "remove-transition",
      owner: sheet.owner,
      state: sheet.shapes[link.from]?.name ?? "",
      event: link.transition.event,
    });
  return link.association?.is_removable
    ? replaced(edits, isOld, { kind: "remove-dependency", association: link.association.name })
    : edits;
}

export function described(edit: Edit): string {
  switch (edit.kind) {
    case "add-transition":
      return `New: \`${edit.event}\` from \`${edit.state}\` to \`${edit.target}\``;
    case "change-transition":
      return `\`${edit.event}\` from \`${edit.state}\` becomes \`${edit.new_event}${edit.output == null ? "" : ` / ${edit.output}`}\` to \`${edit.target}\``;
    case "remove-transition":
      return `Deleted: \`${edit.event}\` from \`${edit.state}\``;
    case "change-output":
      return `\`${edit.state}\` outputs \`${edit.output}\``;
    case "add-dependency":
      return `New: \`${edit.dependent}\` depends on \`${edit.master}\``;
    case "retarget-dependency":
      return `\`${edit.association}\` leads to \`${edit.master}\``;
    case "remove-dependency":
      return `Deleted: \`${edit.association}\``;
    case "change-multiplicity":
      return `\`${edit.association}\` has the multiplicity \`${edit.bounds}\``;
    case "change-parameter":
      return `\`${edit.name}\` of \`${edit.owner}\` is \`${edit.ty}\``;
    case "change-constraint":
      return `\`${edit.name}\` is ${edit.text.trim() ? "changed" : "removed"}`;
  }
}
