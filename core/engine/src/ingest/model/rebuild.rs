//! `rebuild`: derives again what a model derived from sources that have since been corrected, retracted or erased.

use stillso_types::api::Rebuilt;
use stillso_types::api::{Kind, List, Reason};
use stillso_types::error::Result;

use super::jobs::{Job, Recipe};
use super::{Work, as_agent, inspect};
use crate::host::Session;
use crate::ingest::steps::{counted, list_all};

pub async fn rebuild(session: &Session) -> Result<Rebuilt> {
    let agent = as_agent(session, false)?;
    let kinds = Some(vec![Kind::Fact, Kind::Preference, Kind::Summary]);
    let listing = list_all(&agent, List { kinds, ..List::default() }).await?;
    let is_due = |reasons: &[Reason]| {
        reasons.contains(&Reason::SupportChanged)
            && !reasons.iter().any(|reason| matches!(reason, Reason::Retracted | Reason::Rejected))
    };
    let due: Vec<_> =
        listing.records.into_iter().filter(|listed| is_due(&listed.reasons)).map(|listed| listed.record).collect();

    // The claims from one turn are derived again together.
    let mut jobs: Vec<(Job, Vec<String>)> = Vec::new();
    for record in &due {
        let Some(recipe) = record.derived_by.as_deref().and_then(Recipe::named) else { continue };
        // Asking again could change or end other records a second time.
        if recipe == Recipe::Reconcile {
            continue;
        }
        // What a person approved is a person's to review.
        if !inspect(&agent, &record.id).await?.allowed.iter().any(|op| op == "retract") {
            continue;
        }
        let sources = [&record.based_on, &record.supported_by, &record.exceptions];
        let job = Job {
            recipe,
            ids: sources.into_iter().flatten().flatten().cloned().collect(),
            depth: record.scope.split('/').count(),
        };
        match jobs
            .iter_mut()
            .find(|(other, _)| (other.recipe, &other.ids, other.depth) == (recipe, &job.ids, job.depth))
        {
            Some((_, instead)) => instead.push(record.id.clone()),
            None => jobs.push((job, vec![record.id.clone()])),
        }
    }
    let mut work = Work { position: listing.position, ..Work::default() };
    for (job, instead) in &jobs {
        if !work.failed {
            job.perform(&agent, instead, &mut work).await?;
        }
    }
    let left: Vec<String> = due.into_iter().map(|record| record.id).filter(|id| !work.withdrawn.contains(id)).collect();
    let counts = [
        ("Records written", work.results.len()),
        ("Withdrawn", work.withdrawn.len()),
        ("Still up for review", left.len()),
    ];
    Ok(Rebuilt {
        message: work.message(counted(&counts, "No record rests on a source that has changed.")),
        ids: work.results.into_iter().map(|record| record.id).collect(),
        replaced: work.withdrawn,
        left,
        problems: work.problems,
        position: work.position,
    })
}
