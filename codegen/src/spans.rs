//! Writes what OpenTelemetry's GenAI conventions call each operation, for the tracing of both packages.

use serde_json::Value;

use crate::NOTICE;

/// An operation that is not about records keeps its own name, as the conventions allow.
fn convention(name: &str, writes: bool) -> &str {
    match name {
        "remember" | "remember_many" | "batch" | "sync" | "ingest" | "import" | "set_task" => "upsert_memory",
        "decide" | "record_outcome" | "reflect" | "propose" | "draft" | "summarise" | "consolidate" => "create_memory",
        "erase" | "sweep" => "delete_memory",
        "drop_space" => "delete_memory_store",
        "get_policy" | "set_policy" | "spaces" | "verify_store" | "repair" | "resume" | "reembed" | "changes"
        | "export" | "export_csv" => name,
        _ if writes => "update_memory",
        _ => "search_memory",
    }
}

fn rows(schema: &Value, indent: &str) -> String {
    let operations = schema["operations"].as_object().into_iter().flatten();
    operations
        .map(|(name, row)| format!("{indent}{name:?}: {:?},\n", convention(name, row["writes"] == true)))
        .collect()
}

pub fn typescript(schema: &Value) -> String {
    format!("// {NOTICE}\n\nexport const spanNames: Record<string, string> = {{\n{}}};\n", rows(schema, "  "))
}

pub fn python(schema: &Value) -> String {
    format!("\"\"\"{NOTICE}\"\"\"\n\nSPAN_NAMES = {{\n{}}}\n", rows(schema, "    "))
}
