//! The change feed is the same in pages as whole, and names the questions that the inbox holds.

use serde_json::{Value, json};

use super::probes::items;
use super::{calls, holds};
use crate::step::World;

#[test]
fn the_feed_pages_without_loss_and_agrees_with_the_inbox() {
    holds(
        100,
        |dice| calls::history(dice, 16),
        |steps, met| {
            let mut world = World::after(steps);
            let whole = world.ask("changes", &json!({}));
            let (mut paged, mut page) = (Vec::new(), json!({"more": true, "position": 0}));
            while page["more"] == true {
                page = world.ask("changes", &json!({"since": page["position"], "limit": 3}));
                paged.extend_from_slice(items(&page["changes"]));
            }
            ensure!(paged == items(&whole["changes"]), "in pages it is\n{}\nbut whole\n{whole}", json!(paged));

            let inbox = world.ask("inbox", &json!({}));
            for change in paged.iter().filter(|change| !change["kind"].is_null() && change["kind"] != "task") {
                let holds_it =
                    |item: &&Value| item["scope"] == change["scope"] && items(&item["ids"]).contains(&change["ids"][0]);
                let agrees = match items(&inbox["items"]).iter().find(holds_it) {
                    Some(item) => item["type"] == change["question"],
                    None if change["question"].is_null() => true,
                    None => items(&inbox["items"]).iter().any(|item| item["type"] == "support_changed"),
                };
                ensure!(agrees, "{change}\nbut the inbox is\n{inbox}");
                met.word(&change["question"]);
            }
            Ok(())
        },
    )
    .require(&["proposal", "conflict", "support_changed"]);
}
