//! Asks the embedder for vectors, and works around one that refuses a batch or a text for its size.
//!
//! Limits differ from one server to the next, are counted in tokens, and are reported under any status: llama.cpp
//! answers 500 to more than 512. So a refusal is told from an outage by whether one short word still gets a vector.

use super::{Effect, EmbedAs, Fault, Reply, Session, Shape};

const MAX_DIMENSIONS: usize = 1 << 14;
/// A text that is refused at this length is refused for something else: no model takes fewer tokens.
const SHORTEST_BYTES: usize = 64;
const PROBE: &str = "ping";

/// What came of a batch.
#[derive(Default)]
pub(crate) struct Embedded {
    /// For the first texts, in order. `None` for one that a working embedder refuses at every length.
    pub vectors: Vec<Option<Vec<f32>>>,
    /// Why the other texts have none.
    pub fault: Option<Fault>,
}

enum Failure {
    /// The embedder raised an error.
    Refused(Fault),
    /// It answered with something other than the vectors.
    Misshapen,
}

/// The start of a text, of at most `bytes`.
pub(crate) fn clipped(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

impl Session {
    async fn ask_embedder(&self, texts: &[String], role: EmbedAs) -> Result<Vec<Vec<f32>>, Failure> {
        match self.ask(Effect::Embed { texts: texts.to_vec(), role }).await {
            Reply::Vectors(vectors) if vectors.len() == texts.len() && are_sound(&vectors) => Ok(vectors),
            Reply::Fault(fault) => Err(Failure::Refused(fault)),
            _ => Err(Failure::Misshapen),
        }
    }

    /// Embeds texts. A batch that is refused is halved, and a single text that is refused is shortened.
    pub(crate) async fn embed(&self, mut texts: Vec<String>, role: EmbedAs) -> Embedded {
        let mut done = Embedded::default();
        // The sizes of the batches that are still to be sent, the next one last.
        let mut batches = vec![texts.len()];
        let mut refused_alone = false;
        while let Some(size) = batches.pop() {
            let start = done.vectors.len();
            let Some(batch) = texts.get_mut(start..start + size).filter(|batch| !batch.is_empty()) else { break };
            let fault = match self.ask_embedder(batch, role).await {
                Ok(vectors) if same_size(&done, &vectors) => {
                    done.vectors.extend(vectors.into_iter().map(Some));
                    refused_alone = false;
                    continue;
                }
                Err(Failure::Refused(fault)) => fault,
                _ => return Embedded { fault: Some(Fault::misshapen(Shape::Vectors)), ..done },
            };
            let is_short_query = role == EmbedAs::Query && batch.iter().all(|text| text.len() <= SHORTEST_BYTES);
            if is_short_query || self.ask_embedder(&[PROBE.to_owned()], role).await.is_err() {
                return Embedded { fault: Some(fault), ..done };
            }
            match batch {
                // The fault may have passed, so a text gets a second try before it loses anything.
                [_] if !refused_alone => {
                    refused_alone = true;
                    batches.push(1);
                }
                [text] if text.len() > SHORTEST_BYTES => {
                    *text = clipped(text, text.len() * 2 / 3).to_owned();
                    batches.push(1);
                }
                [_] => {
                    done.vectors.push(None);
                    refused_alone = false;
                }
                _ => batches.extend([size - size / 2, size / 2]),
            }
        }
        done
    }
}

fn same_size(done: &Embedded, more: &[Vec<f32>]) -> bool {
    done.vectors.iter().flatten().next().zip(more.first()).is_none_or(|(one, other)| one.len() == other.len())
}

fn are_sound(vectors: &[Vec<f32>]) -> bool {
    let size = vectors.first().map_or(0, Vec::len);
    let sound = |vector: &Vec<f32>| vector.len() == size && vector.iter().all(|value| value.is_finite());
    (1..=MAX_DIMENSIONS).contains(&size) && vectors.iter().all(sound)
}
