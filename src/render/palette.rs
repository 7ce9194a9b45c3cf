//! Colours, from the terminal's own sixteen so that they suit light and dark themes alike.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ALARM: Style = BAD.bold();
pub const CAUTION: Style = AnsiColor::Magenta.on_default();
pub const QUIET: Style = Style::new().dimmed();

#[derive(Clone, Copy)]
pub struct Palette {
    pub coloured: bool,
}

impl Palette {
    pub const PLAIN: Palette = Palette { coloured: false };

    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.coloured { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}
