//! The bench's report for people.

use std::io::{Result, Write};

use anstyle::Style;
use indicatif::BinaryBytes;

use super::Report;
use super::race::{Row, Speed, Way};

const HEADING: Style = Style::new().bold();

pub fn write(out: &mut impl Write, Report { version, device, cpus, rows }: &Report) -> Result<()> {
    writeln!(out, "gpushim {version} on {device}, with {cpus} CPUs. All bytes were verified.")?;
    writeln!(out, "GB/s: the median, and half the distance between the quartiles.\n")?;
    let headings = ["", "size", "pinned", "plain", "gpushim", "of pinned", "of plain"];
    writeln!(out, "{HEADING}{}{HEADING:#}", columns(&headings.map(String::from)))?;
    rows.iter().try_for_each(|row| write_row(out, row))
}

fn write_row(out: &mut impl Write, Row { work, bytes, gb_per_s }: &Row) -> Result<()> {
    let speed = |way| gb_per_s.get(&way).map(describe).unwrap_or_default();
    let ratio = |way| Some(gb_per_s.get(&Way::Gpushim)?.median / gb_per_s.get(&way)?.median);
    let cells = [
        work.to_string(),
        BinaryBytes(*bytes as u64).to_string().replace(".00", ""),
        speed(Way::Pinned),
        speed(Way::Plain),
        speed(Way::Gpushim),
        ratio(Way::Pinned).map(|ratio| format!("{:.0}%", 100.0 * ratio)).unwrap_or_default(),
        ratio(Way::Plain).map(|ratio| format!("{ratio:.2}x")).unwrap_or_default(),
    ];
    writeln!(out, "{}", columns(&cells).trim_end())?;
    for (way, name) in [(Way::ParallelBuffered, "buffered"), (Way::ParallelDirect, "direct")] {
        if let Some(ratio) = ratio(way) {
            let (speed, percent) = (speed(way), 100.0 * ratio);
            writeln!(out, "  parallel {name} reads, with no copy: {speed}; gpushim reaches {percent:.0}%")?;
        }
    }
    Ok(())
}

fn columns([work, size, pinned, plain, ours, of_pinned, of_plain]: &[String; 7]) -> String {
    format!("{work:22} {size:>10} {pinned:>14} {plain:>14} {ours:>14} {of_pinned:>10} {of_plain:>9}")
}

/// With three digits.
fn describe(&Speed { median, lower_quartile, upper_quartile, .. }: &Speed) -> String {
    let decimals = (2.0 - median.log10().floor()).max(0.0) as usize;
    format!("{median:.decimals$} ±{:2.0}%", 50.0 * (upper_quartile - lower_quartile) / median)
}
