//! A read's way: gather what it needs from outside the log, answer, and keep a receipt if asked to.

use super::side::RECEIPTS;
use super::{Pair, Session};
use crate::api::{Answer, Bundle, Read, Receipt};
use crate::error::Result;
use crate::limits;
use crate::log::seal::{self, Hash};
use crate::ops::{self, Aids};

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
        self.catch_up().await?;
        if query.is_some() {
            self.check_embedder(&self.engine.head())?;
            self.check_dimensions(&self.engine.head(), vector.as_deref())?;
            self.load_vectors().await?;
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

        let mut answer = {
            let state = self.engine.state()?;
            let degraded = query.is_some() && (vector.is_none() || self.lacks_vectors(&state));
            let head = if matches!(request, Read::Report(_)) { state.head.tip.token() } else { String::new() };
            let aids = Aids { vector: vector.as_deref(), degraded, receipts: &receipts, head: &head };
            ops::read(&state.space, &self.rules_call(Hash::default()), request, &aids)?
        };
        if let (Read::Recall(recall), Answer::Bundle(bundle)) = (request, &mut answer)
            && recall.log == Some(true)
        {
            self.keep_receipt(bundle).await?;
        }
        Ok(answer)
    }

    /// The receipts that `wanted` accepts, oldest first.
    async fn receipts(&self, wanted: &(dyn Fn(&Receipt) -> bool + Sync)) -> Result<Vec<Receipt>> {
        let (head, fetched) = {
            let state = self.engine.state()?;
            (state.head.clone(), state.receipts.1)
        };
        if head.receipts > fetched {
            let pairs = self.get(RECEIPTS.range(fetched + 1, head.receipts), limits::RECEIPTS as u32).await?;
            let mut state = self.engine.state_mut();
            if state.head.generation == head.generation {
                let (receipts, fetched) = &mut state.receipts;
                let new = pairs.iter().filter(|Pair(key, _)| RECEIPTS.number(key) > Some(*fetched));
                receipts.extend(new.filter_map(|Pair(_, value)| seal::parse::<Receipt>(value)));
                receipts.drain(..receipts.len().saturating_sub(limits::RECEIPTS));
                *fetched = head.receipts.max(*fetched);
            }
        }
        Ok(self.engine.state()?.receipts.0.iter().filter(|receipt| wanted(receipt)).cloned().collect())
    }

    async fn keep_receipt(&self, bundle: &mut Bundle) -> Result<()> {
        let [id @ .., _, _, _, _, _, _, _, _] = self.draw().0;
        let receipt = Receipt::new(hex::encode(id), self.now, bundle);
        let (value, generation) = (seal::to_json(&receipt), self.engine.head().generation);
        self.amend(&|_, draft| {
            draft.head.receipts += 1;
            let number = draft.head.receipts;
            draft.change.put.push(Pair(RECEIPTS.key(number), value.clone()));
            draft.change.remove.extend(number.checked_sub(limits::RECEIPTS as u64).map(|old| RECEIPTS.range(0, old)));
            draft.head.generation == generation
        })
        .await?;
        bundle.receipt = Some(receipt.id);
        Ok(())
    }
}
