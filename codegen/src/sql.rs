//! Writes the statements in `codegen/sql` as constants of both packages.
//!
//! A line `-- name: NAME` starts a constant. If several statements follow it, the constant is a list.

pub const POSTGRES: &str = include_str!("../sql/postgres.sql");
pub const SQLITE: &str = include_str!("../sql/sqlite.sql");

const NOTICE: &str = "Generated from codegen/sql by `cargo run -p stillso-codegen`. Do not edit.";

/// Each name with its statements, as quoted text on one line.
fn constants(source: &str) -> Vec<(&str, Vec<String>)> {
    let mut found = Vec::new();
    for block in source.split("-- name: ").skip(1) {
        let (name, body) = block.split_once('\n').expect("statements follow a name");
        let code = body.lines().filter(|line| !line.starts_with("--"));
        let text = code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        let statements = text.split_terminator(';').map(|statement| format!("{:?}", statement.trim()));
        found.push((name.trim(), statements.collect()));
    }
    found
}

pub fn typescript(source: &str) -> String {
    let mut out = format!("// {NOTICE}\n\n");
    for (name, statements) in constants(source) {
        let lines: String = statements.iter().map(|statement| format!("  {statement},\n")).collect();
        out += &match &statements[..] {
            [only] => format!("export const {name} = {only};\n"),
            _ => format!("export const {name} = [\n{lines}] as const;\n"),
        };
    }
    out
}

/// `prefix` goes before each literal: `b` for a driver that takes bytes.
pub fn python(source: &str, prefix: &str) -> String {
    let mut out = format!("\"\"\"{NOTICE}\"\"\"\n\n");
    for (name, statements) in constants(source) {
        let lines: String = statements.iter().map(|statement| format!("    {prefix}{statement},\n")).collect();
        out += &match &statements[..] {
            [only] => format!("{name} = {prefix}{only}\n"),
            _ => format!("{name} = (\n{lines})\n"),
        };
    }
    out
}
