//! Checks one of a model's records against the message that it quotes and the records that it names.

use serde_json::Value;
use stillso_text::search::terms_of;
use stillso_text::secret::{self, REDACTED};
use stillso_text::statements::{Statement, bears_on};
use stillso_types::api::{Kind, Record};
use stillso_types::error::{Error, Result};
use stillso_types::names::fold;
use stillso_types::sorting::Sorting;
use stillso_types::time::{DAY, Duration, Time};

use super::super::extract::Said;
use super::super::output::{shown, text};
use super::super::{grounding, relative, speaker};
use super::prompt::labelled;

/// No honest record bears on more, so a model that names everything changes nothing.
const MOST_NAMED: usize = 8;
/// How long a passing state is taken to hold.
const A_WHILE: Duration = Duration(30 * DAY);
const SENTENCE_BYTES: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Add,
    Change,
    Correct,
    End,
    Confirm,
    Forget,
}

/// A record of the model's that passed the checks.
pub struct Finding<'a> {
    pub said: &'a Said<'a>,
    pub quote: &'a str,
    pub action: Action,
    /// The labels of the records that it bears on.
    pub about: Vec<String>,
    pub label: String,
    pub kind: Kind,
    pub text: String,
    pub attribute: String,
    pub value: String,
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub fresh_for: Option<Duration>,
}

impl Action {
    pub fn writes_a_record(self) -> bool {
        matches!(self, Self::Add | Self::Change | Self::Correct)
    }
}

/// The findings among a model's items, in the order in which they were said, and why each other item was dropped.
pub fn read<'a>(items: &[Value], said: &'a [Said<'a>], known: &[Record]) -> (Vec<Finding<'a>>, Vec<String>) {
    let spoken = said.iter().flat_map(|said| [said.text, &said.after, speaker(said.episode)]);
    let everything = Vec::from_iter(spoken.chain(known.iter().map(|record| &*record.text))).join("\n");
    let (mut findings, mut problems) = (Vec::<Finding>::new(), Vec::new());
    for item in items {
        // Of two messages with the same words, a model that reads on from the top means the next.
        let last = findings.last().map_or(0, |last| place_of(last, said));
        match checked(item, said, last, known, &everything) {
            Ok(finding) => findings.push(finding),
            Err(error) => problems.push(format!("a record was dropped: {}", error.message)),
        }
    }
    findings.order_by_key(|finding| place_of(finding, said));
    (findings, problems)
}

fn place_of(finding: &Finding, all: &[Said]) -> usize {
    all.iter().position(|said| std::ptr::eq(said, finding.said)).unwrap_or_default()
}

fn checked<'a>(
    item: &Value,
    all: &'a [Said<'a>],
    from: usize,
    known: &[Record],
    everything: &str,
) -> Result<Finding<'a>> {
    let dropped = |why: String| Err(Error::invalid("", why));
    let [quote, sentence, mut attribute, mut value] =
        ["quote", "text", "attribute", "value"].map(|field| text(item, field));
    let mut in_turn = all.iter().skip(from).chain(all.iter().take(from));
    let Some((said, quote)) = in_turn.find_map(|said| Some((said, grounding::find(said.text, &quote)?))) else {
        return dropped(format!("its quote {} is in no message", shown(&quote)));
    };
    let action = match fold(&text(item, "action")).as_str() {
        "add" | "" => Action::Add,
        "change" => Action::Change,
        "correct" => Action::Correct,
        "end" => Action::End,
        "confirm" => Action::Confirm,
        "forget" => Action::Forget,
        other => return dropped(format!("{} is not an action", shown(other))),
    };
    let kind = match fold(&text(item, "kind")).as_str() {
        "fact" | "" => Kind::Fact,
        "preference" => Kind::Preference,
        other => return dropped(format!("its kind {} is neither fact nor preference", shown(other))),
    };
    let labels = item.get("about").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let about: Vec<String> = labels.filter(|_| action != Action::Add).map(fold).collect();
    if about.len() > MOST_NAMED {
        return dropped(format!("it names more than {MOST_NAMED} records"));
    }
    if [&sentence, &value].iter().any(|words| words.contains(REDACTED.trim_matches(['[', ']'])))
        || secret::check_field("", &attribute, &value).is_err()
    {
        return dropped("it holds a credential".into());
    }

    let context = format!("{} {}", said.after, said.text);
    let mut sentence = secret::redact(&sentence).into_owned();
    if action.writes_a_record()
        && !is_grounded(&sentence, kind, quote, &context, everything)
        && !labelled(known).any(|(label, old)| about.contains(&label) && amends_preference(&sentence, old, said.text))
    {
        if about.is_empty() {
            return dropped(format!("its text {} is not what the message says", shown(&sentence)));
        }
        // The change is grounded in its quote even so, and the speaker's own words invent nothing.
        (sentence, value) = (quote.to_owned(), String::new());
    }
    if action != Action::Forget && (kind != Kind::Fact || !grounding::shares_a_word(&value, &sentence)) {
        (attribute, value) = Default::default();
    }

    let lasts = fold(&text(item, "lasts"));
    let until = text(item, "until").parse::<Time>().ok().filter(|_| lasts == "until");
    // The model gives the last day, where `valid_to` is the first on which it is false.
    let until = until.map(|day| Time::exact(if day.precision.is_some() { day.end() } else { day.start + DAY }));
    let until = until.filter(|end| said.at.is_some_and(|at| end.start > at));
    let since = relative::start(item, said.text, said.at, false)
        .filter(|start| until.is_none_or(|end| start.start < end.start));
    let fresh_for = match lasts.as_str() {
        "life" => Some(Duration::FOREVER),
        "while" => Some(A_WHILE),
        _ => None,
    };
    let label = fold(&text(item, "label"));
    Ok(Finding { said, quote, action, about, label, kind, text: sentence, attribute, value, since, until, fresh_for })
}

/// Whether a sentence speaks of what was said, and has no name or number that the model was not shown.
///
/// A fact may share only a topic with its quote, as "vegetarian" does with "veggie". A preference governs, so at
/// least half of its words must be the speaker's own.
fn is_grounded(sentence: &str, kind: Kind, quote: &str, context: &str, everything: &str) -> bool {
    let (mut own, said) = (terms_of(sentence), terms_of(context));
    own.retain(|term| !["user", "assist", "prefer", "want", "like"].contains(&term.as_str()));
    let shared = own.intersection(&said).count();
    let is_on_topic = match kind {
        Kind::Preference => shared > 0 && 2 * shared >= own.len(),
        _ => shared > 0 || grounding::shares_a_word(sentence, context) || bears_on(&Statement::read(quote), sentence),
    };
    is_on_topic && sentence.len() <= SENTENCE_BYTES && grounding::invention(sentence, everything).is_none()
}

/// Whether a sentence is a preference that the message speaks of, with no word but its own and the message's. After
/// "stopped the iron", "Remind me of my iron and zinc" may become "Remind me of my zinc".
fn amends_preference(sentence: &str, old: &Record, message: &str) -> bool {
    let (own, before, said) = (terms_of(sentence), terms_of(&old.text), terms_of(message));
    old.kind == Kind::Preference
        && !own.is_disjoint(&before)
        && !before.is_disjoint(&said)
        && own.iter().all(|term| before.contains(term) || said.contains(term))
        && sentence.len() <= SENTENCE_BYTES
}
