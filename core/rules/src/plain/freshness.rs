//! How long a plain fact stays fresh, when neither its writer nor the policy says.

use stillso_space::log::Body;
use stillso_text::statements::{Lifetime, lifetime};
use stillso_types::api::Kind;
use stillso_types::time::{DAY, Duration};

/// "This week" may be said on its first day, and be asked about the week after.
const PASSING: Duration = Duration(14 * DAY);

/// `None` if its words say nothing of it, and for any record but a fact with no key.
pub(crate) fn freshness_by_words(body: &Body) -> Option<Duration> {
    let text = body.text.as_deref().filter(|_| body.kind == Kind::Fact && body.key().is_none())?;
    let has_period = body.terms.as_ref().is_some_and(|terms| terms.valid_to.is_some());
    match lifetime(text) {
        Lifetime::Lasting => Some(Duration::FOREVER),
        Lifetime::Passing if !has_period => Some(PASSING),
        _ => None,
    }
}
