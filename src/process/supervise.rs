//! Runs one command: spawns it, then pumps its pipes beside the watch on its life.

use std::future::pending;
use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::{Mutex, Notify, watch};
use tokio::time::sleep;

use super::lifetime::{End, Lifetime};
use super::platform::{self, InputPipe};
use super::pump::{Observer, Phase, Pump};
use super::{Control, Exit, Interrupt, Sink, Spawned, Wiring, program};
use crate::error::Error;
use crate::spec::{Input, Spec};
use crate::stream::Stream;

/// How long the pipes may stay open after the command has exited, for a `tee` behind it to finish.
const LINGER: Duration = Duration::from_millis(500);
/// How long a run that we stopped still waits for our own reader.
pub const READER_PATIENCE: Duration = Duration::from_secs(1);

const SHORTAGE_POLL: Duration = Duration::from_millis(20);

pub struct Ending {
    pub exit: Exit,
    /// Up to the command's exit, less any time spent suspended.
    pub duration: Duration,
    pub timed_out: bool,
    pub interrupt: Option<Interrupt>,
    /// A background process still holds the command's output open.
    pub left_behind: bool,
    /// Output that could not be passed on, and why.
    pub undelivered: Option<(Stream, io::Error)>,
}

/// Runs the command of `spec`, showing `observer` all of its output. Dropping the future kills it.
pub async fn execute(
    spec: &Spec,
    control: &Control,
    wiring: Wiring<'_>,
    observer: &mut impl Observer,
) -> Result<Ending, Error> {
    let path = program::resolve(spec)?;
    let (elapsed, (tree, (stdin, [stdout, stderr]))) = loop {
        let elapsed = control.stopwatch();
        let spawned = control.admit(|| match platform::spawn(spec, &path, wiring) {
            Ok(Spawned { tree, stdin, outputs }) => Ok((tree, (stdin, outputs))),
            Err(source) => Err(program::did_not_start(spec, &path, source)),
        });
        match spawned {
            // There will be room again when one of the other commands ends.
            Err(Error::Spawn { source, .. }) if platform::is_shortage(&source) && control.has_commands() => {}
            spawned => break (elapsed, spawned?),
        }
        sleep(SHORTAGE_POLL).await;
    };

    observer.spawned();

    let (phase, broken, observer) = (watch::Sender::new(Phase::Running), Notify::new(), Mutex::new(observer));
    let pump = |stream: Stream, pipe, sink| {
        Pump { pipe, sink, phase: phase.subscribe(), broken: &broken }.run(stream, &observer)
    };
    let [stdout_sink, stderr_sink] = if spec.echo { Sink::both().map(Some) } else { [None, None] };
    let (stdout, stderr) =
        (pump(Stream::Stdout, stdout, stdout_sink), pump(Stream::Stderr, stderr, stderr_sink));
    let mut pumping = pin!(async { tokio::try_join!(biased; stdout, stderr) });

    let lifetime = Lifetime { spec, control, tree: &tree, elapsed: &elapsed };
    let mut living = pin!(lifetime.watch(&broken));
    let mut feeding = pin!(feed(stdin, &spec.input));
    let followed = async {
        let mut pumped = None;
        let end = loop {
            tokio::select! {
                biased;
                end = &mut living => break end?,
                ends = &mut pumping, if pumped.is_none() => pumped = Some(ends?),
                never = &mut feeding => never,
            }
        };
        let pumped = match pumped {
            Some(ends) => ends,
            None => tokio::select! {
                biased;
                ends = &mut pumping => ends?,
                never = wind_down(&lifetime, &end, &phase) => never,
            },
        };
        io::Result::Ok((end, pumped))
    };
    let (end, (stdout, stderr)) = followed.await.map_err(Error::io("follow the command"))?;
    let interrupt = control.interruption();
    // What an interrupted command left behind goes with it, however close the race with its exit.
    if interrupt.is_some() && !end.stopped {
        tree.kill();
    }
    tree.release();
    Ok(Ending {
        exit: end.exit,
        duration: end.duration,
        timed_out: end.timed_out,
        interrupt,
        left_behind: stdout.held || stderr.held,
        undelivered: (stdout.undelivered.map(|error| (Stream::Stdout, error)))
            .or(stderr.undelivered.map(|error| (Stream::Stderr, error))),
    })
}

async fn feed<Never>(stdin: Option<InputPipe>, input: &Input) -> Never {
    if let (Some(stdin), Input::Bytes(bytes)) = (stdin, input) {
        stdin.send(bytes.clone()).await;
    }
    pending().await
}

/// Tells the pumps, once the command is over, when to stop waiting for it and for our reader.
async fn wind_down<Never>(lifetime: &Lifetime<'_>, end: &End, phase: &watch::Sender<Phase>) -> Never {
    if !end.stopped {
        let draining = async {
            sleep(LINGER).await;
            phase.send_replace(Phase::Draining);
            pending().await
        };
        let interrupt = tokio::select! {
            interrupt = lifetime.control.interrupted() => interrupt,
            never = draining => never,
        };
        lifetime.stop_survivors(interrupt).await;
    }
    phase.send_replace(Phase::Draining);
    sleep(READER_PATIENCE).await;
    phase.send_replace(Phase::Abandoning);
    pending().await
}
