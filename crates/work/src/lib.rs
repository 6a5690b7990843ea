//! Long work that can be watched and cancelled, from a terminal, a browser or Python alike.
//!
//! A [`Task`] runs on threads of its own. Code on those threads says how far it has got with
//! [`stage`] and [`advance`], and a cancelled task unwinds at the next of those calls, which drops
//! any half-written file. Outside a task they do nothing, so no function's result depends on them.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Once, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};

// WebAssembly always aborts, but it starts no threads, and so has no task to cancel.
#[cfg(all(panic = "abort", not(target_family = "wasm")))]
compile_error!(
    "postedit cancels work by unwinding, so `panic = \"abort\"` would end the whole program and \
     leave half-written files; remove it from the Cargo profile or from RUSTFLAGS"
);

/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// How long a sleeping task may take to notice that it is cancelled.
const NAP: Duration = Duration::from_millis(100);

thread_local! {
    static CURRENT: OnceCell<Handle> = const { OnceCell::new() };
}

/// Work that is under way.
pub struct Task<T> {
    /// Its progress, and the way to cancel it.
    pub handle: Handle,
    outcome: mpsc::Receiver<std::thread::Result<T>>,
}

/// Reaches a task from any thread.
#[derive(Clone)]
pub struct Handle(Arc<Shared>);

struct Shared {
    is_cancelled: AtomicBool,
    /// The message of the first panic on any of its threads.
    panic: OnceLock<String>,
    stage: Mutex<Option<(&'static str, Option<u64>)>>,
    done: AtomicU64,
    listener: Box<Listener>,
}

/// Hears each message of a task, as a label such as `note` and a text.
type Listener = dyn Fn(&str, &str) + Send + Sync;

/// How far a task has got.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What it is doing, such as `Reading`.
    pub stage: &'static str,
    /// The share of that which is done, if the whole is known.
    pub share: Option<f64>,
}

/// The outcome of a task that was cancelled.
#[derive(Debug, PartialEq, Eq)]
pub struct Cancelled;

impl<T: Send + 'static> Task<T> {
    /// Starts `work`, with a thread for each core for whatever it does in parallel.
    pub fn start(
        listener: impl Fn(&str, &str) + Send + Sync + 'static,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Self {
        record_panics();
        let handle = Handle(Arc::new(Shared {
            is_cancelled: AtomicBool::new(false),
            panic: OnceLock::new(),
            stage: Mutex::new(None),
            done: AtomicU64::new(0),
            listener: Box::new(listener),
        }));
        let (sender, outcome) = mpsc::channel();
        threads(0, Some(handle.clone())).spawn(move || {
            // Nobody may be waiting any more.
            _ = sender.send(panic::catch_unwind(AssertUnwindSafe(work)));
        });
        Self { handle, outcome }
    }

    /// The outcome, if it comes within `patience`. A panic of the work goes on in the caller,
    /// even if the task was cancelled too.
    pub fn wait(&self, patience: Duration) -> Option<Result<T, Cancelled>> {
        Some(match self.outcome.recv_timeout(patience).ok()? {
            Ok(result) => Ok(result),
            Err(cause) if cause.is::<Cancelled>() => match self.handle.0.panic.get() {
                Some(message) => panic::resume_unwind(Box::new(message.clone())),
                None => Err(Cancelled),
            },
            Err(cause) => panic::resume_unwind(cause),
        })
    }
}

impl Handle {
    /// The task that this thread works for.
    pub fn current() -> Option<Self> {
        CURRENT.with(|it| it.get().cloned())
    }

    /// Makes this new thread one of the task's.
    pub fn adopt(&self) {
        CURRENT.with(|it| _ = it.set(self.clone()));
    }

    /// Asks the task to stop.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    /// How far it has got, once it has said.
    pub fn progress(&self) -> Option<Progress> {
        let (stage, total) = (*self.0.stage.lock().unwrap_or_else(PoisonError::into_inner))?;
        let done = self.0.done.load(Relaxed) as f64;
        let share = total.map(|it| (done / it.max(1) as f64).min(1.0));
        Some(Progress { stage, share })
    }

    /// Passes a message to whoever started the task.
    pub fn tell(&self, label: &str, message: &str) {
        (self.0.listener)(label, message);
    }
}

/// Where several threads unwind, rayon passes on one cause and drops the others. A cancellation
/// could then stand in for a panic, but only a panic runs the hook.
fn record_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if let Ok(Some(task)) = CURRENT.try_with(|current| current.get().cloned()) {
                _ = task
                    .0
                    .panic
                    .set(info.payload_as_str().unwrap_or_default().into());
            }
            report(info);
        }));
    });
}

/// A pool of `count` threads that work for `task`; 0 means one per core.
pub fn threads(count: usize, task: Option<Handle>) -> rayon::ThreadPool {
    let builder = rayon::ThreadPoolBuilder::new()
        .num_threads(count)
        .stack_size(STACK_BYTES)
        .start_handler(move |_| task.iter().for_each(Handle::adopt));
    builder.build().expect("threads can be started")
}

/// Begins a stage of `total` steps.
pub fn stage(name: &'static str, total: Option<u64>) {
    with_task(|task| {
        *task.stage.lock().unwrap_or_else(PoisonError::into_inner) = Some((name, total));
        task.done.store(0, Relaxed);
    });
}

/// Ends the stage, so that no progress is shown until the next.
pub fn rest() {
    with_task(|task| *task.stage.lock().unwrap_or_else(PoisonError::into_inner) = None);
}

/// Counts steps of the stage as done.
pub fn advance(steps: usize) {
    with_task(|task| _ = task.done.fetch_add(steps as u64, Relaxed));
}

/// Stops here if the task is cancelled.
pub fn checkpoint() {
    with_task(|_| {});
}

/// Waits, unless the task is cancelled meanwhile.
pub fn sleep(duration: Duration) {
    let end = Instant::now() + duration;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        checkpoint();
        std::thread::sleep(left.min(NAP));
    }
    checkpoint();
}

fn with_task(act: impl FnOnce(&Shared)) {
    CURRENT.with(|current| match current.get() {
        Some(task) if task.0.is_cancelled.load(Relaxed) && !std::thread::panicking() => {
            // Unlike a panic, this prints nothing.
            panic::resume_unwind(Box::new(Cancelled))
        }
        Some(task) => act(&task.0),
        None => {}
    });
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    #[test]
    fn cancelling_reaches_every_thread_of_one_task_and_no_other() {
        let (started, has_started) = mpsc::channel();
        let endless = Task::start(
            |_, _| {},
            move || {
                stage("Counting", Some(4));
                advance(1);
                started.send(()).unwrap();
                (0..64).into_par_iter().for_each(|_| sleep(LONG));
            },
        );
        has_started.recv().unwrap();
        let progress = endless.handle.progress().unwrap();
        assert_eq!((progress.stage, progress.share), ("Counting", Some(0.25)));
        endless.handle.cancel();
        assert_eq!(endless.wait(LONG / 2), Some(Err(Cancelled)));
        assert_eq!(Task::start(|_, _| {}, checkpoint).wait(LONG), Some(Ok(())));
    }

    /// The message of the panic that reaches the caller of a task that is cancelled at once.
    fn panic_of(work: fn()) -> String {
        let task = Task::start(|_, _| {}, work);
        task.handle.cancel();
        let cause = panic::catch_unwind(AssertUnwindSafe(|| task.wait(LONG))).unwrap_err();
        let literal = cause.downcast_ref::<&str>().map(|text| text.to_string());
        literal.unwrap_or_else(|| *cause.downcast().unwrap())
    }

    #[test]
    fn cancelling_hides_no_panic() {
        let after_cancelling = || {
            _ = panic::catch_unwind(|| sleep(LONG));
            panic!("a bug");
        };
        assert_eq!(panic_of(after_cancelling), "a bug");
        // Of the two causes, `join` passes on the first.
        let beside_cancelling = || _ = rayon::join(|| sleep(LONG), || panic!("a bug"));
        assert_eq!(panic_of(beside_cancelling), "a bug");
    }

    #[test]
    fn a_build_that_aborts_at_a_panic_is_refused() {
        let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
        let output = std::process::Command::new(rustc)
            .args(["src/lib.rs", "--edition=2024", "--crate-type=lib"])
            .args(["-Cpanic=abort", "--emit=mir=-"])
            .output();
        let errors = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(
            errors.contains("error: postedit cancels work by unwinding"),
            "{errors}"
        );
    }
}
