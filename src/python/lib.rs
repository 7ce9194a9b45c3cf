//! The Python extension. It carries JSON between python/didrun and [`api`], and holds no rule.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::prelude::*;
use pythonize::pythonize;
use serde_json::Value;

use didrun_core::api::{self, Caller, Request, envelope, predicate};
use didrun_core::error::Error;
use didrun_core::process::{Control, Interrupt};
use didrun_core::spec::{Input, Reply};

/// Python runs its signal handlers only when asked to.
const SIGNAL_POLL: Duration = Duration::from_millis(50);

struct PythonCaller {
    answer: Py<PyAny>,
    /// The first exception of a callback or a signal handler. The call ends by raising it.
    raised: OnceLock<PyErr>,
}

impl PythonCaller {
    fn with_python<T>(&self, work: impl FnOnce(Python) -> PyResult<T>) -> Result<T, Error> {
        Python::attach(work).map_err(|error| {
            self.raised.get_or_init(|| error);
            Error::Callback
        })
    }
}

impl Caller for PythonCaller {
    fn ask(&self, question: Value) -> Reply<'_, Value> {
        let answer =
            self.with_python(|py| self.answer.call1(py, (pythonize(py, &question)?,))?.extract::<String>(py));
        Box::pin(async { api::parse(&answer?) })
    }
}

/// On the calling thread, with a runtime of its own: a shared one would not survive a fork.
fn block_on(request: Request, line: &Arc<PythonCaller>) -> Result<Value, Error> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build().map_err(Error::io("start"))?;
    let control = Control::default();
    // A terminal sends Ctrl-C to the command too, whose exit must not be taken for a result.
    let in_terminal = std::io::stdin().is_terminal();
    let result = runtime.block_on(async {
        let mut call = pin!(api::call(request, &control, line.clone()));
        let mut polls = tokio::time::interval_at(tokio::time::Instant::now() + SIGNAL_POLL, SIGNAL_POLL);
        std::future::poll_fn(|context| {
            let mut is_due = in_terminal;
            while polls.poll_tick(context).is_ready() {
                is_due = true;
            }
            if is_due && line.with_python(|py| py.check_signals()).is_err() {
                if control.interruption().is_some() {
                    control.kill()
                } else {
                    control.interrupt(Interrupt::CANCEL)
                }
            }
            call.as_mut().poll(context)
        })
        .await
    });
    runtime.shutdown_timeout(SIGNAL_POLL);
    result
}

fn to_python(py: Python, value: Value) -> PyResult<Py<PyAny>> {
    Ok(pythonize(py, &value)?.unbind())
}

#[pymodule]
mod _native {
    use super::*;

    /// An `environment` of None is this process's own.
    #[pyfunction]
    fn call(
        py: Python,
        request: &str,
        environment: Option<Vec<(OsString, OsString)>>,
        input: Option<&[u8]>,
        answer: Py<PyAny>,
    ) -> PyResult<Py<PyAny>> {
        let environment = environment.unwrap_or_else(|| std::env::vars_os().collect());
        let request = Request::new(
            request,
            environment,
            input.map_or(Input::Inherit, |bytes| Input::Bytes(bytes.into())),
        );
        let line = Arc::new(PythonCaller { answer, raised: OnceLock::new() });
        let result = py.detach(|| block_on(request?, &line));
        match line.raised.get() {
            Some(raised) => Err(raised.clone_ref(py)),
            None => to_python(py, envelope(result)),
        }
    }

    #[pyfunction]
    fn constants(py: Python) -> PyResult<Py<PyAny>> {
        to_python(py, api::constants())
    }

    #[pyfunction]
    fn exit_code(py: Python, result: &str) -> PyResult<Py<PyAny>> {
        to_python(py, envelope(api::exit_code(result)))
    }

    #[pyfunction]
    fn report(py: Python, result: &str) -> PyResult<Py<PyAny>> {
        to_python(py, envelope(api::report(result)))
    }

    #[pyfunction]
    fn describe(py: Python, description: &str) -> PyResult<Py<PyAny>> {
        to_python(py, envelope(predicate::describe(description)))
    }

    #[pyfunction]
    fn before(py: Python, description: &str) -> PyResult<Py<PyAny>> {
        to_python(py, py.detach(|| envelope(predicate::before(description))))
    }

    #[pyfunction]
    fn check(py: Python, description: &str, result: &str, before: Option<&str>) -> PyResult<Py<PyAny>> {
        to_python(py, py.detach(|| envelope(predicate::check(description, result, before))))
    }

    /// Becomes the `didrun` command, and never returns.
    #[pyfunction]
    fn main(arguments: Vec<OsString>) {
        didrun_core::cli::main(arguments)
    }
}
