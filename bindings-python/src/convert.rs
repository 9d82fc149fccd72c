//! Effects as dictionaries, and Python values as replies.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyMemoryView};
use serde::Serialize;
use stillso_engine::host::{Effect, Fault, Pair, Reply, Shape, StoreChange};
use stillso_space::log::seal::Row;

/// A dictionary with these keys.
macro_rules! dict {
    ($py:expr, $($key:literal: $value:expr),*) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(pyo3::intern!($py, $key), $value)?;)*
        dict
    }};
}

/// The wire's word for a value of a plain enum.
pub fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| word.as_str().map(str::to_owned)).unwrap_or_default()
}

pub fn effect<'py>(py: Python<'py>, effect: &Effect) -> PyResult<Bound<'py, PyDict>> {
    Ok(match effect {
        Effect::Read { space, after, until } => {
            dict!(py, "type": "read", "space": &**space, "after": after, "until": until)
        }
        Effect::Get { space, first, last, limit } => {
            dict!(py, "type": "get", "space": &**space, "first": first, "last": last, "limit": limit)
        }
        Effect::GetMany { space, keys, positions } => {
            dict!(py, "type": "get_many", "space": &**space, "keys": keys, "positions": positions)
        }
        Effect::Commit { space, change } => dict!(py, "type": "commit", "space": &**space, "change": of(py, change)?),
        Effect::Spaces { after, due, limit } => dict!(py, "type": "spaces", "after": after, "due": due, "limit": limit),
        Effect::Scrub => dict!(py, "type": "scrub"),
        Effect::Lock { name } => dict!(py, "type": "lock", "name": word(name)),
        Effect::Unlock { name } => dict!(py, "type": "unlock", "name": word(name)),
        Effect::Sleep { ms } => dict!(py, "type": "sleep", "ms": ms),
        Effect::Embed { texts, role } => dict!(py, "type": "embed", "texts": texts, "role": word(role)),
        Effect::Model { prompt, schema } => dict!(py, "type": "model", "prompt": prompt, "schema": schema),
        Effect::Source { reader, source } => dict!(py, "type": "source", "reader": reader, "source": source),
        Effect::Pull => dict!(py, "type": "pull"),
        Effect::Push { lines } => dict!(py, "type": "push", "lines": lines),
        Effect::Done { answer } => dict!(py, "type": "done", "answer": answer),
    })
}

fn of<'py>(py: Python<'py>, change: &StoreChange) -> PyResult<Bound<'py, PyDict>> {
    let StoreChange { expected, head, due, clear, rows, erase, remove, put } = change;
    let rows = PyList::new(py, rows.iter().map(|Row(position, envelope, payload)| (position, envelope, payload)))?;
    let put = PyList::new(py, put.iter().map(|Pair(key, value)| (key, value)))?;
    Ok(dict!(
        py, "expected": expected, "head": head, "due": due, "clear": clear, "rows": rows, "erase": erase,
        "remove": remove, "put": put
    ))
}

fn list<'py, T>(value: &Bound<'py, PyAny>, item: impl Fn(&Bound<'py, PyAny>) -> PyResult<T>) -> PyResult<Vec<T>> {
    value.try_iter()?.map(|each| item(&each?)).collect()
}

/// Database drivers return `bytes`, or another buffer.
fn bytes(value: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    match value.cast::<PyBytes>() {
        Ok(bytes) => Ok(bytes.as_bytes().to_vec()),
        Err(_) => bytes(&PyMemoryView::from(value)?.call_method0("tobytes")?),
    }
}

fn optional_bytes(value: &Bound<'_, PyAny>) -> PyResult<Option<Vec<u8>>> {
    (!value.is_none()).then(|| bytes(value)).transpose()
}

fn row(row: &Bound<'_, PyAny>) -> PyResult<Row> {
    Ok(Row(row.get_item(0)?.extract()?, bytes(&row.get_item(1)?)?, optional_bytes(&row.get_item(2)?)?))
}

fn pair(pair: &Bound<'_, PyAny>) -> PyResult<Pair> {
    Ok(Pair(pair.get_item(0)?.extract()?, bytes(&pair.get_item(1)?)?))
}

/// A buffer of 32-bit floats is copied whole, which is far quicker than number by number.
fn vector(value: &Bound<'_, PyAny>) -> PyResult<Vec<f32>> {
    match PyMemoryView::from(value) {
        Ok(view) if view.getattr("format")?.eq("f")? && view.getattr("ndim")?.eq(1)? => {
            Ok(bytes(&view)?.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect())
        }
        _ => list(value, |number| number.extract()),
    }
}

pub fn reply(shape: Shape, value: &Bound<'_, PyAny>) -> PyResult<Reply> {
    Ok(match shape {
        Shape::Nothing => Reply::Nothing,
        Shape::Page => Reply::Page(optional_bytes(&value.get_item(0)?)?, list(&value.get_item(1)?, row)?),
        Shape::Pairs => Reply::Pairs(list(value, pair)?),
        Shape::Many if value.is_none() => Reply::Many(None),
        Shape::Many => Reply::Many(Some((list(&value.get_item(0)?, pair)?, list(&value.get_item(1)?, row)?))),
        Shape::Flag => Reply::Flag(value.extract()?),
        Shape::Vectors => Reply::Vectors(list(value, vector)?),
        Shape::Text => Reply::Text(value.extract()?),
        Shape::Chunk => Reply::Chunk(optional_bytes(value)?),
    })
}

pub fn fault(fault: &Bound<'_, PyAny>) -> PyResult<Fault> {
    let field = |name| fault.call_method1("get", (name,));
    let code: Option<String> = field("code")?.extract()?;
    Ok(Fault {
        message: field("message")?.str()?.to_string_lossy().into_owned(),
        code: code.and_then(|code| serde_json::from_value(code.into()).ok()),
        retry: field("retry")?.extract()?,
    })
}
