//! Writes the Python types and the typed methods, blocking and asynchronous.

use serde_json::Value;

use crate::NOTICE;
use crate::model::{CHANGES, Definition, Field, Model, Operation, Shape, TAKES_DATES, TIMESTAMP, Type, is_input};

fn docstring(text: &str, indent: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let wrap = |line: &str| {
        let hanging = if line.starts_with(' ') { "        " } else { "" };
        textwrap::fill(line, textwrap::Options::new(112 - indent.len()).subsequent_indent(hanging))
    };
    let text = text.lines().map(wrap).collect::<Vec<_>>().join("\n");
    let close = if text.contains('\n') || text.ends_with('"') { "\n" } else { "" };
    textwrap::indent(&format!("\"\"\"{text}{close}\"\"\"\n"), indent)
}

/// `prefix` goes before the names of generated types.
fn spell(of: &Type, input: bool, prefix: &str) -> String {
    let inner = |of: &Type| spell(of, input, prefix);
    let (list, map) = if input { ("Sequence", "Mapping") } else { ("list", "dict") };
    match of {
        Type::Text => "str".into(),
        Type::Integer => "int".into(),
        Type::Number => "float".into(),
        Type::Boolean => "bool".into(),
        Type::Named(name) if name == TIMESTAMP => "datetime".into(),
        Type::Named(name) => format!("{prefix}{name}"),
        Type::List(item) => format!("{list}[{}]", inner(item)),
        Type::Map(value) => format!("{map}[str, {}]", inner(value)),
        Type::Keyed(keys, value) => format!("{map}[{prefix}{keys}, {}]", inner(value)),
        Type::Union(options) => options.iter().map(inner).collect::<Vec<_>>().join(" | "),
    }
}

fn alias(name: &str, definition: &Definition) -> Option<String> {
    let mut about = definition.doc.clone();
    let value = match &definition.shape {
        Shape::Object(_) => return None,
        Shape::Any => "Any".into(),
        Shape::Alias(of) if TAKES_DATES.contains(&name) => format!("{} | date", spell(of, false, "")),
        Shape::Alias(Type::Union(options)) if options.contains(&Type::Number) => {
            spell(&Type::Union([&options[..], &[Type::Integer]].concat()), false, "")
        }
        Shape::Alias(of) => spell(of, true, ""),
        Shape::Words(words) => {
            let documented: String =
                words.iter().filter(|(_, doc)| !doc.is_empty()).map(|(word, doc)| format!("\n{word}: {doc}")).collect();
            about += &if documented.is_empty() { documented } else { format!("\n{documented}") };
            format!("Literal[\n{}]", words.iter().map(|(word, _)| format!("    {word:?},\n")).collect::<String>())
        }
    };
    Some(format!("\n{name}: TypeAlias = {value}\n{}", docstring(&about, "")))
}

fn class(header: &str, doc: &str, body: String) -> String {
    let body = docstring(doc, "    ") + if doc.is_empty() || body.is_empty() { "" } else { "\n" } + &body;
    format!("\n\n{header}:\n{}", if body.is_empty() { "    pass\n" } else { &body })
}

/// Required keys go in a base class, since Python 3.10 has no `Required`.
fn typed_dict(name: &str, doc: &str, fields: &[Field]) -> String {
    let lines = |required: bool| -> String {
        let line = |field: &Field| {
            let none = if name == CHANGES || field.nullable { " | None" } else { "" };
            format!("    {}: {}{none}\n{}", field.name, spell(&field.of, true, ""), docstring(&field.doc, "    "))
        };
        fields.iter().filter(|field| field.required == required).map(line).collect()
    };
    match (lines(true), lines(false)) {
        (required, optional) if optional.is_empty() => class(&format!("class {name}(TypedDict)"), doc, required),
        (required, optional) if required.is_empty() => {
            class(&format!("class {name}(TypedDict, total=False)"), doc, optional)
        }
        (required, optional) => {
            class(&format!("class _{name}(TypedDict)"), "", required)
                + &class(&format!("class {name}(_{name}, total=False)"), doc, optional)
        }
    }
}

fn dataclass(name: &str, doc: &str, fields: &[Field]) -> String {
    let line = |field: &Field| {
        let tail = match (field.required, field.nullable) {
            // A list has a default, so that a program which makes a result outlasts the adding of one.
            (true, false) if matches!(field.of, Type::List(_)) => " = field(default_factory=list)",
            (true, false) => "",
            (true, true) => " | None",
            (false, _) => " | None = None",
        };
        format!("    {}: {}{tail}\n{}", field.name, spell(&field.of, false, ""), docstring(&field.doc, "    "))
    };
    let base = match name {
        "Bundle" => "Printable",
        "Checked" => "Requirable",
        _ => "Result",
    };
    let header = format!("@dataclass(frozen=True, repr=False, kw_only=True)\nclass {name}({base})");
    class(&header, doc, fields.iter().map(line).collect())
}

pub fn types(model: &Model) -> String {
    let types = || model.types.iter().filter(|(name, _)| *name != TIMESTAMP);
    let names: String = types().map(|(name, _)| format!("    {name:?},\n")).collect();
    let aliases: String = types().filter_map(|(name, definition)| alias(name, definition)).collect();
    let classes: String = types()
        .filter_map(|(name, Definition { doc, shape })| match shape {
            Shape::Object(fields) if is_input(name) => Some(typed_dict(name, doc, fields)),
            Shape::Object(fields) => Some(dataclass(name, doc, fields)),
            _ => None,
        })
        .collect();
    format!(
        "\"\"\"{NOTICE}\"\"\"

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, TypeAlias, TypedDict

from stillso._result import Printable, Requirable, Result

__all__ = [
{names}]
{aliases}{classes}"
    )
}

fn method(model: &Model, operation: &Operation, asynchronous: bool) -> String {
    let Operation { name, answer, .. } = operation;
    let (first, rest) = model.arguments(operation);
    let all = || first.iter().chain(&rest);
    let parameter = |field: &&Field| {
        let tail = if field.required { "" } else { " | None = None" };
        format!("        {}: {}{tail},\n", field.name, spell(&field.of, true, "t."))
    };
    let star = if rest.is_empty() && operation.requires_model.is_none() { "" } else { "        *,\n" };
    // A model that is needed may have been given to `open`.
    let takes_model = if operation.requires_model.is_some() { "        model: Model | None = None,\n" } else { "" };
    let parameters =
        first.iter().map(parameter).chain([star.into(), takes_model.into()]).chain(rest.iter().map(parameter));
    let parameters: String = parameters.collect();
    let described: String =
        all().filter(|f| !f.doc.is_empty()).map(|f| format!("\n    {}: {}", f.name, f.doc)).collect();
    let heading = if described.is_empty() { "" } else { "\n\nArgs:" };
    let doc = docstring(&format!("{}{heading}{described}", operation.doc), "        ");
    let given: String = all().map(|field| format!("            {0}={0},\n", field.name)).collect();
    let (def, wait) = if asynchronous { ("async def", "await ") } else { ("def", "") };
    let reply = match operation.requires_model {
        Some(_) => format!("{wait}self._run({name:?}, args, model=model)"),
        None => format!("{wait}self.call({name:?}, args)"),
    };
    let reply = if name == "batch" { format!("with_typed_results({reply}, calls, _ANSWERS)") } else { reply };
    format!(
        "
    {def} {name}(
        self,
{parameters}        **unknown: NoReturn,
    ) -> t.{answer}:
{doc}        args = given(
            unknown,
{given}        )
        return from_wire(t.{answer}, {reply})
"
    )
}

pub fn operations(model: &Model) -> String {
    let class = |name: &str, def: &str| {
        let methods: String = model.methods().map(|operation| method(model, operation, def != "def")).collect();
        format!(
            "

class {name}(ABC):
    \"\"\"The typed methods of a handle.\"\"\"

    @abstractmethod
    {def} call(self, op: str, args: Mapping[str, Any] | None = None) -> dict[str, Any]:
        \"\"\"Runs an operation, taking and returning the wire form.\"\"\"

    @abstractmethod
    {def} _run(self, op: str, args: Mapping[str, Any] | None, *, model: Model | None = None) -> dict[str, Any]:
        \"\"\"Runs an operation that asks the caller's model.\"\"\"
{methods}"
        )
    };
    let answers: String = model.methods().map(|row| format!("    {:?}: t.{},\n", row.name, row.answer)).collect();
    format!(
        "\"\"\"{NOTICE}

Each method takes `**unknown` so that a misspelt keyword reaches the core, which suggests the right one. Type checkers
still refuse it.
\"\"\"

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from stillso._call import Model
from stillso._convert import from_wire, given, with_typed_results
from stillso._generated import types as t

_ANSWERS: dict[str, type] = {{
{answers}}}
{}{}",
        class("Operations", "def"),
        class("AsyncOperations", "async def")
    )
}

pub fn tools(sets: &[(&str, Vec<Value>)]) -> String {
    let lines = |tools: &[Value]| tools.iter().map(Value::to_string).collect::<Vec<_>>().join(",\n");
    let rows: Vec<_> = sets.iter().map(|(name, tools)| format!("\"{name}\": [\n{}\n]", lines(tools))).collect();
    format!(
        "\"\"\"{NOTICE}\"\"\"

import json
from typing import Any

TOOL_SETS: dict[str, list[dict[str, Any]]] = json.loads(r\"\"\"{{
{}
}}\"\"\")
\"\"\"For each tool that a model is given: `name`, `description`, `writes`, and the JSON Schema `parameters`.\"\"\"
",
        rows.join(",\n")
    )
}
