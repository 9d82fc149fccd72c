//! Conditions: when a record's `when` matches a context, and when one `when` is narrower than another.

use crate::api::{Conditions, NamedValues, Reason, Scalar};
use crate::sorting::{Collecting, Sorting};

/// Why `when` does not match a context. `None` if it does.
pub fn misfit(when: Option<&Conditions>, context: Option<&NamedValues>) -> Option<Reason> {
    let mut unknown = None;
    for (name, values) in when.into_iter().flatten() {
        match context.and_then(|context| context.get(name)) {
            Some(value) if values.as_slice().contains(value) => {}
            Some(_) => return Some(Reason::ContextMismatch),
            None => unknown = Some(Reason::ContextUnknown),
        }
    }
    unknown
}

/// Whether every context that matches `narrow` matches `wide`.
pub fn includes(narrow: Option<&Conditions>, wide: Option<&Conditions>) -> bool {
    wide.into_iter().flatten().all(|(name, allowed)| {
        let own = narrow.and_then(|narrow| narrow.get(name));
        own.is_some_and(|own| own.as_slice().iter().all(|value| allowed.as_slice().contains(value)))
    })
}

pub fn strictly_includes(narrow: Option<&Conditions>, wide: Option<&Conditions>) -> bool {
    includes(narrow, wide) && !includes(wide, narrow)
}

pub fn same(one: Option<&Conditions>, other: Option<&Conditions>) -> bool {
    includes(one, other) && includes(other, one)
}

/// Whether some context matches both.
pub fn compatible(one: Option<&Conditions>, other: Option<&Conditions>) -> bool {
    one.into_iter().flatten().all(|(name, own)| {
        let theirs = other.and_then(|other| other.get(name));
        theirs.is_none_or(|theirs| own.as_slice().iter().any(|value| theirs.as_slice().contains(value)))
    })
}

/// A text that is equal for the same conditions, however they were spelt.
pub fn canonical(when: Option<&Conditions>) -> String {
    let entry = |(name, values): (&String, &crate::api::Values)| {
        let mut values: Vec<String> = values.as_slice().iter().map(|value| format!("{value:?}")).collect();
        values.order();
        values.dedup();
        format!("{name:?}{values:?}")
    };
    when.into_iter().flatten().map(entry).collect()
}

/// A context that matches each of these conditions, as far as they agree.
pub fn example(all: [Option<&Conditions>; 2]) -> NamedValues {
    let fits = |name: &str, value: &Scalar| {
        all.iter().flatten().filter_map(|when| when.get(name)).all(|values| values.as_slice().contains(value))
    };
    let entries = all.into_iter().flatten().flatten();
    entries
        .filter_map(|(name, values)| {
            let values = values.as_slice();
            Some((name.clone(), values.iter().find(|value| fits(name, value)).or(values.first())?.clone()))
        })
        .collect_map()
}
