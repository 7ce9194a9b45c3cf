//! `didrun history`.

use std::path::PathBuf;

use clap::Args;

use super::{Context, destination};
use crate::error::Error;
use crate::{once, render};

/// Of each check, when no one check is asked for.
const RESULTS_IN_OVERVIEW: usize = 5;

#[derive(Args)]
pub struct HistoryFlags {
    /// Show only this check, with all its results
    name: Option<String>,
    /// Print the history as JSON
    #[arg(long)]
    json: bool,
    /// Write the history as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub async fn main(flags: HistoryFlags, Context { console, control, .. }: &Context) -> Result<i64, Error> {
    let history = once::history(flags.name.as_deref(), control).await?;
    if let Some(path) = &flags.html {
        let page = render::history_page::page(&history);
        destination::write(path, std::io::Cursor::new(page), console).await?;
    }
    let text = match (&flags.html, &flags.name) {
        _ if flags.json => return console.json(&history).await.map(|()| 0),
        (Some(path), _) => format!("Wrote {}.\n", path.display()),
        (None, name) if history.checks.is_empty() => render::history::nothing_yet(name.as_deref()),
        (None, Some(_)) => render::history::text(&history, usize::MAX),
        (None, None) => render::history::text(&history, RESULTS_IN_OVERVIEW),
    };
    console.result(&text).await
}
