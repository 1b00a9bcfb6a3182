//! The man pages and the shells' completions, from the command's own definitions.

use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

use clap::Command;
use clap_complete::Shell;

const NAME: &str = "gpushim";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where each shell looks, under share/.
const COMPLETIONS: [(Shell, &str, &str); 3] = [
    (Shell::Bash, "bash-completion/completions", NAME),
    (Shell::Fish, "fish/vendor_completions.d", "gpushim.fish"),
    (Shell::Zsh, "zsh/site-functions", "_gpushim"),
];

pub fn main(command: &Command, share: &Path) -> ExitCode {
    write(command, share)
        .inspect_err(|error| eprintln!("gpushim: cannot write under {}: {error}", share.display()))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn write(command: &Command, share: &Path) -> io::Result<()> {
    let folder = |path: &str| fs::create_dir_all(share.join(path)).map(|()| share.join(path));
    let with_version = |subcommand: Command| subcommand.version(VERSION).disable_version_flag(true);
    clap_mangen::generate_to(command.clone().mut_subcommands(with_version), folder("man/man1")?)?;

    // clap_complete would offer the hidden subcommands too.
    let shown = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
    let mut shown = Command::new(NAME).version(VERSION).subcommands(shown);
    COMPLETIONS.into_iter().try_for_each(|(shell, path, file)| {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut shown, NAME, &mut script);
        fs::write(folder(path)?.join(file), script)
    })
}
