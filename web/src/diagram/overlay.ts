// A mutant's edits as marks on the original's layout.

import type { Api } from "../server";
import { beside, type Box, box, centre, type Point, route } from "./geometry";

/** What a click picks: a shape or a link by its position, an added arrow by its edit's, or a constraint. */
export interface Pick {
  kind: "shape" | "link" | "edit" | "constraint";
  index: number;
}

export interface Mark {
  pick: Pick;
  text: string;
  label: Box;
  /** Only a new arrow has one. */
  path?: string;
}

export interface Overlay {
  links: Map<number, "gone" | "changed">;
  marks: Mark[];
}

/** Whether an edit concerns a link of a sheet. */
export function touches(edit: Api["Edit"], sheet: Api["Sheet"], link: Api["Link"]): boolean {
  if ("association" in edit) return edit.association === link.association?.name;
  const isChange = edit.kind === "change-transition" || edit.kind === "remove-transition";
  return (
    isChange &&
    edit.owner === sheet.owner &&
    edit.state === sheet.shapes[link.from]?.name &&
    edit.event === link.transition?.event
  );
}

/** The owner of the sheet that shows an edit, or `null` for a constraint. */
export function ownerOf(edit: Api["Edit"]): string | null {
  if (edit.kind === "change-constraint") return null;
  return "event" in edit ? edit.owner : "";
}

export function overlay(sheet: Api["Sheet"], edits: Api["Edit"][]): Overlay {
  const areas = sheet.shapes.map((shape) => box(shape.area));
  const captions = sheet.links.flatMap((link) => [link.label, ...link.end_texts]).filter(({ text }) => text);
  const taken = [...areas, ...captions.map(({ area }) => box(area))];
  const { links, marks }: Overlay = { links: new Map(), marks: [] };
  const shape = (name: string) => sheet.shapes.findIndex((own) => own.name === name || own.place === name);
  const add = (mark: Mark) => {
    marks.push(mark);
    taken.push(mark.label);
  };
  const arrow = (pick: Pick, from: string, to: string, text: string) => {
    const [start, end] = [areas[shape(from)], areas[shape(to)]];
    if (start && end) add({ pick, text, ...route(start, end, text, taken) });
  };
  const note = (pick: Pick, text: string, at: Point) => add({ pick, text, label: beside(text, at, taken) });
  const above = (name: string, text: string) => {
    const area = areas[shape(name)];
    if (area) note({ kind: "shape", index: shape(name) }, text, [centre(area)[0], area.y - 12]);
  };
  const labelled = (event: string, output: string | null | undefined) => (output == null ? event : `${event} / ${output}`);
  edits.forEach((edit, position) => {
    if (ownerOf(edit) !== sheet.owner) return;
    const index = sheet.links.findIndex((link) => touches(edit, sheet, link));
    const link = sheet.links[index];
    const [own, added]: [Pick, Pick] = [
      { kind: "link", index },
      { kind: "edit", index: position },
    ];
    if (edit.kind === "add-transition") arrow(added, edit.state, edit.target, labelled(edit.event, edit.output));
    if (edit.kind === "add-dependency") arrow(added, edit.dependent, edit.master, "depends on");
    if (edit.kind === "change-output") above(edit.state, `/ ${edit.output}`);
    if (edit.kind === "change-parameter") above(edit.owner.split("::")[0] ?? "", `${edit.name} : ${edit.ty}`);
    if (!link) return;
    const ends = link.association?.ends ?? [];
    links.set(index, edit.kind === "change-multiplicity" && links.get(index) !== "gone" ? "changed" : "gone");
    if (edit.kind === "change-transition") arrow(own, edit.state, edit.target, labelled(edit.new_event, edit.output));
    if (edit.kind === "retarget-dependency")
      arrow(own, ends[1 - (link.association?.master ?? 0)]?.class ?? "", edit.master, "depends on");
    if (edit.kind === "change-multiplicity")
      note(own, `${ends[edit.end]?.bounds} → ${edit.bounds}`, centre(box((link.end_texts[edit.end] ?? link.label).area)));
  });
  return { links, marks };
}
