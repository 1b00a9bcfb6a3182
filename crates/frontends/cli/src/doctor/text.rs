//! The report for people. The output stream drops the colours unless it is a terminal.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use indicatif::HumanBytes;

use super::files::{File, Plan};
use super::report::{Gpu, Library, Report, Verdict};

const HEADING: Style = Style::new().bold();
const GOOD: Style = AnsiColor::Green.on_default();
/// For what a program can do without.
const LACKING: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default();

pub fn write(out: &mut impl Write, report: &Report) -> Result<()> {
    let kernel = report.kernel.as_deref().unwrap_or("of an unknown version");
    let module = report.nvidia_module.as_deref().unwrap_or("not seen");
    writeln!(
        out,
        "gpushim {} on {} Linux {kernel}; nvidia kernel module {module}",
        report.version, report.architecture
    )?;
    for (name, value) in &report.environment {
        writeln!(out, "  {name}={value}")?;
    }
    for library in &report.libraries {
        write_library(out, library)?;
    }
    for gpu in &report.gpus {
        write_gpu(out, gpu)?;
    }
    writeln!(out, "\n{HEADING}Files{HEADING:#}")?;
    write_verdict(out, "GPUDirect Storage", &report.gpudirect_storage, LACKING)?;
    report.file.iter().try_for_each(|file| write_file(out, file))?;
    writeln!(out)?;
    write_summary(out, report)
}

fn write_library(out: &mut impl Write, library: &Library) -> Result<()> {
    writeln!(out, "\n{HEADING}{}{HEADING:#} ({})", library.name, library.purpose)?;
    for file in &library.passed_over {
        writeln!(out, "  passed over: {} [{}] {}", file.path, file.origin, file.reason)?;
    }
    if let Some(chosen) = &library.chosen {
        let target =
            if chosen.real_path == chosen.path { String::new() } else { format!(" -> {}", chosen.real_path) };
        writeln!(out, "  {GOOD}chosen{GOOD:#}: {}{target} [{}]", chosen.path, chosen.origin)?;
        writeln!(out, "  version: {}", chosen.version.as_deref().unwrap_or("unknown"))?;
    }
    if let Some(problem) = &library.problem {
        writeln!(out, "  {LACKING}missing{LACKING:#}: {problem}")?;
    }
    library.not_tried.iter().try_for_each(|path| writeln!(out, "  also installed, not tried: {path}"))
}

fn write_gpu(out: &mut impl Write, gpu: &Gpu) -> Result<()> {
    let gib = gpu.memory_bytes as f64 / f64::from(1 << 30);
    let Gpu { number, name, pci_bus_id, compute_capability, .. } = gpu;
    writeln!(
        out,
        "\n{HEADING}GPU {number}: {name}{HEADING:#} ({gib:.1} GiB, compute capability {compute_capability}, at {pci_bus_id})"
    )?;
    write_verdict(out, "memory allocation", &gpu.memory, BAD)?;
    write_verdict(out, "faster copies by `gpushim run`", &gpu.driver_layer, LACKING)?;
    write_verdict(out, "dma-buf export", &gpu.dmabuf, LACKING)?;
    for provider in &gpu.mapping_providers {
        write_verdict(out, &format!("mapping by {}", provider.description), &provider.verdict, LACKING)?;
    }
    match gpu.gdrcopy.works || gpu.mapping_providers.iter().any(|provider| provider.verdict.works) {
        true => write_verdict(out, "GDRCopy for any program", &gpu.gdrcopy, LACKING),
        // The reasons are in the lines above.
        false => writeln!(out, "  GDRCopy for any program: {LACKING}no{LACKING:#}"),
    }?;
    for (heading, wanted) in [("the driver offers", true), ("the driver lacks", false)] {
        let names: Vec<_> =
            gpu.capabilities.iter().filter(|(_, has)| **has == wanted).map(|(name, _)| *name).collect();
        if !names.is_empty() {
            writeln!(out, "  {heading}: {}", names.join(", "))?;
        }
    }
    Ok(())
}

fn write_file(out: &mut impl Write, file: &File) -> Result<()> {
    let Some(folder) = &file.folder else {
        return match &file.read.problem {
            None => write_plan(out, &format!("  {}", file.path), &file.read, BAD),
            Some(problem) => writeln!(out, "  {BAD}{problem}{BAD:#}"),
        };
    };
    let extent = if folder.complete { "" } else { " (only a part of it was looked at)" };
    writeln!(out, "  In the folder {}{extent}:", file.path)?;
    if folder.reads.is_empty() {
        writeln!(out, "    there is no file to read")?;
    }
    for group in &folder.reads {
        let others = match group.files - 1 {
            0 => String::new(),
            1 => " and 1 more file".into(),
            count => format!(" and {count} more files"),
        };
        let subject = format!("    reading {}{others} ({})", group.largest, HumanBytes(group.bytes));
        write_plan(out, &subject, &group.plan, BAD)?;
    }
    write_plan(out, "    writing a large file from a GPU", &folder.write, LACKING)
}

fn write_plan(out: &mut impl Write, subject: &str, plan: &Plan, failure: Style) -> Result<()> {
    match plan.route.as_ref().zip(plan.reason.as_ref()) {
        Some((route, reason)) => {
            writeln!(out, "{subject} would take the {GOOD}{route}{GOOD:#} route: {reason}")
        }
        None => writeln!(
            out,
            "{subject} would {failure}fail{failure:#}: {}",
            plan.problem.as_deref().unwrap_or_default()
        ),
    }
}

fn write_verdict(out: &mut impl Write, subject: &str, verdict: &Verdict, failure: Style) -> Result<()> {
    match &verdict.problem {
        None => writeln!(out, "  {subject}: {GOOD}works{GOOD:#}"),
        Some(problem) => writeln!(out, "  {subject}: {failure}no{failure:#}; {problem}"),
    }
}

fn write_summary(out: &mut impl Write, report: &Report) -> Result<()> {
    let working = report.gpus.iter().filter(|gpu| gpu.memory.works).count();
    report.visible_devices.iter().try_for_each(|note| writeln!(out, "{note}."))?;
    if working > 0 {
        let total = report.gpus.len();
        return writeln!(
            out,
            "{GOOD}CUDA works{GOOD:#} on {working} of {total} GPUs. Copies and file transfers need neither GDRCopy nor GPUDirect Storage."
        );
    }
    let problem = report.cuda.problem.as_deref().unwrap_or("see above");
    let diagnosis = report.diagnosis.as_ref().map(|diagnosis| &diagnosis.original);
    let failure = diagnosis.and_then(|diagnosis| problem.strip_suffix(&format!(" {diagnosis}")));
    writeln!(out, "{BAD}No GPU works here{BAD:#}: {}", failure.unwrap_or(problem))?;
    for (heading, text) in diagnosis.into_iter().flat_map(gpushim::Diagnosis::parts) {
        writeln!(out, "  {HEADING}{heading}{HEADING:#}: {text}.")?;
    }
    writeln!(out, "To try a program without one: gpushim run --sim -- PROGRAM")
}
