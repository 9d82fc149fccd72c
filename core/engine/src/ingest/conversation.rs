//! `ingest`: stores each turn of a conversation once, under its author's name, and hands the new ones to a model.

use stillso_text::statements::forget_request;
use stillso_types::api::Remember;
use stillso_types::api::{ForgetRequests, Ingest, Ingested};
use stillso_types::error::{Code, Result};
use stillso_types::handle::Handle;
use stillso_types::limits::{self, at_most};
use stillso_types::names::{self, HOST, Role};

use super::import::InputLocation;
use super::messages::{Conversation, Party, Turn};
use super::model::{self, Work};
use super::steps::{Steps, counted, together};
use super::thread::{Placed, Thread};
use crate::host::Session;

const IGNORED: &str = " A request to forget was not honoured: give `forget_requests` to `set_policy`, since a preset's policy \
                       reaches only a new space.";

pub async fn ingest(session: &Session, args: &Ingest) -> Result<Ingested> {
    at_most("messages", args.messages.len(), limits::BATCH_ITEMS, "messages")?;
    args.thread.iter().try_for_each(|thread| names::check_name("thread", thread))?;
    let scope = session.handle.scope(args.scope.as_deref())?;
    let thread = Thread { scope, name: args.thread.as_deref(), caller: &session.handle, caller_speaks: true };
    let mut conversation = Conversation::default();
    for (index, message) in args.messages.iter().enumerate() {
        conversation.push(InputLocation::Message(index), &message.0)?;
    }

    conversation.require_known_format()?;
    let wait = args.wait != Some(false);
    // A model sees better what a request to forget means, but the matter must be gone by the time this call returns.
    let model_goes_first = session.has_model && wait;
    let by_default = session.engine.settings.defaults.as_ref().and_then(|defaults| defaults.forget_requests);
    let last_said = conversation.turns.iter().rfind(|turn| turn.party == Party::User);
    let means_to_forget = by_default.is_some_and(|how| how != ForgetRequests::Ignore)
        && last_said.is_some_and(|turn| forget_request(&turn.text).is_some());
    let store = |steps: &mut Steps| {
        let (stored, said) = store(steps, &thread, &conversation.turns, args.sensitive)?;
        let forgotten = if model_goes_first { Vec::new() } else { steps.forget_as_asked(&session.handle, &said)? };
        let policy = steps.policy(&session.handle, scope)?.forget_requests;
        let is_ignored = means_to_forget && policy == ForgetRequests::Ignore && !said.is_empty();
        Ok((stored, said, forgotten, is_ignored))
    };
    let ((stored, said, forgotten, is_ignored), position) = together(session, false, &store).await?;
    let mut work = Work { position, forgotten, ..Work::default() };
    if session.has_model {
        let sensitive = args.sensitive == Some(true) && session.handle.sensitive;
        model::extract_from(session, &said, sensitive, wait, &mut work).await?;
    }
    if model_goes_first {
        forget_as_asked(session, &said, &mut work).await?;
    }
    let caveat = if is_ignored { IGNORED } else { forgetting_caveat(&stored, &said, &work.forgotten) };
    let counts = [
        ("Turns stored", stored.episodes.len()),
        ("Here already", stored.unchanged as usize),
        ("Turns with a credential removed", stored.redacted as usize),
        ("Facts and preferences found", work.results.len()),
        ("Ended", work.ended.len()),
        ("Forgotten", work.forgotten.len()),
    ];
    Ok(Ingested {
        message: work.message(counted(&counts, "No message held anything to store.")) + caveat,
        skipped: conversation.skipped + stored.skipped,
        results: work.results,
        ended: work.ended,
        forgotten: work.forgotten,
        problems: work.problems,
        deferred: work.deferred,
        position: work.position,
        ..stored
    })
}

/// What the caller must be told if the last new turn of a user's asks to forget, and nothing earlier has gone.
fn forgetting_caveat(stored: &Ingested, said: &[String], forgotten: &[String]) -> &'static str {
    let with_replies: Vec<&String> = stored.episodes.iter().skip_while(|&id| Some(id) != said.last()).collect();
    let is_all = !forgotten.is_empty() && forgotten.iter().all(|id| with_replies.contains(&id));
    if is_all { " A request to forget matched no earlier record." } else { "" }
}

/// Does what these turns ask to have forgotten, unless a model has seen to it.
pub async fn forget_as_asked(session: &Session, turns: &[String], work: &mut Work) -> Result<()> {
    if turns.is_empty() {
        return Ok(());
    }
    let (ids, position) = together(session, false, &|steps| steps.forget_as_asked(&session.handle, turns)).await?;
    if !ids.is_empty() {
        work.forgotten.extend(ids);
        work.position = position;
    }
    Ok(())
}

/// Also returns the ids of the users' new turns. Only those are read for facts: an assistant repeats what it recalled.
fn store(
    steps: &mut Steps,
    thread: &Thread,
    turns: &[Turn],
    sensitive: Option<bool>,
) -> Result<(Ingested, Vec<String>)> {
    let (mut stored, mut said) = (Ingested::default(), Vec::new());
    let policy = steps.policy(thread.caller, thread.scope)?;
    let mut answers_a_request = false;
    for (turn, Placed { mut record, is_new }) in turns.iter().zip(thread.place(steps.space, turns)) {
        if turn.party == Party::User {
            let is_honoured = policy.forget_requests != ForgetRequests::Ignore && !is_new;
            answers_a_request = is_honoured && forget_request(&turn.text).is_some();
        } else if answers_a_request && is_new {
            // The matter went when the request was stored, and "I won't mention it" is apt to name it again.
            stored.skipped += 1;
            continue;
        } else if policy.own_word && thread.caller.role() == Role::Agent {
            // All of these turns have the same writer, so only the source tells a named tool from a named user.
            record.source = Some(turn.party.word().to_owned());
        }
        let written = is_new.then(|| steps.remember(&author(thread.caller, turn)?, Remember { sensitive, ..record }));
        match written {
            Some(Ok(episode)) => {
                stored.redacted += u32::from(turn.redacted);
                said.extend((turn.party == Party::User).then(|| episode.id.clone()));
                stored.episodes.push(episode.id);
            }
            Some(Err(error)) if error.code != Code::Erased => return Err(turn.place.locate(error)),
            _ => stored.unchanged += 1,
        }
    }
    Ok((stored, said))
}

/// Who writes a turn. Only `host` can say that a person did, and what a model or a tool said is never a person's.
fn author(caller: &Handle, turn: &Turn) -> Result<Handle> {
    let actor = match turn.party {
        Party::User if caller.actor == HOST => format!("person:{}", turn.speaker(caller)),
        _ if turn.party == Party::User || caller.role() == Role::Agent => return Ok(caller.clone()),
        Party::Assistant => format!("agent:{}", turn.speaker(caller)),
        _ => "agent:tool".to_owned(),
    };
    names::check_actor("name", &actor)?;
    Ok(Handle { actor, ..caller.clone() })
}
