//! The five tools of the `coding` preset. `core/engine/src/tools/coding.rs` runs them.
//!
//! Every word here is sent with each request to the model, and a test holds them all under 900 tokens.

use serde_json::{Value, json};

fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    json!({
        "name": name,
        "description": description,
        "writes": name != "recall",
        "parameters": {"type": "object", "properties": properties, "required": required},
    })
}

pub fn build() -> Vec<Value> {
    let id = text("The id in brackets.");
    vec![
        tool(
            "recall",
            "Search your memory of this project: notes, the user's rules and earlier sessions. Use it before working \
             out something that may be known already. With no query it gives the open tasks and where the last \
             session ended. Check a note marked stale or out of date, then update or forget it.",
            json!({"query": text("A few words on what you need.")}),
            &[],
        ),
        tool(
            "remember",
            "Save one thing for later sessions: a decision, a command, a trap, or how the user wants you to work. If \
             a file shows it, give source and quote, and you will be told when that code changes. Never save \
             credentials. To change what is saved already, use update.",
            json!({
                "text": text("A sentence that makes sense on its own."),
                "kind": {
                    "type": "string",
                    "enum": ["note", "rule"],
                    "description": "note (the default): how things are. rule: how the user told you to act from now \
                                    on; they are asked to confirm it.",
                },
                "source": text("file:PATH, from the project's root."),
                "quote": text("A line or less, copied exactly from that file, that would change if the note became \
                               untrue."),
                "everywhere": {"type": "boolean", "description": "The rule is for all of the user's projects."},
            }),
            &["text"],
        ),
        tool(
            "update",
            "Replace a note or rule that has changed. With only the id, say that you checked it and it is still true.",
            json!({
                "id": id,
                "text": text("What is true now, in full."),
                "source": text("file:PATH, if it has moved."),
                "quote": text("The file's exact words now."),
            }),
            &["id"],
        ),
        tool(
            "forget",
            "Drop a note, rule or earlier message that is wrong, obsolete, or that the user wants forgotten. Find its \
             id with recall. Unless it is your own, the user is asked first.",
            json!({"id": id}),
            &["id"],
        ),
        tool(
            "task",
            "Keep work for a later session. Open a task with text; close one with id and done. With no arguments, \
             list the open tasks.",
            json!({"text": text("What is left to do."), "id": id, "done": {"type": "boolean"}}),
            &[],
        ),
    ]
}
