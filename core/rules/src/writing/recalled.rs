//! A bundle that is passed back to `remember` is no news: its copies would crowd out the records that it quotes.

use stillso_types::api::{Remember, Remembered, WriteEffect};
use stillso_types::error::Result;

use super::Writer;

impl Writer<'_> {
    /// Stores `rest`, which is what the text of `given` holds beside a bundle.
    pub(super) fn remember_beside_bundle(&mut self, given: &Remember, rest: &str) -> Result<Remembered> {
        let text = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
        if text.is_some() || given.value.is_some() {
            let mut answer = self.remember_as_given(&Remember { text, ..given.clone() })?;
            answer.message += " The recalled bundle in its text was left out.";
            return Ok(answer);
        }
        let lens = self.lens();
        let lines = given.text.iter().flat_map(|text| text.lines());
        let mut cited =
            lines.filter_map(|line| Some(line.trim_start_matches("- ").strip_prefix('[')?.split_once(']')?.0));
        Ok(Remembered {
            id: cited.find(|id| lens.find("id", id).is_ok()).unwrap_or_default().to_owned(),
            effect: WriteEffect::Duplicate,
            related: Vec::new(),
            similar: Vec::new(),
            may_change: Vec::new(),
            message: "Nothing was written: this text is a recalled bundle. Store only what is new.".to_owned(),
            position: self.position(),
        })
    }
}
