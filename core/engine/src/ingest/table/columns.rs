//! What each column of a table means: by its title, or as the caller's `columns` says.

use std::collections::BTreeMap;

use stillso_types::error::{Error, Result, suggest};
use stillso_types::limits::{self, at_most};
use stillso_types::names::fold_attribute;

/// The fields of `remember` that a column can give.
pub const FIELDS: [&str; 23] = [
    "subject",
    "attribute",
    "value",
    "kind",
    "scope",
    "text",
    "valid_from",
    "valid_to",
    "held_at",
    "stated_at",
    "when",
    "many",
    "temporary",
    "fresh_for",
    "keep_for",
    "sensitive",
    "protected",
    "confidence",
    "source",
    "source_version",
    "thread",
    "metadata",
    "id",
];
/// What to do about a header that lacks a field.
pub const NEEDED: &str = "a table needs the columns subject, attribute and value, or text; \
    if yours have other names, map them with `columns` (--columns Product=subject)";

#[derive(Clone)]
pub struct Column {
    /// As the header spells it.
    pub title: String,
    /// `None` for a column of the user's own.
    pub field: Option<&'static str>,
}

/// The caller's `columns`, by their titles without case, spaces or punctuation.
pub struct Mapping(BTreeMap<String, Column>);

fn bare(title: &str) -> String {
    fold_attribute(title).chars().filter(|each| each.is_alphanumeric()).collect()
}

/// Unlike a field's name, a title may owe its meaning to a sign: `Price ($)` is not `Price (€)`.
fn folded(title: &str) -> String {
    fold_attribute(title).replace([' ', '_'], "")
}

fn field_named(title: &str) -> Option<&'static str> {
    let name = bare(title);
    let name = match name.as_str() {
        "validsince" | "effectivefrom" | "effectivedate" | "startdate" => "validfrom",
        "validuntil" | "effectiveto" | "effectiveuntil" | "enddate" => "validto",
        name => name,
    };
    FIELDS.into_iter().find(|field| field.replace('_', "") == name)
}

fn shortened(title: &str) -> String {
    title.chars().take(64).collect()
}

impl Mapping {
    pub fn new(given: Option<&BTreeMap<String, String>>) -> Result<Self> {
        at_most("columns", given.map_or(0, BTreeMap::len), limits::SMALL_ITEMS, "columns")?;
        let mut mapping = BTreeMap::new();
        for (theirs, ours) in given.into_iter().flatten() {
            let Some(field) = field_named(ours) else {
                let help = match field_named(theirs) {
                    Some(field) => format!("your name comes first: map `{}` to `{field}`", shortened(ours)),
                    None => suggest(ours, FIELDS.into_iter()),
                };
                return Err(Error::invalid("columns", format!("`{}` is not a field", shortened(ours))).help(help));
            };
            let field = Some(field).filter(|&field| field != "metadata");
            mapping.insert(folded(theirs), Column { title: shortened(theirs), field });
        }
        Ok(Self(mapping))
    }

    /// Whether a cell could be the title of a column that has a meaning.
    pub fn knows(&self, title: &str) -> bool {
        self.0.contains_key(&folded(title)) || field_named(title).is_some()
    }

    /// The columns under a header. Only a wide table has no `attribute`, and only it may have several values.
    pub fn columns(&self, header: &[String]) -> Result<Vec<Column>> {
        at_most("", header.len(), limits::SMALL_ITEMS, "columns")?;
        let titles: Vec<String> = header.iter().map(|title| folded(title)).collect();
        if let Some((_, absent)) = self.0.iter().find(|(title, _)| !titles.contains(title)) {
            let header: Vec<String> = header.iter().map(|title| shortened(title)).collect();
            return Err(Error::invalid("", format!("`columns` names `{}`, which the header lacks", absent.title))
                .help(suggest(&absent.title, header.iter().map(String::as_str))));
        }
        let mut columns = Vec::new();
        for (index, title) in header.iter().enumerate() {
            let field = self.field_of(title)?;
            let title = if title.is_empty() { format!("column {}", index + 1) } else { shortened(title) };
            columns.push(Column { title, field });
        }
        let has = |field: &&str| columns.iter().any(|column| column.field == Some(field));
        let is_wide = self.gives("value") && !has(&"attribute");
        for (index, column) in columns.iter().enumerate() {
            let stands_alone = column.field.is_some() && !(is_wide && column.field == Some("value"));
            let is_same = |other: &Column| other.title == column.title || (stands_alone && other.field == column.field);
            if columns.iter().take(index).any(is_same) {
                let name = column.field.filter(|field| self.gives(field)).unwrap_or(&column.title);
                return Err(Error::invalid("", format!("there are two columns named `{name}`")).help("rename one"));
            }
        }
        let key = ["subject", "attribute", "value"];
        match key.into_iter().find(|field| !(has(field) || (is_wide && *field == "attribute"))) {
            Some(missing) if key.iter().any(has) || !has(&"text") => {
                Err(Error::invalid("", format!("the header has no column `{missing}`")).help(NEEDED))
            }
            _ => Ok(columns),
        }
    }

    fn gives(&self, field: &str) -> bool {
        self.0.values().any(|column| column.field == Some(field))
    }

    /// A column that is named like a field gives way to one that is mapped to that field.
    fn field_of(&self, title: &str) -> Result<Option<&'static str>> {
        if let Some(mapped) = self.0.get(&folded(title)) {
            return Ok(mapped.field);
        }
        if let Some(field) = field_named(title) {
            return Ok(Some(field).filter(|field| !self.gives(field)));
        }
        let title = shortened(title);
        let hint = suggest(&title, FIELDS.into_iter().filter(|field| field.len() > 4 && !self.gives(field)));
        if hint.starts_with("did you mean") {
            let help = format!("{hint} If it is a column of your own, map it to `metadata` in `columns`");
            return Err(Error::invalid("", format!("unknown column `{title}`")).help(help));
        }
        Ok(None)
    }
}
