//! The spaces that a handle shares: a read brings each up to date and looks into it, and nothing ever writes to one.

use std::sync::{Arc, RwLockReadGuard};

use stillso_types::api::{Answer, List, Read, Write};
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::Sorting;

use super::state::{Shared, State};
use super::{Lock, Session};

impl Session {
    /// The shared spaces, as they now are in the store. With `vector`, ready for a search by meaning.
    pub(super) async fn load_shared(&self, vector: Option<Option<&[f32]>>) -> Result<Vec<Session>> {
        let engines = self.shared_engines();
        at_most("shared", engines.len(), limits::SHARED_SPACES, "shared spaces")?;
        let mut sessions = Vec::new();
        for engine in engines {
            let shared = self.on(engine);
            if shared.engine.peek().loaded {
                shared.catch_up().await?;
            } else {
                // Many customers' first calls may come at once, and only one of them need load it.
                self.locked(Lock::Shared, Box::pin(shared.catch_up())).await?;
            }
            if let Some(vector) = vector {
                shared.check_embedder(&shared.engine.head())?;
                shared.check_dimensions(&shared.engine.head(), vector)?;
                shared.load_vectors().await?;
            }
            sessions.push(shared);
        }
        Ok(sessions)
    }

    /// Runs a write in the handle's own space, and tells the writer how it bears on the shared ones.
    pub(crate) async fn write_beside_shared(&self, request: &Write) -> Result<Answer> {
        if self.shared_engines().is_empty() {
            return self.write(request).await;
        }
        let mut answer = Box::pin(self.write(request)).await.map_err(explain_not_found)?;
        if let (Write::Remember(given), Answer::Remembered(done)) = (request, &mut answer)
            && given.subject.is_some()
        {
            let list = Read::List(Box::new(List { ids: Some(vec![done.id.clone()]), ..List::default() }));
            // The write is stored, so a failure to read must not look like its failure.
            if let Ok(Answer::Listing(listing)) = Box::pin(self.impatient().read(&list)).await
                && let Some(fact) = listing.records.first().and_then(|listed| listed.challenges.as_ref())
            {
                done.message = format!(
                    "Stored here, as a challenge to [{}] of the shared space `{}`. That value stands until someone rules.",
                    fact.id, fact.space
                );
            }
        }
        Ok(answer)
    }
}

fn explain_not_found(mut error: Error) -> Error {
    if error.code != Code::NotFound {
        return error;
    }
    error.message = "no record in this handle's own space has that id".to_owned();
    error.help("a shared space is read-only: a write can neither change its records nor link to them")
}

/// The states of several spaces, in the order given. They are locked in the order of their names, so that two reads
/// which share each other's spaces cannot wait for each other behind two writers.
pub(super) fn states<'e>(engines: &[&'e Arc<Shared>]) -> Result<Vec<RwLockReadGuard<'e, State>>> {
    let mut by_name: Vec<_> = engines.iter().enumerate().collect();
    by_name.order_by_key(|(_, engine)| &engine.name);
    let mut states = Vec::new();
    for (place, engine) in by_name {
        states.push((place, engine.state()?));
    }
    states.order_by_key(|&(place, _)| place);
    Ok(states.into_iter().map(|(_, state)| state).collect())
}
