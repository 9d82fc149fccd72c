//! The weight of every ranking signal. `docs/performance.md` says how they were chosen.

/// BM25's k1: how slowly repeats of a word stop counting.
pub const K1: f32 = 0.55;
/// BM25's b: how much a long text dilutes its words.
pub const B: f32 = 0.35;

// A turn gets, for each word of the query, the largest of these shares of that word's score.
/// The word is in the turn itself, and the turn asks something: the answer is likelier to be elsewhere.
pub const OWN_IF_ASKING: f32 = 0.78;
/// The word is in the turn before, and that turn asks something.
pub const AFTER_QUESTION: f32 = 0.85;
/// The word is one or two turns before. Two turns before is usually the same speaker.
pub const AFTER: [f32; 2] = [0.4, 0.55];
/// The word is one or two turns later.
pub const BEFORE: [f32; 2] = [0.35, 0.28];
/// The share of a word's weight that its thread approaches as more of its turns hold the word.
pub const THREAD: f32 = 0.25;

/// A word counts for neighbours and threads only if at most one document in this many holds it, or at most
/// `CONTEXT_MIN_DOCS` do. A commoner word is near every turn, so being near it says nothing.
pub const CONTEXT_ONE_IN: usize = 16;
pub const CONTEXT_MIN_DOCS: usize = 256;

/// A part of a word, beside the whole: one character of Han or Hangul, or a hump of `camelCase`.
pub const PART: f32 = 0.4;
/// A word that differs from the query's only in its ending.
pub const OTHER_FORM: f32 = 0.5;
/// A topic that one of the query's words belongs to.
pub const TOPIC: f32 = 0.5;
/// The same with an embedder, which finds much of the topic by itself.
pub const TOPIC_BESIDE_MEANING: f32 = 0.3;
/// The share of that for a topic which only helps with it, as allergies do with food.
pub const HELPING_TOPIC: f32 = 0.6;
/// A word as common as "thing" or "time", which a small space's counts would take for rare.
pub const LIGHT: f32 = 0.5;
/// A speaker's name in or beside their own turn, where it is a greeting and not a topic.
pub const ADDRESS: f32 = 0.28;

// Factors on a document's whole score.
/// The query names its speaker; or it has none, and mentions a speaker whom the query names.
pub const SPEAKER: f32 = 1.6;
/// It opens a thread, where people bring their news and documents state their subject.
pub const OPENING: f32 = 1.25;
/// It is a turn that places something in time: for any query, and for one that asks when.
pub const TELLS_TIME: f32 = 1.05;
pub const TELLS_TIME_IF_ASKED: f32 = 1.6;
/// The factor is 1 plus this when it was stated in the period that the query names.
pub const DATE: f32 = 1.2;

/// Added for a turn of the day, week or month that the query names, whatever its words.
pub const DATE_ALONE: f32 = 1.4;
/// Things are often told some days after they happen. Those days get this share of both date weights.
pub const DATE_SOON_AFTER: f32 = 0.45;
pub const DATE_SOON_DAYS: i32 = 7;

/// Added for each standard deviation by which a document's cosine is above the mean.
pub const MEANING: f32 = 0.9;
/// A document with no matching word needs this cosine to be relevant at all.
pub const MEANING_FLOOR: f32 = 0.25;
/// The share of its closeness that a turn keeps if it asks, or if it greets the speaker in question.
pub const MEANING_IF_ASKING: f32 = 0.65;
pub const MEANING_IF_ADDRESSING: f32 = 0.55;
/// A turn of this share of the mean length keeps half.
pub const MEANING_HALF_LENGTH: f32 = 0.2;
/// The shares that a turn gets of its neighbours' closeness in meaning.
pub const MEANING_AFTER_QUESTION: f32 = 0.4;
pub const MEANING_BESIDE: f32 = 0.25;
