//! Cuts Markdown into passages: a paragraph, a list's item or a table's row, each under its headings.
//!
//! It needs only where blocks start and end, and a full parser would add too much to the WASM.

/// One rule or passage.
pub struct Passage {
    pub line: usize,
    /// What it stands under: the files that it is for, its nearest headings, and the line that opens its list.
    pub context: Vec<String>,
    pub text: String,
    /// As the file has it.
    pub words: String,
    pub is_item: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Heading(usize),
    Paragraph,
    Item { numbered: bool },
    Code,
    Row,
}

struct Block<'t> {
    shape: Shape,
    line: usize,
    indent: usize,
    lines: Vec<&'t str>,
}

impl Block<'_> {
    fn text(&self) -> String {
        self.lines.join("\n").trim().to_owned()
    }
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let is_heading = (1..=6).contains(&level) && (title.is_empty() || title.starts_with([' ', '\t']));
    let title = title.trim();
    let unclosed = title.trim_end_matches('#');
    is_heading.then(|| (level, if unclosed.ends_with(' ') { unclosed.trim() } else { title }))
}

/// Whether the item is numbered, and its text.
fn item(line: &str) -> Option<(bool, &str)> {
    let after_digits = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let numbered = after_digits.len() < line.len();
    let rest =
        if numbered { after_digits.strip_prefix(['.', ')']) } else { line.strip_prefix(['-', '*', '+', '•']) }?;
    rest.starts_with([' ', '\t']).then(|| (numbered, rest.trim_start()))
}

/// The marks that open a fence, which also close it.
fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    line.get(..line.len() - rest.len()).filter(|marks| marks.len() >= 3 && !rest.contains('`'))
}

/// A line across the page, or under a heading or a table's header.
fn is_ruled(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|mark| matches!(mark, '-' | '=' | '*' | '_' | '|' | ':' | ' '))
}

fn blocks<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Vec<Block<'t>> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut open_fence, mut in_comment, mut after_gap) = (None::<&str>, false, true);
    for (number, whole) in lines {
        let line = whole.trim();
        let indent: usize = whole
            .chars()
            .map_while(|space| [(' ', 1), ('\t', 4)].iter().find(|(mark, _)| *mark == space))
            .map(|(_, width)| width)
            .sum();
        if let Some(marks) = open_fence {
            blocks.last_mut().into_iter().for_each(|block| block.lines.push(whole));
            open_fence = Some(marks).filter(|marks| !(line.starts_with(marks) && fence(line) == Some(line)));
            continue;
        }
        if in_comment || line.starts_with("<!--") {
            in_comment = !line.contains("-->");
            // What follows a comment is a block of its own, since a quote has no gaps.
            blocks.push(Block { shape: Shape::Row, line: number, indent, lines: Vec::new() });
            continue;
        }
        if line.is_empty() {
            after_gap = true;
            continue;
        }
        let follows = !std::mem::replace(&mut after_gap, false);
        let last = blocks.last_mut();
        let in_item =
            last.as_ref().is_some_and(|last| matches!(last.shape, Shape::Item { .. }) && indent >= last.indent + 2);
        open_fence = fence(line);
        let (shape, text) = match (heading(line), item(line)) {
            _ if open_fence.is_some() => (Shape::Code, whole),
            (Some((level, title)), _) if indent < 4 => (Shape::Heading(level), title),
            _ if is_ruled(line) && !line.contains('|') => (Shape::Row, ""),
            (_, Some((numbered, text))) => (Shape::Item { numbered }, text),
            _ if line.starts_with('|') => (Shape::Row, line),
            _ => (Shape::Paragraph, line),
        };
        match (last, shape) {
            (Some(last), _) if in_item => last.lines.push(whole),
            (Some(last), Shape::Row) if text.is_empty() && follows && last.shape == Shape::Paragraph => {
                last.shape = Shape::Heading(if line.starts_with('=') { 1 } else { 2 });
            }
            (Some(last), Shape::Code) if matches!(last.shape, Shape::Paragraph | Shape::Item { .. }) => {
                last.lines.push(whole);
                after_gap = true;
            }
            (Some(last), Shape::Paragraph)
                if follows && matches!(last.shape, Shape::Paragraph | Shape::Item { .. }) =>
            {
                last.lines.push(line);
            }
            _ => blocks.push(Block { shape, line: number, indent, lines: vec![text] }),
        }
    }
    blocks
}

/// How many lines the front matter takes, and the files that a Cursor, Claude or Copilot rule is limited to.
fn front_matter(text: &str) -> (usize, Option<String>) {
    let mut lines = text.lines().map(str::trim);
    let length = lines.next().filter(|first| *first == "---").and_then(|_| lines.position(|line| line == "---"));
    let Some(length) = length else { return (0, None) };
    let (mut globs, mut in_globs, mut always) = (Vec::new(), false, false);
    for line in text.lines().skip(1).take(length).map(str::trim) {
        let value = match (line.strip_prefix("- "), line.split_once(':')) {
            (Some(value), _) => value,
            (None, Some((key, value))) => {
                in_globs = matches!(key, "globs" | "paths" | "applyTo");
                always |= key == "alwaysApply" && value.trim() == "true";
                value
            }
            (None, None) => continue,
        };
        let value = value.trim().trim_matches(['[', ']']).replace(['"', '\''], "");
        globs.extend(Some(value).filter(|value| in_globs && !value.is_empty()));
    }
    (length + 2, (!globs.is_empty() && !always).then(|| format!("For files matching {}", globs.join(", "))))
}

fn cells(row: &str) -> Vec<String> {
    let row = row.replace("\\|", "\0");
    row.trim_matches('|').split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

/// Whether a paragraph only opens the list after it, as `Never:` or `**Do not**` does.
fn opens_list(text: &str) -> bool {
    text.trim_end_matches('*').ends_with(':') || (text.starts_with("**") && text.ends_with("**") && text.len() < 60)
}

pub fn passages(text: &str) -> Vec<Passage> {
    let (skipped, files) = front_matter(text);
    let lines: Vec<&str> = text.lines().collect();
    let blocks = blocks((1..).zip(lines.iter().copied()).skip(skipped));
    let has_one_title = blocks.iter().filter(|block| block.shape == Shape::Heading(1)).count() == 1;
    let (mut passages, mut headings) = (Vec::new(), Vec::<(usize, String)>::new());
    let (mut lead, mut header) = (None, None::<Vec<String>>);
    let mut blocks = blocks.iter().peekable();
    while let Some(block) = blocks.next() {
        let (words, is_item) = (block.text(), matches!(block.shape, Shape::Item { .. }));
        let mut passage = Passage { line: block.line, context: Vec::new(), text: words.clone(), words, is_item };
        lead = lead.filter(|_| is_item);
        header = header.filter(|_| block.shape == Shape::Row && !passage.text.is_empty());
        match (block.shape, blocks.peek().map(|next| next.shape)) {
            (Shape::Heading(level), _) => {
                headings.retain(|(above, _)| *above < level);
                headings.push((level, passage.text));
                continue;
            }
            // Numbered steps make sense only together.
            (Shape::Paragraph, Some(Shape::Item { numbered: true })) if opens_list(&passage.text) => {
                while blocks.next_if(|next| next.shape == Shape::Item { numbered: true }).is_some() {}
                let end = blocks.peek().map_or(lines.len(), |next| next.line - 1);
                passage.words = lines.get(block.line - 1..end).unwrap_or_default().join("\n").trim().to_owned();
                passage.text = passage.words.clone();
            }
            (Shape::Paragraph, Some(Shape::Item { .. })) if opens_list(&passage.text) => {
                lead = Some(passage.text.trim_matches(['*', ':']).to_owned());
                continue;
            }
            (Shape::Row, _) if passage.text.is_empty() || is_ruled(&passage.text) => continue,
            (Shape::Row, _) if blocks.peek().is_some_and(|next| is_ruled(&next.text())) => {
                header = Some(cells(&passage.text));
                continue;
            }
            (Shape::Row, _) if header.is_some() => {
                let named = header.iter().flatten().zip(cells(&passage.text)).filter(|(_, cell)| !cell.is_empty());
                passage.text = named.map(|(name, cell)| format!("{name}: {cell}")).collect::<Vec<_>>().join("; ");
            }
            _ => {}
        }
        // The document's title would only lengthen every record that has a heading of its own.
        let is_title = |level: usize| level == 1 && has_one_title && headings.len() > 1;
        let named =
            headings.iter().filter(|(level, title)| !is_title(*level) && !title.to_lowercase().ends_with(".md"));
        let named: Vec<String> = named.map(|(_, title)| title.clone()).filter(|title| !title.is_empty()).collect();
        let nearest = named.iter().skip(named.len().saturating_sub(2));
        passage.context = files.iter().chain(nearest).chain(&lead).cloned().collect();
        passages.extend(Some(passage).filter(|passage| passage.text.contains(char::is_alphanumeric)));
    }
    passages
}
