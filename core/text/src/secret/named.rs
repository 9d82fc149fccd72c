//! Credentials that are known by the name that they are given: "my password is …", `api_key=…`, `Bearer …`.
//!
//! The name alone proves nothing ("the password is required"), so the value must look like one too.

use super::{Found, among, first, from, is_word, mentions, run};

/// How much of a value is judged. This bounds the look ahead.
const VALUE_REACH: usize = 256;
/// How many words may stand between a name and its value, as in "the password for the staging database is …".
const ASIDE_WORDS: usize = 6;
/// How far before a name the verb of "changed my wifi password to …" is looked for.
const VERB_REACH: usize = 40;
/// What a `_pass` is a password of.
const LOGINS: &str = "db database sql pg postgres mongo redis rabbitmq mq smtp imap mail ftp ssh vpn ldap proxy wifi \
    admin root user login auth account key store api app";
const TICKETS: &str = "season boarding day bus rail ski guest battle first second render";

#[derive(Clone, Copy, PartialEq)]
enum Name {
    /// Chosen by a person, so it may be short or a plain word.
    Password,
    /// May have spaces too.
    Passphrase,
    /// Made by a machine, so it is long and random.
    Key,
    /// A key that follows its name with only a space between.
    Scheme,
}

impl Name {
    /// What `word` names, in the light of the word before it.
    fn of(previous: &[u8], word: &[u8]) -> Option<Self> {
        // The last two letters rule out nearly every word.
        let [.., one, two] = word else { return None };
        let (endings, name): (&[&str], _) = match &[one.to_ascii_lowercase(), two.to_ascii_lowercase()] {
            b"rd" | b"wd" | b"rt" | b"de" => (&["password", "passwd", "pwd", "passwort", "passcode"], Self::Password),
            b"ss" => (&["_pass"], Self::Password),
            b"se" => (&["passphrase"], Self::Passphrase),
            b"ey" | b"et" | b"en" => (&["key", "secret", "token"], Self::Key),
            b"er" => (&["bearer"], Self::Scheme),
            b"ic" if ends_with(previous, "authorization") => (&["basic"], Self::Scheme),
            _ => return None,
        };
        let ending = *endings.iter().find(|ending| ends_with(word, ending))?;
        let stem = first(word, word.len() - ending.len());
        let stem = stem.strip_suffix(b"_").or(stem.strip_suffix(b"-")).unwrap_or(stem);
        let qualifier = if stem.is_empty() { previous } else { stem };
        let qualified = |words: &str| words.split(' ').any(|each| ends_with(qualifier, each));
        match ending {
            // Most passes are tickets: `season_pass`, `boarding_pass`.
            "_pass" => {
                (qualified(LOGINS) || !word.iter().any(u8::is_ascii_lowercase) && !qualified(TICKETS)).then_some(name)
            }
            "key" => qualified("api access secret private account auth signing encryption master").then_some(name),
            "token" => (!qualified("page next continuation cursor sync idempotency head")).then_some(name),
            _ => Some(name),
        }
    }

    fn sort(self) -> &'static str {
        if matches!(self, Self::Password | Self::Passphrase) { "a password" } else { "a key or token" }
    }

    /// Whether `value` is a credential of this sort. A `literal` was set off as data, so it is no word of a sentence.
    fn fits(self, value: &[u8], literal: bool) -> bool {
        let spaced = value.iter().any(u8::is_ascii_whitespace);
        let fits = match self {
            Self::Key | Self::Scheme => is_random(value),
            Self::Passphrase if spaced => value.len() >= 16 && !mentions(value, "pass vault stored kept"),
            _ if spaced || value.len() < 6 || is_description(value) => false,
            _ => is_unlike_a_word(value) || (literal && value.is_ascii() && !mentions(value, "pass pwd")),
        };
        fits && !is_placeholder(value)
    }
}

/// The sort of credential that `value` is, if its `name` makes it one.
pub fn field(name: &str, value: &str) -> Option<&'static str> {
    let mut words = name.as_bytes().rsplit(|byte| !is_word(*byte)).filter(|word| !word.is_empty());
    let word = words.next()?;
    let previous = words.next().unwrap_or_default();
    let name = Name::of(previous, word)?;
    name.fits(first(value.trim().as_bytes(), VALUE_REACH), !is_about_password(previous, word)).then(|| name.sort())
}

/// The credential that is assigned to `word`, which ends at `end`.
pub fn after(text: &[u8], end: usize, previous: &[u8], word: &[u8]) -> Option<Found> {
    let name = Name::of(previous, word)?;
    let spaced = text.get(end) == Some(&b' ') && (name == Name::Scheme || word.starts_with(b"--"));
    let at = if spaced { end + 1 } else { value_start(text, end, follows_a_change(text, end - word.len()))? };
    let near = first(from(text, at), VALUE_REACH);
    let (start, value, literal) = match near {
        [quote @ (b'"' | b'\'' | b'`'), rest @ ..] => {
            (at + 1, first(rest, run(rest, |byte| byte != *quote && byte != b'\n')), *quote != b'`')
        }
        // `DB_PASSWORD=swordfish` is data, where `password = swordfish` may be a variable.
        _ => {
            (at, bare(near)?, at == end + 1 && text.get(end) == Some(&b'=') && !word.iter().any(u8::is_ascii_lowercase))
        }
    };
    name.fits(value, literal && !is_about_password(previous, word)).then(|| {
        let cut_short = start + value.len() == at + VALUE_REACH;
        let unjudged = if cut_short { run(from(text, at + VALUE_REACH), is_bare) } else { 0 };
        Found::new(start, value.len() + unjudged, name.sort())
    })
}

/// Whether a name such as `showPassword` or "last changed password" tells something about a password. A plain word
/// under it is then no password itself.
fn is_about_password(previous: &[u8], word: &[u8]) -> bool {
    const VERBS: &str = "show hide toggle reveal mask has use uses need needs require requires allow enable forgot \
        forgotten remember save change changed reset updated rotated expired";
    let ending = ["password", "passwd", "pwd"].into_iter().find(|ending| ends_with(word, ending)).unwrap_or_default();
    let stem = first(word, word.len() - ending.len());
    let stem = stem.strip_suffix(b"_").or(stem.strip_suffix(b"-")).unwrap_or(stem);
    let qualifier = if stem.is_empty() { previous } else { stem };
    let mut words = qualifier.split(|byte| !byte.is_ascii_alphanumeric());
    words.any(|word| among(word, VERBS)) || mentions(qualifier, "changed updated require")
}

/// Whether "to" after the name at `at` gives its new value, and not where it was sent or moved.
fn follows_a_change(text: &[u8], at: usize) -> bool {
    const VERBS: &str = "set sets setting reset resets resetting change changed changes changing update updated \
        updating rotate rotated switch switched";
    let before = from(first(text, at), at.saturating_sub(VERB_REACH));
    let mut words = before.rsplit(|byte| !is_word(*byte)).filter(|word| !word.is_empty());
    let verb = words.find(|word| among(word, VERBS) || among(word, "send sent move moved give gave email emailed"));

    verb.is_some_and(|verb| among(verb, VERBS))
}

/// Where the value starts, past `=`, `:`, "is" or "for the database is", and after a verb of change past "to".
fn value_start(text: &[u8], mut at: usize, changes: bool) -> Option<usize> {
    let (mut assigned, mut aside) = (false, false);
    at += run(first(from(text, at), 2), |byte| b"\"'`*]".contains(&byte));
    for _ in 0..ASIDE_WORDS + 3 {
        let near = first(from(text, at), VALUE_REACH);
        let spaces = run(near, |byte| byte == b' ' || byte == b'\t');
        let rest = from(near, spaces);
        let word = first(rest, run(rest, |byte| is_word(byte) || b".@'".contains(&byte)));
        let sign = ["=>", ":=", ":**", "=", ":"].into_iter().find(|sign| rest.starts_with(sign.as_bytes()));
        at += spaces;
        if let Some(sign) = sign {
            (assigned, at) = (true, at + sign.len());
        } else if among(word, "is was ist now") || (word == b"to" && changes) {
            (assigned, at) = (true, at + word.len());
        } else if assigned {
            return Some(at);
        } else if !word.is_empty() && (aside || among(word, "for of on to")) {
            (aside, at) = (true, at + word.len());
        } else {
            return None;
        }
    }
    None
}

fn is_bare(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`,;".contains(&byte)
}

/// A value with no quotes, less the punctuation of its sentence. `None` if it is a piece of code.
fn bare(text: &[u8]) -> Option<&[u8]> {
    let mut value = first(text, run(text, is_bare));
    while let [rest @ .., b'.' | b':' | b')' | b'}' | b']' | b'?' | b'\\'] = value {
        value = rest;
    }
    let member = value.contains(&b'.') && value.iter().all(|byte| byte.is_ascii_alphabetic() || b"._?!".contains(byte));
    (!member && !value.iter().any(|byte| b"([{<".contains(byte))).then_some(value)
}

fn ends_with(word: &[u8], ending: &str) -> bool {
    word.len() >= ending.len() && from(word, word.len() - ending.len()).eq_ignore_ascii_case(ending.as_bytes())
}

/// Whether it is long, and one stretch of it mixes letters with digits or switches case too often to be words.
fn is_random(value: &[u8]) -> bool {
    let scrambled = |piece: &[u8]| {
        let humps = piece.windows(2).filter(|pair| matches!(pair, [b'a'..=b'z', b'A'..=b'Z'])).count();
        let digits = piece.iter().filter(|byte| byte.is_ascii_digit()).count();
        piece.len() >= 8 && ((digits >= 3 && digits < piece.len()) || (humps + digits) * 4 > piece.len())
    };
    let address = value.starts_with(b"0x") && value.len() == 42;
    value.len() >= 16
        && !address
        && value.iter().all(|byte| is_word(*byte) || b"+/=.~%".contains(byte))
        && value.split(|byte| !byte.is_ascii_alphanumeric()).any(scrambled)
}

/// Whether no sentence would have it as a word: it has a digit, a symbol within, or a chain of hyphens.
fn is_unlike_a_word(value: &[u8]) -> bool {
    let inner = from(first(value, value.len() - 1), 1);
    value.iter().any(u8::is_ascii_digit)
        || inner.iter().any(|byte| b"!@#$%^&+".contains(byte))
        || value.iter().filter(|byte| **byte == b'-').count() >= 3
}

/// Whether it says something about a password: its state, its type, how it is hashed, a length or a date.
fn is_description(value: &[u8]) -> bool {
    let digits = run(value, |byte| byte.is_ascii_digit());
    let measure = (1..=4).contains(&digits) && value.get(digits).is_some_and(|byte| b"-./:+".contains(byte));
    measure
        || mentions(
            value,
            "sha1 sha2 sha5 sha- md5 aes- aes2 argon2 pbkdf2 crypt base64 utf-8 1password 2fa uint8 hashed",
        )
        || among(value, "required optional unknown hidden expired rotated changed enabled disabled missing invalid")
        || among(value, "string boolean forgotten strong unchanged default visible masked correct incorrect secure")
        || among(value, "monday tuesday wednesday thursday friday saturday sunday yesterday tomorrow")
        || mentions(value, "keepass")
        || is_address(value)
}

/// Whether it is an email address, as in "Reset password: bob@example.com".
fn is_address(value: &[u8]) -> bool {
    let Some(at) = value.iter().position(|byte| *byte == b'@') else { return false };
    let (user, host) = (first(value, at), from(value, at + 1));
    let ending = host.rsplit(|byte| *byte == b'.').next().unwrap_or_default();
    user.len() >= 2
        && user.iter().all(|byte| is_word(*byte) || b".+".contains(byte))
        && host.iter().all(|byte| is_word(*byte) || *byte == b'.')
        && (2..host.len()).contains(&ending.len())
        && ending.iter().all(u8::is_ascii_lowercase)
}

/// Whether it only stands for a credential: a variable, a path, a blank to fill in, or an earlier redaction.
pub fn is_placeholder(value: &[u8]) -> bool {
    let variable = |name: &[u8]| name.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
    let constant = value.contains(&b'_') && variable(value);
    constant
        || matches!(value, [b'<' | b'{' | b'[' | b'%' | b'/' | b'~' | b'.', ..] | [b'$', b'{' | b'(', ..])
        || value.strip_prefix(b"$").is_some_and(variable)
        || mentions(value, "xxxx *** ... … •• :// your changeme change-me placeholder redacted")
        || among(value, "password passwd pass pwd secret mypassword example token xxx")
}
