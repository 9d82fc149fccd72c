//! Mends JSON whose text was cut inside an emoji. JavaScript and Python both write the half that is left as an escape
//! such as `\ud83c`, which stands for no character.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = 6;

/// The JSON with U+FFFD for each lone half of a surrogate pair. A string that holds nothing else becomes empty.
pub(crate) fn mend(json: &str) -> Cow<'_, str> {
    let (mut mended, mut copied, mut at) = (String::new(), 0, 0);
    let mut last_escape_end = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| rest.find('\\')) {
        let start = at + offset;
        match (unit_at(json, start), unit_at(json, start + ESCAPE_BYTES)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at = start + 2 * ESCAPE_BYTES,
            (Some(0xd800..=0xdfff), _) => {
                at = start + ESCAPE_BYTES;
                let before = json.get(copied..start).unwrap_or_default();
                let opens_string = before.ends_with('"') && last_escape_end != start;
                mended.push_str(before);
                if !(opens_string && json.as_bytes().get(at) == Some(&b'"')) {
                    mended.push(char::REPLACEMENT_CHARACTER);
                }
                copied = at;
            }
            _ => at = start + 2,
        }
        last_escape_end = at;
    }
    if copied == 0 {
        return Cow::Borrowed(json);
    }
    Cow::Owned(mended + json.get(copied..).unwrap_or_default())
}

/// The UTF-16 unit of the `\u` escape that starts at `at`.
fn unit_at(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + ESCAPE_BYTES)?.strip_prefix("\\u")?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::mend;

    #[test]
    fn only_lone_halves_change() {
        for (json, text) in [
            (r#""party \ud83c""#, "party \u{fffd}"),
            (r#""\udf89 party""#, "\u{fffd} party"),
            (r#""\uD83C\ud83c\udf89\udf89\n""#, "\u{fffd}🎉\u{fffd}\n"),
            (r#""\"\ud83c""#, "\"\u{fffd}"),
            (r#""\\ud83c é\u00e9""#, "\\ud83c éé"),
            (r#""\ud83c""#, ""),
        ] {
            assert_eq!(serde_json::from_str::<String>(&mend(json)).unwrap(), text);
        }
    }
}
