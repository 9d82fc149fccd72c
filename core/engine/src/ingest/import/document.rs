//! A Markdown file as records that cite it. Importing it again makes the records match the file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use stillso_text::search::terms_of;
use stillso_text::words::Cue;
use stillso_types::api::{
    Approve, Confirm, End, Import, Imported, List, Listed, Origin, Reason, Remember, WriteEffect,
};
use stillso_types::api::{Retract, Standing, Status, Write};
use stillso_types::error::{Code, Result};
use stillso_types::handle::Handle;
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::Collecting;
use stillso_types::time::Timestamp;

use super::markdown::{Passage, passages};
use super::{Found, InputLocation};
use crate::host::Session;
use crate::ingest::messages::cut;
use crate::ingest::steps::Steps;

const EXTENSIONS: [&str; 7] = ["md", "mdc", "mdx", "markdown", "cursorrules", "windsurfrules", "clinerules"];
/// The files that are written to tell a coding agent what to do, by how their names end.
const RULE_FILES: [&str; 8] = [
    "claude.md",
    "claude.local.md",
    "agents.md",
    "agents.override.md",
    "gemini.md",
    "instructions.md",
    ".mdc",
    "rules",
];
/// A heading is repeated in each record under it, up to this length.
const HEADING_BYTES: usize = 300;
/// Past this many pairs of a changed passage and a lost one, they count as added and ended, not as revised.
const PAIRS: usize = 250_000;
/// The source of a document that has no name.
const NAMELESS: &str = "markdown";

pub fn has_markdown_name(args: &Import) -> bool {
    let extension = args.file_name.as_deref().and_then(|name| name.rsplit_once('.'));
    extension.is_some_and(|(_, extension)| EXTENSIONS.contains(&extension.to_lowercase().as_str()))
}

/// Whether a text that is no table, and is not named as one, has headings or a list.
pub fn looks_like_markdown(text: &str, args: &Import) -> bool {
    let name = args.file_name.as_deref().unwrap_or_default().to_lowercase();
    if name.ends_with(".csv") || name.ends_with(".tsv") {
        return false;
    }
    let is_marked = |line: &str| ["# ", "## ", "### ", "- ", "* "].iter().any(|mark| line.starts_with(mark));
    text.lines().filter(|line| is_marked(line)).nth(1).is_some()
}

fn is_rule(passage: &Passage) -> bool {
    let lead = passage.context.last().map_or("", String::as_str);
    let is_descriptive = passage.context.iter().any(|heading| Cue::Description.is_in(heading));
    Cue::Rule.is_in(&passage.text)
        || Cue::Order.opens(&passage.text)
        || (passage.is_item && (!is_descriptive || Cue::Rule.is_in(lead)))
}

/// Rules become instructions, which await approval. All else is facts, and so is all of a handbook unless it is approved.
pub async fn read(session: &Session, text: &str, args: &Import, found: &mut Found<'_>) -> Result<()> {
    let path = args.file_name.as_deref().map(|name| name.replace('\\', "/").trim_start_matches("./").to_owned());
    let lower = path.as_deref().unwrap_or_default().to_lowercase();
    let has_rules =
        args.approve == Some(true) || RULE_FILES.iter().any(|end| lower.ends_with(end)) || lower.contains("/rules/");
    let source = args.source.clone().or(path.map(|path| format!("file:{path}"))).unwrap_or(NAMELESS.to_owned());
    // `None` if the host reads no such source.
    let is_there = session.read_source(&source).await.map(|read| {
        let bytes = read.ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim() == text.trim()
    });
    let is_elsewhere = is_there == Some(false);
    let folder = folder_it_is_for(&source).filter(|_| is_there == Some(true)).map(|folder| format!("In {folder}"));
    if is_elsewhere {
        found
            .notes
            .push("The file is outside the root, or too large, so its records are not checked against it.".into());
    }
    let passages = passages(&text.replace("\r\n", "\n").replace('\r', "\n"));
    at_most("", passages.len(), limits::BATCH_ITEMS, "passages")?;
    for passage in passages {
        let context: Vec<&str> =
            folder.iter().chain(&passage.context).map(|heading| cut(heading, HEADING_BYTES).0).collect();
        let heading = if context.is_empty() { String::new() } else { format!("{}: ", context.join(" > ")) };
        let record = json!({
            "text": format!("{heading}{}", passage.text),
            "kind": if has_rules && is_rule(&passage) { "instruction" } else { "fact" },
            "scope": found.scope,
            "source": source,
            "quote": passage.words,
            "held_at": Timestamp(session.now),
        });
        let item = found.add(InputLocation::Line(passage.line), record)?;
        // Words with a credential cut out are no longer the file's.
        item.record.quote.take_if(|_| item.redacted || is_elsewhere);
    }
    found.source = Some(source);
    Ok(())
}

/// The clients apply a CLAUDE.md or an AGENTS.md to the folder that it lies in.
fn folder_it_is_for(source: &str) -> Option<&str> {
    let (folder, name) = source.strip_prefix("file:")?.rsplit_once('/')?;
    let is_for_folder = matches!(name, "CLAUDE.md" | "AGENTS.md" | "GEMINI.md");
    (is_for_folder && !folder.starts_with(['.', '/'])).then_some(folder)
}

fn unspaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn awaits_approval(listed: &Listed) -> bool {
    listed.reasons.contains(&Reason::AwaitingReview)
}

/// Adds what is new in the file, revises what was reworded, and ends what has left it.
pub fn store(steps: &mut Steps, handle: &Handle, found: &Found, approve: bool) -> Result<Imported> {
    let filter = List {
        scope: Some(found.scope.to_owned()),
        source: found.source.clone(),
        origin: Some(Origin::Imported),
        ..List::default()
    };
    let mut stored = steps.list_all(handle, filter)?;
    let is_over = |reason: &Reason| matches!(reason, Reason::Ended | Reason::Superseded);
    let is_withdrawn = |old: &Listed| old.standing == Standing::Proposed && old.reasons.contains(&Reason::Retracted);
    stored.retain(|old| old.record.scope == found.scope && !old.reasons.iter().any(is_over) && !is_withdrawn(old));
    let by_text: BTreeMap<String, &Listed> = stored.iter().map(|old| (unspaced(&old.record.text), old)).collect_map();

    let (mut done, mut waiting) = (Imported::default(), Vec::new());
    let (mut seen, mut kept, mut new) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for item in &found.items {
        let text = unspaced(item.record.text.as_deref().unwrap_or_default());
        let old = by_text.get(&text);
        if !seen.insert(text) {
            continue;
        }
        let Some(old) = old else {
            new.push(item);
            continue;
        };
        // One that a person has rejected or corrected stays as they left it.
        done.unchanged += 1;
        kept.extend(old.record.replaces.iter().flatten().chain([&old.record.id]));
        waiting.extend(awaits_approval(old).then(|| old.record.id.clone()));
        if old.status == Status::Stale && old.reasons.is_empty() {
            let confirm = Confirm { id: old.record.id.clone(), ..Confirm::default() };
            if_allowed(steps, handle, Write::Confirm(confirm.into()))?;
        }
    }

    let is_named = found.source.as_deref() != Some(NAMELESS);
    let is_lost = |old: &&Listed| !kept.contains(&old.record.id) && (old.reasons.is_empty() || awaits_approval(old));
    let lost = stored.iter().filter(|_| is_named).filter(is_lost);
    let mut lost: Vec<(&Listed, BTreeSet<String>)> = lost.map(|old| (old, terms_of(&old.record.text))).collect();
    let is_small = lost.len().saturating_mul(new.len()) <= PAIRS;
    for item in new {
        let earlier = is_small.then(|| earlier_wording(&item.record, &lost)).flatten();
        let replaces = earlier.and_then(|place| lost.get(place)).map(|(old, _)| vec![old.record.id.clone()]);
        let written = match steps.remember(handle, Remember { replaces, ..item.record.clone() }) {
            Err(error) if error.code == Code::Erased => {
                done.refused += 1;
                continue;
            }
            written => written.map_err(|error| item.place.locate(error))?,
        };
        match earlier {
            Some(place) => {
                lost.remove(place);
                done.revised += 1;
            }
            None => done.added += 1,
        }
        done.redacted += u32::from(item.redacted);
        waiting.extend((written.effect == WriteEffect::Proposed).then_some(written.id));
    }
    for (old, _) in lost {
        let (id, reason) = (old.record.id.clone(), Some("it has left the file".to_owned()));
        let write = match awaits_approval(old) {
            true => Write::Retract(Retract { id, reason, ..Retract::default() }.into()),
            false => Write::End(End { id, reason, ..End::default() }.into()),
        };
        done.ended += u32::from(if_allowed(steps, handle, write)?);
    }
    if !approve {
        done.proposed = waiting.len() as u32;
        return Ok(done);
    }
    done.approved = waiting.len() as u32;
    for id in waiting {
        steps
            .write(handle, &Write::Approve(Approve { id, ..Approve::default() }.into()))
            .map_err(|error| error.help("import it as a person, or an owner if the scope has any").at("approve"))?;
    }
    Ok(done)
}

/// Which lost record a new one rewords: of those that counted and share half of their words with it, the most alike.
fn earlier_wording(new: &Remember, lost: &[(&Listed, BTreeSet<String>)]) -> Option<usize> {
    let terms = terms_of(new.text.as_deref()?);
    let is_rule = new.kind.is_some_and(|kind| kind.is_directive());
    let likeness = |(place, (old, own)): (usize, &(&Listed, BTreeSet<String>))| {
        let percent = 200 * own.intersection(&terms).count() / (own.len() + terms.len()).max(1);
        let fits = old.record.kind.is_directive() == is_rule && old.standing != Standing::Proposed && percent >= 50;
        fits.then_some((percent, place))
    };
    lost.iter().enumerate().filter_map(likeness).max().map(|(_, place)| place)
}

/// An agent's import leaves alone what a person has vouched for.
fn if_allowed(steps: &mut Steps, handle: &Handle, write: Write) -> Result<bool> {
    match steps.write(handle, &write) {
        Err(error) if error.code == Code::Forbidden => Ok(false),
        written => written.map(|_| true),
    }
}
