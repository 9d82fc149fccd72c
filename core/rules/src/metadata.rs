//! The `metadata` filter of `recall` and `list`.

use serde_json::Value;
use stillso_space::space::StoredRecord;
use stillso_types::api::MetadataFilter;
use stillso_types::error::Result;
use stillso_types::limits::{self, at_most};

/// Refuses a filter that is too large to test against every record.
pub(crate) fn check_filter(filter: Option<&MetadataFilter>) -> Result<()> {
    let mut open: Vec<&Value> = filter.into_iter().flatten().map(|(_, wanted)| &wanted.0).collect();
    let mut size = 0;
    while let Some(next) = open.pop() {
        size += 1;
        match next {
            Value::Array(items) => open.extend(items),
            Value::Object(fields) => open.extend(fields.values()),
            _ => {}
        }
    }
    at_most("metadata", size, limits::SMALL_ITEMS, "values")
}

/// Whether a record's metadata has a match for each of the filter's names.
pub(crate) fn passes(record: StoredRecord, filter: Option<&MetadataFilter>) -> bool {
    filter.into_iter().flatten().all(|(name, wanted)| {
        let own = record.details().metadata.as_ref().and_then(|metadata| metadata.0.get(name));
        matches(own.unwrap_or(&Value::Null), &wanted.0)
    })
}

/// A list on either side matches by any of its items, and an object by all of the fields that are wanted.
/// So `"food"` finds `["food", "health"]`, and `["food", "pets"]` finds `"pets"`. The JSON reader bounds the depth.
fn matches(own: &Value, wanted: &Value) -> bool {
    match (own, wanted) {
        (_, Value::Array(choices)) => choices.iter().any(|choice| matches(own, choice)),
        (Value::Array(items), _) => items.iter().any(|item| matches(item, wanted)),
        (Value::Object(fields), Value::Object(wanted)) => {
            wanted.iter().all(|(name, wanted)| matches(fields.get(name).unwrap_or(&Value::Null), wanted))
        }
        _ => own == wanted,
    }
}
