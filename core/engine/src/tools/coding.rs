//! The five tools of a coding agent: `recall`, `remember`, `update`, `forget` and `task`.
//!
//! Each answers in a sentence or two. What needs a person is stored as a proposal, and the answer carries its `id`, so
//! that an MCP server can ask the user.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use stillso_rules::ops::{name, quote};
use stillso_text::search::terms_of;
use stillso_types::api::{
    self, Diff, Inspection, Kind, List, OPERATIONS, Reason, Record, Remembered, Standing, WriteEffect,
};
use stillso_types::error::{Code, Error, Result};
use stillso_types::handle::Handle;
use stillso_types::names::{DEFAULT_SCOPE, within};

use super::briefing::{Briefer, TOOL, ends};
use super::{Setting, backticked, run};
use crate::host::Session;
use crate::ingest::messages::cut;
use crate::ingest::steps::{answer, list};

pub(super) const NAMES: [&str; 5] = ["recall", "remember", "update", "forget", "task"];
const FILE: &str = "file:";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecallArgs {
    query: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RememberArgs {
    text: String,
    kind: Option<NoteKind>,
    source: Option<String>,
    quote: Option<String>,
    everywhere: Option<bool>,
}

/// A bundle's lines name the kinds of records, so a model may well use those words too.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NoteKind {
    #[serde(alias = "fact")]
    Note,
    #[serde(alias = "instruction", alias = "preference", alias = "constraint")]
    Rule,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UpdateArgs {
    id: String,
    text: Option<String>,
    source: Option<String>,
    quote: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ForgetArgs {
    id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskArgs {
    id: Option<String>,
    text: Option<String>,
    done: Option<bool>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize)]
struct Reply {
    message: String,
    /// What else to do, whatever a person says of the proposal.
    advice: Option<String>,
    /// The proposal that awaits a person.
    id: Option<String>,
    diff: Option<Diff>,
}

fn said(message: impl Into<String>) -> Result<Reply> {
    Ok(Reply { message: message.into(), ..Reply::default() })
}

struct Tools<'a> {
    /// The caller, who may also hold a scope above the project's: that of the rules for every project.
    whole: &'a Session,
    /// The caller without such a scope, so that no other project's notes are read.
    project: Session,
    setting: Setting,
}

pub(super) async fn call(session: &Session, tool: &str, args: Map<String, Value>, setting: Setting) -> Result<String> {
    let home = session.handle.scope(None)?;
    let mut scopes = session.handle.scopes.clone().unwrap_or_else(|| vec![DEFAULT_SCOPE.to_owned()]);
    scopes.retain(|scope| scope == home || !within(home, scope));
    let project = session.acting_as(Handle { scopes: Some(scopes), ..session.handle.clone() });
    let (tools, args) = (Tools { whole: session, project, setting }, Value::Object(args));
    let reply = match tool {
        "recall" => tools.recall(api::parse(&args)?).await,
        "remember" => tools.remember(api::parse(&args)?).await,
        "update" => tools.update(api::parse(&args)?).await,
        "forget" => tools.forget(api::parse(&args)?).await,
        _ => tools.task(api::parse(&args)?).await,
    };
    Ok(serde_json::to_string(&reply.map_err(reworded)?).unwrap_or_default())
}

/// Advice that names an operation which is no tool is of no use to the model.
fn reworded(error: Error) -> Error {
    let is_no_tool = |word: &str| !NAMES.contains(&word) && OPERATIONS.iter().any(|row| row.name == word);
    match error.code {
        Code::NotFound => error.help("use an id that `recall` shows in brackets"),
        _ if error.help.as_deref().is_some_and(|help| backticked(help).any(is_no_tool)) => {
            error.help("tell the user, since no tool can do this")
        }
        _ => error,
    }
}

fn bare(id: &str) -> &str {
    id.trim().trim_start_matches('[').trim_end_matches(']')
}

impl Tools<'_> {
    fn briefer(&self) -> Briefer<'_> {
        Briefer { session: &self.project, setting: self.setting.clone(), thread: None, room: TOOL }
    }

    async fn inspect(&self, id: &str) -> Result<Inspection> {
        answer!(Inspection, run(&self.project, "inspect", &json!({"id": bare(id)})).await?)
    }

    async fn recall(&self, RecallArgs { query }: RecallArgs) -> Result<Reply> {
        let text = self.briefer().text(query.as_deref(), true).await?;
        if text.ends_with("</evidence>") {
            return said(text);
        }
        let nothing = match query {
            Some(_) => "No note matches. Try other words, or no query for the latest notes.",
            None => "There are no notes, open tasks or earlier sessions yet.",
        };
        said(format!("{text}\n{nothing}").trim_start())
    }

    async fn remember(&self, args: RememberArgs) -> Result<Reply> {
        let is_rule = matches!(args.kind, Some(NoteKind::Rule));
        let home = self.project.handle.scope(None)?;
        let mut scope = home;
        if args.everywhere == Some(true) {
            if !is_rule {
                return Err(Error::invalid("everywhere", "only a rule can hold in every project")
                    .help("set `kind` to rule, or leave `everywhere` out"));
            }
            let above = self.whole.handle.scopes.iter().flatten().filter(|scope| within(home, scope));
            scope = above.min_by_key(|scope| scope.len()).map_or(home, String::as_str);
        }
        let source = self.cited_source(args.source, args.quote.is_some()).await;
        if let Some(id) = self.own_twin(&args.text, source.as_deref(), args.quote.as_deref()).await?
            && !is_rule
        {
            run(&self.project, "confirm", &json!({"id": id})).await?;
            return said(format!("You had saved this already, as [{}].", name(&id)));
        }
        let kind = if is_rule { Kind::Instruction } else { Kind::Fact };
        self.save(json!({"text": args.text, "kind": kind, "scope": scope, "source": source, "quote": args.quote})).await
    }

    /// A standing note of the agent's own that says and cites the same.
    async fn own_twin(&self, text: &str, source: Option<&str>, words: Option<&str>) -> Result<Option<String>> {
        let filter = List {
            kind: Some(Kind::Fact),
            writer: Some(self.project.handle.actor.clone()),
            contains: Some(cut(text, 200).0.to_owned()),
            newest_first: Some(true),
            ..List::default()
        };
        let twin = list(&self.project, filter).await?.records.into_iter().find(|listed| {
            let record = &listed.record;
            (record.text.trim(), record.source.as_deref(), record.quote.as_deref()) == (text.trim(), source, words)
                && listed.reasons.is_empty()
                && listed.standing == Standing::Reported
        });
        Ok(twin.map(|listed| listed.record.id))
    }

    /// A model may leave out `file:`, add a line's number, or give a full path, which no other checkout has.
    async fn cited_source(&self, source: Option<String>, is_quoted: bool) -> Option<String> {
        let source = source?;
        let path = source.trim();
        let path = path.strip_prefix("file://").or(path.strip_prefix(FILE)).unwrap_or(path).trim().replace('\\', "/");
        let is_lines = |end: &str| end.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'L'));
        let path =
            path.rsplit_once([':', '#']).filter(|(_, end)| is_lines(end)).map_or(path.as_str(), |(path, _)| path);
        let path = path.trim_start_matches("./");
        let read = async |path: &str| self.project.read_source(&format!("{FILE}{path}")).await?.ok()?;
        let Some(bytes) = read(path).await else {
            let looks_like_path = is_quoted && path.contains(['/', '.']) && !source.contains([':', ' ']);
            return Some(if looks_like_path { format!("{FILE}{path}") } else { source });
        };
        if path.starts_with('/') || path.get(1..3) == Some(":/") {
            for (slash, _) in path.match_indices('/') {
                let rest = path.get(slash + 1..).unwrap_or_default();
                if read(rest).await.as_ref() == Some(&bytes) {
                    return Some(format!("{FILE}{rest}"));
                }
            }
        }
        Some(format!("{FILE}{path}"))
    }

    /// A note counts at once, as the agent's own report. A rule, or a change to what a person said, awaits a person.
    async fn save(&self, mut record: Value) -> Result<Reply> {
        record.as_object_mut().into_iter().for_each(|fields| _ = fields.insert("origin".into(), "observed".into()));
        let saved = answer!(Remembered, run(self.whole, "remember", &record).await?)?;
        if saved.effect == WriteEffect::Supported && self.inspect(&saved.id).await?.standing == Standing::Proposed {
            return said("That is in force already.");
        }
        let (id, advice) = (name(&saved.id), self.what_it_may_change(&saved).await?);
        if saved.effect == WriteEffect::Proposed {
            let message = format!("Stored as [{id}], but it has no effect until the user approves it.");
            return Ok(Reply { message, advice, id: Some(saved.id), diff: None });
        }
        let stored = self.inspect(&saved.id).await?;
        let check = match (stored.citation, stored.record.source.is_some_and(|source| source.starts_with(FILE))) {
            (Some(_), _) => " It will be checked against its source on each recall.",
            (None, true) if stored.record.quote.is_none() => " With no `quote`, a change to that file goes unnoticed.",
            _ => "",
        };
        Ok(Reply { message: format!("Saved as [{id}].{check}"), advice, ..Reply::default() })
    }

    /// The user's turn that asked for a note is always near it, so only notes and rules are offered.
    async fn what_it_may_change(&self, saved: &Remembered) -> Result<Option<String>> {
        let mut lines = Vec::new();
        for earlier in saved.may_change.iter().filter(|earlier| !saved.related.contains(&earlier.id)) {
            if self.inspect(&earlier.id).await.is_ok_and(|found| found.record.kind.is_claim()) {
                lines.push(format!("[{}] {}", name(&earlier.id), quote(&ends(&earlier.text, 150))));
            }
        }
        let advice = "Call `forget` on each that it makes untrue. If they all still hold, do nothing.";
        Ok((!lines.is_empty()).then(|| format!("It may change these:\n{}\n{advice}", lines.join("\n"))))
    }

    async fn update(&self, args: UpdateArgs) -> Result<Reply> {
        let old = self.inspect(&args.id).await?;
        let record = &old.record;
        if record.kind == Kind::Task {
            return self.task(TaskArgs { id: Some(args.id), text: args.text, done: None }).await;
        }
        if !record.kind.is_claim() {
            return Err(Error::invalid("id", "only a note or a rule can be updated")
                .help("save what is true now with `remember`"));
        }
        if old.reasons.iter().any(is_final) {
            let successor = old.superseded_by.map(|id| format!("its place was taken by [{}]", name(&id)));
            return Err(Error::invalid("id", "that record is no longer in use")
                .help(successor.unwrap_or("save it anew with `remember`".to_owned())));
        }
        if args.text.is_none() && args.source.is_none() && args.quote.is_none() {
            return self.confirm(&old).await;
        }
        let still_cited = record.quote.clone().filter(|_| old.citation.as_ref().is_some_and(|found| found.holds()));
        let words = args.quote.or(still_cited.filter(|_| args.source.is_none()));
        let source = match args.source {
            None => record.source.clone().filter(|_| words.is_some()),
            given => self.cited_source(given, words.is_some()).await,
        };
        let text = args.text.as_ref().unwrap_or(&record.text);
        let (kind, scope) = (record.kind, &record.scope);
        let new = json!({
            "text": text, "kind": kind, "scope": scope, "source": source, "quote": words, "replaces": [record.id],
        });
        let mut reply = self.save(new).await?;
        if old.citation.is_some() && source.is_none() {
            reply.message += " It cites nothing now: to have it checked, give a `source` and a `quote`.";
        }
        Ok(reply)
    }

    async fn confirm(&self, old: &Inspection) -> Result<Reply> {
        if old.citation.as_ref().is_some_and(|citation| !citation.holds()) {
            return Err(Error::invalid("quote", "the words that it cites are gone")
                .help("give a `quote` from the file as it is now, or `forget` the note"));
        }
        if !old.allowed.iter().any(|op| op == "confirm") {
            return self.propose(json!({"op": "confirm", "args": {"id": old.record.id}})).await;
        }
        run(&self.project, "confirm", &json!({"id": old.record.id})).await?;
        said("Noted as still true.")
    }

    /// A note is ended, not retracted, so that what it had replaced does not come back.
    async fn forget(&self, ForgetArgs { id }: ForgetArgs) -> Result<Reply> {
        let Inspection { record, reasons, standing, allowed, .. } = self.inspect(&id).await?;
        if reasons.iter().any(is_final) {
            return said("It is out of use already.");
        }
        let id = record.id;
        let (op, args) = match record.kind {
            _ if standing == Standing::Proposed || record.kind == Kind::Task => ("retract", json!({"id": id})),
            kind if kind.is_claim() => ("end", json!({"id": id})),
            _ if allowed.iter().any(|op| op == "set_availability") => {
                ("set_availability", json!({"id": id, "state": "suppressed"}))
            }
            _ => ("erase", json!({"ids": [id]})),
        };
        match run(self.whole, op, &args).await {
            Ok(_) => {
                let advice = self.turns_that_repeat(&record.text).await?;
                Ok(Reply { message: "Forgotten. No recall will show it.".to_owned(), advice, ..Reply::default() })
            }
            Err(error) if error.code == Code::Forbidden => self.propose(json!({"op": op, "args": args})).await,
            Err(error) => Err(error),
        }
    }

    /// The hooks keep what the user said, so a note's words may outlast it in a turn.
    async fn turns_that_repeat(&self, text: &str) -> Result<Option<String>> {
        let terms = terms_of(text);
        let repeats = |turn: &&Record| 4 * terms.intersection(&terms_of(&turn.text)).count() >= 3 * terms.len();
        let turns = self.briefer().turns_on(text).await?;
        let line = |turn: &Record| format!("[{}] {}", name(&turn.id), quote(&ends(&turn.text, 150)));
        let lines: Vec<String> = turns.iter().filter(repeats).map(line).collect();
        let advice = "Call `forget` on them too only if the user wants the matter itself forgotten.";
        Ok((!lines.is_empty()).then(|| format!("These earlier messages say the same:\n{}\n{advice}", lines.join("\n"))))
    }

    async fn propose(&self, call: Value) -> Result<Reply> {
        let draft = answer!(Drafted, run(self.whole, "propose", &json!({"calls": [call]})).await?)?;
        let message = "That is for the user to decide, so it stays as it is until they approve.".to_owned();
        Ok(Reply { message, advice: None, id: Some(draft.id), diff: Some(draft.diff) })
    }

    async fn task(&self, TaskArgs { id, text, done }: TaskArgs) -> Result<Reply> {
        if id.is_none() && done == Some(true) {
            return Err(Error::invalid("id", "closing a task needs its id")
                .help("call `task` with no arguments to list the open ones"));
        }
        if id.is_none() && text.is_none() {
            let open = self.briefer().open_tasks().await?;
            return said(if open.is_empty() { "There are no open tasks.".to_owned() } else { open.join("\n") });
        }
        let state = done.map(|done| if done { "done" } else { "pending" });
        let request = json!({"id": id.as_deref().map(bare), "text": text, "state": state});
        let changed = answer!(Changed, run(&self.project, "set_task", &request).await?)?;
        said(format!("[{}] {}", name(&changed.id.unwrap_or_default()), changed.message))
    }
}

/// Whether a record is out of use for good.
fn is_final(reason: &Reason) -> bool {
    use Reason::{Ended, Rejected, Retracted, Superseded, Suppressed};
    matches!(reason, Ended | Superseded | Retracted | Rejected | Suppressed)
}
