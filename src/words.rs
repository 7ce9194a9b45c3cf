//! Small pieces of wording that messages share.

const EXCERPT_CHARS: usize = 60;
const NAMES_LISTED: usize = 3;

/// `1 test`, `2 tests`.
pub fn counted(count: u64, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// Foreign text as part of one line, with nothing in it that a terminal would obey.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The same, but with its spaces left as they are.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| {
            if !c.is_control() {
                c
            } else if c.is_whitespace() {
                ' '
            } else {
                '\u{fffd}'
            }
        })
        .collect()
}

/// It never cuts a word in two: half of a secret is more than a CI system can mask.
pub fn quoted_excerpt(text: &str) -> String {
    let line = one_line(text);
    let Some((end, _)) = line.char_indices().nth(EXCERPT_CHARS) else { return format!("'{line}'") };
    let start = &line[..line.ceil_char_boundary(end + 1)];
    // In text with no spaces, such as JSON, quotes are the next best place.
    format!("'{}…'", &start[..start.rfind(' ').or(start.rfind(['"', '\''])).map_or(0, |at| at + 1)])
}

/// `a, b, c and 4 more`.
pub fn listed<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    listed_up_to(NAMES_LISTED, names)
}

pub fn listed_up_to<T: std::fmt::Display>(most: usize, names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(most).map(|name| one_line(&name.to_string())).collect();
    match names.count() {
        0 => first.join(", "),
        rest => format!("{} and {rest} more", first.join(", ")),
    }
}

/// The commands of a shell line. A pipeline stays whole.
pub fn simple_commands(line: &str) -> impl Iterator<Item = &str> {
    line.split(['\n', ';']).flat_map(|line| line.split("&&")).flat_map(|line| line.split("||"))
}

/// Whether a command line has this flag as a word, also where a shell's quote or operator ends it.
pub fn has_flag(command: &str, flag: &str) -> bool {
    command.split(|next: char| next.is_whitespace() || ";&|<>()'\"".contains(next)).any(|word| word == flag)
}
