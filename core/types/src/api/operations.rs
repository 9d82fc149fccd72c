//! The table of operations. Each row states who may call it, so none can be added without saying so.

use serde::Serialize;
use serde_json::Value;

use super::*;
use crate::error::{Error, Result, suggest};

/// Who may call an operation, within the handle's scopes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Permit {
    /// Any actor. What a write then counts for depends on its standing.
    Anyone,
    /// An authority; or the record's writer, while it is not vouched and nothing vouched rests on it.
    AuthorityOrWriter,
    /// As `AuthorityOrWriter`, and a person always on their own record.
    Retractor,
    Authority,
    /// A person: an owner, if the scope has owners.
    Approver,
    /// `host` itself, or an owner.
    HostOrOwner,
    HostOrPerson,
    /// The host, a person who is an authority, or a person on what they wrote.
    Eraser,
    /// `host` or one of its jobs, on a handle that reads the whole space.
    #[serde(rename = "host")]
    WholeSpaceHost,
    /// The host or a person, on a handle that reads the whole space.
    #[serde(rename = "host_or_person")]
    WholeSpaceHostOrPerson,
}

/// What an operation takes from its caller, beside its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    Nothing,
    /// Input or output, for which each package writes its typed methods by hand.
    Stream,
    Model,
    OptionalModel,
}

/// How an operation is run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// The rules answer it from the space.
    Read,
    /// The rules decide it, and it is one commit. Only these can be in a `batch` or a draft.
    Write,
    /// The engine runs it in several steps, with the store, a stream or a model.
    Workflow,
}

/// A row of the table.
#[derive(Debug, Clone, Copy)]
pub struct Operation {
    pub name: &'static str,
    pub doc: &'static str,
    pub class: Class,
    pub writes: bool,
    pub needs: Needs,
    pub permit: Permit,
    /// The arguments that the typed methods take by position.
    pub positional: &'static [&'static str],
    #[cfg(feature = "schema")]
    pub args: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
    #[cfg(feature = "schema")]
    pub answer: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

macro_rules! operations {
    ($($class:ident, writes: $writes:literal {$(
        #[doc = $doc:literal]
        $name:literal $args:ident($($positional:ident),*) -> $answer:ident, $permit:ident $(, $field:ident: $value:expr)*;
    )*})*) => {
        $(
            /// A parsed request of this class.
            #[derive(Debug, Clone)]
            pub enum $class { $($args(Box<$args>),)* }

            $(impl $args {
                /// Who may make this request. The rule that serves it enforces this, and no copy of it.
                pub const PERMIT: Permit = Permit::$permit;
            })*

            impl $class {
                pub fn name(&self) -> &'static str {
                    match self { $(Self::$args(_) => $name,)* }
                }
            }
        )*

        /// A parsed request.
        #[derive(Debug, Clone)]
        pub enum Request { $($class($class),)* }

        impl Request {
            pub fn parse(op: &str, args: &Value) -> Result<Self> {
                match op {
                    $($($name => Ok(Self::$class($class::$args(Box::new(parse(args)?)))),)*)*
                    _ => Err(unknown_operation(op)),
                }
            }
        }

        /// Every operation.
        pub const OPERATIONS: &[Operation] = &[$($(Operation {
            $($field: $value,)*
            ..Operation {
                name: $name,
                doc: $doc.trim_ascii(),
                class: Class::$class,
                writes: $writes,
                needs: Needs::Nothing,
                permit: Permit::$permit,
                positional: &[$(stringify!($positional)),*],
                #[cfg(feature = "schema")]
                args: schemars::SchemaGenerator::subschema_for::<$args>,
                #[cfg(feature = "schema")]
                answer: schemars::SchemaGenerator::subschema_for::<$answer>,
            }
        },)*)*];
    };
}

operations! {
    Read, writes: false {
        /// Says whether a subject's attribute has a value that can be acted on, and on what evidence.
        "check" Check(subject, attribute) -> Checked, Anyone;
        /// Returns the governing directives and the relevant evidence, as text that fits a token budget.
        "recall" Recall(query) -> Bundle, Anyone;
        /// Explains why a record appears in a recall, or does not.
        "why" Why(id) -> Explanation, Anyone;
        /// Returns when a subject's attribute had which value, and when each was learnt.
        "history" History(subject, attribute) -> Timeline, Anyone;
        /// Returns everything that is known about one record.
        "inspect" Inspect(id) -> Inspection, Anyone;
        /// Lists stored records, a page at a time, whether or not they still count.
        "list" List() -> Listing, Anyone;
        /// Returns each standing fact with its age and status, the open tasks, and warnings.
        "report" Report() -> Situation, Anyone;
        /// Lists what awaits a person's ruling, most pressing first.
        "inbox" Inbox() -> InboxPage, Anyone;
        /// Lists what has happened since a position, oldest first, with ids and no text.
        "changes" ChangesSince() -> Feed, Anyone;
        /// Returns the policy in force in a scope.
        "get_policy" GetPolicy() -> Policy, Anyone;
    }
    Write, writes: true {
        /// Stores something that was said, and says how it bears on what was known.
        "remember" Remember(text) -> Remembered, Anyone;
        /// Stores several records in order: all of them, or none.
        "remember_many" RememberMany(records) -> RememberedMany, Anyone;
        /// Applies several writes in order: all of them, or none.
        "batch" Batch(calls) -> Batched, Anyone;
        /// Records that a claim was seen to hold, which makes it fresh again.
        "confirm" Confirm(id) -> Changed, AuthorityOrWriter;
        /// Records that a value stopped being true. It stays the answer for its own period.
        "end" End(id) -> Changed, AuthorityOrWriter;
        /// Says that a record was wrong, and writes a corrected copy in its place.
        "correct" Correct(id, changes) -> Remembered, AuthorityOrWriter;
        /// Says that a record was never true. What it had superseded stands again.
        "retract" Retract(id) -> Changed, Retractor;
        /// Rules a conflict in favour of one record.
        "resolve" Resolve(id) -> Changed, Authority;
        /// Joins two names for one subject or attribute, or parts them again.
        "alias" Alias() -> Changed, Authority;
        /// Makes one source's keyed records match a table. From a non-authority it is one proposal.
        "sync" SyncTable(source, records) -> Synced, Anyone;
        /// Creates a task or changes its state. The last write wins.
        "set_task" SetTask(id) -> Changed, Anyone;
        /// Changes the given fields of a scope's policy.
        "set_policy" SetPolicy() -> Policy, HostOrOwner;
        /// Drafts a change, which is applied when a person approves it.
        "propose" Propose(calls) -> Drafted, Anyone;
        /// Approves a proposed record, a draft or a decision, or reviews a record whose support changed.
        "approve" Approve(id) -> Changed, Approver;
        /// Refuses a proposal, along with those of the same value.
        "reject" Reject(id) -> Changed, Approver;
        /// Withdraws an approval. What stood before stands again.
        "revoke" Revoke(id) -> Changed, Approver;
        /// Closes a session, and writes what it changed in the same commit.
        "end_session" EndSession(session) -> SessionEnded, HostOrPerson;
        /// Records a source's new version, which makes the facts read from other versions stale.
        "source_changed" SourceChanged(source, version) -> Changed, Authority;
        /// Archives or suppresses a record, or makes it available again.
        "set_availability" SetAvailability(id, state) -> Changed, AuthorityOrWriter;
        /// Notes a record that goes against a consolidated claim, which puts the claim up for review.
        "add_exception" AddException(id, exception) -> Changed, AuthorityOrWriter;
        /// Removes records, and whatever holds their content, from storage for good.
        "erase" Erase() -> Erasure, Eraser;
        /// Erases what has expired.
        "sweep" Sweep() -> Erasure, Eraser;
        /// Records an action with a prediction that can be measured.
        "decide" Decide(text) -> Remembered, Anyone;
        /// Records what came of a decision.
        "record_outcome" RecordOutcome(decision, text) -> Remembered, Anyone;
        /// Compares a decision's prediction with its outcomes, and drafts a lesson for a person to approve.
        "reflect" Reflect(decision, text) -> Reflection, Anyone;
    }
    Workflow, writes: true {
        /// Reads the space's whole log from the store, and reports edited and missing entries.
        "verify_store" VerifyStore() -> Verification, WholeSpaceHostOrPerson, writes: false;
        /// Salvages what it can of a damaged log, and records that it did.
        "repair" Repair() -> Repaired, WholeSpaceHostOrPerson;
        /// Runs the work that was deferred while an embedder or a model was failing, or another process held the files.
        "resume" Resume() -> Resumed, WholeSpaceHostOrPerson, needs: Needs::OptionalModel;
        /// Drops the space's vectors, and embeds every record again with this handle's embedder.
        "reembed" Reembed() -> Resumed, WholeSpaceHost;
        /// Lists the spaces of the store, a page at a time.
        "spaces" Spaces() -> SpacePage, WholeSpaceHost, writes: false;
        /// Erases a whole space. Handles that are open on it go on with an empty one.
        "drop_space" DropSpace(id) -> SpaceDropped, WholeSpaceHost;
        /// Writes the whole space as JSON Lines, or all that concerns one scope, subject, source or actor.
        "export" Export() -> Exported, WholeSpaceHost, writes: false, needs: Needs::Stream;
        /// Reads an export, a rule table, a chat log or another memory's file into this space: all of it, or nothing.
        "import" Import() -> Imported, Anyone, needs: Needs::Stream;
        /// Writes the keyed facts and directives that stand as a CSV table, which `import` reads back.
        "export_csv" ExportCsv() -> CsvTable, Anyone, writes: false;
        /// Stores each turn of a conversation once. With a model, it also extracts facts and preferences.
        "ingest" Ingest(messages) -> Ingested, Anyone, needs: Needs::OptionalModel;
        /// Has a model turn a change in plain words into a proposal with a diff.
        "draft" Draft(text) -> Suggestion, Anyone, needs: Needs::Model;
        /// Has a model compact a thread's older turns into summaries. The turns stay as they are.
        "summarise" Summarise(thread) -> Summarised, Anyone, needs: Needs::Model;
        /// Has a model propose patterns that several independent episodes show.
        "consolidate" Consolidate(scope) -> Consolidated, Anyone, needs: Needs::Model;
        /// Has a model derive again the summaries, patterns and extracted facts whose sources have changed.
        "rebuild" Rebuild() -> Rebuilt, Anyone, needs: Needs::Model;
    }
}

impl WriteCall {
    /// The write that it names. Calls do not nest.
    pub fn parse(&self) -> Result<Write> {
        let nest = |error: Error| if error.path.as_deref() == Some("op") { error } else { error.at("args") };
        match Request::parse(&self.op, &self.args.0).map_err(nest)? {
            Request::Write(Write::Batch(_)) => {
                Err(Error::invalid("op", "a batch cannot be nested").help("list its calls here"))
            }
            Request::Write(write) => Ok(write),
            Request::Read(read) => Err(Error::invalid("op", format!("`{}` is not a write", read.name()))),
            Request::Workflow(workflow) => {
                Err(Error::invalid("op", format!("`{}` takes several steps", workflow.name()))
                    .help("call it by itself"))
            }
        }
    }
}

fn unknown_operation(op: &str) -> Error {
    let op: String = op.chars().take(64).collect();
    Error::invalid("op", format!("unknown operation `{op}`")).help(suggest(&op, OPERATIONS.iter().map(|row| row.name)))
}

macro_rules! answer {
    ($($type:ident),*) => {
        /// The answer to any read or write.
        #[derive(Debug, Clone, Serialize)]
        #[serde(untagged)]
        pub enum Answer { $($type(Box<$type>),)* }

        $(impl From<$type> for Answer {
            fn from(answer: $type) -> Self {
                Self::$type(Box::new(answer))
            }
        })*
    };
}

answer!(
    Batched,
    Bundle,
    Changed,
    Checked,
    Drafted,
    Erasure,
    Explanation,
    Feed,
    InboxPage,
    Inspection,
    Listing,
    Policy,
    Reflection,
    Remembered,
    RememberedMany,
    SessionEnded,
    Situation,
    Synced,
    Timeline
);
