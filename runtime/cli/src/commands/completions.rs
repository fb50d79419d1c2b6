//! `isakit completions`: a script that teaches a shell the commands and their options.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::{Arguments, Completions};
use crate::session::{Outcome, Session};

/// The generated function offers the options for an empty word, and so keeps bash from offering paths.
const BASH_PATHS: &str = r#"
_isakit_or_paths() {
    _isakit "$@"
    [[ $2 == -* ]] && return
    local offer offers=()
    for offer in "${COMPREPLY[@]}"; do
        [[ $offer == -* ]] || offers+=("$offer")
    done
    COMPREPLY=("${offers[@]}")
}
complete -F _isakit_or_paths -o bashdefault -o default isakit
"#;

pub fn run(session: &Session, arguments: &Completions) -> Outcome {
    // Into memory first, because the generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "isakit", &mut script);
    if arguments.shell == Shell::Bash {
        script.extend(BASH_PATHS.as_bytes());
    }
    session.print(|out| out.write_all(&script))
}
