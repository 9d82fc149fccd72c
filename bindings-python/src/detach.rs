//! Runs the core without the GIL, in such a way that a fork never copies a lock that another thread holds.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use stillso_types::error::{Code, Error, Result};

/// The threads that are in the core without the GIL.
static RUNNING: AtomicUsize = AtomicUsize::new(0);
/// The forks that are being prepared. Meanwhile the core runs with the GIL, which a fork also needs.
static FORKING: AtomicUsize = AtomicUsize::new(0);

/// A panic becomes an error. The engine forgets what it may have left half changed, and reads the log again.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let work = || {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            Err(Error::new(Code::Storage, "stillso failed internally").help("repeat the call, and please report this"))
        })
    };
    if FORKING.load(SeqCst) > 0 {
        return work();
    }
    RUNNING.fetch_add(1, SeqCst);
    py.detach(|| {
        let result = work();
        RUNNING.fetch_sub(1, SeqCst);
        result
    })
}

#[pyfunction]
fn before() {
    FORKING.fetch_add(1, SeqCst);
    while RUNNING.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_micros(100));
    }
}

#[pyfunction]
fn after_in_parent() {
    FORKING.fetch_sub(1, SeqCst);
}

#[pyfunction]
fn after_in_child() {
    FORKING.store(0, SeqCst);
}

pub fn watch_forks(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // Windows has no fork.
    let Some(register) = module.py().import("os")?.getattr_opt("register_at_fork")? else { return Ok(()) };
    let hooks = [
        ("before", wrap_pyfunction!(before, module)?),
        ("after_in_parent", wrap_pyfunction!(after_in_parent, module)?),
        ("after_in_child", wrap_pyfunction!(after_in_child, module)?),
    ];
    register.call((), Some(&hooks.into_py_dict(module.py())?)).map(drop)
}
