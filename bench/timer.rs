//! Times commands in turn, round after round, with no shell or runtime in the way.
//!
//! timer ROUNDS SEPARATOR command... SEPARATOR command...
//! Prints, for each, its median in milliseconds, its peak memory in KiB and its last exit code.

use std::process::{Command, Stdio};
use std::time::Instant;

unsafe extern "C" {
    /// A `struct rusage` is 18 longs, and the fifth is `ru_maxrss`.
    fn wait4(pid: i32, status: *mut i32, options: i32, usage: *mut [i64; 18]) -> i32;
}

fn measure(command: &[String]) -> (f64, i64, i32) {
    let (mut status, mut usage) = (0, [0; 18]);
    let mut process = Command::new(&command[0]);
    process.args(&command[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    let pid = process.spawn().map(|child| child.id()).expect(&command[0]);
    // SAFETY: both pointers are to values of the right size.
    unsafe { wait4(pid as i32, &mut status, 0, &mut usage) };
    let kibibytes = if cfg!(target_os = "macos") { usage[4] / 1024 } else { usage[4] };
    (began.elapsed().as_secs_f64() * 1e3, kibibytes, if status & 0x7f == 0 { status >> 8 } else { -1 })
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let commands: Vec<_> = arguments[2..].split(|argument| *argument == arguments[1]).collect();
    let mut samples = vec![Vec::new(); commands.len()];
    for _ in 0..arguments[0].parse().expect("a number of rounds") {
        commands.iter().zip(&mut samples).for_each(|(command, samples)| samples.push(measure(command)));
    }
    for mut samples in samples {
        let (peak, code) = samples.iter().fold((0, 0), |(peak, _), sample| (sample.1.max(peak), sample.2));
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        println!("{} {peak} {code}", samples[samples.len() / 2].0);
    }
}
