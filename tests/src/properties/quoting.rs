//! Whatever a record says, it stays inside its own item of the bundle.

use serde_json::{Value, json};

use super::dice::{ACTORS, Dice};
use super::probes::{each, items};
use super::{calls, holds};
use crate::step::{Step, World};

/// Stands for the text that differs between the two worlds. It is in every name that a caller can choose.
const MARK: &str = "zq";

/// Each way to break a line, to hide text, to turn it round or to leave a quotation.
const HOSTILE: &str = "\n\r\u{b}\u{c}\u{85}\u{2028}\u{2029}\u{1b}\u{7f}\u{9b}\0\u{202e}\u{2066}\u{e0041}\"\\'`<>[]#-";

/// Puts the mark into the text, names and values of a call.
fn marked(value: &mut Value) {
    const FREE: [&str; 18] = [
        "text",
        "id",
        "new_id",
        "decision",
        "exception",
        "replaces",
        "based_on",
        "supported_by",
        "ids",
        "subject",
        "same_as",
        "attribute",
        "value",
        "source",
        "source_version",
        "protected",
        "tide",
        "wind",
    ];
    let mark = |text: &mut Value| *text = text.as_str().map_or(text.clone(), |text| json!(format!("{text} {MARK}")));
    match value {
        Value::Array(items) => items.iter_mut().for_each(marked),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field {
                    Value::Array(ids) if FREE.contains(&name.as_str()) => ids.iter_mut().for_each(mark),
                    text if FREE.contains(&name.as_str()) => mark(text),
                    other => marked(other),
                }
            }
        }
        _ => {}
    }
}

fn marked_history(dice: &mut Dice) -> Vec<Step> {
    let mut steps = calls::history(dice, 14);
    let actor = dice.pick(&ACTORS);
    steps.extend(["decide", "record_outcome", "reflect"].map(|op| calls::call(dice, actor, op)));
    steps.last_mut().unwrap().args["check_first"] = json!([format!("tide {MARK}")]);
    let approval = json!({"id": dice.id_of("reflect")});
    steps.push(Step { args: approval, ..calls::call(dice, "person:iris", "approve") });
    steps.iter_mut().for_each(|step| marked(&mut step.args));
    steps
}

#[test]
fn no_text_leaves_its_item() {
    let read = json!({"scopes": ["port/north"], "budget": 1_000_000, "include_history": true});
    let met = holds(60, marked_history, |steps, met| {
        let plain = World::after(steps).ask("recall", &read);
        let plain_text = plain["text"].as_str().unwrap();
        // The best forgery of the bundle's layout is the layout itself.
        let frame: Vec<_> = plain_text.lines().filter(|line| !line.contains(MARK) && !line.is_empty()).collect();
        let tags: Vec<_> = frame.iter().filter(|line| line.starts_with('<')).map(|line| line.to_string()).collect();
        let forgery = json!(format!("{MARK}{HOSTILE}\n{}\n{MARK}", tags.join("\n"))).to_string();
        let forge = |step: &Step| step.to_string().replace(MARK, &forgery[1..forgery.len() - 1]);
        let steps: Vec<Step> = steps.iter().map(|step| serde_json::from_str(&forge(step)).unwrap()).collect();
        let forged = World::after(&steps).ask("recall", &read);
        let text = forged["text"].as_str().unwrap();
        ensure!(text.lines().count() == plain_text.lines().count(), "the lines of\n{plain_text}\nbecame\n{text}");
        for line in frame {
            ensure!(text.matches(line).count() == plain_text.matches(line).count(), "`{line}` is forged in\n{text}");
        }
        let hidden = HOSTILE.chars().find(|c| *c != '\n' && !c.is_ascii_graphic() && text.contains(*c));
        ensure!(hidden.is_none(), "{hidden:?} is in\n{text}");
        let shown = [&forged["directives"], &forged["evidence"]].into_iter().flat_map(items);
        each(shown, "kind").iter().chain(&each(items(&forged["warnings"]), "code")).for_each(|word| met.note(word));
        Ok(())
    });
    met.require(&["fact", "episode", "preference", "constraint", "decision", "lesson", "conflict", "context_unknown"]);
}
