//! A slow write lands although others keep committing, and one that dies holds them up only once.

use super::*;
use crate::host::Task;
use crate::host::head::Head;

fn rows(count: u32) -> Value {
    let row = |n| json!({"subject": format!("sku{n}"), "attribute": "price", "value": n});
    json!({"source": "erp", "records": (0..count).map(row).collect::<Vec<_>>()})
}

fn has_turn(host: &TestHost) -> bool {
    host.edit(|space| Head::decode(Some(space.head.clone())).unwrap().turn.is_some())
}

/// A process that makes a call whenever it is let, and goes on with one that had to wait.
struct Rival {
    host: TestHost,
    waiting: Option<Task>,
    call: (&'static str, Value),
    done: u32,
}

impl Rival {
    fn run_until_it_sleeps(&mut self) {
        let (op, args) = &self.call;
        let mut task = self.waiting.take().unwrap_or_else(|| self.host.start(&Handle::default(), op, args));
        let mut reply = Reply::Nothing;
        loop {
            reply = match task.step(reply).unwrap() {
                Effect::Done { .. } => return self.done += 1,
                Effect::Sleep { .. } => return self.waiting = Some(task),
                effect => self.host.perform(effect),
            };
        }
    }
}

/// Lets a rival in before each of the host's commits that holds entries, which is while the host decides.
fn besiege(host: &mut TestHost, call: (&'static str, Value)) -> Rc<RefCell<Rival>> {
    let rival = Rc::new(RefCell::new(Rival { host: beside(host), waiting: None, call, done: 0 }));
    let shared = rival.clone();
    host.meddler = Some(Box::new(move |effect| {
        if matches!(effect, Effect::Commit { change, .. } if !change.rows.is_empty()) {
            shared.borrow_mut().run_until_it_sleeps();
            assert!(shared.borrow().done < 8, "the write starves");
        }
        None
    }));
    rival
}

#[test]
fn a_write_that_is_always_beaten_gets_a_turn_and_its_rival_goes_next() {
    let writes = [("sync", rows(200)), ("erase", json!({"ids": ["n1"]})), ("remember", json!({"text": "small"}))];
    let loads = [("remember", json!({"text": "a turn"})), ("recall", json!({"query": "filler", "log": true}))];
    for (op, args) in writes {
        for load in loads.clone() {
            let mut host = TestHost::default();
            host.fill(0..3);
            let rival = besiege(&mut host, load);
            host.ok(op, args.clone());
            assert!(!has_turn(&host));

            let mut rival = rival.borrow_mut();
            let before = rival.done;
            assert!(rival.waiting.is_some());
            rival.run_until_it_sleeps();
            assert_eq!(rival.done, before + 1);
        }
    }
}

#[test]
fn a_write_that_fails_in_its_turn_gives_the_turn_up() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    let mut rival = beside(&host);
    host.meddler = Some(Box::new(move |effect| {
        let Effect::Commit { change, .. } = effect else { return None };
        if !change.rows.is_empty() {
            rival.ok("remember", json!({"text": "a turn"}));
        } else if rival.engine.0.peek().space.find("b").is_none() {
            rival.ok("remember", json!({"id": "b", "text": "taken"}));
        }
        None
    }));
    host.refused(Code::IdTaken, "remember", json!({"id": "b", "text": "note b"}));
    assert!(!has_turn(&host));
}

#[test]
fn the_turn_of_a_process_that_died_is_waited_out_once() {
    let mut host = TestHost::default();
    host.notes(&["a"]);
    host.edit(|space| {
        let turn = Some(crate::host::head::Turn { holder: <_>::default(), ms: 4000 });
        space.head = Head { turn, ..Head::decode(Some(space.head.clone())).unwrap().next() }.encode();
    });
    for (id, expected) in [("b", 4000..4100), ("c", 0..1)] {
        let seen = host.watch();
        host.notes(&[id]);
        let slept: u32 = seen.borrow().iter().map(|it| if let Effect::Sleep { ms } = it { *ms } else { 0 }).sum();
        assert!(expected.contains(&slept), "{slept}");
    }
}
