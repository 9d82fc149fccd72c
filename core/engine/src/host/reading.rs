//! A read's way: gather what it needs from outside the log, answer, and keep a receipt if asked to.

use std::sync::{Mutex, PoisonError};

use stillso_rules::ops::{self, Aids, SharedSpace};
use stillso_space::log::seal::Hash;
use stillso_text::residency::unless_missed;
use stillso_text::search::Memo;
use stillso_types::api::{Answer, Read};
use stillso_types::error::Result;
use stillso_types::time::Millis;

use super::head::Head;
use super::paging::Rounds;
use super::{Session, sharing};

/// One space's search, kept from one run of a read to the next.
#[derive(Default)]
struct KeptSearch {
    /// The generation and the revision of the head that it was made at.
    made_at: Mutex<(Millis, u64)>,
    memo: Memo,
}

impl KeptSearch {
    fn memo_at(&self, head: &Head) -> &Memo {
        let mut made_at = self.made_at.lock().unwrap_or_else(PoisonError::into_inner);
        if *made_at != (head.generation, head.revision) {
            *made_at = (head.generation, head.revision);
            self.memo.clear();
        }
        &self.memo
    }
}

impl Session {
    /// Answers a read from the space as it now is in the store.
    pub async fn read(&self, request: &Read) -> Result<Answer> {
        let query = match request {
            Read::Recall(recall) => recall.query.as_deref(),
            Read::Why(why) if why.receipt.is_none() => why.query.as_deref(),
            _ => None,
        };
        let query = query.filter(|query| self.engine.settings.embedder.is_some() && !query.trim().is_empty());
        // The embedder goes first, so that nothing which is erased while it runs can be served.
        let vector = match query {
            Some(query) => self.embed_query(query).await,
            None => None,
        };
        let cold = !self.engine.peek().loaded;
        self.catch_up().await?;
        if cold {
            Box::pin(self.tidy()).await;
        }
        if query.is_some() {
            self.check_embedder(&self.engine.head())?;
            self.check_dimensions(&self.engine.head(), vector.as_deref())?;
            self.load_vectors().await?;
        }
        let mut shared = Vec::new();
        if ops::reads_shared_spaces(request) && !self.shared_engines().is_empty() {
            shared = Box::pin(self.load_shared(query.map(|_| vector.as_deref()))).await?;
        }
        let receipts = match request {
            Read::Why(why) if why.receipt.is_some() => {
                self.receipts(&|receipt| Some(&receipt.id) == why.receipt.as_ref()).await?
            }
            Read::Inspect(inspect) => {
                self.receipts(&|receipt| receipt.directives.iter().chain(&receipt.evidence).any(|id| *id == inspect.id))
                    .await?
            }
            _ => Vec::new(),
        };

        let citations = self.citations();
        let searches: Vec<KeptSearch> = (0..=shared.len()).map(|_| KeptSearch::default()).collect();
        let read = || {
            if let Read::Inbox(request) = request {
                let mut state =
                    Some(self.engine.state_mut()).filter(|state| state.loaded).ok_or_else(super::state::unloaded)?;
                return ops::inbox(&mut state.space, &self.rules_call(Hash::default(), &citations), request);
            }
            let engines: Vec<_> = [self].into_iter().chain(&shared).map(|session| &session.engine).collect();
            let states = sharing::states(&engines)?;
            let (state, others) = states.split_first().ok_or_else(super::state::unloaded)?;
            let degraded = query.is_some() && (vector.is_none() || self.lacks_vectors(state));
            let mut memos = searches.iter().zip(&states).map(|(search, state)| search.memo_at(&state.head));
            let (memo, mut spaces) = (memos.next(), Vec::new());
            for (other, state) in shared.iter().zip(others) {
                let degraded = query.is_some() && other.lacks_vectors(state);
                spaces.push(SharedSpace {
                    name: &other.engine.name,
                    space: &state.space,
                    memo: memos.next(),
                    degraded,
                });
            }
            let head = if matches!(request, Read::Report(_)) { state.head.tip.token() } else { String::new() };
            let aids =
                Aids { vector: vector.as_deref(), memo, degraded, receipts: &receipts, head: &head, shared: &spaces };
            ops::read(&state.space, &self.rules_call(Hash::default(), &citations), request, &aids)
        };
        let mut rounds = Rounds::default();
        let mut answer = loop {
            let Some(answer) = unless_missed(read).transpose()? else {
                for session in [self].into_iter().chain(&shared) {
                    session.fetch_missed(&mut rounds).await?;
                }
                continue;
            };
            if self.citations_hold(&citations).await {
                break answer;
            }
        };
        if let (Read::Recall(recall), Answer::Bundle(bundle)) = (request, &mut answer)
            && recall.log == Some(true)
        {
            self.keep_receipt(bundle).await?;
        }
        Ok(answer)
    }
}
