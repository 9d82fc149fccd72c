//! The documents that one read may see, and their statistics, postings and neighbours.

use std::borrow::Cow;
use std::ops::Range;

use super::docs::{Docs, NONE, Partition};
use super::terms::{Posting, seek, seek_back};
use super::{Doc, Query};

/// Seeking one document in a list costs about as much as testing this many postings in a row.
const SEEK_COST: usize = 16;

/// The documents that exist for one read. Every statistic comes from here, so that nothing hidden moves a score.
pub(super) struct View<'a> {
    pub docs: &'a Docs,
    /// `None` when no partition with documents is hidden.
    mask: Option<Mask<'a>>,
    pub before: Doc,
    /// The visible documents of each visible partition.
    parts: Vec<&'a [Doc]>,
    /// From the first visible document to the last.
    pub span: Range<Doc>,
    pub count: usize,
    pub mean_length: f32,
}

/// The partitions that are visible.
#[derive(Clone, Copy)]
enum Mask<'a> {
    Flags(&'a [bool]),
    Numbers(&'a [u32]),
}

impl Mask<'_> {
    #[inline(always)]
    fn shows(self, partition: u32) -> bool {
        match self {
            Self::Flags(flags) => flags.get(partition as usize) == Some(&true),
            Self::Numbers(&[only]) => only == partition,
            Self::Numbers(numbers) => numbers.contains(&partition),
        }
    }
}

impl<'a> View<'a> {
    pub fn new(docs: &'a Docs, query: &Query<'a>) -> Self {
        let Some(flags) = query.partitions else {
            return Self::of(docs, None, &mut docs.partitions().values(), query.before);
        };
        let numbers = (0..).zip(flags).filter(|&(_, &shown)| shown);
        let mut visible = numbers.filter_map(|(number, _)| docs.partitions().get(&number));
        Self::of(docs, Some(Mask::Flags(flags)), &mut visible, query.before)
    }

    /// A view of a few partitions, which takes no longer however many others there are.
    pub fn of_partitions(docs: &'a Docs, numbers: &'a [u32], before: Doc) -> Self {
        let mut visible = numbers.iter().filter_map(|number| docs.partitions().get(number));
        Self::of(docs, Some(Mask::Numbers(numbers)), &mut visible, before)
    }

    fn of(
        docs: &'a Docs,
        mask: Option<Mask<'a>>,
        visible: &mut dyn Iterator<Item = &'a Partition>,
        before: Doc,
    ) -> Self {
        let before = before.min(docs.len());
        let (mut parts, mut count, mut words) = (Vec::new(), 0, 0);
        for partition in visible {
            let all = partition.docs.as_slice();
            let end = if before == docs.len() { all.len() } else { all.partition_point(|&doc| doc < before) };
            let (seen, later) = all.split_at(end);
            words += partition.words - later.iter().map(|&doc| u64::from(docs.length(doc))).sum::<u64>();
            count += seen.len();
            parts.push(seen);
        }
        let mask = mask.filter(|_| parts.len() < docs.partitions().len());
        let first = parts.iter().filter_map(|part| part.first()).min().map_or(0, |&doc| doc);
        let end = parts.iter().filter_map(|part| part.last()).max().map_or(0, |&doc| doc + 1);
        Self {
            docs,
            mask,
            before,
            parts,
            span: first..end,
            count,
            mean_length: (words as f32 / count.max(1) as f32).max(1.0),
        }
    }

    #[inline(always)]
    pub fn sees(&self, doc: Doc) -> bool {
        let partition = self.docs.partition(doc);
        doc < self.before && self.mask.map_or(partition != NONE, |mask| mask.shows(partition))
    }

    /// The latest `count` visible documents, ascending.
    pub fn latest(&self, count: usize) -> Vec<Doc> {
        let mut docs: Vec<Doc> =
            self.parts.iter().flat_map(|part| part.iter().rev().take(count).rev()).copied().collect();
        docs.sort_unstable();
        docs.split_off(docs.len().saturating_sub(count))
    }

    /// Calls `visit` with each visible document, ascending.
    pub fn each(&self, visit: impl FnMut(Doc)) {
        match self.parts.as_slice() {
            [only] => only.iter().copied().for_each(visit),
            _ => (0..self.before).filter(|&doc| self.sees(doc)).for_each(visit),
        }
    }

    /// The last `limit` visible postings of a term.
    pub fn newest<'p>(&self, list: &'p [Posting], limit: usize) -> Cow<'p, [Posting]> {
        let tail = |list: &[Posting]| list.len().saturating_sub(limit);
        let list = self.trimmed(list);
        if self.mask.is_none() {
            return Cow::Borrowed(list.split_at(tail(list)).1);
        }
        let mut found = Vec::new();
        if self.count.saturating_mul(SEEK_COST) > list.len() {
            found.extend(list.iter().rev().copied().filter(|posting| self.sees(posting.doc())).take(limit));
        } else {
            for part in &self.parts {
                let mut rest = list;
                let held = part.iter().rev().filter_map(|&doc| {
                    rest = seek_back(rest, doc);
                    rest.last().filter(|posting| posting.doc() == doc)
                });
                found.extend(held.take(limit));
            }
            found.sort_unstable();
            found.reverse();
            found.truncate(limit);
        }
        found.reverse();
        Cow::Owned(found)
    }

    /// A term's postings from the first visible document to the last.
    fn trimmed<'p>(&self, mut list: &'p [Posting]) -> &'p [Posting] {
        if list.last().is_some_and(|posting| posting.doc() >= self.span.end) {
            list = list.split_at(list.partition_point(|posting| posting.doc() < self.span.end)).0;
        }
        seek(list, self.span.start)
    }

    /// The visible part of a term's postings.
    pub fn visible<'p>(&self, list: &'p [Posting]) -> Cow<'p, [Posting]> {
        let list = self.trimmed(list);
        if self.mask.is_none() {
            return Cow::Borrowed(list);
        }
        if self.count.saturating_mul(SEEK_COST) > list.len() {
            return list.iter().copied().filter(|posting| self.sees(posting.doc())).collect();
        }
        let mut found = Vec::new();
        for part in &self.parts {
            let mut rest = list;
            for &doc in *part {
                rest = seek(rest, doc);
                found.extend(rest.first().filter(|posting| posting.doc() == doc));
            }
        }
        found.sort_unstable();
        Cow::Owned(found)
    }

    /// The visible document before `doc` in its thread, or `NONE`.
    pub fn previous(&self, doc: Doc) -> Doc {
        let mut doc = self.docs.previous(doc);
        while self.mask.is_some() && doc != NONE && !self.sees(doc) {
            doc = self.docs.previous(doc);
        }
        doc
    }

    /// The visible document after `doc` in its thread, or `NONE`.
    pub fn next(&self, doc: Doc) -> Doc {
        let mut doc = self.docs.next(doc);
        while self.mask.is_some() && doc < self.before && !self.sees(doc) {
            doc = self.docs.next(doc);
        }
        if doc < self.before { doc } else { NONE }
    }
}
