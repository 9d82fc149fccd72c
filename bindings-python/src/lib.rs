//! The core as a Python extension. It converts values, and holds no rules: see `core/engine/src/host/protocol.rs`.

mod convert;
mod detach;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use stillso_types::error::Error;

pyo3::create_exception!(stillso._native, Refusal, PyException, "An error of the core: code, message, path and help.");

fn refusal(error: Error) -> PyErr {
    Refusal::new_err((convert::word(&error.code), error.message.clone(), error.path.clone(), error.help.clone()))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use pyo3::types::PyDict;
    use stillso_engine::host::{self, Fault, Reply};

    #[pymodule_export]
    use super::Refusal;
    use super::detach::{self, detached};
    use super::{convert, refusal};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        detach::watch_forks(module)
    }

    /// One space's state in memory.
    #[pyclass(frozen, module = "stillso._native")]
    struct Engine(stillso_engine::Engine);

    #[pymethods]
    impl Engine {
        #[new]
        fn new(space: &str, settings: &str) -> PyResult<Self> {
            stillso_engine::Engine::new(space, settings).map(Self).map_err(refusal)
        }

        #[pyo3(signature = (handle, op, args, now, seed, model = false))]
        fn start(&self, handle: &str, op: String, args: String, now: i64, seed: &[u8], model: bool) -> Task {
            Task(self.0.start(handle, op, args, now, seed, model).into())
        }

        fn share_with(&self, mut task: PyRefMut<'_, Task>) {
            self.0.share_with(task.task());
        }

        fn open(&self, now: i64, seed: &[u8]) -> Task {
            Task(self.0.open(now, seed).into())
        }

        fn close(&self, now: i64, seed: &[u8]) -> Task {
            Task(self.0.close(now, seed).into())
        }

        fn footprint(&self) -> usize {
            self.0.footprint()
        }
    }

    /// One call in progress. The mutex only lets it move between threads.
    #[pyclass(module = "stillso._native")]
    struct Task(std::sync::Mutex<host::Task>);

    #[pymethods]
    impl Task {
        /// Takes the result of the last effect, and returns the next.
        #[pyo3(signature = (reply = None))]
        fn step<'py>(&mut self, py: Python<'py>, reply: Option<Bound<'py, PyAny>>) -> PyResult<Bound<'py, PyDict>> {
            let reply = convert::reply(self.task().expects(), &reply.unwrap_or_else(|| py.None().into_bound(py)));
            self.resume(py, reply.ok())
        }

        /// Takes the failure of the last effect, and returns the next.
        fn fail<'py>(&mut self, py: Python<'py>, fault: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
            self.resume(py, convert::fault(fault).ok().map(Reply::Fault))
        }
    }

    impl Task {
        fn task(&mut self) -> &mut host::Task {
            self.0.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
        }

        fn resume<'py>(&mut self, py: Python<'py>, reply: Option<Reply>) -> PyResult<Bound<'py, PyDict>> {
            let task = self.task();
            let reply = reply.unwrap_or_else(|| Reply::Fault(Fault::misshapen(task.expects())));
            convert::effect(py, &detached(py, || task.step(reply)).map_err(refusal)?)
        }
    }

    /// Which spaces leave RAM. The caller lets one thread use it at a time.
    #[pyclass(module = "stillso._native")]
    struct Eviction(stillso_engine::Eviction);

    #[pymethods]
    impl Eviction {
        #[new]
        fn new(opened: &str, limit_bytes: f64) -> Self {
            Self(stillso_engine::Eviction::new(opened, limit_bytes as usize))
        }

        /// No space is too busy to go, since a running call keeps its engine alive.
        fn after_use(&mut self, space: &str, footprint: usize, busy: Vec<String>) -> Vec<String> {
            self.0.after_use(space, footprint, &busy)
        }
    }

    #[pyfunction]
    fn langgraph_filters(address: &str) -> PyResult<String> {
        stillso_engine::langgraph_filters(address).map_err(refusal)
    }

    #[pyfunction]
    fn langgraph_record(put: &str) -> PyResult<String> {
        stillso_engine::langgraph_record(put).map_err(refusal)
    }

    #[pyfunction]
    fn root_handle() -> String {
        stillso_engine::root_handle()
    }

    #[pyfunction]
    fn narrow(handle: &str, view: &str) -> PyResult<String> {
        stillso_engine::narrow(handle, view).map_err(refusal)
    }

    #[pyfunction]
    fn check_space(handle: &str, space: &str) -> PyResult<()> {
        stillso_engine::check_space(handle, space).map_err(refusal)
    }
}
