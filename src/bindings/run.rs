//! Runs a job without the GIL, while the calling thread listens for Ctrl-C and reports progress.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;
use crate::job::Job;

/// Work of fewer elementary steps than this ends sooner than a worker wakes.
const SMALL: usize = 20_000;
/// For work whose size is not known beforehand.
pub const LARGE: usize = usize::MAX;
const POLL: Duration = Duration::from_millis(50);
const MAX_THREADS: usize = 1024;

thread_local! {
    /// A pool for each calling thread, so that calls never queue behind each other. It is kept
    /// with the id of the process that made it, since a forked child inherits none of its threads.
    static POOL: RefCell<Option<(u32, Rc<ThreadPool>)>> = const { RefCell::new(None) };
    static PROGRESS: RefCell<Option<Py<PyAny>>> = const { RefCell::new(None) };
}

/// The threads that `n_jobs` stands for: `None` and -1 are all usable cores, -2 all but one.
#[pyfunction]
pub fn count_threads(n_jobs: Option<isize>) -> PyResult<usize> {
    match n_jobs.unwrap_or(-1) {
        0 => Err(PyValueError::new_err("n_jobs must not be 0")),
        n @ 1.. => Ok(n.unsigned_abs().min(MAX_THREADS)),
        n => Ok((std::thread::available_parallelism()?.get() + 1).saturating_sub(n.unsigned_abs()).max(1)),
    }
}

/// Has this thread's long jobs call `callback(task, done, total)`; `None` ends that.
#[pyfunction]
pub fn set_progress(callback: Option<Py<PyAny>>) {
    PROGRESS.replace(callback);
}

fn pool(threads: usize) -> PyResult<Rc<ThreadPool>> {
    let process = std::process::id();
    let pool = match POOL.take() {
        Some((owner, pool)) if owner == process && pool.current_num_threads() == threads => pool,
        stale => {
            // Dropping an inherited pool would signal threads that do not exist here.
            std::mem::forget(stale.filter(|(owner, _)| *owner != process));
            let pool = ThreadPoolBuilder::new().num_threads(threads).build();
            Rc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?)
        }
    };
    POOL.set(Some((process, Rc::clone(&pool))));
    Ok(pool)
}

fn poll(py: Python, task: &str, job: &Job) -> PyResult<()> {
    py.check_signals()?;
    if let Some(callback) = PROGRESS.with_borrow(|callback| callback.as_ref().map(|f| f.clone_ref(py))) {
        let (done, total) = job.progress();
        callback.call1(py, (task, done, total))?;
    }
    Ok(())
}

/// `steps` is a rough bound on the work.
pub fn run<T: Send>(
    py: Python,
    task: &str,
    steps: usize,
    n_jobs: Option<isize>,
    work: impl FnOnce(&Job) -> Result<T> + Send,
) -> PyResult<T> {
    if steps < SMALL && n_jobs != Some(0) {
        return Ok(work(&Job::new(1))?);
    }
    let threads = count_threads(n_jobs)?;
    let job = &Job::new(threads);
    let (sender, mut receiver) = channel();
    let outcome = pool(threads)?.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(job))));
        loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(POLL)) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => poll(py, task, job).inspect_err(|_| job.stop())?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("a worker failed"));
                }
            }
        }
    });
    Ok(outcome??)
}
