//! `gpushim env`: what `gpushim run` sets, for jobs that something else starts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;

use super::setup::{self, Setup};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    setup: Setup,
    /// Who is to read the output
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Shell)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Lines for a POSIX shell to eval
    #[value(alias = "sh", alias = "bash", alias = "zsh")]
    Shell,
    /// The new value of each variable that changes, or null for one to unset
    Json,
    /// A line for a Dockerfile
    #[value(alias = "docker")]
    Dockerfile,
    /// Lines for systemctl edit
    Systemd,
}

pub fn main(options: &Options) -> ExitCode {
    super::outside_any_run("env", || {
        let text = match options.format {
            Format::Shell => for_shell(changes(&options.setup)?)?,
            Format::Json => for_json(changes(&options.setup)?)?.into(),
            // The drop-ins fit one machine's driver, and last until it restarts. So these two make them at each start.
            Format::Dockerfile => format!(
                "ENTRYPOINT {}\n",
                json!([command("run", &options.setup)?, vec!["--".into()]].concat())
            )
            .into(),
            Format::Systemd => for_systemd(&command("env", &options.setup)?).into(),
        };
        io::stdout().write_all(&text)?;
        Ok(ExitCode::SUCCESS)
    })
}

type Changes = BTreeMap<String, Option<OsString>>;

fn changes(setup: &Setup) -> Result<Changes> {
    let before = BTreeMap::from_iter(std::env::vars_os());
    setup::prepare(setup, true)?;
    let after = BTreeMap::from_iter(std::env::vars_os());
    let changed = before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
    Ok(changed.map(|name| (name.to_string_lossy().into(), after.get(name).cloned())).collect())
}

/// systemd reads this too: it takes the same quotes, and passes over lines without `=`.
fn for_shell(changes: Changes) -> Result<Vec<u8>> {
    let line = |(name, value): (String, Option<OsString>)| match value {
        Some(value) => Ok([
            name.as_bytes(),
            b"=",
            &shlex::bytes::try_quote(value.as_bytes())?,
            format!("\nexport {name}\n").as_bytes(),
        ]
        .concat()),
        None => Ok(format!("unset {name}\n").into()),
    };
    Ok(changes.into_iter().map(line).collect::<Result<Vec<_>>>()?.concat())
}

fn for_json(changes: Changes) -> Result<String> {
    let entry = |(name, value): (String, Option<OsString>)| {
        let text = value
            .map(|value| {
                value.into_string().ok().with_context(|| format!("{name} is not UTF-8, as JSON must be"))
            })
            .transpose()?;
        Ok((name, text))
    };
    Ok(format!("{}\n", json!(changes.into_iter().map(entry).collect::<Result<BTreeMap<_, _>>>()?)))
}

fn for_systemd(words: &[String]) -> String {
    let quoted = |word: &String| json!(word).to_string().replace('%', "%%").replace('$', "$$");
    let command = Vec::from_iter(words.iter().map(quoted)).join(" ");
    format!(
        "[Service]\nRuntimeDirectory=gpushim-%N\nEnvironmentFile=-%t/gpushim-%N/env\n\
         ExecStartPre=-/bin/sh -c '\"$$@\" >\"$$0\"' %t/gpushim-%N/env {command}\n"
    )
}

/// This command with another `subcommand`, and the same choices.
fn command(subcommand: &str, setup: &Setup) -> Result<Vec<String>> {
    let path = std::env::current_exe()?
        .into_os_string()
        .into_string()
        .ok()
        .context("this command's path is not UTF-8")?;
    Ok([path, subcommand.into()].into_iter().chain(setup.arguments()).collect())
}
