//! The first page of the help, which groups the commands by what a user does.

use clap::Command;
use clap::builder::StyledStr;

/// In the order of the manual. Each group runs from the command that it names to the start of the next.
const GROUPS: [(&str, &str); 7] = [
    ("Define", "new"),
    ("Verify", "verify"),
    ("Compile", "cc"),
    ("Simulate", "run"),
    ("Measure", "compare"),
    ("Hand off", "export"),
    ("Other", "completions"),
];

/// clap has no headings among commands, so its list is left out and this one takes its place.
pub fn grouped(command: Command) -> Command {
    let (heading, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let width = command.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let entries = command.get_subcommands().map(|it| {
        let (name, about) = (it.get_name(), it.get_about().map(StyledStr::to_string).unwrap_or_default());
        let group = GROUPS.iter().find(|(_, first)| *first == name);
        let title = group.map(|(title, _)| format!("\n{heading}{title}:{heading:#}\n")).unwrap_or_default();
        format!("{title}  {literal}{name:width$}{literal:#}  {about}\n")
    });
    let list: String = entries.collect();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}
