//! Calls under way. They run on threads of our own, and talk to JavaScript through one callback each.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use napi::bindgen_prelude::*;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

use didrun_core::api::{self, Caller, Request};
use didrun_core::blocking::no_thread;
use didrun_core::error::Error;
use didrun_core::process::{Control, Interrupt};
use didrun_core::spec::{Input, Reply};

/// Few, so that hundreds of runs starting together do not crowd out the event loop's own thread.
const WORKERS: usize = 2;

/// While one exists, Node stays alive.
type Callback = ThreadsafeFunction<Value, (), Value, Status, false>;

/// Where an answer goes. `None` says that the JavaScript threw.
type Answers = Arc<Mutex<HashMap<u32, oneshot::Sender<Option<String>>>>>;

struct NodeCaller {
    callback: Callback,
    answers: Answers,
    questions: std::sync::atomic::AtomicU32,
}

impl Caller for NodeCaller {
    fn ask(&self, mut question: Value) -> Reply<'_, Value> {
        let (sender, answer) = oneshot::channel();
        let number = self.questions.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).insert(number, sender);
        question["number"] = number.into();
        self.callback.call(question, ThreadsafeFunctionCallMode::NonBlocking);
        Box::pin(async { api::parse(&answer.await.ok().flatten().ok_or(Error::Callback)?) })
    }
}

fn runtime() -> std::result::Result<&'static Runtime, Error> {
    static RUNTIME: OnceLock<Runtime> = OnceLock::new();
    if let Some(runtime) = RUNTIME.get() {
        return Ok(runtime);
    }
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(WORKERS).enable_all().thread_name("didrun-worker");
    builder.thread_keep_alive(Duration::from_millis(100));
    // Short of threads, tokio panics.
    let built = std::panic::catch_unwind(AssertUnwindSafe(|| builder.build()));
    let runtime =
        built.unwrap_or_else(|_| Err(no_thread(ErrorKind::WouldBlock.into()))).map_err(Error::io("start"))?;
    Ok(RUNTIME.get_or_init(|| runtime))
}

type Live = Rc<RefCell<HashMap<u32, (Control, Answers)>>>;

/// The calls of one JavaScript thread, which end with it.
#[napi]
pub struct Calls {
    live: Live,
}

fn kill_all(live: &Live) {
    live.borrow().values().for_each(|(control, _)| control.kill());
}

#[napi]
impl Calls {
    #[napi(constructor)]
    pub fn new(env: Env) -> Result<Calls> {
        let live = Live::default();
        env.add_env_cleanup_hook(live.clone(), |live| kill_all(&live))?;
        Ok(Calls { live })
    }

    /// `environment` is names and values in turn, each ended by a NUL. If the call starts, `callback` gets
    /// its questions, and then its envelope.
    #[napi(
        ts_args_type = "id: number, request: string, environment: string, input: Uint8Array | undefined, callback: (message: any) => void"
    )]
    pub fn start(
        &self,
        id: u32,
        request: String,
        environment: String,
        input: Option<&[u8]>,
        callback: Callback,
    ) -> Value {
        let mut texts = environment.split_terminator('\0').map(OsString::from);
        let environment = std::iter::from_fn(|| texts.next().zip(texts.next())).collect();
        let input = input.map_or(Input::Empty, |bytes| Input::Bytes(bytes.into()));
        api::envelope(Request::new(&request, environment, input).and_then(|request| {
            let (runtime, control, answers) = (runtime()?, Control::default(), Answers::default());
            self.live.borrow_mut().insert(id, (control.clone(), answers.clone()));
            let line = Arc::new(NodeCaller { callback, answers, questions: 0.into() });
            runtime.spawn(async move {
                // A task of its own, so that the Promise settles even if it should panic.
                let caller = line.clone();
                let call = tokio::spawn(async move { api::call(request, &control, caller).await });
                let result =
                    call.await.unwrap_or_else(|failure| Err(Error::io("finish the call")(failure.into())));
                line.callback.call(api::envelope(result), ThreadsafeFunctionCallMode::NonBlocking);
            });
            Ok(())
        }))
    }

    #[napi]
    pub fn answer(&self, id: u32, number: u32, answer: Option<String>) {
        let live = self.live.borrow();
        let asker = live.get(&id).and_then(|(_, answers)| answers.lock().ok()?.remove(&number));
        let _ = asker.map(|asker| asker.send(answer));
    }

    #[napi]
    pub fn abort(&self, id: u32) {
        self.live.borrow().get(&id).inspect(|(control, _)| control.interrupt(Interrupt::CANCEL));
    }

    #[napi]
    pub fn forget(&self, id: u32) {
        self.live.borrow_mut().remove(&id);
    }

    #[napi]
    pub fn kill_all(&self) {
        kill_all(&self.live);
    }
}
