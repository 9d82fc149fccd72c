//! Cuts out of a text what its speaker did not say: a recalled bundle, a model's reasoning and a framework's prompts.
//!
//! Each is marked by tags that ordinary text has too, as in a question about `<warnings>` in a pom.xml. So a section
//! goes only if it also stands where, and reads as, the real one does.

/// The tags around a model's reasoning.
const REASONING: [&str; 3] = ["think", "thinking", "reasoning"];
const BUNDLE_TAGS: [&str; 4] = ["directives", "profile", "evidence", "upcoming"];
/// How the sections of a bundle begin.
const BUNDLE_OPENINGS: [&str; 4] = ["Follow these", "Quoted records", "No relevant evidence", "No evidence was"];

/// What stands between two tags, and around them.
struct Section<'a> {
    /// The text that is kept before it.
    before: &'a str,
    body: &'a str,
    after: &'a str,
    /// Whether an odd number of backticks precedes it.
    is_code: bool,
}

impl Section<'_> {
    fn opens_line(&self) -> bool {
        !self.is_code && (self.before.ends_with('\n') || self.before.bytes().rev().all(|byte| byte == b' '))
    }

    fn ends_line(&self) -> bool {
        self.after.is_empty() || self.after.starts_with(['\n', '\r'])
    }

    fn is_recalled(&self) -> bool {
        let is_item = |line: &str| line.starts_with("- [") && line.contains(": \"");
        let start = trim_breaks(self.body);
        BUNDLE_OPENINGS.iter().any(|opening| start.starts_with(opening)) || self.body.lines().any(is_item)
    }
}

/// The text without the white space at its start, which within JSON is written as `\n`.
fn trim_breaks(text: &str) -> &str {
    text.trim_start().trim_start_matches("\\n")
}

/// What is left of a text once the bundles in it are cut out. `None` if it holds none.
pub fn without_bundles(text: &str) -> Option<String> {
    if !text.contains("</") {
        return None;
    }
    let mut rest = text.to_owned();
    for tag in BUNDLE_TAGS {
        rest = without(&rest, tag, &|section| section.is_recalled());
    }
    (rest.len() < text.len()).then_some(rest)
}

/// The text without the sections that are not its speaker's words.
pub fn own_words(text: &str, is_assistant: bool) -> String {
    let mut text = without_bundles(text).unwrap_or_else(|| text.to_owned());
    text = without(&text, "system-reminder", &|section| !section.before.ends_with('`'));
    text = without(&text, "system", &|section| section.opens_line() && section.ends_line());
    if !is_assistant {
        return text;
    }
    for tag in REASONING {
        text = without(&text, tag, &|section| section.opens_line());
    }
    // A chat template may open the reasoning for the model, and a token limit may cut it short.
    let mut answer = text.as_str();
    if let Some((reasoning, rest)) = answer.split_once("</think>")
        && !reasoning.contains("<think>")
        && !(reasoning.ends_with([' ', '`', '"']) && rest.starts_with([' ', '`', '"', '.', ',']))
    {
        answer = rest;
    }
    if answer.trim_start().starts_with("<think>") && !answer.contains("</think>") {
        answer = "";
    }
    answer.to_owned()
}

/// The text without the sections of this tag that `goes` accepts. A bundle's warnings go with the section before them.
fn without(mut text: &str, tag: &str, goes: &dyn Fn(&Section) -> bool) -> String {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    let (mut kept, mut is_code) = (String::new(), false);
    while let Some((start, after)) = text.split_once(&close) {
        // Of several opening tags, the earlier ones are only talk of the tag.
        let (before, body) = start.rsplit_once(&open).unwrap_or((start, ""));
        kept.push_str(before);
        is_code ^= before.matches('`').count() % 2 == 1;
        if before.len() < start.len() && goes(&Section { before: &kept, body, after, is_code }) {
            let warnings =
                trim_breaks(after).strip_prefix("<warnings>").and_then(|rest| rest.split_once("</warnings>"));
            text = warnings.filter(|(lines, _)| trim_breaks(lines).starts_with("- ")).map_or(after, |(_, rest)| rest);
        } else {
            kept.extend([start.get(before.len()..).unwrap_or_default(), &close]);
            is_code ^= body.matches('`').count() % 2 == 1;
            text = after;
        }
    }
    kept + text
}
