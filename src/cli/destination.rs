//! Writes a report to the path that the user gave. Only an ordinary file is ever replaced.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::console::Console;
use crate::atomic_file;
use crate::blocking::on_thread;
use crate::error::Error;
use crate::process::own_stream_at;

pub async fn write(
    path: &Path,
    mut content: impl Read + Send + 'static,
    console: &Console,
) -> Result<(), Error> {
    let cannot_write = || Error::io(format!("write {}", path.display()));
    // Through our own descriptor, so that the report follows what has been printed there.
    if let Some(stream) = own_stream_at(path) {
        return console.copy(stream, content).await;
    }
    let (is_replaceable, owned) = (is_replaceable(path), path.to_owned());
    let written = on_thread(move || match is_replaceable {
        true => atomic_file::write(&owned, |file| io::copy(&mut content, file).map(drop)),
        false => io::copy(&mut content, &mut File::options().append(true).open(owned)?).map(drop),
    });
    let written = async { written.await.flatten().map_err(cannot_write()) };
    if is_replaceable { written.await } else { console.unless_given_up(written).await }
}

/// Whether it is an ordinary file or none, and no descriptor's name such as `/dev/fd/3`.
pub fn is_replaceable(path: &Path) -> bool {
    let directory_of = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    let names_a_descriptor = atomic_file::links_from(path)
        .filter_map(|hop| directory_of(&hop))
        .any(|directory| directory.starts_with("/proc") || directory == Path::new("/dev/fd"));
    !names_a_descriptor
        && own_stream_at(path).is_none()
        && path.metadata().map_or(true, |status| status.is_file())
}
