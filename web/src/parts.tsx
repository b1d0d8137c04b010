// Small parts that every page uses.

import {
  type FormEvent,
  type InputHTMLAttributes,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

import { type Loaded, useAction } from "./hooks";
import type { Refusal } from "./server";
import { clock, sentence } from "./words";

const ICONS = {
  bug: "M8 9a4 4 0 0 1 8 0v6a4 4 0 0 1-8 0zM12 11v8M8 11 4 9M16 11l4-2M8 14H3M16 14h5M8.5 17 5 20M15.5 17l3.5 3M10 5.5 8.5 3M14 5.5 15.5 3",
  shield: "M12 3l8 3v5c0 5-3.4 8.5-8 10-4.6-1.5-8-5-8-10V6zM8.5 12l2.5 2.5 4.5-5",
  both: "M4 8h15l-4-4M20 16H5l4 4",
  tick: "M5 13l4.5 4.5L19 7",
  cross: "M6 6l12 12M18 6 6 18",
};

export function Icon({ name }: { name: keyof typeof ICONS }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export const ROLE_ICONS = { attacker: "bug", defender: "shield", both: "both" } as const;

/** The server puts names between backticks. */
export function Words({ text }: { text: string }): ReactNode {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Faults({
  refusal,
  areWarnings,
}: {
  refusal: Pick<Refusal, "faults"> | undefined;
  areWarnings?: boolean;
}): ReactNode {
  if (!refusal?.faults.length) return null;
  return (
    <div className={areWarnings ? "notice" : "notice bad"} role="alert">
      {refusal.faults.map(({ message, hint, place }, index) => (
        <div key={index}>
          <p>
            <strong>
              <Words text={/^[\w-]+\.\w/.test(message) ? message : sentence(message)} />
            </strong>{" "}
            {hint && <Words text={sentence(hint)} />}
          </p>
          {place && (
            <pre className="excerpt">
              {place.file.includes(".") && <small>{`${place.file}, line ${place.line}\n`}</small>}
              {place.parts[0]}
              <mark>{place.parts[1] || " "}</mark>
              {place.parts[2]}
            </pre>
          )}
        </div>
      ))}
    </div>
  );
}

export function Pending({ loaded }: { loaded: Loaded<unknown> }): ReactNode {
  return (
    <div className="page narrow">
      <h1 className={loaded.refusal ? "" : "unseen"}>{loaded.refusal ? "This page cannot be shown" : "Loading"}</h1>
      <Faults refusal={loaded.refusal} />
      {loaded.refusal && <a href="#/">Go to the first page</a>}
    </div>
  );
}

export function Field({
  label,
  note,
  ...input
}: { label: string; note?: string } & InputHTMLAttributes<HTMLInputElement>): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} aria-describedby={note && `${id}-note`} {...input} />
      {note && <small id={`${id}-note`}>{note}</small>}
    </div>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  /** A value, or a value and what to show for it. */
  options: readonly (T | readonly [T, string])[];
  onChange: (value: T) => void;
}

export function Choice<T extends string>({ label, value, options, onChange }: ChoiceProps<T>): ReactNode {
  const id = useId();
  const pairs = options.map((option) => (typeof option === "string" ? ([option, option] as const) : option));
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.target.value as T)}>
        {pairs.map(([own, text]) => (
          <option key={own} value={own}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Switch<T extends string>({ label, value, options, onChange }: ChoiceProps<T>): ReactNode {
  return (
    <div className="switch" role="group" aria-label={label}>
      {options.map((option) => {
        const [own, text] = typeof option === "string" ? [option, option] : option;
        return (
          <button key={own} type="button" aria-pressed={own === value} onClick={() => onChange(own)}>
            {text}
          </button>
        );
      })}
    </div>
  );
}

interface FormProps {
  button: string;
  /** `typed` gives a field's text by its name. */
  onSubmit: (typed: (name: string) => string, data: FormData) => Promise<unknown>;
  children: ReactNode;
}

export function Form({ button, onSubmit, children }: FormProps): ReactNode {
  const action = useAction();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const [form, data] = [event.currentTarget, new FormData(event.currentTarget)];
    action.run(async () => {
      try {
        await onSubmit((name) => String(data.get(name) ?? ""), data);
      } finally {
        // A browser will not send a chosen file again once it has been corrected.
        form.querySelectorAll<HTMLInputElement>("[type=file]").forEach((input) => (input.value = ""));
      }
    });
  };
  return (
    <form className="stack" onSubmit={submit}>
      {children}
      <Faults refusal={action.refusal} />
      <div>
        <button className="primary" aria-busy={action.isBusy}>
          {button}
        </button>
      </div>
    </form>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  // Before its contents measure themselves.
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <div className="row heading">
        <h2>{title}</h2>
        <button onClick={() => dialog.current?.close()}>Close</button>
      </div>
      {children}
    </dialog>
  );
}

/** `skew` is how far the server's clock is ahead of this one. */
export function Countdown({ until, skew }: { until: number; skew: number }): ReactNode {
  const [now, setNow] = useState(() => Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const left = until - now - skew;
  return (
    <span className={left < 20_000 ? "countdown urgent" : "countdown"} role="timer">
      {clock(left)}
    </span>
  );
}

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <div className="row heading">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}
