/** Fields, forms and the dialog that asks before a change. */

import type { JSX } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Scalar } from "../../src/generated/types.ts";
import { type Notice, useAction, type Work } from "../state.ts";
import type { Call, Stored } from "../wire.ts";
import { ownWords } from "../words.ts";
import { type Parent, Problem } from "./basics.tsx";
import { Icon } from "./icon.tsx";

/** A submitted form's fields by name. One that was left blank is absent. */
export type Answers = Partial<Record<string, string>>;

export function submitting(handle: (answers: Answers) => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget as HTMLFormElement)];
    const trimmed = fields.map(([name, value]) => [name, String(value).replaceAll("\r\n", "\n").trim()]);
    handle(Object.fromEntries(trimmed.filter(([, value]) => value)));
  };
}

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  type?: "text" | "number" | "date" | "lines";
  initial?: string;
  placeholder?: string;
  min?: string;
  required?: boolean;
}

export function Field({ label, hint, type = "text", initial, min, ...rest }: FieldProps): JSX.Element {
  const id = useId();
  const shared = { ...rest, id, defaultValue: initial, "aria-describedby": hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {type === "lines" ? (
        <textarea {...shared} rows={3} />
      ) : (
        <input {...shared} type={type as "text"} min={min} step="any" pattern=".*\S.*" autocomplete="off" />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Choice(props: {
  legend: string;
  name: string;
  options: Record<string, string>;
  initial?: string;
  onChoose?: (value: string) => void;
}): JSX.Element {
  const { legend, name, options, initial = Object.keys(options)[0], onChoose } = props;
  return (
    <fieldset>
      <legend>{legend}</legend>
      {Object.entries(options).map(([value, label]) => (
        <label key={value} class="option">
          <input
            type="radio"
            name={name}
            value={value}
            defaultChecked={value === initial}
            onChange={() => onChoose?.(value)}
          />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

/** What a record says: its value if it has one, else its text. */
export interface Content {
  value?: Scalar | null;
  text: string;
}

/** Edits what a record says. A value keeps its type, since to the engine 5 and "5" differ. */
export function ContentField({ label, content: { value, text } }: { label: string; content: Content }): JSX.Element {
  if (typeof value === "boolean") {
    return <Choice legend={label} name="content" options={{ true: "Yes", false: "No" }} initial={String(value)} />;
  }
  const type = typeof value === "number" ? "number" : value == null || value.includes("\n") ? "lines" : "text";
  return <Field label={label} name="content" type={type} initial={String(value ?? text)} required />;
}

/** The words that came with a value, which would otherwise go unseen when the value is corrected. */
export function WordingField({ record }: { record: Stored }): JSX.Element | null {
  const hint = "The agent reads these too. Make them match, or clear them.";
  return ownWords(record) ? (
    <Field label="In words" name="wording" type="lines" initial={record.text} hint={hint} />
  ) : null;
}

/** The changes that a `ContentField` and a `WordingField` were given. */
export function editedRecord(record: Stored, answers: Answers): { value?: Scalar; text?: string } {
  return { ...(answers.wording && { text: answers.wording }), ...editedContent(record, answers) };
}

/** The fields of `remember` that a `ContentField` was given. */
export function editedContent({ value }: Content, { content = "" }: Answers): { value: Scalar } | { text: string } {
  if (value == null) return { text: content };
  if (typeof value === "boolean") return { value: content === "true" };
  return { value: typeof value === "number" ? Number(content) : content };
}

export function Search(props: { label: string; initial?: string; onSearch: (words: string) => void }): JSX.Element {
  const { label, initial = "", onSearch } = props;
  const [words, setWords] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => onSearch(words.trim()), 120);
    return () => clearTimeout(timer);
  }, [words]);
  return (
    <div class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={words}
        onInput={(e) => setWords(e.currentTarget.value)}
      />
    </div>
  );
}

export function Filter(props: {
  label: string;
  options: string[];
  chosen: string;
  onChoose: (option: string) => void;
}): JSX.Element {
  return (
    <select
      aria-label={props.label}
      value={props.chosen || props.options[0]}
      onChange={(event) => props.onChoose(event.currentTarget.value)}
    >
      {props.options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

interface AskFirstProps extends Parent {
  /** The button that opens the dialog. */
  label: string;
  tone?: "primary" | "quiet" | "danger";
  title: string;
  /** The button that does it. */
  confirm: string;
  /** Does it, and returns what to announce. */
  act(call: Call, answers: Answers): Promise<Notice | string>;
}

/** A button that asks in a dialog before it acts. The children are the dialog's text and fields. */
export function AskFirst(props: AskFirstProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={props.tone} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {open && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Dialog({ title, confirm, tone, act, onClose, children }: AskFirstProps & { onClose(): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  const { run, busy, failure, retry } = useAction(close);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form class="stack" onSubmit={submitting((answers) => run((call) => act(call, answers)))}>
        <h2>{title}</h2>
        {children}
        <Problem failure={failure} retry={retry} />
        <div class="actions end">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class={tone === "danger" ? "primary danger" : "primary"} aria-disabled={busy} data-acts>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that acts at once. */
export function Act(props: Pick<AskFirstProps, "label" | "tone"> & { act: Work }): JSX.Element {
  const { run, busy, failure, retry } = useAction();
  return (
    <>
      <button type="button" class={props.tone} aria-disabled={busy} data-acts onClick={() => run(props.act)}>
        {props.label}
      </button>
      <Problem failure={failure} retry={retry} />
    </>
  );
}
