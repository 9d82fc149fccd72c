//! Reads a user's request to forget something, and finds the words by which that matter is known elsewhere.

use std::collections::BTreeSet;

use super::sentence::{Class, Statement, sentences};
use crate::search::terms_of;
use crate::words::{Asks, meaning, prefix, spelt_out};

/// A request is looked for in this much of a turn. What lies beyond is more likely pasted than asked.
const READ_BYTES: usize = 2000;

/// The stems that a text must all hold to speak of one matter.
pub type Matter = BTreeSet<String>;

/// A user's request to forget.
pub struct ForgetRequest<'t> {
    pub sentence: &'t str,
    /// Empty for "forget that", which means the turn before.
    pub matter: Matter,
}

/// Finds "forget my address" or "please forget what I told you about Tom", but not "don't forget my keys".
pub fn forget_request(turn: &str) -> Option<ForgetRequest<'_>> {
    let turn = prefix(turn, READ_BYTES);
    if !may_ask_to_forget(turn) {
        return None;
    }
    for sentence in sentences(turn) {
        // Words in quotation marks are someone else's.
        let own = sentence.split(['"', '“', '`']).next().unwrap_or_default();
        if let Some(matter) = own.split([',', ';', '—']).find_map(matter_in) {
            let is_whole = !matter.is_empty() || sentence.split_whitespace().count() <= BARE_REQUEST_WORDS;
            return is_whole.then_some(ForgetRequest { sentence, matter });
        }
    }
    None
}

/// In a longer sentence, "forget that" only changes the subject: "forget that, what is the weather like in Rome?"
const BARE_REQUEST_WORDS: usize = 7;

/// Whether a turn has any word that a request to forget could be made with.
pub fn may_ask_to_forget(turn: &str) -> bool {
    Asks::MayForget.is_in(turn) && !Asks::NotForget.is_in(turn)
}

fn matter_in(clause: &str) -> Option<Matter> {
    let spelt = spelt_out(clause);
    let mut words = spelt.as_str();
    while let Some(rest) = Asks::Lead.strip(words) {
        words = rest;
    }
    if Asks::ForgetLast.strip(words).is_some_and(|rest| matter_of(rest).is_empty()) {
        return Some(Matter::new());
    }
    let mut rest =
        Asks::Forget.strip(words).or_else(|| Asks::Remove.strip(words).filter(|_| Asks::Memory.is_in(clause)))?;
    let mut named = String::new();
    while let Some((word, after)) = rest.split_once(' ').filter(|_| Asks::MatterEnd.strip(rest).is_none()) {
        named.extend([word, " "]);
        rest = after;
    }
    Some(matter_of(&named)).filter(|matter| !matter.is_empty())
}

/// The stems of the words that name something, without those that any text might have.
pub fn matter_of(words: &str) -> Matter {
    let spelt = spelt_out(words);
    let telling = spelt
        .split_inclusive(' ')
        .filter(|word| Asks::Filler.strip(word).is_none() && !meaning(word.trim_end()).is_light);
    terms_of(&telling.collect::<String>())
}

/// Whether a text has a matter's one word only as part of another thing's name, as "my email address" has "address".
pub fn only_in_compound(text: &str, matter: &Matter) -> bool {
    let words = spelt_out(text);
    let rest = Asks::Compound.remove_from(&words);
    matter.len() == 1 && rest != words && matter.is_disjoint(&terms_of(&rest)) && matter.is_subset(&terms_of(&words))
}

/// The parts of a text that each say something of their own: its sentences, cut again wherever "I" or "my" opens a new
/// clause. "I have a cat and my address is 7 Larch Grove" has two, and "I like salt and vinegar" has one.
pub fn clauses(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for mut rest in sentences(text) {
        while let Some((clause, after)) = first_clause(rest) {
            found.push(clause);
            rest = after;
        }
        found.push(rest);
    }
    found
}

/// The first clause of a sentence and what follows its joint, if there is more than one.
fn first_clause(sentence: &str) -> Option<(&str, &str)> {
    const JOINTS: [&str; 6] = [", and ", ", but ", " and ", " but ", ", ", "; "];
    const SUBJECTS: [&str; 6] = ["i", "im", "ive", "my", "we", "our"];
    sentence.match_indices([',', ';', ' ']).find_map(|(at, _)| {
        let (clause, rest) = sentence.split_at(at);
        let after = JOINTS.iter().find_map(|joint| rest.strip_prefix(joint))?;
        let subject = after.split([' ', '\'', '’']).next()?;
        // "Tom and I are divorcing" and "My wife and I" have one subject.
        let is_whole = clause.split_whitespace().nth(2).is_some() || clause.contains(['\'', '’']);
        (SUBJECTS.iter().any(|each| subject.eq_ignore_ascii_case(each)) && is_whole).then_some((clause, after))
    })
}

/// The pairs such as "7 Larch" by which a text's matter is known when it is repeated. With `names`, "Larch Grove" too.
pub fn marks_of(text: &str, names: bool) -> Vec<Matter> {
    let statement = Statement::read(text);
    let pairs = statement.sentences.iter().flat_map(|sentence| sentence.clauses()).flat_map(|clause| clause.windows(2));
    let marks = pairs.filter_map(|pair| {
        let [first, second] = pair else { return None };
        let opens = matches!(first.class, Class::Number | Class::Label) || (names && first.class == Class::Name);
        (opens && second.class == Class::Name).then(|| terms_of(&format!("{} {}", first.spelling, second.spelling)))
    });
    let is_long_number = |spelling: &str| spelling.chars().filter(char::is_ascii_digit).count() > 4;
    let numbers = statement.words().filter(|word| is_long_number(&word.spelling)).map(|word| terms_of(&word.spelling));
    marks.filter(|mark| mark.len() > 1).chain(numbers).collect()
}

#[cfg(test)]
mod tests {
    use super::{clauses, forget_request};

    #[test]
    fn a_clause_ends_only_where_the_speaker_is_the_subject_again() {
        assert_eq!(
            clauses("I'm vegan, and my flat is at 7 Elm Row, Hull. Ok"),
            ["I'm vegan", "my flat is at 7 Elm Row, Hull.", "Ok"]
        );
        for whole in ["I like salt and vinegar", "My wife and I are moving", "Well, I moved"] {
            assert_eq!(clauses(whole), [whole]);
        }
    }

    #[test]
    fn a_request_is_told_from_talk_of_forgetting() {
        let matter = |turn| forget_request(turn).map(|request| Vec::from_iter(request.matter).join(" "));
        for (turn, wanted) in [
            ("Could you please forget my address?", "address"),
            ("ok. forget what I told you about the divorce, it hurts", "divorc"),
            ("Delete my salary from your memory", "salari"),
            ("Forget that I'm pregnant because Tom reads this", "pregnant"),
            ("Actually, forget that.", ""),
        ] {
            assert_eq!(matter(turn).as_deref(), Some(wanted), "{turn}");
        }
        for turn in [
            "Don't forget my birthday",
            "I always forget my keys",
            "Forget it",
            "Forget the pasta, let's do rice",
            "Forget that, what is the weather like in Rome today?",
            "Delete my 3pm meeting",
            "Translate \"please, forget my name\" into French",
        ] {
            assert_eq!(matter(turn), None, "{turn}");
        }
    }
}
