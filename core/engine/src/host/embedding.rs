//! Gives records their vectors, in log order. A failing embedder defers the work, and never fails a write.

use stillso_space::log::Ref;
use stillso_space::space::StoredRecord;
use stillso_text::search::encode_vector;
use stillso_types::api::Kind;
use stillso_types::error::{Code, Error, Result};

use super::commit::PendingCommit;
use super::embedder::{Embedded, clipped};
use super::head::{Head, Vectors};
use super::side::VECTORS;
use super::state::State;
use super::writing::is_record;
use super::{EmbedAs, Lock, Session, vectors};

/// The texts of one call to the embedder.
pub(crate) const BATCH_TEXTS: usize = 256;
/// Models read only the start of a text.
const TEXT_BYTES: usize = 8000;

/// How far a run of embedding got.
#[derive(Default)]
pub(crate) struct Progress {
    pub embedded: u32,
    /// Why the embedder stopped it.
    pub fault: Option<String>,
}

fn text_of(record: StoredRecord) -> String {
    match record.source().filter(|_| record.kind() == Kind::Episode) {
        Some(speaker) => clipped(&format!("{speaker}: {}", record.text()), TEXT_BYTES).to_owned(),
        None => clipped(&record.text(), TEXT_BYTES).to_owned(),
    }
}

/// Whether two names are one embedder's. Vectors of 256 dimensions from `small` are stored as `small@256` or as `small`.
fn is_same_embedder(one: &str, other: &str, dimensions: usize) -> bool {
    let size = format!("@{dimensions}");
    one.strip_suffix(&size).unwrap_or(one) == other.strip_suffix(&size).unwrap_or(other)
}

fn mismatch(message: String) -> Error {
    Error::new(Code::EmbedderMismatch, message)
        .at("embedder")
        .help("open it with the embedder that it had, or call `reembed` to change to this one")
}

impl Session {
    /// Refuses an embedder other than the one that made the stored vectors.
    pub(crate) fn check_embedder(&self, head: &Head) -> Result<()> {
        match (&self.engine.settings.embedder, &head.vectors) {
            (Some(ours), Some(Vectors { embedder, dimensions: Some(size), .. }))
                if !is_same_embedder(&ours.name, embedder, *size) =>
            {
                Err(mismatch(format!("this space's vectors are from `{embedder}`, not `{}`", ours.name)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_dimensions(&self, head: &Head, vector: Option<&[f32]>) -> Result<()> {
        match (head.vectors.as_ref().and_then(|vectors| vectors.dimensions), vector.map(<[f32]>::len)) {
            (Some(stored), Some(given)) if stored != given => {
                Err(mismatch(format!("this space's vectors have {stored} dimensions, and the embedder gave {given}")))
            }
            _ => Ok(()),
        }
    }

    /// `None` if the embedder fails.
    pub(crate) async fn embed_query(&self, query: &str) -> Option<Vec<f32>> {
        self.embed(vec![clipped(query, TEXT_BYTES).to_owned()], EmbedAs::Query).await.vectors.pop()?
    }

    /// The records that await a vector.
    pub(crate) fn unembedded<'a>(&self, state: &'a State) -> impl Iterator<Item = StoredRecord<'a>> + use<'a> {
        let (embedder, now) = (self.engine.settings.embedder.as_ref(), self.now);
        let sensitive = embedder.is_some_and(|embedder| embedder.sensitive == Some(true));
        let end = state.space.position();
        let unstarted = if embedder.is_some() { 0 } else { end };
        let through = state.head.vectors.as_ref().map_or(unstarted, |vectors| vectors.through);
        (through.saturating_add(1)..=end)
            .filter_map(|at| state.space.record(Ref::new(at)))
            .filter(move |record| record.is_searchable() && !record.is_expired(now))
            .filter(move |record| sensitive || !record.is_sensitive())
    }

    pub(crate) fn lacks_vectors(&self, state: &State) -> bool {
        state.vectors.damaged || self.unembedded(state).next().is_some()
    }

    /// An empty set of vectors for this engine's embedder, if it has one.
    fn new_vectors(&self, head: &Head) -> Option<Vectors> {
        let embedder = self.engine.settings.embedder.as_ref()?.name.clone();
        Some(Vectors { embedder, dimensions: None, epoch: head.revision, through: 0 })
    }

    /// Keeps the head's account of the vectors true across a pending commit's entries, so that it shows when work is due.
    pub(crate) fn note_unembedded(&self, pending: &mut PendingCommit) {
        if pending.head.vectors.is_none() {
            pending.head.vectors = self.new_vectors(&pending.head);
        }
        if let Some(vectors) = &mut pending.head.vectors
            && vectors.through == pending.known.tip.position
            && !pending.entries.iter().any(is_record)
        {
            vectors.through = pending.head.tip.position;
        }
    }

    /// Drops every vector, so that all records await one from this engine's embedder.
    pub(crate) async fn restart_vectors(&self) -> Result<()> {
        self.amend(&|_, pending| {
            pending.head.vectors = self.new_vectors(&pending.head);
            pending.change.remove.push(VECTORS.all());
            pending.known.bytes.is_some()
        })
        .await
        .map(drop)
    }

    /// Embeds the records that wait, until `at_least` are done. Only a mismatch or the store makes it fail.
    pub(crate) async fn embed_waiting(&self, at_least: usize) -> Result<Progress> {
        let batches = async {
            let mut progress = Progress::default();
            while (progress.embedded as usize) < at_least && self.embed_batch(&mut progress).await? {}
            Ok(progress)
        };
        match self.engine.settings.embedder {
            Some(_) => self.locked(Lock::Embed, Box::pin(batches)).await,
            None => Ok(Progress::default()),
        }
    }

    /// Whether to go on.
    async fn embed_batch(&self, progress: &mut Progress) -> Result<bool> {
        let next_batch = |state: &State| {
            let batch = self.unembedded(state).take(BATCH_TEXTS).map(|record| (record.at, text_of(record)));
            (state.head.clone(), batch.collect::<(Vec<Ref>, Vec<String>)>())
        };
        let (known, (positions, texts)) = self.paging(next_batch).await?;
        self.check_embedder(&known)?;
        if known.vectors.as_ref().map_or(0, |vectors| vectors.through) == known.tip.position {
            return Ok(false);
        }
        let Embedded { vectors: embedded, fault } = self.embed(texts, EmbedAs::Document).await;
        progress.fault = fault.map(|fault| fault.message.clone());
        let through = match positions.iter().take(embedded.len()).next_back() {
            Some(&last) if progress.fault.is_some() || positions.len() == BATCH_TEXTS => last.position(),
            None if progress.fault.is_some() => return Ok(false),
            _ => known.tip.position,
        };
        let first = embedded.iter().flatten().next();
        self.check_dimensions(&known, first.map(Vec::as_slice))?;
        let dimensions = first.map(Vec::len);
        let encoded =
            positions.iter().zip(&embedded).filter_map(|(&at, vector)| Some((at, encode_vector(vector.as_ref()?))));
        let encoded: Vec<_> = encoded.collect();

        let store = |state: &State, pending: &mut PendingCommit| {
            let Some(new) = self.new_vectors(&pending.head) else { return false };
            let overtaken = pending.head.generation != known.generation || pending.head.vectors != known.vectors;
            let vectors = pending.head.vectors.get_or_insert(new.clone());
            if vectors.dimensions.is_none() {
                *vectors = Vectors { epoch: vectors.epoch, dimensions, ..new };
            }
            vectors.through = through;
            let items = encoded.iter().map(|(at, vector)| (*at, vector.as_slice()));
            let unerased: Vec<_> = items.filter(|&(at, _)| state.space.erased_by(at).is_none()).collect();
            pending.change.put = vectors::chunks(&unerased, vectors.epoch);
            !overtaken
        };
        if !self.amend(&store).await? {
            return Ok(true);
        }
        progress.embedded += encoded.len() as u32;
        Ok(through < known.tip.position && progress.fault.is_none())
    }
}
