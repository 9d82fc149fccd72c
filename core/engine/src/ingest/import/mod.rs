//! `import`: tells a file's format from its content, reads all of it, and stores all of it or nothing.

mod assistants;
mod document;
mod found;
mod json;
mod markdown;
mod memories;
mod session_logs;
mod store;

pub use found::{Found, InputLocation};
use stillso_types::api::Permit;
use stillso_types::api::{Import, ImportFormat, Imported};
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::names;

use super::model::{self, Work};
use super::steps::{Steps, counted, together};
use super::table;
use crate::host::{Lines, Session};

/// The header of an export is within this many bytes of its start.
const HEADER_BYTES: usize = 256;

pub async fn import(session: &Session, args: &Import) -> Result<Imported> {
    let scope = session.handle.scope(args.scope.as_deref())?;
    for (path, name) in [("source", &args.source), ("thread", &args.thread)] {
        name.iter().try_for_each(|name| names::check_name(path, name))?;
    }
    let dry_run = args.dry_run == Some(true);
    let mut bytes = Vec::new();
    let more = pull(session, &mut bytes, HEADER_BYTES).await?;
    if args.format.map_or_else(|| is_export(&bytes), |format| format == ImportFormat::Stillso) {
        // An export says who wrote and who approved each record, which only the host can vouch for.
        session.handle.check_whole_space(Permit::WholeSpaceHost, "import of an export")?;
        refuse_unused(args, ImportFormat::Stillso)?;
        let imported = session.import(Lines::starting_with(bytes), dry_run).await?;
        return Ok(Imported { message: if_dry(dry_run, imported.message.clone()), ..imported });
    }
    if more {
        pull(session, &mut bytes, limits::REQUEST_BYTES).await?;
        at_most("", bytes.len(), limits::REQUEST_BYTES, "bytes")?;
    }

    let mut found = Found::new(args, &session.handle, scope);
    let text = text_of(&bytes)?;
    read(text, args, &mut found)?;
    if found.format == ImportFormat::Markdown {
        document::read(session, text, args, &mut found).await?;
    }
    drop(bytes);
    let is_session_log = matches!(found.format, ImportFormat::ClaudeCode | ImportFormat::Codex);
    let hooked = if is_session_log { session_logs::drop_hooked_turns(session, &mut found).await? } else { 0 };
    refuse_unused(args, found.format)?;
    let store = |steps: &mut Steps| match found.format {
        ImportFormat::Markdown => {
            Ok((document::store(steps, &session.handle, &found, args.approve == Some(true))?, Vec::new()))
        }
        _ => store::store(steps, &session.handle, &found, dry_run),
    };
    let ((mut imported, said), position) = together(session, dry_run, &store).await?;
    let mut work = Work { position, ..Work::default() };
    if session.has_model && !dry_run {
        model::extract_from(session, &said, false, true, &mut work).await?;
    }
    if !dry_run {
        super::conversation::forget_as_asked(session, &said, &mut work).await?;
    }
    imported.unchanged += hooked;
    if found.format == ImportFormat::Markdown && imported.proposed > 0 {
        found.notes.push("To approve them all, import the file again with `approve` (--approve), as a person.".into());
    }
    imported.ended += work.ended.len() as u32;
    Ok(Imported {
        format: found.format,
        message: if_dry(dry_run, work.message(message(&imported, work.results.len()))),
        notes: found.notes,
        forgotten: work.forgotten,
        results: work.results,
        problems: work.problems,
        deferred: work.deferred,
        dry_run,
        position: work.position,
        ..imported
    })
}

/// Reads on until there are more than `enough` bytes. False if the input ended first.
async fn pull(session: &Session, bytes: &mut Vec<u8>, enough: usize) -> Result<bool> {
    while bytes.len() <= enough {
        let Some(chunk) = session.pull().await? else { return Ok(false) };
        bytes.extend(chunk);
    }
    Ok(true)
}

/// Whether the file starts with any line of an export. One that has lost its header is told so.
fn is_export(bytes: &[u8]) -> bool {
    let start = bytes.iter().take(HEADER_BYTES).filter(|byte| byte.is_ascii_graphic());
    let start: Vec<u8> = start.copied().collect();
    let is_text = !bytes.iter().take(HEADER_BYTES).any(|byte| *byte == 0);
    is_text && [&br#"{"stillso":"#[..], br#"{"envelope":"#].iter().any(|opening| start.starts_with(opening))
}

fn text_of(bytes: &[u8]) -> Result<&str> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::invalid("", "the file is a zip archive")
            .help("unpack a data export, and import its conversations.json; save a spreadsheet as CSV UTF-8"));
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = 1 + bytes.iter().take(error.valid_up_to()).filter(|byte| **byte == b'\n').count();
        Error::invalid(&format!("line {line}"), "the file is not UTF-8 text")
            .help("save it as UTF-8; in a spreadsheet, as CSV UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}

/// Of Markdown it only tells the format, since reading that takes the host's help.
fn read(text: &str, args: &Import, found: &mut Found) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid("", "the input is empty").help("pass a file with something in it"));
    }
    // Some of Letta's releases write an agent file as one JSON string.
    if text.starts_with("\"{")
        && let Ok(inner) = serde_json::from_str::<String>(text)
    {
        return read(&inner, args, found);
    }
    let is_named_markdown = document::has_markdown_name(args) && !json::starts(text);
    let named = args.format.or(is_named_markdown.then_some(ImportFormat::Markdown));
    match named.or_else(|| session_logs::format_of(text).filter(|_| json::starts(text))) {
        Some(ImportFormat::Markdown) => {
            found.format = ImportFormat::Markdown;
            return Ok(());
        }
        Some(format @ (ImportFormat::ClaudeCode | ImportFormat::Codex)) => {
            found.format = format;
            return session_logs::read(&crate::host::surrogates::mend(text), found);
        }
        _ => {}
    }
    refuse_wrapping(text)?;
    let is_table = args.format.map_or_else(|| !json::starts(text), |format| format == ImportFormat::Csv);
    if !is_table {
        return json::read(&crate::host::surrogates::mend(text), args.format, found);
    }
    found.format = ImportFormat::Csv;
    let own_name = match table::read(text, args, found) {
        Err(_) if args.format.is_none() && found.items.is_empty() && document::looks_like_markdown(text, args) => {
            found.format = ImportFormat::Markdown;
            return Ok(());
        }
        own_name => own_name?,
    };
    found.source = args.source.clone().or(own_name).or_else(|| stem(args.file_name.as_deref()?));
    Ok(())
}

/// What was copied from a chat or a page would otherwise be taken for a table, and refused for some other cause.
fn refuse_wrapping(text: &str) -> Result<()> {
    let Some((first, rest)) = text.trim_start().split_once('\n') else { return Ok(()) };
    if first.starts_with("```") {
        return Err(Error::invalid("", "the file is in a Markdown code fence").help("remove the lines with ```"));
    }
    if ["//", "/*", "#"].iter().any(|mark| first.starts_with(mark)) && json::starts(rest) {
        return Err(Error::invalid("", "the file starts with a comment, which JSON does not allow").help("remove it"));
    }
    Ok(())
}

/// A file's name without its folder and its extension.
fn stem(path: &str) -> Option<String> {
    let name = path.rsplit(['/', '\\']).next()?;
    Some(name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim().to_owned()).filter(|stem| !stem.is_empty())
}

/// An option that does nothing for this format shows that the file is not what the caller thinks.
fn refuse_unused(args: &Import, format: ImportFormat) -> Result<()> {
    use ImportFormat::{Chat, Chatgpt, Claude, ClaudeCode, Codex, Letta, Markdown, Stillso};
    let is_chat = matches!(format, Chat | ClaudeCode | Codex);
    let unused = [
        ("scope", args.scope.is_some() && format == Stillso),
        ("source", args.source.is_some() && (format == Stillso || is_chat)),
        ("thread", args.thread.is_some() && !is_chat && !matches!(format, Chatgpt | Claude | Letta)),
        ("approve", args.approve == Some(true) && format != Markdown),
        ("columns", args.columns.is_some() && format != ImportFormat::Csv),
    ];
    unused.into_iter().find(|(_, unused)| *unused).map_or(Ok(()), |(option, _)| {
        Err(Error::invalid(option, format!("`{option}` does not apply to the format `{format}`")).help("leave it out"))
    })
}

fn message(done: &Imported, extracted: usize) -> String {
    let counts = [
        ("Added", done.added),
        ("Revised", done.revised),
        ("Ended", done.ended),
        ("Here already", done.unchanged),
        ("In conflict", done.conflicts),
        ("Awaiting approval", done.proposed),
        ("Approved", done.approved),
        ("Kept out by an erasure", done.refused),
        ("Messages that are not memory", done.skipped),
        ("With a credential removed", done.redacted),
        ("Facts and preferences found", extracted as u32),
    ];
    let counts = counted(&counts.map(|(name, count)| (name, count as usize)), "The file holds no records.");
    if done.message.is_empty() { counts } else { format!("{counts} {}", done.message) }
}

fn if_dry(dry_run: bool, message: String) -> String {
    if dry_run { format!("Dry run, so nothing was changed. {message}") } else { message }
}
