//! The record of a search, and how it is told to the user.

use std::fmt;
use std::path::PathBuf;

use super::{Candidate, Library, Rejection, Spec, drop_in, folders};
use crate::{Diagnosis, Error, Result, error};

/// The outcome of looking for one library. Its `Display` lists every file and folder tried.
#[derive(Debug)]
pub struct Search {
    pub(super) spec: &'static Spec,
    /// The variable that took the place of the search, and its value.
    pub(super) overridden: Option<(&'static str, PathBuf)>,
    pub(super) folders: Vec<PathBuf>,
    pub(super) chosen: Option<Library>,
    passed_over: Vec<(Candidate, Rejection)>,
    /// Takes the place of the general remedy.
    diagnosis: Option<Diagnosis>,
}

impl Search {
    pub(super) fn new(spec: &'static Spec) -> Self {
        let (folders, passed_over) = Default::default();
        Self { spec, overridden: None, folders, chosen: None, passed_over, diagnosis: None }
    }

    /// Asks `diagnose` why, if the whole search has found nothing usable.
    pub(crate) fn diagnosed(self, diagnose: impl FnOnce() -> Option<Diagnosis>) -> Self {
        let has_failed = self.chosen.is_none() && !self.is_overridden();
        Self { diagnosis: has_failed.then(diagnose).flatten(), ..self }
    }

    pub(super) fn choose(&mut self, library: Library) {
        log::info!("{}: using {library}", self.spec.soname);
        self.chosen = Some(library);
    }

    pub(super) fn pass_over(&mut self, candidate: Candidate, rejection: Rejection) {
        log::debug!("{}: {candidate} {rejection}", self.spec.soname);
        self.passed_over.push((candidate, rejection));
    }

    /// The library, or an error that says what was tried and what to do.
    pub fn library(&self) -> Result<&Library> {
        self.chosen.as_ref().ok_or_else(|| self.failure())
    }

    /// The files that were tried and not used, in order.
    pub fn passed_over(&self) -> &[(Candidate, Rejection)] {
        &self.passed_over
    }

    /// The other installed copies, by their real paths. They are not opened.
    pub fn untried_files(&self) -> Vec<PathBuf> {
        let tried = self.passed_over.iter().map(|(candidate, _)| candidate.real_path());
        let tried: Vec<_> = tried.chain(self.chosen.iter().map(Library::real_path)).collect();
        let files = folders::installed_files(self.spec).into_iter();
        files.filter(|path| !tried.contains(path) && !drop_in::is_file_of_one(path)).collect()
    }

    /// Whether the dynamic linker would find another file than the chosen one under the name without a version.
    pub fn is_link_name_taken(&self) -> bool {
        let taken = folders::file_by_link_name(self.spec).and_then(|file| file.canonicalize().ok());
        taken.is_some_and(|taken| Some(taken) != self.chosen.as_ref().map(Library::real_path))
    }

    /// Whether a variable named the library, so that nothing else was tried.
    pub fn is_overridden(&self) -> bool {
        self.overridden.is_some()
    }

    #[cold]
    fn failure(&self) -> Error {
        let Spec { soname, variable, remedy, .. } = self.spec;
        let fates: Vec<_> = self.passed_over.iter().map(|(file, why)| format!("{file} {why}")).collect();
        let fates = fates.join("; ");
        // Finding one of our own drop-ins does not mean that the library is installed.
        let found = self.passed_over.iter().any(|(_, why)| *why != Rejection::Ourselves);
        let failure = match &self.overridden {
            Some((variable, path)) if fates.is_empty() => {
                return error!(
                    LibraryNotFound,
                    "{variable} is {}, but there is no {soname} there. Correct the variable, or unset it to search.",
                    path.display()
                );
            }
            Some((variable, _)) => {
                return error!(
                    LibraryUnusable,
                    "{variable} names no usable {soname}: {fates}. Correct the variable, or unset it to search."
                );
            }
            None if found => error!(LibraryUnusable, "{soname} was found but cannot be used: {fates}"),
            None => error!(
                LibraryNotFound,
                "{soname} was not found in {} folders (GPUSHIM_LOG=debug lists them)",
                self.folders.len()
            ),
        };
        let value = if found { "a working copy" } else { "the file or its folder" };
        match &self.diagnosis {
            Some(diagnosis) => failure.with_diagnosis(diagnosis.clone()),
            None => Error::new(failure.kind(), format!("{failure}. {remedy}, or set {variable} to {value}.")),
        }
    }
}

impl fmt::Display for Search {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (candidate, rejection) in &self.passed_over {
            writeln!(out, "passed over: {candidate} {rejection}")?;
        }
        match self.library() {
            Ok(library) => writeln!(out, "chosen: {library}"),
            Err(error) => {
                for folder in &self.folders {
                    writeln!(out, "searched: {}", folder.display())?;
                }
                writeln!(out, "failed: {error}")
            }
        }
    }
}
