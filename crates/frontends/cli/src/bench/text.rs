//! The bench's report for people.

use std::io::{Result, Write};

use anstyle::Style;
use indicatif::BinaryBytes;

use super::Report;
use super::mappings::{self, SmallBuffers};
use super::race::{Row, Speed, Way};

const HEADING: Style = Style::new().bold();

pub fn write(out: &mut impl Write, Report { version, device, cpus, rows, mappings }: &Report) -> Result<()> {
    writeln!(out, "gpushim {version} on {device}, with {cpus} CPUs. All bytes were verified.")?;
    if !rows.is_empty() {
        writeln!(out, "GB/s: the median, and half the distance between the quartiles.\n")?;
        let headings = ["", "size", "pinned", "plain", "gpushim", "of pinned", "of plain"];
        writeln!(out, "{HEADING}{}{HEADING:#}", columns(&headings.map(String::from)))?;
        rows.iter().try_for_each(|row| write_row(out, row, Way::Pinned, describe))?;
    }
    write_mappings(out, mappings)
}

fn write_mappings(out: &mut impl Write, report: &mappings::Report) -> Result<()> {
    let (Some(provider), Some(small_buffers)) = (report.provider, &report.small_buffers) else {
        return writeln!(out, "\nNo mapping is timed: {}.", report.problem.as_deref().unwrap_or_default());
    };
    writeln!(
        out,
        "\nMappings by the provider `{provider}`, in µs for each copy. The ratios are of speeds.\n"
    )?;
    let headings = ["", "size", "bare", "plain", "gpushim", "of bare", "of plain"];
    writeln!(out, "{HEADING}{}{HEADING:#}", columns(&headings.map(String::from)))?;
    for row in &report.rows {
        write_row(out, row, Way::Bare, |speed| with_spread(row.bytes as f64 / speed.median / 1e3, speed))?;
    }
    let SmallBuffers { count, bytes_each, first_ms, rest_ms, gpu_memory_bytes } = small_buffers;
    let (each, memory) = (size(*bytes_each), size(*gpu_memory_bytes));
    writeln!(
        out,
        "\n{count} mapped buffers of {each}: {first_ms:.1} ms for the first, {rest_ms:.1} ms for the rest, and {memory} of GPU memory."
    )?;
    report
        .pin_and_map_ms
        .iter()
        .try_for_each(|time| writeln!(out, "Mapping a page of cudaMalloc memory: {time:.2} ms."))
}

fn size(bytes: usize) -> String {
    BinaryBytes(bytes as u64).to_string().replace(".00", "")
}

fn write_row(
    out: &mut impl Write,
    Row { work, bytes, gb_per_s }: &Row,
    ceiling: Way,
    describe: impl Fn(&Speed) -> String,
) -> Result<()> {
    let speed = |way| gb_per_s.get(&way).map(&describe).unwrap_or_default();
    let ratio = |way| Some(gb_per_s.get(&Way::Gpushim)?.median / gb_per_s.get(&way)?.median);
    let cells = [
        work.to_string(),
        size(*bytes),
        speed(ceiling),
        speed(Way::Plain),
        speed(Way::Gpushim),
        ratio(ceiling).map(|ratio| format!("{:.0}%", 100.0 * ratio)).unwrap_or_default(),
        ratio(Way::Plain).map(|ratio| format!("{ratio:.2}x")).unwrap_or_default(),
    ];
    writeln!(out, "{}", columns(&cells).trim_end())?;
    for (way, name) in [
        (Way::ParallelBuffered, "parallel buffered reads"),
        (Way::ParallelDirect, "parallel direct reads"),
        (Way::Write, "one pwrite"),
        (Way::WriteAndSend, "pwrite and sync_file_range"),
        (Way::DirectWrite, "one direct pwrite"),
    ] {
        if let Some(ratio) = ratio(way) {
            let (speed, percent) = (speed(way), 100.0 * ratio);
            writeln!(out, "  {name}, with no copy: {speed}; gpushim reaches {percent:.0}%")?;
        }
    }
    Ok(())
}

fn columns([work, size, pinned, plain, ours, of_pinned, of_plain]: &[String; 7]) -> String {
    format!("{work:22} {size:>10} {pinned:>14} {plain:>14} {ours:>14} {of_pinned:>10} {of_plain:>9}")
}

fn describe(speed: &Speed) -> String {
    with_spread(speed.median, speed)
}

/// With three digits.
fn with_spread(figure: f64, &Speed { median, lower_quartile, upper_quartile, .. }: &Speed) -> String {
    let decimals = (2.0 - figure.log10().floor()).max(0.0) as usize;
    format!("{figure:.decimals$} ±{:2.0}%", 50.0 * (upper_quartile - lower_quartile) / median)
}
