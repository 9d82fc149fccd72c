//! A diff's words for what no timeline shows, such as an erasure or a change of policy. See `difference` for the rest.

use serde_json::Value;
use stillso_space::space::{Key, StoredRecord};
use stillso_types::api::{
    Availability, Diff, DiffLine, Erase, Others, Remember, RowAction, RowChange, Scalar, Status, SyncTable, Write,
};
use stillso_types::time::Time;

use super::rule::gist;
use crate::judge::Judge;
use crate::keeping::select;
use crate::wording::{self, count, quoted};
use crate::writing::plan_sync;

/// A diff's sentence spells out this many changes, and counts the rest.
const SPELT_OUT: usize = 5;

pub(super) fn joined(changes: Vec<DiffLine>) -> Diff {
    let mut sentences: Vec<String> = changes.iter().take(SPELT_OUT).map(|line| line.sentence.clone()).collect();
    match changes.len() {
        0 => sentences.push("Nothing would change.".to_owned()),
        all if all > SPELT_OUT => sentences.push(format!("And {}.", count(all - SPELT_OUT, "more change"))),
        _ => {}
    }
    Diff { changes, sentence: sentences.join(" "), problem: None }
}

fn plain(op: &str, sentence: String) -> DiffLine {
    DiffLine { op: op.to_owned(), sentence, ..DiffLine::default() }
}

/// A line about a stored record.
pub(super) fn about(op: &str, record: StoredRecord, sentence: String) -> DiffLine {
    DiffLine {
        id: Some(record.id().to_owned()),
        subject: record.key().map(|key| key.subject.to_string()),
        attribute: record.key().map(|key| key.attribute.to_string()),
        before: Some(gist(record)),
        scope: Some(record.scope().to_owned()),
        when: record.when().cloned(),
        ..plain(op, sentence)
    }
}

/// The words for putting one value, or one text, in another's place.
pub(super) fn change(key: Option<(&str, &str)>, before: Option<&Scalar>, after: &Scalar, many: bool) -> String {
    let after = wording::value(after);
    match (key.map(|(subject, attribute)| wording::key(subject, attribute)), before.map(wording::value)) {
        (Some(key), Some(before)) if before == after => format!("Keep {key} at {after}"),
        (Some(key), Some(before)) => format!("Change {key} from {before} to {after}"),
        (Some(key), None) if many => format!("Add {after} to {key}"),
        (Some(key), None) => format!("Set {key} to {after}"),
        (None, Some(before)) => format!("Replace {before} with {after}"),
        (None, None) => format!("Add {after}"),
    }
}

pub(super) fn period(from: Option<Time>, to: Option<Time>) -> String {
    let bound =
        |word: &str, time: Option<Time>| time.map(|time| format!(", {word} {}", time.brief())).unwrap_or_default();
    bound("starting", from) + &bound("until", to)
}

/// What a call is about to do, given what stands now.
pub(super) fn of_call(judge: &Judge, write: &Write, args: &Value) -> Vec<DiffLine> {
    match write {
        Write::Remember(record) => vec![of_record(judge, record)],
        Write::RememberMany(request) => request.records.iter().map(|record| of_record(judge, record)).collect(),
        Write::EndSession(request) => {
            let updates = request.updates.iter().flatten().map(|record| of_record(judge, record));
            let closing = plain(write.name(), format!("Close the session {}.", quoted(&request.session)));
            [closing].into_iter().chain(updates).collect()
        }
        Write::SyncTable(request) => of_table(judge, request),
        Write::Erase(request) => vec![of_erasure(judge, request)],
        _ => vec![of_write(judge, write, args)],
    }
}

fn of_record(judge: &Judge, given: &Remember) -> DiffLine {
    let (lens, kind) = (&judge.lens, given.kind.unwrap_or(stillso_types::api::Kind::Fact));
    let key = given.subject.as_deref().zip(given.attribute.as_deref());
    let named = given.replaces.iter().flatten().find_map(|id| lens.find("id", id).ok());
    let scope = given.scope.as_deref().and_then(|scope| lens.space.find_name(scope)).map(|at| lens.log().name(at));
    let standing = key.zip(scope).filter(|_| given.many != Some(true)).and_then(|((subject, attribute), scope)| {
        let case = judge.within(given.when.as_ref()).case(&[scope], Key::new(kind.is_directive(), subject, attribute));
        Some(case.verdict.sides.iter().find(|side| side.status != Status::Ended)?.latest()?.record)
    });
    let (old, after) = (
        named.or(standing),
        given.value.clone().unwrap_or_else(|| Scalar::Text(given.text.clone().unwrap_or_default())),
    );
    let before = old.map(gist);
    let words = change(key, before.as_ref(), &after, given.many == Some(true));
    let text =
        given.text.as_deref().filter(|_| key.is_some()).map(|text| format!(": {}", quoted(text))).unwrap_or_default();
    let role = if kind == stillso_types::api::Kind::Fact { String::new() } else { format!(", as a standing {kind}") };
    let sentence = format!(
        "{words}{}{}{role}{text}.",
        wording::conditions(given.when.as_ref()),
        period(given.valid_from, given.valid_to)
    );
    let (subject, attribute) = (given.subject.clone(), given.attribute.clone());
    DiffLine {
        id: old.map(|old| old.id().to_owned()),
        subject,
        attribute,
        before,
        after: Some(after),
        scope: given.scope.clone(),
        ..plain("remember", sentence)
    }
}

fn of_table(judge: &Judge, request: &SyncTable) -> Vec<DiffLine> {
    let steps = plan_sync(&judge.lens, request).map(|plan| plan.steps).unwrap_or_default();
    let (kept, changed): (Vec<_>, Vec<_>) =
        steps.into_iter().map(|step| step.change).partition(|row| row.action == RowAction::Confirm);
    let line = |row: RowChange| {
        let RowChange { id, subject, attribute, before, after, .. } = row;
        let words = match &after {
            Some(after) => change(Some((&subject, &attribute)), before.as_ref(), after, false),
            None => format!(
                "End {} as {}",
                before.as_ref().map(wording::value).unwrap_or_default(),
                wording::key(&subject, &attribute)
            ),
        };
        DiffLine {
            id,
            subject: Some(subject),
            attribute: Some(attribute),
            before,
            after,
            ..plain("sync", format!("{words}."))
        }
    };
    let confirmed = (!kept.is_empty()).then(|| {
        plain("sync", format!("Confirm {} of {}.", count(kept.len(), "unchanged row"), quoted(&request.source)))
    });
    changed.into_iter().map(line).chain(confirmed).collect()
}

fn of_erasure(judge: &Judge, request: &Erase) -> DiffLine {
    let selected = select(&judge.lens, request).unwrap_or_default();
    let records: Vec<StoredRecord> = selected.into_iter().filter_map(|at| judge.lens.log().record(at)).collect();
    let ways = [
        ("in", &request.scope),
        ("about", &request.subject),
        ("from", &request.source),
        ("written by", &request.actor),
    ];
    let which = ways.into_iter().find_map(|(word, name)| Some(format!(" {word} {}", quoted(name.as_ref()?))));
    match (records.as_slice(), which) {
        (&[only], None) => {
            about("erase", only, format!("Erase {} for good, with whatever was drawn from it.", wording::claim(only)))
        }
        (_, which) => plain(
            "erase",
            format!(
                "Erase {}{} for good, with whatever was drawn from them.",
                count(records.len(), "record"),
                which.unwrap_or_default()
            ),
        ),
    }
}

/// Every field of a call but those left out, so that nothing is approved unseen.
fn fields(args: &Value, left_out: &[&str]) -> String {
    let all = args.as_object().into_iter().flatten().filter(|(name, _)| !left_out.contains(&name.as_str()));
    let spelt = all.map(|(name, value)| {
        format!(
            "{} {}",
            name.replace('_', " "),
            value.as_str().map_or_else(|| wording::excerpt(&value.to_string()), quoted)
        )
    });
    spelt.collect::<Vec<_>>().join(", ")
}

fn of_write(judge: &Judge, write: &Write, args: &Value) -> DiffLine {
    let (op, find) = (write.name(), |id: &str| judge.lens.find("id", id).ok());
    let target = args.get("decision").or(args.get("id")).and_then(Value::as_str).and_then(find);
    let it = target.map_or_else(|| "a record that is not stored".to_owned(), wording::claim);
    let day = |time: Option<Time>| {
        time.map(|time| {
            format!(
                ", as of {}",
                time.precision.map_or_else(|| stillso_types::time::Timestamp(time.start).day(), |_| time.brief())
            )
        })
        .unwrap_or_default()
    };
    let mut after = None;
    let words = match write {
        Write::Confirm(request) => format!("Confirm {it}{}", day(request.at)),
        Write::End(request) => format!("End {it}{}", day(request.at)),
        Write::Retract(_) => format!("Withdraw {it}, as never true"),
        Write::Correct(request) => {
            let changes = Value::Object(request.changes.0.clone());
            let main = if changes.get("value").is_some() { "value" } else { "text" };
            after = changes.get(main).and_then(|value| Scalar::try_from(value.clone()).ok());
            let rest =
                Some(fields(&changes, &[main])).filter(|rest| !rest.is_empty()).map(|rest| format!(", with {rest}"));
            format!(
                "Correct {it}{}{}",
                after.as_ref().map(|after| format!(" to {}", wording::value(after))).unwrap_or_default(),
                rest.unwrap_or_default()
            )
        }
        Write::Resolve(request) if request.others == Some(Others::Wrong) => {
            format!("Keep {it}, and withdraw its rivals as never true")
        }
        Write::Resolve(_) => format!("Keep {it}, and mark its rivals as outdated"),
        Write::Reject(_) => format!("Reject {it}"),
        Write::Revoke(_) => format!("Withdraw the approval of {it}"),
        Write::SetAvailability(request) => match request.state {
            Availability::Available => format!("Make {it} available again"),
            Availability::Archived => format!("Archive {it}"),
            Availability::Suppressed => format!("Keep {it} out of every answer"),
        },
        Write::AddException(request) => format!(
            "Note {} against {it}",
            find(&request.exception).map_or_else(|| "a record".to_owned(), wording::claim)
        ),
        Write::Alias(request) => {
            let name = quoted(request.subject.as_deref().or(request.attribute.as_deref()).unwrap_or_default());
            format!(
                "Treat {name} and {} as {}",
                quoted(&request.same_as),
                if request.undo == Some(true) { "different things" } else { "the same thing" }
            )
        }
        Write::SourceChanged(request) => {
            format!("Note that {} is now at version {}", quoted(&request.source), quoted(&request.version))
        }
        Write::SetPolicy(_) => format!("Change the policy: {}", fields(args, &[])),
        Write::SetTask(_) => format!("Set a task: {}", fields(args, &["id"])),
        Write::Sweep(_) => "Erase whatever has expired".to_owned(),
        Write::Decide(_) => format!("Record a decision: {}", fields(args, &["id"])),
        _ => format!("Record what was learnt from {it}: {}", fields(args, &["id", "decision"])),
    };
    let sentence = format!("{words}.");
    DiffLine {
        after,
        ..target.map_or_else(|| plain(op, sentence.clone()), |record| about(op, record, sentence.clone()))
    }
}
