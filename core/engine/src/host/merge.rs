//! Imports an export into a space with another history. Entries are renumbered, what is here already is left out, and
//! an erasure on either side holds for both.

use std::collections::{BTreeMap, BTreeSet};

use stillso_rules::ops::{self, Call};
use stillso_space::log::seal::{self, Hash};
use stillso_space::log::{Act, Body, Content, Entry, Event, Grant, Header, Ref};
use stillso_space::space::Space;
use stillso_types::api::{Erase, Origin, Position, Write};
use stillso_types::error::{Code, Error, Result};
use stillso_types::limits;
use stillso_types::time::{Held, Millis, Time};

use super::scratch::Scratch;
use super::transfer::{File, checked};
use super::writing::is_record;

/// What became of the records of a file, and how many here it erased.
#[derive(Default)]
pub(crate) struct Tally {
    pub added: u32,
    pub unchanged: u32,
    pub refused: u32,
    pub erased: u32,
}

pub(crate) struct Merger<'a> {
    here: &'a Space,
    file: &'a File,
    scratch: Scratch,
    /// For each position of the file, the entry that stands for it here.
    places: BTreeMap<Ref, Ref>,
    /// The positions of the file that were here before.
    shared: BTreeSet<Ref>,
    /// The entries here that have no id, by what they do.
    deeds: BTreeMap<[u8; 16], Vec<Ref>>,
    markers: BTreeSet<&'a str>,
    /// The ids of added records that an erasure here rules out.
    doomed: Vec<String>,
}

impl<'a> Merger<'a> {
    /// The entries to append to `here`.
    pub fn merge(here: &'a Space, file: &'a File, call: &Call) -> Result<(Vec<Entry>, Tally)> {
        let (places, shared, deeds, doomed) = Default::default();
        let markers = here.entries().flat_map(|entry| match &entry.act {
            Act::Erase(deletion) => &deletion.markers[..],
            _ => &[],
        });
        let (markers, scratch) = (markers.map(String::as_str).collect(), Scratch::copy_of(here)?);
        let mut merger = Self { here, file, scratch, places, shared, deeds, markers, doomed };
        merger.match_entries()?;
        let erased_there = merger.shared.iter().filter(|&&at| merger.entry(at).is_some_and(|e| e.content.is_none()));
        let erased_there = erased_there.filter_map(|at| Some(here.record(*merger.places.get(at)?)?.id().to_owned()));
        merger.erase(&erased_there.collect::<Vec<_>>(), call)?;

        for ((at, entry), line) in Ref::all().zip(&file.entries).zip(&file.lines) {
            if !merger.shared.contains(&at) {
                merger.bring(at, checked(entry, at, *line)?)?;
            }
        }
        merger.scratch.close_gaps(&call.handle.actor, call.now)?;
        // What is ruled out comes in and goes again in one commit. So the rules of erasure take what rests on it, and
        // keep what it had displaced from standing again, while its content never reaches the store.
        let doomed = std::mem::take(&mut merger.doomed);
        merger.erase(&doomed, call)?;
        let tally = merger.tally();
        Ok((merger.scratch.added, tally))
    }

    fn entry(&self, at: Ref) -> Option<&'a Entry> {
        self.file.entries.get(at.position().checked_sub(1)? as usize)
    }

    /// Pairs the history that the two logs begin with, and after it the records that have the same id.
    fn match_entries(&mut self) -> Result<()> {
        let same = |(ours, theirs): &(&Entry, &Entry)| {
            let contents = ours.content.as_ref().zip(theirs.content.as_ref());
            (ours.time, ours.actor, &ours.act) == (theirs.time, theirs.actor, &theirs.act)
                && contents.is_none_or(|(ours, theirs)| ours == theirs)
        };
        let common = self.here.entries().zip(&self.file.entries).take_while(same).count();
        self.places.extend(Ref::between(0, common as Position).map(|at| (at, at)));

        // A task has one entry for each of its states, all under one id.
        let mut by_id: BTreeMap<&str, Vec<Ref>> = BTreeMap::new();
        for (index, entry) in self.here.entries().enumerate().skip(common).rev() {
            match &entry.act {
                Act::Assert(header) => by_id.entry(&header.id).or_default().push(Ref::new(index as Position + 1)),
                _ => self.deeds.entry(deed(entry)).or_default().push(Ref::new(index as Position + 1)),
            }
        }
        for ((at, entry), line) in Ref::all().zip(&self.file.entries).zip(&self.file.lines).skip(common) {
            let Act::Assert(Header { id, .. }) = &entry.act else { continue };
            let Some(place) = by_id.get_mut(&**id).and_then(Vec::pop) else { continue };
            let ours = self.here.entry(place).and_then(|ours| ours.content.as_ref());
            if let (Some(Content::Record(ours)), Some(Content::Record(theirs))) = (ours, &entry.content)
                && undated(ours) != undated(theirs)
            {
                return Err(Error::new(
                    Code::IdTaken,
                    format!("the id `{id}`, on line {line}, holds other content here"),
                )
                .at(&format!("line {line}"))
                .help("import the file into a space of its own"));
            }
            self.places.insert(at, place);
        }
        self.shared.extend(self.places.keys());
        Ok(())
    }

    /// The entry here for a position of the file; 0 if it has none. Names are added only once they are needed.
    fn place(&mut self, at: Ref) -> Result<Ref> {
        let place = match (self.entry(at), self.places.get(&at)) {
            (Some(Entry { act: Act::Name, content: Some(Content::Text(name)), time, .. }), _) => {
                return self.scratch.name(name, *time);
            }
            (_, Some(&place)) => return Ok(place),
            (Some(erased_name @ Entry { act: Act::Name, .. }), None) => self.scratch.push(erased_name.clone())?,
            _ => return Ok(Ref::NONE),
        };
        self.places.insert(at, place);
        Ok(place)
    }

    /// Adds an entry of the file, unless it is here already or would only bring erased content back.
    fn bring(&mut self, at: Ref, mut entry: Entry) -> Result<()> {
        let needless = match &mut entry.act {
            Act::Name | Act::Skip => true,
            Act::Note { about } => self.shared.contains(about) || !self.places.contains_key(about),
            Act::Event { record, .. } => self.places.get(record).is_none_or(|&place| self.was_erased(place)),
            Act::ConfirmAll { records, .. } => records.iter().all(|record| !self.places.contains_key(&record)),
            Act::Erase(deletion) => {
                // What was here has been erased by the rules, and a name may be in use here.
                let is_name = |at: &Ref| self.entry(*at).is_some_and(|entry| entry.act == Act::Name);
                deletion.entries.retain(|at| self.places.contains_key(at) && !self.shared.contains(at) && !is_name(at));
                let known = |marker: &String| self.markers.contains(marker.as_str());
                deletion.entries.is_empty() && deletion.markers.iter().all(known)
            }
            Act::Assert(_) => false,
            _ => entry.act.has_content() && entry.content.is_none(),
        };
        if needless {
            return Ok(());
        }
        self.keep_times(&mut entry);
        let mut places = Vec::new();
        entry.act.map_refs(&mut |at| places.push(*at));
        let mut places = places.into_iter().map(|at| self.place(at)).collect::<Result<Vec<_>>>()?.into_iter();
        entry.act.map_refs(&mut |at| *at = places.next().unwrap_or_default());
        entry.actor = self.place(entry.actor)?;

        if let Some(place) = self.deeds.get_mut(&deed(&entry)).and_then(Vec::pop) {
            self.shared.insert(at);
            self.places.insert(at, place);
            return Ok(());
        }
        let place = self.scratch.push(entry)?;
        self.places.insert(at, place);
        if let Some(record) = self.scratch.space.record(place) {
            let mut sources = record.links().based_on.iter().chain(&record.links().corrects);
            if self.here.is_marked(record.scope(), record.body) || sources.any(|&source| self.was_erased(source)) {
                self.doomed.push(record.id().to_owned());
            }
        }
        Ok(())
    }

    /// Pins an entry of the file, if the time that it goes by is another here. A correction goes by its original's.
    fn keep_times(&self, entry: &mut Entry) {
        let original = match &entry.act {
            Act::Assert(Header { links: Some(links), .. }) => links.original,
            _ => None,
        };
        let there = original.and_then(|at| self.entry(at)).unwrap_or(entry).time;
        let here = original.and_then(|at| self.scratch.space.entry(*self.places.get(&at)?));
        if there < here.map_or(self.scratch.time(), |original| original.time) {
            pin(entry, there);
        }
    }

    /// Whether an entry that was here has been erased, and not merely swept once it had expired.
    fn was_erased(&self, place: Ref) -> bool {
        let erasure = self.scratch.space.erased_by(place).and_then(|by| self.scratch.space.entry(by));
        place <= self.here.position() && matches!(erasure, Some(Entry { act: Act::Erase(by), .. }) if !by.expired)
    }

    fn erase(&mut self, ids: &[String], call: &Call) -> Result<()> {
        for ids in ids.chunks(limits::BATCH_ITEMS) {
            let erase = Erase { ids: Some(ids.to_vec()), marker: Some(false), ..Erase::default() };
            for entry in ops::write(&mut self.scratch.space, call, &Write::Erase(Box::new(erase)))?.1 {
                self.scratch.push(entry)?;
            }
        }
        Ok(())
    }

    fn tally(&self) -> Tally {
        let stays = |at: Ref| self.scratch.space.record(at).is_some();
        let erased =
            Ref::between(0, self.here.position()).filter(|&at| self.here.record(at).is_some() && !stays(at)).count();
        let mut tally = Tally { erased: erased as u32, ..Tally::default() };
        for (at, _) in Ref::all().zip(&self.file.entries).filter(|(_, entry)| is_record(entry)) {
            match self.places.get(&at) {
                Some(&place) if stays(place) && self.shared.contains(&at) => tally.unchanged += 1,
                Some(&place) if stays(place) => tally.added += 1,
                _ => tally.refused += 1,
            }
        }
        tally
    }
}

/// Spells out the times that an entry leaves to its own, so that it can be recorded later and mean the same.
fn pin(entry: &mut Entry, time: Millis) {
    match (&mut entry.act, &mut entry.content) {
        (_, Some(Content::Record(body))) => pin_record(body, time),
        (Act::ConfirmAll { at, .. }, _) => _ = at.get_or_insert(time),
        (Act::Event { event, .. }, _) => match &mut **event {
            Event::Confirm { at } | Event::Grant(Grant { at, .. }) => _ = at.get_or_insert(time),
            Event::End { at, .. } => _ = at.get_or_insert(Time::exact(time)),
            _ => {}
        },
        _ => {}
    }
}

fn pin_record(body: &mut Body, time: Millis) {
    if body.stated_at.is_some() {
        return;
    }
    body.stated_at = Some(time);
    // Its recording did not show when an imported claim held, and a `stated_at` would.
    if body.origin == Origin::Imported && body.kind.is_claim() {
        let terms = body.terms.get_or_insert_default();
        terms.held_at = terms.held_at.or(terms.valid_from.is_none().then_some(Held::Unknown));
    }
}

/// A record's content, the same whether or not it has been pinned.
fn undated(body: &Body) -> Body {
    let mut body = Body { stated_at: None, ..body.clone() };
    pin_record(&mut body, 0);
    body
}

/// What an entry does, whenever it was recorded.
fn deed(entry: &Entry) -> [u8; 16] {
    let (time, mut entry) = (entry.time, entry.clone());
    pin(&mut entry, time);
    Hash::of(&[&entry.actor.position().to_le_bytes(), &seal::to_json(&(&entry.act, &entry.content))]).0
}
