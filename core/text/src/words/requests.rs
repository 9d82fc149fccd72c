//! The phrases that tell what a user asks of the memory itself, such as to forget, or to look into the past.

use super::{Cut, each_word};

#[derive(Clone, Copy)]
pub enum Asks {
    /// A question is about what once was: "did", "before".
    Past,
    /// It is about what the assistant said: "you suggested".
    Replies,
    /// It is about the user as a whole: "about me".
    User,
    /// It is about what lies ahead: "coming up".
    Upcoming,
    /// What may stand before a request: "please".
    Lead,
    /// It opens a request to forget: "forget my".
    Forget,
    /// It opens one only beside [`Asks::Memory`]: "delete".
    Remove,
    Memory,
    /// A request to forget the turn before: "forget that".
    ForgetLast,
    /// It is no part of what is to be forgotten: "told".
    Filler,
    /// What is to be forgotten has been named by here: "because".
    MatterEnd,
    /// It is another matter than its last word: "email address".
    Compound,
    /// It may be part of a request to forget, in any wording.
    MayForget,
    /// It only looks like one: "don't forget".
    NotForget,
}

impl Asks {
    /// Its name in `requests.txt`.
    fn name(self) -> &'static str {
        match self {
            Self::Past => "past",
            Self::Replies => "replies",
            Self::User => "self",
            Self::Upcoming => "upcoming",
            Self::Lead => "lead",
            Self::Forget => "forget",
            Self::Remove => "remove",
            Self::Memory => "memory",
            Self::ForgetLast => "forget-last",
            Self::Filler => "filler",
            Self::MatterEnd => "matter-end",
            Self::Compound => "compound",
            Self::MayForget => "may-forget",
            Self::NotForget => "not-forget",
        }
    }

    fn phrases(self) -> impl Iterator<Item = &'static str> {
        let lines =
            list!("requests").lines().filter_map(move |line| line.strip_prefix(self.name())?.strip_prefix(": "));
        lines.flat_map(|line| line.split(", "))
    }

    /// What follows the longest of its phrases that `words` start with. They are as [`spelt_out`] gives them.
    pub fn strip(self, words: &str) -> Option<&str> {
        let rests = self.phrases().filter_map(|phrase| words.strip_prefix(phrase)?.strip_prefix(' '));
        rests.min_by_key(|rest| rest.len())
    }

    /// `words` without its phrases. They are as [`spelt_out`] gives them.
    pub fn remove_from(self, words: &str) -> String {
        let rest = self.phrases().fold(format!(" {words}"), |rest, phrase| rest.replace(&format!(" {phrase} "), " "));
        rest.trim_start().to_owned()
    }

    /// Whether a text holds one of its phrases.
    pub fn is_in(self, text: &str) -> bool {
        let words = format!(" {}", spelt_out(text));
        self.phrases().any(|phrase| words.contains(&format!(" {phrase} ")))
    }
}

/// A text's words, folded, each with a space after it.
pub fn spelt_out(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + 1);
    each_word(text, |word, cut| {
        if !matches!(cut, Cut::Joined | Cut::Part | Cut::Letter) {
            words.extend([word, " "]);
        }
    });
    words
}
