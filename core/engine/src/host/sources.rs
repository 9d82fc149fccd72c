//! Has the host read the sources that an operation's records cite.

use stillso_rules::ops::Citations;

use super::{Effect, Reply, Session, Shape};

impl Session {
    /// What this call knows of its sources, which so far is nothing.
    pub(super) fn citations(&self) -> Citations<'_> {
        Citations::new(&self.engine.settings.sources)
    }

    /// Looks for the quotes that the rules took as holding. False if one does not, so that their answer is void.
    pub(super) async fn citations_hold(&self, citations: &Citations<'_>) -> bool {
        let mut all_hold = true;
        for source in citations.unread() {
            let read = self.read_source(&source).await.unwrap_or(Ok(None));
            all_hold &= citations.settle(&source, read);
        }
        all_hold
    }

    /// A source's bytes, or why they could not be read. `None` if the host reads no such source.
    pub async fn read_source(&self, source: &str) -> Option<Result<Option<Vec<u8>>, String>> {
        let reader = self.citations().reader_of(source)? as u32;
        Some(match self.ask(Effect::Source { reader, source: source.to_owned() }).await {
            Reply::Chunk(bytes) => Ok(bytes),
            other => Err(other.into_fault(Shape::Chunk).message),
        })
    }
}
