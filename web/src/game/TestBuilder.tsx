// Builds a test by clicks or by typing. The text is the test, and the buttons only add to it.

import { type FormEvent, type ReactNode, useId, useState } from "react";

import { Choice, Field } from "../parts";
import type { Api } from "../server";
import { freshName, type Made, objectsIn, withOutcome, withoutLastStep, withStep, written } from "./steps";

/** With more groups than this, one is shown at a time. */
const MOST_GROUPS = 3;

function reveal(form: HTMLFormElement | null): void {
  form?.scrollIntoView({ block: "nearest" });
}

function Blanks({ form, made, onDone }: { form: Api["Form"]; made: Made[]; onDone: (text?: string) => void }): ReactNode {
  const fitting = (classes: string[]) => [...new Set(made.filter((own) => classes.includes(own.class)).map(({ name }) => name))];
  const [values, setValues] = useState(() =>
    form.parts.map((part) => {
      if (part.kind === "object") return fitting(part.classes).at(-1) ?? "";
      return part.kind === "new-name" ? freshName(part.stem, made) : part.kind === "value" ? (part.suggestions[0] ?? "") : "";
    }),
  );
  const lacking = form.parts.find((part, index) => part.kind === "object" && !part.is_optional && !values[index]);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onDone(written(form.parts, values));
  };
  return (
    <form
      ref={reveal}
      className="inspector"
      aria-label={form.label}
      onSubmit={submit}
      onKeyDown={(event) => event.key === "Escape" && onDone()}
    >
      <div className="fields">
        {form.parts.map((part, index) => {
          const [value, set] = [values[index] ?? "", (next: string) => setValues(values.with(index, next))];
          if (part.kind === "text") return null;
          if (part.kind === "object")
            return (
              <Choice
                key={index}
                label={part.label}
                value={value}
                options={[...fitting(part.classes), ["", "none"]]}
                onChange={set}
              />
            );
          if (part.kind === "new-name")
            return (
              <Field
                key={index}
                label="Call it"
                value={value}
                required
                autoCapitalize="off"
                onChange={(event) => set(event.target.value)}
              />
            );
          return (
            <div key={index}>
              <Field
                label={part.label}
                value={value}
                required
                autoCapitalize="off"
                onChange={(event) => set(event.target.value)}
              />
              <div className="chips suggestions">
                {part.suggestions.length > 1 &&
                  part.suggestions.map((own) => (
                    <button key={own} type="button" aria-pressed={own === value} onClick={() => set(own)}>
                      {own}
                    </button>
                  ))}
              </div>
            </div>
          );
        })}
      </div>
      {lacking?.kind === "object" ? (
        <p className="quiet">This needs an object for “{lacking.label}”. Make one first.</p>
      ) : (
        <code>{written(form.parts, values)}</code>
      )}
      <div className="row">
        <button className="primary" disabled={lacking !== undefined} autoFocus>
          Add
        </button>
        <button type="button" onClick={() => onDone()}>
          Cancel
        </button>
      </div>
    </form>
  );
}

function Palette({
  title,
  forms,
  made,
  isDisabled,
  onAdd,
}: {
  title: string;
  forms: Api["Form"][];
  made: Made[];
  isDisabled?: boolean;
  onAdd: (text: string) => void;
}): ReactNode {
  const groups = [...new Set(forms.map(({ group }) => group))];
  const [group, setGroup] = useState(groups[0] ?? "");
  const [open, setOpen] = useState<{ form: Api["Form"]; button: HTMLElement }>();
  const isCrowded = groups.length > MOST_GROUPS;
  const press = (form: Api["Form"], button: HTMLElement) =>
    form.parts.every(({ kind }) => kind === "text") ? onAdd(written(form.parts, [])) : setOpen({ form, button });
  const finish = (text?: string) => {
    if (text) onAdd(text);
    open?.button.focus();
    setOpen(undefined);
  };
  return (
    <div className="palette" role="group" aria-label={title}>
      <h3>{title}</h3>
      {isCrowded && (
        <div className="tabs">
          {groups.map((own) => (
            <button key={own} aria-pressed={own === group} onClick={() => setGroup(own)}>
              {own}
            </button>
          ))}
        </div>
      )}
      {(isCrowded ? [group] : groups).map((own) => (
        <div key={own} className="chips">
          {groups.length > 1 && !isCrowded && <small>{own}</small>}
          {forms
            .filter((form) => form.group === own)
            .map((form, index) => (
              <button key={index} disabled={isDisabled} onClick={(event) => press(form, event.currentTarget)}>
                {form.label}
              </button>
            ))}
        </div>
      ))}
      {open && <Blanks key={forms.indexOf(open.form)} form={open.form} made={made} onDone={finish} />}
    </div>
  );
}

export function TestBuilder({
  board,
  text,
  onChange,
  onSubmit,
  children,
}: {
  board: Api["Board"];
  text: string;
  onChange: (text: string) => void;
  onSubmit: () => void;
  /** The buttons that send it. */
  children: ReactNode;
}): ReactNode {
  const [id, made] = [useId(), objectsIn(text, board.steps)];
  return (
    <>
      <Palette title="1. Add steps" forms={board.steps} made={made} onAdd={(step) => onChange(withStep(text, step))} />
      <Palette
        title="2. State the outcome"
        forms={board.outcomes}
        made={made}
        isDisabled={!text.trim()}
        onAdd={(outcome) => onChange(withOutcome(text, outcome))}
      />
      <div className="launch">
        <div className="field">
          <div className="row heading">
            <label htmlFor={id}>Your test</label>
            <div className="row">
              <button className="small" disabled={!text} onClick={() => onChange(withoutLastStep(text))}>
                Undo step
              </button>
              <button className="small" disabled={!text} onClick={() => onChange("")}>
                Clear
              </button>
            </div>
          </div>
          <textarea
            id={id}
            className="code"
            rows={Math.min(7, Math.max(2, text.split("\n").length))}
            spellCheck={false}
            autoCapitalize="off"
            placeholder="Click above, or type the steps here."
            value={text}
            onChange={(event) => onChange(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onSubmit()}
          />
        </div>
        {children}
      </div>
    </>
  );
}
