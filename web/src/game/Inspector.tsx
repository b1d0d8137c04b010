// The form for what is picked on the diagram. All that a drag can do, it can do too.

import { type ReactNode, useId, useState } from "react";

import { unindented } from "../diagram/ModelView";
import { type Pick, touches } from "../diagram/overlay";
import { Choice } from "../parts";
import type { Api } from "../server";
import { type Arrow, arrowOf, deleted, type Draft, dropped, newArrow, replaced, withArrow, withMaster } from "./draft";

interface Props {
  board: Api["Board"];
  sheet: Api["Sheet"];
  draft: Draft;
  pick: Pick;
  onPick: (pick: Pick | undefined) => void;
}

function names(sheet: Api["Sheet"]): string[] {
  return sheet.shapes.filter(({ place }) => place).map(({ name }) => name);
}

function ArrowFields({
  sheet,
  arrow,
  onChange,
}: {
  sheet: Api["Sheet"];
  arrow: Arrow;
  onChange: (arrow: Arrow) => void;
}): ReactNode {
  const hasOutputs = sheet.outputs.length > 0 && sheet.shapes[0]?.output == null;
  return (
    <div className="fields">
      <Choice label="Event" value={arrow.event} options={sheet.events} onChange={(event) => onChange({ ...arrow, event })} />
      <Choice label="Goes to" value={arrow.target} options={names(sheet)} onChange={(target) => onChange({ ...arrow, target })} />
      {hasOutputs && (
        <Choice
          label="Output"
          value={arrow.output ?? ""}
          options={[["", "none"], ...sheet.outputs]}
          onChange={(output) => onChange({ ...arrow, output: output || null })}
        />
      )}
    </div>
  );
}

function LinkForm({ sheet, draft: { edits, set }, pick, link }: Props & { link: Api["Link"] }): ReactNode {
  const [own, association] = [edits.filter((edit) => touches(edit, sheet, link)), link.association];
  const restore = <button onClick={() => set(edits.filter((edit) => !own.includes(edit)))}>Put it back</button>;
  if (own.some(({ kind }) => kind.startsWith("remove"))) return restore;
  const master = own.find((edit) => edit.kind === "retarget-dependency")?.master;
  return (
    <>
      {link.transition && (
        <ArrowFields
          sheet={sheet}
          arrow={arrowOf(edits, sheet, link)}
          onChange={(arrow) => set(withArrow(edits, sheet, link, arrow))}
        />
      )}
      {association && (
        <div className="fields">
          {association.ends.map(({ role, bounds, choices }, end) => {
            const old = own.find((edit) => edit.kind === "change-multiplicity" && edit.end === end);
            const change = (next: string) =>
              set(
                replaced(
                  edits,
                  (edit) => edit === old,
                  next === bounds ? undefined : { kind: "change-multiplicity", association: association.name, end, bounds: next },
                ),
              );
            return (
              choices.length > 0 &&
              !master && (
                <Choice
                  key={end}
                  label={`Multiplicity of ${role}`}
                  value={old && "bounds" in old ? old.bounds : bounds}
                  options={[bounds, ...choices]}
                  onChange={change}
                />
              )
            );
          })}
          {association.master != null && (
            <Choice
              label="Master"
              value={master ?? association.ends[association.master]?.class ?? ""}
              options={names(sheet)}
              onChange={(next) => set(withMaster(edits, sheet, link, next))}
            />
          )}
        </div>
      )}
      <div className="row">
        {(link.transition || association?.is_removable) && (
          <button onClick={() => set(deleted(edits, sheet, pick))}>Delete</button>
        )}
        {own.length > 0 && restore}
      </div>
    </>
  );
}

function AddedForm({ sheet, draft: { edits, set }, pick, onPick, edit }: Props & { edit: Api["Edit"] }): ReactNode {
  const remove = () => {
    set(deleted(edits, sheet, pick));
    onPick(undefined);
  };
  return (
    <>
      {edit.kind === "add-transition" && (
        <ArrowFields sheet={sheet} arrow={edit} onChange={(arrow) => set(edits.with(pick.index, { ...edit, ...arrow }))} />
      )}
      {edit.kind === "add-dependency" && (
        <Choice
          label="Master"
          value={edit.master}
          options={names(sheet)}
          onChange={(master) => set(edits.with(pick.index, { ...edit, master }))}
        />
      )}
      <div>
        <button onClick={remove}>Delete</button>
      </div>
    </>
  );
}

function StateForm({ sheet, draft: { edits, set }, pick, shape }: Props & { shape: Api["Shape"] }): ReactNode {
  const [arrow, setArrow] = useState(() => newArrow(edits, sheet, pick.index, shape.name));
  const old = edits.find((edit) => edit.kind === "change-output" && edit.state === shape.name);
  const change = (output: string) =>
    set(
      replaced(
        edits,
        (edit) => edit === old,
        output === shape.output ? undefined : { kind: "change-output", state: shape.name, output },
      ),
    );
  return (
    <>
      {shape.output != null && (
        <Choice
          label="Output"
          value={old && "output" in old ? (old.output ?? "") : shape.output}
          options={sheet.outputs}
          onChange={change}
        />
      )}
      <ArrowFields sheet={sheet} arrow={arrow} onChange={setArrow} />
      <div>
        <button onClick={() => set([...edits, { kind: "add-transition", owner: sheet.owner, state: shape.name, ...arrow }])}>
          Add this transition
        </button>
      </div>
    </>
  );
}

function ClassForm({ board, sheet, draft: { edits, set }, pick, shape }: Props & { shape: Api["Shape"] }): ReactNode {
  const others = names(sheet).filter((name) => name !== shape.name);
  const [master, setMaster] = useState(others[0] ?? "");
  const depend = () =>
    set(
      dropped(
        edits,
        board,
        sheet,
        pick,
        sheet.shapes.findIndex(({ name }) => name === master),
      )[0],
    );
  return (
    <>
      <div className="fields">
        {shape.parameters.map(({ owner, name, ty, choices }) => {
          const old = edits.find((edit) => edit.kind === "change-parameter" && edit.owner === owner && edit.name === name);
          const change = (next: string) =>
            set(
              replaced(
                edits,
                (edit) => edit === old,
                next === ty ? undefined : { kind: "change-parameter", owner, name, ty: next },
              ),
            );
          const label = owner === shape.name ? `Type of ${name}` : `Type of ${name} in ${owner.split("::")[1]}`;
          return (
            <Choice
              key={owner + name}
              label={label}
              value={old && "ty" in old ? old.ty : ty}
              options={[[ty, ty || "none"], ...choices]}
              onChange={change}
            />
          );
        })}
      </div>
      {board.tested === "by-events" && others.length > 0 && (
        <div className="row bottom">
          <Choice label="New master" value={master} options={others} onChange={setMaster} />
          <button onClick={depend}>Add this dependency</button>
        </div>
      )}
      {board.tested !== "by-events" && !shape.parameters.length && (
        <p className="quiet">Nothing in this class can be changed. Try a line, or a constraint.</p>
      )}
    </>
  );
}

function ConstraintForm({ draft: { edits, set }, constraint }: Props & { constraint: Api["Constraint"] }): ReactNode {
  const [id, { name }, original] = [useId(), constraint, unindented(constraint.text).replaceAll("\r", "")];
  const old = edits.find((edit) => edit.kind === "change-constraint" && edit.name === name);
  const change = (text: string, gesture?: string) =>
    set(
      replaced(edits, (edit) => edit === old, text === original ? undefined : { kind: "change-constraint", name, text }),
      gesture,
    );
  return (
    <>
      <div className="field">
        <label htmlFor={id}>Text</label>
        <textarea
          id={id}
          className="code"
          rows={5}
          spellCheck={false}
          autoCapitalize="off"
          value={old && "text" in old ? old.text : original}
          onChange={(event) => change(event.target.value, name)}
        />
      </div>
      <div className="row">
        {constraint.is_removable && <button onClick={() => change("")}>Delete</button>}
        {old && <button onClick={() => change(original)}>Put it back</button>}
      </div>
    </>
  );
}

export function Inspector(props: Props): ReactNode {
  const { board, sheet, draft, pick } = props;
  const [link, shape, edit, constraint] = [
    sheet.links[pick.index],
    sheet.shapes[pick.index],
    draft.edits[pick.index],
    board.constraints[pick.index],
  ];
  const titled = (title: string | null | undefined, form: ReactNode) => (
    <fieldset className="inspector" id="inspector" tabIndex={-1}>
      <legend>{title}</legend>
      {form}
    </fieldset>
  );
  if (pick.kind === "link" && link) return titled(link.place, <LinkForm {...props} link={link} />);
  if (pick.kind === "edit" && edit?.kind.startsWith("add"))
    return titled("state" in edit ? `New transition from ${edit.state}` : "New dependency", <AddedForm {...props} edit={edit} />);
  if (pick.kind === "shape" && shape)
    return titled(
      shape.place,
      sheet.events.length ? <StateForm {...props} shape={shape} /> : <ClassForm {...props} shape={shape} />,
    );
  return pick.kind === "constraint" && constraint
    ? titled(constraint.name, <ConstraintForm {...props} constraint={constraint} />)
    : null;
}
