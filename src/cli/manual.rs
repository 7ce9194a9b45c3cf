//! Shell completions and the man page, both made from the flag definitions.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::args::Cli;

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "didrun", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page. A subcommand's section lists only the flags that it does not share with a plain run.
pub fn page() -> String {
    let mut page = Vec::new();
    render(&mut page).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&page).into_owned()
}

fn render(page: &mut Vec<u8>) -> std::io::Result<()> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let man = Man::new(root.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    page.extend(verbatim("SYNOPSIS", &root.clone().render_usage().to_string().replace("Usage: ", "       ")));
    man.render_description_section(page)?;
    // Left to themselves, --help and --version would get a second section called OPTIONS.
    let flags = root.clone().mut_args(|flag| match flag.get_help_heading() {
        None => flag.help_heading("Options"),
        Some(_) => flag,
    });
    Man::new(flags).render_options_section(page)?;
    for subcommand in root.get_subcommands() {
        let is_shared = |flag: &clap::Arg| {
            root.get_arguments()
                .any(|shared| (shared.get_id(), shared.get_help()) == (flag.get_id(), flag.get_help()))
        };
        let name = subcommand.get_name().to_owned();
        let mut own =
            (subcommand.clone().bin_name(format!("didrun {name}")).term_width(70).disable_help_flag(true))
                .mut_args(|flag| if is_shared(&flag) { flag.hide(true) } else { flag });
        page.extend(verbatim(&format!("DIDRUN {}", name.to_uppercase()), &own.render_help().to_string()));
    }
    page.extend(verbatim(
        "EXIT STATUS AND EXAMPLES",
        &root.get_after_help().map(ToString::to_string).unwrap_or_default(),
    ));
    man.render_version_section(page)
}

fn verbatim(heading: &str, text: &str) -> Vec<u8> {
    let mut section = clap_mangen::roff::Roff::new();
    section.control("SH", [heading]).control("nf", []);
    for line in text.lines() {
        section.text([clap_mangen::roff::roman(line)]);
    }
    section.control("fi", []).to_roff().into_bytes()
}
