//! Says in a sentence why a record is in a bundle, or is not.

use stillso_types::api::Reason;

/// Reasons in a sentence that a record's owner can read.
pub(crate) fn explain(reasons: &[Reason]) -> String {
    let clause = |reason: &Reason| match reason {
        Reason::Governs => "it is a directive that is in force here",
        Reason::Relevant => "it bears on the question",
        Reason::Erased => "it was erased",
        Reason::Expired => "it has expired",
        Reason::OutOfScope => "it lies outside the scopes that were read",
        Reason::NotYetRecorded => "it had not been recorded yet",
        Reason::OtherSession => "it belongs to another session",
        Reason::Retracted => "it was retracted or corrected",
        Reason::Rejected => "a person rejected it",
        Reason::AwaitingReview => "it awaits a person's review",
        Reason::ApprovalEnded => "its approval was withdrawn or has lapsed",
        Reason::SupportChanged => "what it rests on has changed",
        Reason::Suppressed => "it is suppressed",
        Reason::Archived => "it is archived",
        Reason::ContextMismatch => "it applies only in another context",
        Reason::ContextUnknown => "it applies only in some contexts, and this one is not known",
        Reason::NotYetValid => "it does not hold yet at the time asked about",
        Reason::Superseded => "another record took over from it",
        Reason::Ended => "it has ended",
        Reason::Overridden => "another record outranks it here",
        Reason::Conflicted => "it conflicts with another directive",
        Reason::Filtered => "the request's filters exclude it",
        Reason::Summarised => "a summary stands in for it",
        Reason::Echo => "another record says the same",
        Reason::NotRelevant => "it does not bear on the question",
        Reason::OverBudget => "there was no room for it",
    };
    let verdict =
        if matches!(reasons.first(), Some(Reason::Governs | Reason::Relevant)) { "included" } else { "left out" };
    format!("It is {verdict} because {}.", reasons.iter().map(clause).collect::<Vec<_>>().join(", and "))
}
