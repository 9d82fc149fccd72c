//! Writes the TypeScript types, the typed methods, and the table that converts to and from the wire form.

use heck::ToLowerCamelCase;
use serde_json::{Map, Value};

use crate::NOTICE;
use crate::model::{CHANGES, Field, Model, Operation, Shape, TAKES_DATES, TIMESTAMP, Type, is_input};

fn doc(text: &str, indent: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let lines: Vec<_> = text.lines().flat_map(|line| textwrap::wrap(line, 110 - indent.len())).collect();
    match &lines[..] {
        [line] => format!("{indent}/** {line} */\n"),
        _ => {
            let lines: String = lines.iter().map(|line| format!("{indent} * {line}\n")).collect();
            format!("{indent}/**\n{lines}{indent} */\n")
        }
    }
}

/// `prefix` goes before the names of generated types.
fn spell(of: &Type, input: bool, prefix: &str) -> String {
    let inner = |of: &Type| spell(of, input, prefix);
    match of {
        Type::Text => "string".into(),
        Type::Integer | Type::Number => "number".into(),
        Type::Boolean => "boolean".into(),
        Type::Named(name) if name == TIMESTAMP => "Date".into(),
        Type::Named(name) => format!("{prefix}{name}"),
        Type::List(item) => format!("{}{}[]", if input { "readonly " } else { "" }, inner(item)),
        Type::Map(value) => format!("Record<string, {}>", inner(value)),
        Type::Keyed(keys, value) => format!("Partial<Record<{prefix}{keys}, {}>>", inner(value)),
        Type::Union(options) => options.iter().map(inner).collect::<Vec<_>>().join(" | "),
    }
}

fn property(owner: &str, field: &Field) -> String {
    let input = is_input(owner);
    let (mark, tail) = match (field.required, field.nullable) {
        (true, true) => ("", " | null"),
        (true, false) => ("", ""),
        (false, _) if owner == CHANGES => ("?", " | null | undefined"),
        (false, _) => ("?", if input { " | undefined" } else { "" }),
    };
    let (name, of) = (field.name.to_lower_camel_case(), spell(&field.of, input, ""));
    format!("{}  {name}{mark}: {of}{tail};\n", doc(&field.doc, "  "))
}

pub fn types(model: &Model) -> String {
    let mut out = format!("// {NOTICE}\n");
    for (name, definition) in model.types.iter().filter(|(name, _)| *name != TIMESTAMP) {
        let mut about = definition.doc.clone();
        let declaration = match &definition.shape {
            Shape::Any => format!("type {name} = unknown;"),
            Shape::Alias(of) => {
                let date = if TAKES_DATES.contains(&name.as_str()) { " | Date" } else { "" };
                format!("type {name} = {}{date};", spell(of, false, ""))
            }
            Shape::Words(words) => {
                let documented = words.iter().filter(|(_, doc)| !doc.is_empty());
                about.extend(documented.map(|(word, doc)| format!("\n- `{word}`: {doc}")));
                format!("type {name} ={};", words.iter().map(|(word, _)| format!("\n  | {word:?}")).collect::<String>())
            }
            Shape::Object(fields) if fields.is_empty() => format!("type {name} = Record<string, never>;"),
            Shape::Object(fields) => {
                let mut body: String = fields.iter().map(|field| property(name, field)).collect();
                if name == "Checked" {
                    body += &doc("The value, if it is safe to act on. Otherwise it throws a `StillsoError`.", "  ");
                    body += "  require(): Values;\n";
                }
                format!("interface {name} {{\n{body}}}")
            }
        };
        out += &format!("\n{}export {declaration}\n", doc(&about, ""));
    }
    out
}

/// One overload for each number of positional arguments that may be given, then the implementation.
fn method(model: &Model, operation: &Operation) -> String {
    let Operation { name: op, args, answer, .. } = operation;
    let (first, rest) = model.arguments(operation);
    let name = op.to_lower_camel_case();
    let required = first.iter().filter(|field| field.required).count();
    let quoted = |fields: &[&Field]| fields.iter().map(|f| format!("{:?}", f.name.to_lower_camel_case())).collect();
    let mut out = String::from("\n");
    for count in (required..=first.len()).rev() {
        let given = &first[..count];
        let mut parameters: Vec<_> =
            given.iter().map(|f| format!("{}: {}", f.name.to_lower_camel_case(), spell(&f.of, true, "T."))).collect();
        if count < first.len() || !rest.is_empty() || operation.requires_model.is_some() {
            let taken: Vec<_> = quoted(given);
            let of = if count == 0 { format!("T.{args}") } else { format!("Omit<T.{args}, {}>", taken.join(" | ")) };
            let of = match operation.requires_model.map(|_| "MaybeModel") {
                Some(with_model) if count == first.len() && rest.is_empty() => with_model.to_owned(),
                Some(with_model) => format!("{of} & {with_model}"),
                None => of,
            };
            let must = rest.iter().any(|f| f.required);
            parameters.push(format!("options{}: {of}", if must { "" } else { "?" }));
        }
        out += &format!("{}  {name}({}): Promise<T.{answer}>;\n", doc(&operation.doc, "  "), parameters.join(", "));
    }
    let names: Vec<_> = quoted(&first);
    out += &format!("  async {name}(...given: unknown[]): Promise<unknown> {{\n");
    let invoke = if operation.requires_model.is_some() { "invokeWithModel" } else { "invoke" };
    out + &format!("    return this.{invoke}({op:?}, gather([{}], {required}, given));\n  }}\n", names.join(", "))
}

pub fn operations(model: &Model) -> String {
    let methods: String = model.methods().map(|operation| method(model, operation)).collect();
    format!(
        "// {NOTICE}

import {{ gather }} from \"../convert.ts\";
import type {{ Model }} from \"../host/effects.ts\";
import type * as T from \"./types.ts\";

type MaybeModel = {{ model?: Model | undefined }};

/** The typed methods of a handle. */
export abstract class Operations {{
  /** Runs an operation on typed arguments, and returns its typed result. */
  protected abstract invoke(op: string, args: object): Promise<unknown>;
  /** Likewise, where `args` may also hold a `model`. */
  protected abstract invokeWithModel(op: string, args: object): Promise<unknown>;
{methods}}}
"
    )
}

/// The named type inside a field that conversion must enter: an object's or a timestamp's.
fn converted<'a>(model: &Model, of: &'a Type) -> Option<&'a str> {
    match of {
        Type::List(item) => converted(model, item),
        Type::Named(name) if name == TIMESTAMP || matches!(model.types[name].shape, Shape::Object(_)) => Some(name),
        _ => None,
    }
}

pub fn shapes(model: &Model) -> String {
    let mut shapes = String::new();
    for name in model.types.keys() {
        let inside = |field: &Field| Some(format!("{}: {:?}", field.name, converted(model, &field.of)?));
        let fields: Vec<_> = model.fields(name).iter().filter_map(inside).collect();
        if !fields.is_empty() {
            shapes += &format!("  {name}: {{ {} }},\n", fields.join(", "));
        }
    }
    let row = |row: &Operation| format!("  {}: [{:?}, {:?}],\n", row.name, row.args, row.answer);
    let signatures: String = model.operations.iter().map(row).collect();
    format!(
        "// {NOTICE}

/** For each type, the wire fields that hold an object or a timestamp of ours, or a list of them. */
export const shapes: Record<string, Record<string, string>> = {{
{shapes}}};

/** For each operation, the types of its arguments and of its answer. */
export const signatures: Record<string, [args: string, answer: string]> = {{
{signatures}}};
"
    )
}

pub fn schemas(tools: &Map<String, Value>) -> String {
    let rows: String = tools.iter().map(|(name, tool)| format!("  {name}: {tool},\n")).collect();
    format!(
        "// {NOTICE}

/** The JSON Schema of an object in the wire form. It refers to no other schema. */
export interface ObjectSchema {{
  type: \"object\";
  properties: Record<string, Record<string, unknown>>;
  required?: string[];
  [keyword: string]: unknown;
}}

export interface OperationSchema {{
  description: string;
  writes: boolean;
  /** Who may call it. */
  permit: string;
  /** The arguments that the typed methods take by position. */
  positional: string[];
  input: ObjectSchema;
  output: ObjectSchema;
}}

export const operations: Record<string, OperationSchema> = {{
{rows}}};
"
    )
}

pub fn tools(sets: &[(&str, Vec<Value>)]) -> String {
    let mut rows = String::new();
    for (name, tools) in sets {
        let tools: String = tools.iter().map(|tool| format!("    {tool},\n")).collect();
        rows += &format!("  {name}: [\n{tools}  ],\n");
    }
    format!(
        "// {NOTICE}

import type {{ ObjectSchema }} from \"./schemas.ts\";

type Tool = {{ name: string; description: string; writes: boolean; parameters: ObjectSchema }};

/** The tools that a model is given. */
export const toolSets: Record<\"full\" | \"coding\", Tool[]> = {{
{rows}}};
"
    )
}
