//! The report of a run, as text and as JSON.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs, io};

use serde_json::{Value, json};

use super::counting::{COPY, FAILURE, NEVER_FREED, PINNING, PROCESS};
use super::tally::{self, Label, Total};

const MOST_ADVICE: usize = 3;
const UNUSED: &str = "No process used CUDA through the layer. `gpushim doctor` says whether there is a driver; if not, try --sim. \
    If the program did use a GPU, it went round the layer: \
    something replaced LD_LIBRARY_PATH, as sudo, ssh and a container do, or a DT_RPATH led to the driver. \
    Put `gpushim run` directly in front of the program.";

/// The totals of any number of processes.
#[derive(Default)]
pub struct Report(BTreeMap<Label, Total>);

type Row<'a> = (&'a Label, &'a Total);

fn is_sped_up(([_, _, reason, _], _): &Row) -> bool {
    reason.is_empty()
}

fn sum<'a>(rows: impl Iterator<Item = Row<'a>>) -> Total {
    let mut sum = Total::default();
    rows.for_each(|(_, total)| sum += *total);
    sum
}

fn size(bytes: f64) -> String {
    bytesize::ByteSize(bytes as u64).to_string()
}

impl Report {
    /// Of all the processes that have kept their tallies in `folder`, whether or not they have ended.
    pub fn read(folder: &Path) -> io::Result<Self> {
        folder.read_dir()?.try_fold(Self::default(), |report, file| Ok(report.with(&fs::read(file?.path())?)))
    }

    pub(super) fn with(mut self, tally: &[u8]) -> Self {
        tally::rows(tally).for_each(|(label, total)| *self.0.entry(label).or_default() += total);
        self
    }

    fn rows(&self, topic: &'static str) -> impl Iterator<Item = Row<'_>> {
        self.0.iter().filter(move |(label, total)| label[0] == topic && total.calls > 0.0)
    }

    fn sped_up(&self, topic: &'static str) -> Total {
        sum(self.rows(topic).filter(is_sped_up))
    }

    fn seconds_saved(&self) -> f64 {
        self.sped_up(COPY).seconds_saved + self.sped_up(PINNING).seconds_saved
    }

    fn speed(&self) -> Option<f64> {
        let copies = self.sped_up(COPY);
        (copies.seconds > 0.0).then(|| copies.bytes / copies.seconds / 1e9)
    }

    /// What a user can do something about, with the longest first.
    fn not_sped_up(&self) -> Vec<Row<'_>> {
        let mut rows = Vec::from_iter(
            self.rows(COPY).chain(self.rows(PINNING)).filter(|([.., advice], _)| !advice.is_empty()),
        );
        rows.sort_by(|(_, one), (_, other)| other.seconds.total_cmp(&one.seconds));
        rows
    }

    fn verdict(&self) -> String {
        let (copies, pinning) = (self.sped_up(COPY), self.sped_up(PINNING));
        let copied = self
            .speed()
            .map(|speed| format!("{} of copies, which ran at {speed:.1} GB/s", size(copies.bytes)));
        let pinned = (pinning.calls > 0.0).then(|| format!("{} of pinned memory", size(pinning.bytes)));
        match Vec::from_iter(copied.into_iter().chain(pinned)).join(", and ") {
            _ if self.0.is_empty() => UNUSED.into(),
            work if self.seconds_saved() < 0.0 => {
                format!("The layer handled {work}, but was slower than the driver.")
            }
            gains if !gains.is_empty() => format!("The layer sped up {gains}."),
            _ if self.not_sped_up().is_empty() => {
                "The layer made nothing faster, since no copy or allocation could gain.".into()
            }
            _ => "The layer made nothing faster.".into(),
        }
    }

    /// `docs/report.md` describes the fields.
    pub fn to_json(&self) -> Value {
        let row = |([_, subject, reason, advice], total): Row| {
            let [reason, advice] = [reason, advice].map(|text| Some(text).filter(|text| !text.is_empty()));
            json!({"what": subject, "count": total.calls as u64, "bytes": total.bytes as u64, "seconds": total.seconds, "left_to_driver": reason, "advice": advice})
        };
        let mut report = json!({
            "verdict": self.verdict(),
            "sped_up_copy_bytes": self.sped_up(COPY).bytes as u64,
            "sped_up_copy_gb_per_s": self.speed(),
            "sped_up_pinned_bytes": self.sped_up(PINNING).bytes as u64,
            "copy_seconds": sum(self.rows(COPY)).seconds,
            "pinned_seconds": sum(self.rows(PINNING)).seconds,
            "estimated_seconds_saved": self.seconds_saved(),
            "not_sped_up": Vec::from_iter(self.not_sped_up().into_iter().map(row)),
        });
        for topic in [PROCESS, COPY, PINNING, FAILURE, NEVER_FREED] {
            report[topic] = self.rows(topic).map(row).collect();
        }
        report
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counted = |([_, subject, ..], total): Row| format!("{} x {subject}", total.calls);
        let programs = Vec::from_iter(self.rows(PROCESS).map(counted)).join(", ");
        if programs.is_empty() {
            return writeln!(out, "gpushim report\n  {}", self.verdict());
        }
        let ([copying, pinning], saved) =
            ([COPY, PINNING].map(|topic| sum(self.rows(topic)).seconds), self.seconds_saved());
        writeln!(out, "gpushim report for {programs}\n  {}", self.verdict())?;
        writeln!(
            out,
            "  Copies took {copying:.3} s, and pinning memory {pinning:.3} s. Time {}: {:.3} s (an estimate).",
            if saved < 0.0 { "lost" } else { "saved" },
            saved.abs()
        )?;

        let advice = |([_, subject, reason, advice], total): Row| {
            format!(
                "{:.3} s for {} in {} x {subject}: {reason}\n      To gain, {advice}.",
                total.seconds,
                size(total.bytes),
                total.calls
            )
        };
        let figures = |([_, subject, reason, _], total): Row| {
            let outcome = if reason.is_empty() { "sped up".into() } else { format!("driver: {reason}") };
            format!(
                "{subject:<20} {:>9} {:>11} {:>9.3}  {outcome}",
                total.calls,
                size(total.bytes),
                total.seconds
            )
        };
        let columns =
            format!("{:<22} {:>9} {:>11} {:>9}", "Copies and pinning:", "calls", "bytes", "seconds");
        let leak = |row: Row| format!("{}: {} in all", counted(row), size(row.1.bytes));
        for (title, lines) in [
            (
                "The largest things that were left to the driver:",
                Vec::from_iter(self.not_sped_up().into_iter().take(MOST_ADVICE).map(advice)),
            ),
            (&columns, self.rows(COPY).chain(self.rows(PINNING)).map(figures).collect()),
            ("Failed driver calls:", self.rows(FAILURE).map(counted).collect()),
            ("GPU memory never freed:", self.rows(NEVER_FREED).map(leak).collect()),
        ] {
            if !lines.is_empty() {
                writeln!(out, "  {title}\n    {}", lines.join("\n    "))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_is_not_called_a_gain() {
        let label = |topic: &str| [topic, "x", "", ""].map(String::from);
        let total = Total { calls: 1.0, bytes: 1024.0, seconds: 1.0, seconds_saved: -0.25 };
        let text = Report([PROCESS, COPY].map(|topic| (label(topic), total)).into()).to_string();
        assert!(
            text.contains("but was slower than the driver.") && text.contains("Time lost: 0.250 s"),
            "{text}"
        );
    }
}
