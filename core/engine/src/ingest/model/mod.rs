//! The helpers that ask the caller's model: their prompts, their output schemas and their checks.
//!
//! A model is not trusted. It reads and writes through an agent's handle, never names an id, and can change only
//! what the speaker may. What it returns is checked, and what fails a check is reported and dropped.

mod consolidate;
mod draft;
mod extract;
mod grounding;
mod jobs;
mod known;
mod output;
mod rebuild;
mod reconcile;
mod relative;
mod summarise;

pub use consolidate::consolidate;
pub use draft::draft;
pub use extract::extract_from;
pub use jobs::resume;
pub use rebuild::rebuild;
pub use reconcile::{is_plain_sentence, remember};
use stillso_text::secret;
use stillso_types::api::Pattern;
use stillso_types::api::{Inspect, Inspection, List, Position, Read, Reason, Record, Remembered, Retract, Write};
use stillso_types::error::{Code, Error, Result};
use stillso_types::handle::Handle;
use stillso_types::names::{MODEL_AGENT, Role};
pub use summarise::summarise;

use super::messages::cut;
use super::steps::{Steps, answer, list, together};
use crate::host::Session;

const MOST_PROBLEMS: usize = 100;
const PROBLEM_BYTES: usize = 600;

/// What has come of a model's work so far.
#[derive(Default)]
pub struct Work {
    /// The claims and summaries that were written.
    pub results: Vec<Remembered>,
    pub ended: Vec<String>,
    pub forgotten: Vec<String>,
    pub patterns: Vec<Pattern>,
    /// The episodes that the summaries stand in for.
    pub summarised: Vec<String>,
    pub withdrawn: Vec<String>,
    pub problems: Vec<String>,
    /// The model failed to answer, so it is not asked again in this call.
    pub failed: bool,
    pub deferred: bool,
    pub position: Position,
}

impl Work {
    /// Notes what went wrong. An endpoint's complaint may repeat its key, and a model's output may be of any length.
    fn problem(&mut self, problem: &str) {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(cut(&secret::redact(problem), PROBLEM_BYTES).0.to_owned());
        }
    }

    /// Commits what `write` does. In the same commit it retracts `instead`, the records that this work takes over from.
    async fn commit(
        &mut self,
        agent: &Session,
        instead: &[String],
        write: &(dyn Fn(&mut Steps, &mut Work) + Sync),
    ) -> Result<()> {
        let decide = |steps: &mut Steps| {
            let mut more = Self::default();
            for id in instead {
                let retract = Retract { id: id.clone(), reason: Some("derived again".into()), if_position: None };
                steps.write(&agent.handle, &Write::Retract(retract.into()))?;
                more.withdrawn.push(id.clone());
            }
            write(steps, &mut more);
            match more.problems.first() {
                Some(problem) if !instead.is_empty() => Err(Error::invalid("", problem)),
                _ => Ok(more),
            }
        };
        match together(agent, false, &decide).await {
            Ok((more, position)) => self.add(more, position),
            Err(error) if is_refusal(&error) => self.problem(&error.message),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn add(&mut self, more: Self, position: Position) {
        more.problems.iter().for_each(|problem| self.problem(problem));
        self.results.extend(more.results);
        self.ended.extend(more.ended);
        self.forgotten.extend(more.forgotten);
        self.patterns.extend(more.patterns);
        self.summarised.extend(more.summarised);
        self.withdrawn.extend(more.withdrawn);
        self.position = position;
    }

    /// `done`, and then what went wrong.
    pub fn message(&self, mut done: String) -> String {
        if self.deferred && !self.failed {
            done += " The model is asked afterwards: `resume` waits for it.";
        } else if self.deferred {
            done += " The model did not answer, so its work waits for `resume`.";
        } else if !self.problems.is_empty() {
            done += " Some of the model's work could not be used: see `problems`.";
        }
        done
    }
}

/// Whether the rules turned a write down, as against the store failing.
fn is_refusal(error: &Error) -> bool {
    !matches!(error.code, Code::Storage | Code::Corrupt | Code::NewerFormat | Code::Closed | Code::EmbedderMismatch)
}

/// The session through which a model reads and writes. Like any agent, it sees no sensitive record unless told to.
fn as_agent(session: &Session, sensitive: bool) -> Result<Session> {
    if !session.has_model {
        return Err(Error::invalid("model", "this needs a model").help("pass `model` (--model and --model-url)"));
    }
    Ok(session.acting_as(match session.handle.role() {
        Role::Agent => session.handle.clone(),
        _ => Handle { actor: MODEL_AGENT.to_owned(), scopes: session.handle.scopes.clone(), sensitive },
    }))
}

/// Whether a record may be put before a model and built upon.
fn is_usable(reasons: &[Reason]) -> bool {
    use Reason::{Archived, AwaitingReview, Rejected, Retracted, SupportChanged, Suppressed};
    let bars = |reason: &Reason| {
        matches!(reason, Retracted | Rejected | AwaitingReview | SupportChanged | Suppressed | Archived)
    };
    !reasons.iter().any(bars)
}

async fn inspect(agent: &Session, id: &str) -> Result<Inspection> {
    answer!(Inspection, agent.read(&Read::Inspect(Inspect { id: id.to_owned(), space: None }.into())).await?)
}

/// The records with these ids, or their corrections, without those that are gone or out of use.
async fn still_usable(agent: &Session, ids: &[String]) -> Result<Vec<Record>> {
    let latest = agent.look(|space| {
        let latest = |id: &String| space.record(space.log.latest_version(space.find(id)?, space.position()));
        ids.iter().filter_map(latest).map(|record| record.id().to_owned()).collect::<Vec<_>>()
    });
    let mut records = Vec::new();
    for id in latest.await? {
        match inspect(agent, &id).await {
            Ok(found) => records.extend(is_usable(&found.reasons).then_some(found.record)),
            Err(error) if is_refusal(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(records)
}

/// The newest `limit` records that pass the filter, without those that are out of use.
async fn newest(agent: &Session, filter: List, limit: u32) -> Result<Vec<stillso_types::api::Listed>> {
    let mut listing = list(agent, List { newest_first: Some(true), limit: Some(limit), ..filter }).await?;
    listing.records.retain(|listed| is_usable(&listed.reasons));
    Ok(listing.records)
}

/// Cuts records into runs of one scope, thread and sensitivity, each of about `bytes` of text at most.
fn runs(records: &[Record], bytes: usize) -> impl Iterator<Item = &[Record]> {
    /// What a prompt adds to each record's text.
    const FRAME_BYTES: usize = 64;
    let mut size = 0;
    records.chunk_by(move |last, next| {
        size += last.text.len() + FRAME_BYTES;
        let alike = last.scope == next.scope && last.thread == next.thread && last.sensitive == next.sensitive;
        let joins = alike && size + next.text.len() <= bytes;
        size *= usize::from(joins);
        joins
    })
}

/// The ids, each followed by that of what is left of its turn if a matter in it was forgotten.
fn with_rests(ids: &[String]) -> Vec<String> {
    ids.iter().flat_map(|id| [id.clone(), stillso_rules::ops::id_of_rest(id)]).collect()
}

/// The application's own guidance on what to extract, as a part of a prompt.
fn own_instructions(session: &Session) -> String {
    let given = session.options().and_then(|options| options.instructions.as_deref());
    given.map(|text| format!("\nThe application adds, on what to keep:\n{text}\n")).unwrap_or_default()
}

fn ids_of(records: &[Record]) -> Vec<String> {
    records.iter().map(|record| record.id.clone()).collect()
}

/// Whoever said an episode.
fn speaker(episode: &Record) -> &str {
    episode
        .source
        .as_deref()
        .unwrap_or_else(|| episode.writer.split_once(':').map_or(&episode.writer, |(_, name)| name))
}
