//! The receipts of logged recalls. They lie beside the log, hold only ids and reasons, and the oldest make way.

use std::collections::BTreeSet;

use stillso_space::log::seal;
use stillso_types::api::{Bundle, Receipt};
use stillso_types::error::Result;
use stillso_types::limits;

use super::commit::PendingCommit;
use super::side::RECEIPTS;
use super::{Pair, Session};

impl Session {
    /// The receipts that `wanted` accepts, oldest first.
    pub(crate) async fn receipts(&self, wanted: &(dyn Fn(&Receipt) -> bool + Sync)) -> Result<Vec<Receipt>> {
        let (head, fetched) = {
            let state = self.engine.state()?;
            (state.head.clone(), state.receipts.1)
        };
        if head.receipts > fetched {
            let new = self.stored_receipts(fetched, head.receipts).await?;
            let mut state = self.engine.state_mut();
            if state.head.generation == head.generation {
                let (receipts, fetched) = &mut state.receipts;
                receipts.extend(new.into_iter().filter(|(number, _)| number > fetched).map(|(_, receipt)| receipt));
                receipts.drain(..receipts.len().saturating_sub(limits::RECEIPTS));
                *fetched = head.receipts.max(*fetched);
            }
        }
        // A lost acknowledgement, or an import, may have stored one twice.
        let (state, mut seen) = (self.engine.state()?, BTreeSet::new());
        Ok(state.receipts.0.iter().filter(|receipt| wanted(receipt) && seen.insert(&*receipt.id)).cloned().collect())
    }

    /// The store's receipts with `after < number <= until`, with their numbers.
    pub(crate) async fn stored_receipts(&self, after: u64, until: u64) -> Result<Vec<(u64, Receipt)>> {
        let pairs = self.get(RECEIPTS.range(after + 1, until), limits::RECEIPTS as u32).await?;
        Ok(pairs.iter().filter_map(|Pair(key, value)| RECEIPTS.number(key).zip(seal::parse(value))).collect())
    }

    pub(crate) async fn keep_receipt(&self, bundle: &mut Bundle) -> Result<()> {
        let [id @ .., _, _, _, _, _, _, _, _] = self.draw().0;
        let (receipt, generation) = (Receipt::new(hex::encode(id), self.now, bundle), self.engine.head().generation);
        self.amend(&|_, pending| {
            pending.add_receipts(std::slice::from_ref(&receipt));
            pending.head.generation == generation
        })
        .await?;
        bundle.receipt = Some(receipt.id);
        Ok(())
    }
}

impl PendingCommit {
    pub(crate) fn add_receipts(&mut self, receipts: &[Receipt]) {
        for receipt in receipts.iter().skip(receipts.len().saturating_sub(limits::RECEIPTS)) {
            self.head.receipts += 1;
            self.change.put.push(Pair(RECEIPTS.key(self.head.receipts), seal::to_json(receipt)));
        }
        let oldest = self.head.receipts.checked_sub(limits::RECEIPTS as u64);
        self.change.remove.extend(oldest.map(|oldest| RECEIPTS.range(0, oldest)));
    }
}
