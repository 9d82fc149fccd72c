//! Keeps a user's text as text: inside its quotes, on its line, and in its section.

/// Whether a character could break a line, hide, or reorder what is around it. Joiners are part of ordinary writing.
fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' )
        || matches!(letter, '\u{200b}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Whether what follows a `<` makes it a closing tag, a model's special token, or one of the bundle's own tags.
fn opens_tag(rest: &str) -> bool {
    let rest = rest.trim_start_matches(' ');
    let is_named = |name: &&str| rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    rest.starts_with(['/', '|']) || ["directives", "profile", "evidence", "upcoming", "warnings"].iter().any(is_named)
}

/// A text in double quotes, with escapes as in JSON.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) && !matches!(byte, b'"' | b'\\' | b'<');
    let (plain, text) = text.split_at(text.bytes().take_while(is_plain).count());
    quoted.push_str(plain);
    for (place, letter) in text.char_indices() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            '<' if opens_tag(text.get(place + 1..).unwrap_or_default()) => quoted.push_str("\\u003c"),
            _ if is_invisible(letter) => {
                quoted.extend(letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")))
            }
            _ => quoted.push(letter),
        }
    }
    quoted.push('"');
    quoted
}

/// A name, in quotes unless it is one plain word.
pub fn name(name: &str) -> String {
    let is_plain = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || matches!(letter, ':' | '-' | '_' | '.' | '/' | '@' | '#'));
    if is_plain { name.to_owned() } else { quote(name) }
}
