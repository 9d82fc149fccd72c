//! Phrases that show what a text is for: laying down a rule, describing, or asking where the work stands.

/// A line of `cues.txt`.
#[derive(Debug, Clone, Copy)]
pub enum Cue {
    Rule,
    Order,
    Description,
    Resumption,
}

impl Cue {
    fn phrases(self) -> impl Iterator<Item = &'static str> {
        let label = match self {
            Self::Rule => "rule: ",
            Self::Order => "order: ",
            Self::Description => "description: ",
            Self::Resumption => "resumption: ",
        };
        list!("cues").lines().filter_map(move |line| line.strip_prefix(label)).flat_map(|line| line.split(", "))
    }

    pub fn is_in(self, text: &str) -> bool {
        let words = spaced(text);
        self.phrases().any(|phrase| words.contains(&format!(" {phrase} ")))
    }

    pub fn opens(self, text: &str) -> bool {
        let words = spaced(text);
        self.phrases().any(|phrase| words.starts_with(&format!(" {phrase} ")))
    }
}

/// The words in lower case, with one space before and after each.
fn spaced(text: &str) -> String {
    let text = text.to_lowercase().replace('’', "'");
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '\'' | '-'));
    format!(" {} ", words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
}
