//! Writes `docs/reference.md`: the opening in `reference.md`, then every operation and every type.

use heck::ToLowerCamelCase;

use crate::NOTICE;
use crate::model::{CHANGES, Field, Model, Operation, Shape, Type, is_input};

const OPENING: &str = include_str!("reference.md");
/// Several results are this type with a few more fields.
const RECORD: &str = "MemoryRecord";

fn who(permit: &str) -> &'static str {
    match permit {
        "anyone" => "anyone",
        "authority" => "an authority",
        "authority_or_writer" => "an authority, or the writer of a record that nothing vouched depends on",
        "retractor" => {
            "an authority, the person who wrote it, or the writer of a record that nothing vouched depends on"
        }
        "approver" => "a person; an owner, if the scope has owners",
        "host" => "the host",
        "host_or_owner" => "`host` itself, or an owner",
        "host_or_person" => "the host, or a person",
        "eraser" => "the host, a person who is an authority, or the person who wrote it",
        _ => panic!("the reference has no words for the permit {permit}"),
    }
}

/// The operation that takes this type as its arguments, and under which its fields are listed.
fn taker<'a>(model: &'a Model, name: &str) -> Option<&'a Operation> {
    model.operations.iter().find(|operation| operation.args == name)
}

fn link(model: &Model, name: &str) -> String {
    format!("[{name}](#{})", taker(model, name).map_or_else(|| name.to_lowercase(), |taker| taker.name.clone()))
}

fn spell(model: &Model, of: &Type) -> String {
    match of {
        Type::Text => "text".into(),
        Type::Integer => "integer".into(),
        Type::Number => "number".into(),
        Type::Boolean => "boolean".into(),
        Type::Named(name) => link(model, name),
        Type::List(item) => format!("list of {}", spell(model, item)),
        Type::Map(value) => format!("map of text to {}", spell(model, value)),
        Type::Keyed(keys, value) => format!("map of {} to {}", link(model, keys), spell(model, value)),
        Type::Union(options) => options.iter().map(|option| spell(model, option)).collect::<Vec<_>>().join(" or "),
    }
}

fn row(cells: &[&str]) -> String {
    format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
}

fn fields<'a>(model: &Model, input: bool, fields: impl IntoIterator<Item = &'a Field>) -> String {
    let line = |field: &Field| {
        let mark = match (input, field.required, field.nullable) {
            (true, true, _) => ", required",
            (false, true, true) => ", or null",
            (false, false, _) => ", if set",
            _ => "",
        };
        row(&[&format!("`{}`", field.name), &(spell(model, &field.of) + mark), &field.doc])
    };
    let rows: String = fields.into_iter().map(line).collect();
    if rows.is_empty() { rows } else { format!("\n| field | type | meaning |\n|---|---|---|\n{rows}") }
}

fn operation(model: &Model, operation: &Operation) -> String {
    let Operation { name, doc, .. } = operation;
    let (first, rest) = model.arguments(operation);
    let mut notes = vec![format!("Who may: {}.", who(&operation.permit))];
    if operation.by_hand {
        notes.push(format!("Methods: `{name}_file` and `{name}_lines`."));
    } else if name.contains('_') {
        notes.push(format!("In TypeScript: `{}`.", name.to_lower_camel_case()));
    }
    if !first.is_empty() {
        let names: Vec<_> = first.iter().map(|field| format!("`{}`", field.name)).collect();
        notes.push(format!("By position: {}.", names.join(", ")));
    }
    notes
        .extend(operation.requires_model.map(|must| format!("{} a `model`.", if must { "Needs" } else { "May take" })));
    notes.push(format!("Returns {}.", link(model, &operation.answer)));
    format!("\n### {name}\n\n{doc}\n\n{}\n{}", notes.join(" "), fields(model, true, first.into_iter().chain(rest)))
}

fn shape(model: &Model, name: &str, shape: &Shape) -> String {
    match shape {
        // Its fields are those of `remember`, as its description says.
        _ if name == CHANGES => String::new(),
        Shape::Any => String::new(),
        Shape::Object(all) => {
            let (record, is_in) =
                (model.fields(RECORD), |field: &Field, list: &[Field]| list.iter().any(|f| f.name == field.name));
            if name == RECORD || !record.iter().all(|field| is_in(field, all)) {
                return fields(model, is_input(name), all);
            }
            let own = fields(model, false, all.iter().filter(|field| !is_in(field, record)));
            format!("\nIt has the fields of {}, and these:\n{own}", link(model, RECORD))
        }
        Shape::Alias(of) => format!("\nOn the wire: {}.\n", spell(model, of)),
        Shape::Words(words) if words.iter().all(|(_, doc)| doc.is_empty()) => {
            format!("\nOne of {}.\n", words.iter().map(|(word, _)| format!("`{word}`")).collect::<Vec<_>>().join(", "))
        }
        Shape::Words(words) => {
            let rows: String = words.iter().map(|(word, doc)| row(&[&format!("`{word}`"), doc])).collect();
            format!("\n| word | meaning |\n|---|---|\n{rows}")
        }
    }
}

pub fn page(model: &Model) -> String {
    let mut out = format!("<!-- {NOTICE} The opening is in codegen/src/reference.md. -->\n\n{OPENING}");
    let names: Vec<_> = model.operations.iter().map(|Operation { name, .. }| format!("[{name}](#{name})")).collect();
    out += &format!("\n## Operations\n\n{}\n", names.join(", "));
    out.extend(model.operations.iter().map(|each| operation(model, each)));
    out += "\n## Types\n";
    for (name, definition) in model.types.iter().filter(|(name, _)| taker(model, name).is_none()) {
        let about = if definition.doc.is_empty() { String::new() } else { format!("\n{}\n", definition.doc) };
        out += &format!("\n### {name}\n{about}{}", shape(model, name, &definition.shape));
    }
    out
}
