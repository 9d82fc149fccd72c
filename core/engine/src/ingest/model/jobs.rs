//! A model's work as jobs that outlast a rate limit or a crash: each is stored first, and removed once it is done.

use serde_json::{Value, json};
use stillso_space::log::Ref;
use stillso_types::api::Record;
use stillso_types::error::Result;
use stillso_types::handle::Handle;

use super::{MODEL_AGENT, Work, consolidate, extract, ids_of, still_usable, summarise};
use crate::host::Session;

/// How a record was derived.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    Extract,
    Reconcile,
    Summarise,
    Consolidate,
}

impl Recipe {
    /// As a record's `derived_by` and a stored job name it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Extract => "stillso/extract",
            Self::Reconcile => stillso_rules::ops::RECONCILED,
            Self::Summarise => "stillso/summarise",
            Self::Consolidate => "stillso/consolidate",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Extract, Self::Reconcile, Self::Summarise, Self::Consolidate]
            .into_iter()
            .find(|recipe| recipe.word() == name)
    }
}

pub struct Job {
    pub recipe: Recipe,
    pub ids: Vec<String>,
    /// How many segments of the episodes' scope make that of a pattern. A stored job may not hold the name itself.
    pub depth: usize,
}

impl Job {
    pub fn new(recipe: Recipe, episodes: &[Record]) -> Self {
        Self { recipe, ids: ids_of(episodes), depth: 0 }
    }

    /// Reads the episodes afresh, since they may have been corrected or erased. `instead` is as in [`Work::commit`].
    pub async fn perform(&self, agent: &Session, instead: &[String], work: &mut Work) -> Result<()> {
        let is_extraction = matches!(self.recipe, Recipe::Extract | Recipe::Reconcile);
        let ids = if is_extraction { super::with_rests(&self.ids) } else { self.ids.clone() };
        let episodes = still_usable(agent, &ids).await?;
        let Some(first) = episodes.first() else { return Ok(()) };
        match self.recipe {
            Recipe::Extract => extract::extract(agent, &episodes, instead, work).await,
            Recipe::Reconcile => super::reconcile::reconcile(agent, &episodes, work).await,
            Recipe::Summarise => summarise::summarise_run(agent, &episodes, instead, work).await,
            Recipe::Consolidate => {
                let scope = first.scope.split('/').take(self.depth).collect::<Vec<_>>().join("/");
                consolidate::propose(agent, &scope, &episodes, instead, work).await
            }
        }
    }
}

/// Keeps the jobs for `resume`, and returns their keys.
pub async fn store(agent: &Session, jobs: &[Job]) -> Result<Vec<String>> {
    // The actor is kept as a position in the log, so that erasing its name reaches the job too.
    let actor = agent.look(|space| space.find_name(&agent.handle.actor)).await?;
    let mut keys = Vec::new();
    for Job { recipe, ids, depth } in jobs {
        let job = json!({"recipe": recipe.word(), "ids": ids, "depth": depth, "actor": actor, "sensitive": agent.handle.sensitive});
        keys.push(agent.defer(&job).await?);
    }
    Ok(keys)
}

/// Does the jobs in order. From the first that the model fails to answer, they are left for `resume`.
pub async fn run(agent: &Session, jobs: Vec<Job>, work: &mut Work) -> Result<()> {
    let keys = store(agent, &jobs).await?;
    for (job, key) in jobs.iter().zip(keys) {
        if !work.failed {
            job.perform(agent, &[], work).await?;
        }
        if work.failed {
            work.deferred = true;
            break;
        }
        agent.finish(&key).await?;
    }
    Ok(())
}

/// Does the jobs that wait, if there is a model. Returns how many were finished, what went wrong and what was forgotten.
pub async fn resume(session: &Session) -> Result<(u32, Vec<String>, Vec<String>)> {
    let (mut finished, mut work) = (0, Work::default());
    let waiting = if session.has_model { session.jobs().await? } else { Vec::new() };
    for (key, stored) in waiting {
        let field = |name| stored.get(name).unwrap_or(&Value::Null);
        // A job of a later release waits for that release.
        let Some(recipe) = field("recipe").as_str().and_then(Recipe::named) else { continue };
        let ids = field("ids").as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect();
        let job = Job { recipe, ids, depth: field("depth").as_u64().unwrap_or_default() as usize };
        let named =
            session.look(|space| Some(space.log.text(Ref::new(field("actor").as_u64()? as u32))?.to_owned())).await?;
        let actor = named.filter(|actor| actor.starts_with("agent:")).unwrap_or_else(|| MODEL_AGENT.to_owned());
        let agent = session.acting_as(Handle { actor, scopes: None, sensitive: *field("sensitive") == true });
        job.perform(&agent, &[], &mut work).await?;
        if work.failed {
            // It goes to the back, so that one job that always fails does not hold up the rest.
            session.defer(&stored).await?;
        }
        session.finish(&key).await?;
        if work.failed {
            break;
        }
        finished += 1;
    }
    Ok((finished, work.problems, work.forgotten))
}
