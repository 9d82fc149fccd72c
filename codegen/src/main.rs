//! Writes the generated files or, with `--check`, fails if any is out of date.

mod coding_tools;
mod model;
mod openapi;
mod python;
mod reference;
mod schema;
mod spans;
mod sql;
mod tools;
mod typescript;

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

/// The opening line of every generated file.
const NOTICE: &str = "Generated from the Rust types by `cargo run -p stillso-codegen`. Do not edit.";

fn main() -> io::Result<ExitCode> {
    let check = env::args().any(|argument| argument == "--check");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let schema = schema::build();
    let model = model::Model::read(&schema);
    let inlined = schema::for_tools(&schema);
    let mut tools = tools::build(&inlined);
    for tool in &mut tools {
        tool["parameters"] = schema::portable(&tool["parameters"]);
    }
    let tool_sets = [("full", tools), ("coding", coding_tools::build())];
    let openapi = openapi::build(&schema, &inlined);
    let files = [
        ("schema/stillso.schema.json", format!("{schema:#}\n")),
        ("js/src/generated/types.ts", typescript::types(&model)),
        ("js/src/generated/operations.ts", typescript::operations(&model)),
        ("js/src/generated/shapes.ts", typescript::shapes(&model)),
        ("js/src/generated/schemas.ts", typescript::schemas(&inlined)),
        ("js/src/generated/tools.ts", typescript::tools(&tool_sets)),
        ("python/src/stillso/_generated/__init__.py", format!("\"\"\"{NOTICE}\"\"\"\n")),
        ("python/src/stillso/_generated/types.py", python::types(&model)),
        ("python/src/stillso/_generated/operations.py", python::operations(&model)),
        ("python/src/stillso/_generated/tools.py", python::tools(&tool_sets)),
        ("schema/openapi.json", openapi::json(&openapi)),
        ("js/src/generated/openapi.ts", openapi::typescript(&openapi)),
        ("js/src/generated/spans.ts", spans::typescript(&schema)),
        ("js/src/generated/postgres.ts", sql::typescript(sql::POSTGRES)),
        ("js/src/generated/sqlite.ts", sql::typescript(sql::SQLITE)),
        ("python/src/stillso/_generated/spans.py", spans::python(&schema)),
        ("python/src/stillso/_generated/postgres.py", sql::python(sql::POSTGRES, "b")),
        ("python/src/stillso/_generated/sqlite.py", sql::python(sql::SQLITE, "")),
        ("docs/reference.md", reference::page(&model)),
    ];
    let mut code = ExitCode::SUCCESS;
    for (name, text) in files {
        let path = root.join(name);
        if fs::read_to_string(&path).is_ok_and(|old| old == text) {
            continue;
        }
        if check {
            eprintln!("{name} is out of date: run `cargo run -p stillso-codegen`");
            code = ExitCode::FAILURE;
        } else {
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&path, text)?;
        }
    }
    Ok(code)
}
