//! Learning from actions: `decide`, `record_outcome` and `reflect`.

use stillso_space::log::{Details, Links};
use stillso_space::space::StoredRecord;
use stillso_types::api::{
    Decide, Delta, Kind, Origin, Outcome, RecordOutcome, Reflect, Reflection, Remember, Remembered, Scalar,
    WriteEffect, WritePolicy,
};
use stillso_types::error::{Error, Result};
use stillso_types::limits::{self, at_most};
use stillso_types::sorting::Sorting;

use crate::lens::Lens;
use crate::wording::{self, excerpt};
use crate::writing::{Writer, check_named_values, check_phrase};

/// A number misses when it is further from its prediction than this share of it.
const TOLERANCE: f64 = 0.1;
const DEFAULT_CONFIDENCE: f64 = 0.5;
const LEAST_CONFIDENCE: f64 = 0.01;

/// A decision's outcomes that count and that the handle can read, oldest first.
pub(crate) fn outcomes<'a>(lens: &Lens<'a>, decision: StoredRecord<'a>) -> Vec<StoredRecord<'a>> {
    let later = decision.linked_from(|links| &links.based_on).filter(|other| other.kind() == Kind::Outcome);
    let mut found: Vec<StoredRecord> =
        later.filter(|&outcome| lens.reads(outcome) && lens.acceptance(outcome).counts()).collect();
    found.order_by_key(|outcome| (outcome.stated_at(), outcome.original()));
    found
}

/// Each prediction beside the latest measurement of it.
pub(crate) fn deltas(decision: StoredRecord, outcomes: &[StoredRecord]) -> Vec<Delta> {
    let delta = |(name, predicted): (&String, &Scalar)| {
        let observed = outcomes.iter().rev().find_map(|outcome| outcome.details().result.as_ref()?.get(name));
        let missed = match (predicted, observed) {
            (Scalar::Number(predicted), Some(Scalar::Number(observed))) => {
                let [predicted, observed] = [predicted, observed].map(|number| number.as_f64().unwrap_or_default());
                (observed - predicted).abs() > TOLERANCE * predicted.abs() * (1.0 + 1e-9)
            }
            _ => observed.is_some_and(|observed| observed != predicted),
        };
        Delta { name: name.clone(), predicted: predicted.clone(), observed: observed.cloned(), missed }
    };
    decision.details().prediction.iter().flatten().map(delta).collect()
}

/// The share of a decision that went wrong or unmeasured. With no prediction, the last outcome says.
fn shortfall(deltas: &[Delta], outcomes: &[StoredRecord]) -> f64 {
    if !deltas.is_empty() {
        return deltas.iter().filter(|delta| delta.missed || delta.observed.is_none()).count() as f64
            / deltas.len() as f64;
    }
    match outcomes.last().map(|outcome| outcome.details().outcome) {
        Some(Some(Outcome::Success)) => 0.0,
        Some(Some(Outcome::NearMiss)) => 0.5,
        _ => 1.0,
    }
}

/// A full miss halves the confidence, and a full hit closes a quarter of its gap to certainty.
fn moved(confidence: f64, shortfall: f64) -> f64 {
    let after =
        if shortfall > 0.0 { confidence * (1.0 - shortfall / 2.0) } else { confidence + (1.0 - confidence) / 4.0 };
    let floor = if confidence > 0.0 { LEAST_CONFIDENCE.min(confidence) } else { LEAST_CONFIDENCE };
    ((after * 1e6).round() / 1e6).max(floor)
}

fn drafted_lesson(decision: StoredRecord, deltas: &[Delta], outcomes: &[StoredRecord]) -> String {
    let compared = deltas.iter().map(|Delta { name, predicted, observed, missed }| {
        let (name, predicted) = (excerpt(name), wording::value(predicted));
        match observed.as_ref().map(wording::value) {
            Some(observed) if *missed => format!("{name} was {observed}, not the predicted {predicted}"),
            Some(observed) => format!("{name} was {observed}, as predicted"),
            None => format!("{name} was predicted to be {predicted} but never measured"),
        }
    });
    let last = outcomes.last().filter(|_| deltas.is_empty()).map(|outcome| excerpt(&outcome.text()));
    let found = Some(compared.chain(last).collect::<Vec<_>>().join("; ")).filter(|found| !found.is_empty());
    format!("After {}: {}", wording::quoted(&decision.text()), found.as_deref().unwrap_or("no outcome was recorded"))
}

impl Writer<'_> {
    pub fn decide(&mut self, request: &Decide) -> Result<Remembered> {
        request.prediction.iter().try_for_each(|prediction| check_named_values("prediction", prediction))?;
        let alternatives = request.alternatives.as_deref().unwrap_or_default();
        at_most("alternatives", alternatives.len(), limits::SMALL_ITEMS, "alternatives")?;
        let texts = alternatives.iter().flat_map(|other| [Some(&other.text), other.reason.as_ref()]);
        texts.flatten().try_for_each(|text| check_phrase("alternatives", text))?;
        let given = Remember {
            kind: Some(Kind::Decision),
            text: Some(request.text.clone()),
            confidence: request.confidence,
            ..request.shared()
        };
        let details = Details {
            prediction: request.prediction.clone(),
            alternatives: request.alternatives.clone(),
            ..Details::default()
        };
        self.remember_with(&given, Links::default(), details)
    }

    /// Finds a decision, and places a record in its scope and on top of it.
    fn follow_decision(&self, id: &str, given: &mut Remember) -> Result<StoredRecord<'_>> {
        let decision = self.lens().find("decision", id)?;
        if decision.kind() != Kind::Decision {
            return Err(Error::invalid("decision", format!("that record's kind is `{}`", decision.kind()))
                .help("pass the id that `decide` returned"));
        }
        self.require_kept(decision.at).map_err(|error| error.renamed("decision"))?;
        if given.scope.get_or_insert_with(|| decision.scope().to_owned()) != decision.scope() {
            return Err(Error::invalid("scope", "it lies in the scope of its decision").help("leave `scope` out"));
        }
        given.based_on.get_or_insert_default().insert(0, id.to_owned());
        Ok(decision)
    }

    pub fn record_outcome(&mut self, request: &RecordOutcome) -> Result<Remembered> {
        request.result.iter().try_for_each(|result| check_named_values("result", result))?;
        let measured = request
            .result
            .iter()
            .flatten()
            .map(|(name, value)| format!("{} was {}", excerpt(name), wording::value(value)));
        let parts: Vec<String> =
            request.outcome.map(|outcome| outcome.word().replace('_', " ")).into_iter().chain(measured).collect();
        if request.text.is_none() && parts.is_empty() {
            return Err(Error::invalid("text", "there is nothing to record").help("give `text`, `result` or `outcome`"));
        }
        let text = request.text.clone().unwrap_or_else(|| format!("Outcome: {}", parts.join("; ")));
        let mut given = Remember { kind: Some(Kind::Outcome), text: Some(text), ..request.shared() };
        self.follow_decision(&request.decision, &mut given)?;
        let details = Details { result: request.result.clone(), outcome: request.outcome, ..Details::default() };
        self.remember_with(&given, Links::default(), details)
    }

    pub fn reflect(&mut self, request: &Reflect) -> Result<Reflection> {
        let checks = request.check_first.as_deref().unwrap_or_default();
        at_most("check_first", checks.len(), limits::SMALL_ITEMS, "items")?;
        checks.iter().try_for_each(|check| check_phrase("check_first", check))?;
        let mut given = Remember { kind: Some(Kind::Lesson), ..request.shared() };
        let (decision, lens) = (self.follow_decision(&request.decision, &mut given)?, self.lens());
        let outcomes = outcomes(&lens, decision);
        let deltas = deltas(decision, &outcomes);
        let confidence_before = decision.details().confidence.unwrap_or(DEFAULT_CONFIDENCE);
        let confidence_after = moved(confidence_before, shortfall(&deltas, &outcomes));
        let cited: Vec<StoredRecord> = decision.sources().filter_map(|at| lens.shown(at)).collect();
        let sensitive = given.sensitive == Some(true)
            || cited.into_iter().chain(outcomes.iter().copied()).chain([decision]).any(StoredRecord::is_sensitive);
        let unmeasured = outcomes.is_empty() || deltas.iter().any(|delta| delta.observed.is_none());
        let unapproved = lens.best_acceptance(decision).grant.is_none();
        let cares =
            [(sensitive, "sensitive records"), (unmeasured, "missing data"), (unapproved, "an unapproved decision")];
        let cares: Vec<&str> = cares.into_iter().filter(|&(applies, _)| applies).map(|(_, what)| what).collect();

        given.text = Some(request.text.clone().unwrap_or_else(|| drafted_lesson(decision, &deltas, &outcomes)));
        given.origin = request.text.is_none().then_some(Origin::Inferred);
        given.when = given.when.take().or_else(|| decision.when().cloned());
        given.based_on.get_or_insert_default().extend(outcomes.iter().map(|outcome| outcome.id().to_owned()));
        (given.confidence, given.derived_by) = (Some(confidence_after), Some("reflect/1".to_owned()));
        let doubtful =
            deltas.iter().filter(|delta| delta.missed || delta.observed.is_none()).map(|delta| delta.name.clone());
        let check_first =
            Some(request.check_first.clone().unwrap_or_else(|| doubtful.collect())).filter(|checks| !checks.is_empty());
        let cares = cares.join(" and ");
        let lesson = self.remember_with(&given, Links::default(), Details { check_first, ..Details::default() })?;

        let write_policy = if cares.is_empty() { WritePolicy::Candidate } else { WritePolicy::RequiresReview };
        let care = if cares.is_empty() || lesson.effect == WriteEffect::Duplicate {
            String::new()
        } else {
            format!(" It rests on {cares}.")
        };
        let Remembered { id, effect, message, position, .. } = lesson;
        Ok(Reflection {
            id,
            effect,
            deltas,
            confidence_before,
            confidence_after,
            write_policy,
            message: message + &care,
            position,
        })
    }
}
