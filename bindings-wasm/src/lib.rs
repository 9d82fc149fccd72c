//! The core as a WASM module. It converts values, and holds no rules: see `core/engine/src/host/protocol.rs`.

use js_sys::{Array, Float32Array, Uint8Array};
use serde::Serialize;
use serde_wasm_bindgen::{Serializer, from_value};
use stillso_engine::host::{self, Fault, Pair, Reply, Shape};
use stillso_space::log::seal::Row;
use stillso_types::error::Result;
use wasm_bindgen::prelude::*;

/// A plain object, with `null` for what is absent.
fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&Serializer::new().serialize_missing_as_null(true)).unwrap_or_else(JsValue::from)
}

/// An error is thrown as a plain object, which the package wraps.
fn thrown<T>(result: Result<T>) -> Result<T, JsValue> {
    result.map_err(|error| to_js(&error))
}

/// A clock that gave no number gives a time that the core refuses.
fn millis(now: f64) -> i64 {
    if now.is_nan() { i64::MIN } else { now as i64 }
}

fn list<T>(value: JsValue, item: impl Fn(JsValue) -> Option<T>) -> Option<Vec<T>> {
    value.dyn_into::<Array>().ok()?.into_iter().map(item).collect()
}

fn bytes(value: JsValue) -> Option<Vec<u8>> {
    value.dyn_ref().map(Uint8Array::to_vec)
}

fn optional_bytes(value: JsValue) -> Option<Option<Vec<u8>>> {
    if value.is_null_or_undefined() { Some(None) } else { bytes(value).map(Some) }
}

fn row(value: JsValue) -> Option<Row> {
    let row = value.dyn_into::<Array>().ok()?;
    Some(Row(row.get(0).as_f64()? as u32, bytes(row.get(1))?, optional_bytes(row.get(2))?))
}

fn pair(value: JsValue) -> Option<Pair> {
    let pair = value.dyn_into::<Array>().ok()?;
    Some(Pair(pair.get(0).as_string()?, bytes(pair.get(1))?))
}

fn reply(shape: Shape, value: JsValue) -> Option<Reply> {
    Some(match shape {
        Shape::Nothing => Reply::Nothing,
        Shape::Page => {
            let page = value.dyn_into::<Array>().ok()?;
            Reply::Page(optional_bytes(page.get(0))?, list(page.get(1), row)?)
        }
        Shape::Pairs => Reply::Pairs(list(value, pair)?),
        Shape::Many if value.is_null_or_undefined() => Reply::Many(None),
        Shape::Many => {
            let found = value.dyn_into::<Array>().ok()?;
            Reply::Many(Some((list(found.get(0), pair)?, list(found.get(1), row)?)))
        }
        Shape::Flag => Reply::Flag(value.as_bool()?),
        Shape::Vectors => Reply::Vectors(list(value, |vector| vector.dyn_ref().map(Float32Array::to_vec))?),
        Shape::Text => Reply::Text(value.as_string()?),
        Shape::Chunk => Reply::Chunk(optional_bytes(value)?),
    })
}

/// One space's state in memory.
#[wasm_bindgen]
pub struct Engine(stillso_engine::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(space: &str, settings: &str) -> Result<Engine, JsValue> {
        thrown(stillso_engine::Engine::new(space, settings).map(Self))
    }

    pub fn start(&self, handle: &str, op: String, args: String, now: f64, seed: &[u8], model: bool) -> Task {
        Task(self.0.start(handle, op, args, millis(now), seed, model))
    }

    #[wasm_bindgen(js_name = shareWith)]
    pub fn share_with(&self, task: &Task) {
        self.0.share_with(&task.0);
    }

    pub fn open(&self, now: f64, seed: &[u8]) -> Task {
        Task(self.0.open(millis(now), seed))
    }

    pub fn close(&self, now: f64, seed: &[u8]) -> Task {
        Task(self.0.close(millis(now), seed))
    }

    pub fn footprint(&self) -> usize {
        self.0.footprint()
    }
}

/// One call in progress.
#[wasm_bindgen]
pub struct Task(host::Task);

#[wasm_bindgen]
impl Task {
    /// Takes the result of the last effect, and returns the next.
    pub fn step(&mut self, result: JsValue) -> Result<JsValue, JsValue> {
        self.resume(reply(self.0.expects(), result))
    }

    /// Takes the failure of the last effect, and returns the next.
    pub fn fail(&mut self, fault: JsValue) -> Result<JsValue, JsValue> {
        self.resume(from_value(fault).ok().map(Reply::Fault))
    }

    fn resume(&mut self, reply: Option<Reply>) -> Result<JsValue, JsValue> {
        let reply = reply.unwrap_or_else(|| Reply::Fault(Fault::misshapen(self.0.expects())));
        thrown(self.0.step(reply)).map(|effect| to_js(&effect))
    }
}

#[wasm_bindgen(js_name = rootHandle)]
pub fn root_handle() -> String {
    stillso_engine::root_handle()
}

#[wasm_bindgen]
pub fn narrow(handle: &str, view: &str) -> Result<String, JsValue> {
    thrown(stillso_engine::narrow(handle, view))
}

#[wasm_bindgen(js_name = checkSpace)]
pub fn check_space(handle: &str, space: &str) -> Result<(), JsValue> {
    thrown(stillso_engine::check_space(handle, space))
}

#[wasm_bindgen(js_name = langgraphFilters)]
pub fn langgraph_filters(address: &str) -> Result<String, JsValue> {
    thrown(stillso_engine::langgraph_filters(address))
}

#[wasm_bindgen(js_name = langgraphRecord)]
pub fn langgraph_record(put: &str) -> Result<String, JsValue> {
    thrown(stillso_engine::langgraph_record(put))
}

/// Which spaces leave RAM.
#[wasm_bindgen]
pub struct Eviction(stillso_engine::Eviction);

#[wasm_bindgen]
impl Eviction {
    #[wasm_bindgen(constructor)]
    pub fn new(opened: &str, limit_bytes: f64) -> Eviction {
        Self(stillso_engine::Eviction::new(opened, limit_bytes as usize))
    }

    #[wasm_bindgen(js_name = afterUse)]
    pub fn after_use(&mut self, space: &str, footprint: usize, busy: Vec<String>) -> Vec<String> {
        self.0.after_use(space, footprint, &busy)
    }
}
