//! The search for one library: each place in turn, until a file passes its checks.

use std::collections::HashSet;
use std::path::Path;
use std::path::PathBuf;

use super::{Candidate, Library, Origin, Rejection, Search, Spec, Vet, drop_in, folders, linker};
use crate::os::{NoFork, descriptors};
use crate::{Result, bail, settings};

/// Looks for the library. Only a shortage that may pass is an error; the [`Search`] tells the rest.
pub(crate) fn search(spec: &'static Spec, vet: Vet) -> Result<Search> {
    search_or_follow(spec, vet, None)
}

/// Like [`search`], for a program that has a variable of its own for the library's place.
///
/// That variable yields to ours, and to a copy that is loaded already.
pub(crate) fn search_or_follow(
    spec: &'static Spec,
    vet: Vet,
    hosts: Option<(&'static str, &Path)>,
) -> Result<Search> {
    // A child that cannot load anything gets that error, not a list of files that failed.
    NoFork::check()?;
    let mut walk = Walk { vet, seen: HashSet::new(), search: Search::new(spec) };
    match (settings::path(spec.variable), hosts) {
        (Some(path), _) => walk.try_override(spec.variable, &path),
        (None, Some((variable, path))) if walk.loaded_copy().is_none() => walk.try_override(variable, path),
        (None, _) => walk.try_everywhere(),
    }
    if walk.search.chosen.is_none() && descriptors::is_out_of_descriptors() {
        bail!(
            OutOfMemory,
            "cannot look for {}: no file descriptor is free; close some or raise `ulimit -n`",
            spec.soname
        );
    }
    Ok(walk.search)
}

struct Walk<'a> {
    vet: Vet<'a>,
    /// Real paths, since most files are reached under several names.
    seen: HashSet<PathBuf>,
    search: Search,
}

impl Walk<'_> {
    fn try_everywhere(&mut self) {
        let spec = self.search.spec;
        self.try_each(linker::loaded_copies(spec));
        if self.search.chosen.is_none() {
            let folders = folders::search_order(spec);
            self.try_each(folders::files(spec, &folders));
            self.search.folders = folders.into_iter().map(|folder| folder.path).collect();
        }
    }

    fn try_override(&mut self, variable: &'static str, path: &Path) {
        let spec = self.search.spec;
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let files =
            folders::files_at(spec, Candidate { path: path.clone(), origin: Origin::Variable(variable) });
        // The driver layer follows the variable too, and must come before the library that it names.
        drop_in::load_from_library_path(spec);
        self.search.overridden = Some((variable, path));
        match self.loaded_copy() {
            None => self.try_each(files),
            Some(library) => self.reconcile(files, library),
        }
    }

    fn loaded_copy(&self) -> Option<Library> {
        linker::loaded_copies(self.search.spec).into_iter().find_map(|copy| copy.open(self.vet).ok())
    }

    /// Two copies must never be active, so an override has to name the one that is in use.
    fn reconcile(&mut self, files: Vec<Candidate>, loaded: Library) {
        if let Some(file) = files.iter().find(|file| file.real_path() == loaded.real_path()) {
            return self.search.choose(loaded.found_as(file.clone()));
        }
        for file in files {
            self.search.pass_over(file, Rejection::OtherCopyLoaded(loaded.path().to_owned()));
        }
    }

    fn try_each(&mut self, candidates: impl IntoIterator<Item = Candidate>) {
        for candidate in candidates {
            if !self.seen.insert(candidate.real_path()) {
                continue;
            }
            match candidate.open(self.vet) {
                Ok(library) => return self.search.choose(library),
                Err(rejection) => self.search.pass_over(candidate, rejection),
            }
        }
    }
}
