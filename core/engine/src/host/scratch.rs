//! A private copy of a space, on which a merge or a repair builds its entries before any is committed.

use stillso_space::log::{Act, Content, Deletion, Entry, Ref};
use stillso_space::space::Space;
use stillso_types::error::Result;
use stillso_types::time::{DAWN, Millis};

#[derive(Default)]
pub(crate) struct Scratch {
    pub space: Space,
    /// The entries that were pushed, with any content that a later one erases.
    pub added: Vec<Entry>,
}

impl Scratch {
    pub fn copy_of(original: &Space) -> Result<Self> {
        let mut space = Space::default();
        original.entries().try_for_each(|entry| space.apply(entry.clone()))?;
        Ok(Self { space, added: Vec::new() })
    }

    /// When the last entry was recorded.
    pub fn time(&self) -> Millis {
        self.space.entries().next_back().map_or(DAWN, |entry| entry.time)
    }

    /// Appends an entry, no earlier than the last, and returns its position.
    pub fn push(&mut self, mut entry: Entry) -> Result<Ref> {
        entry.time = entry.time.max(self.time());
        self.push_as_dated(entry)
    }

    /// Appends an entry with its own time, which is before the last one's if a clock had jumped.
    pub fn push_as_dated(&mut self, entry: Entry) -> Result<Ref> {
        self.space.apply(entry.clone())?;
        self.added.push(entry);
        Ok(Ref::new(self.space.position()))
    }

    /// The entry that introduces a name, which is added if there is none.
    pub fn name(&mut self, name: &str, time: Millis) -> Result<Ref> {
        let introduce = || Entry { time, actor: Ref::NONE, act: Act::Name, content: Some(Content::Text(name.into())) };
        self.space.find_name(name).map_or_else(|| self.push(introduce()), Ok)
    }

    /// The entries that lack their content although no erasure names them. A log with any would count as damaged.
    fn gaps(&self) -> Vec<Ref> {
        let lacking = Ref::all().zip(self.space.entries()).filter(|(_, e)| e.act.has_content() && e.content.is_none());
        lacking.map(|(at, _)| at).filter(|&at| self.space.erased_by(at).is_none()).collect()
    }

    /// Records the [`Self::gaps`] as erased by `actor`.
    pub fn close_gaps(&mut self, actor: &str, time: Millis) -> Result<()> {
        let entries = self.gaps();
        if !entries.is_empty() {
            let act = Act::Erase(Box::new(Deletion { entries, ..Deletion::default() }));
            let actor = self.name(actor, time)?;
            self.push(Entry { time, actor, act, content: None })?;
        }
        Ok(())
    }
}
