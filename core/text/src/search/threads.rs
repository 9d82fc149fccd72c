//! Scores whole threads for a query, and rules out those that cannot hold one of the best documents.
//!
//! A word counts only for turns of its own thread, so one pass over the postings bounds every turn's score.

use super::plan::{Plan, Term};
use super::rank::Best;
use super::weights;

#[derive(Clone, Copy, Default)]
struct Thread {
    /// What each turn that a word reaches gets for the thread.
    score: f32,
    /// No turn gets more than this for words, its neighbours' included.
    most: f32,
    /// Some turn gets at least this for a word of its own.
    least: f32,
    /// For the term being added: how many turns hold it, the sum of its weights in them, and its best score.
    turns: u32,
    weight: f32,
    best: f32,
}

#[derive(Default)]
pub(super) struct Threads {
    all: Vec<Thread>,
    /// The numbers of those that hold a term.
    reached: Vec<u32>,
    /// No thread scores more.
    pub best_score: f32,
    /// A thread whose turns get less than this for words and thread together is ruled out.
    pub bar: f32,
}

impl Threads {
    pub fn new(plan: &Plan) -> Self {
        let mut threads = Self { all: vec![Thread::default(); plan.view.docs.thread_count()], ..Self::default() };
        if !threads.all.is_empty() {
            plan.spreading().for_each(|term| threads.add(plan, term));
        }
        threads
    }

    fn add(&mut self, plan: &Plan, term: &Term) {
        let mut holders = Vec::with_capacity(term.postings.len());
        for &posting in term.postings.iter() {
            let (doc, number) = (posting.doc(), plan.view.docs.thread(posting.doc()));
            let Some(thread) = self.all.get_mut(number as usize) else { continue };
            let weight = plan.weight_in(term, doc);
            let score = weight * plan.strength(posting);
            holders.extend((thread.turns == 0).then_some(number));
            thread.turns += 1;
            thread.weight += weight;
            thread.best = thread.best.max(score);
            thread.least = thread.least.max(score * plan.own_share(doc));
        }
        for number in holders {
            let Some(thread) = self.all.get_mut(number as usize) else { continue };
            self.reached.extend((thread.most == 0.0).then_some(number));
            let score = thread.score + weights::THREAD * thread.weight / (thread.turns + 1) as f32;
            *thread = Thread { score, most: thread.most + thread.best, least: thread.least, ..Thread::default() };
            self.best_score = self.best_score.max(score);
        }
    }

    pub fn score(&self, thread: u32) -> f32 {
        self.all.get(thread as usize).map_or(0.0, |thread| thread.score)
    }

    /// A score that `k` documents are sure to reach, or 0.
    pub fn assured(&self, k: usize) -> f32 {
        let mut best = Best::new(k);
        for &number in &self.reached {
            best.offer(number, self.all.get(number as usize).map_or(0.0, |thread| thread.least + thread.score));
        }
        best.cut
    }

    pub fn is_ruled_out(&self, thread: u32) -> bool {
        self.all.get(thread as usize).is_some_and(|thread| thread.most + thread.score < self.bar)
    }
}
