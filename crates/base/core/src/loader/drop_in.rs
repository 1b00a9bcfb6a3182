//! Our own libraries under the vendors' sonames, as the search meets them, and what they ask of the dynamic linker.

use std::ffi::CStr;
use std::io;
use std::path::Path;

use gpushim_sys::drop_in::{Export, MARK};

use super::{Candidate, Image, Library, Origin, SharedObject, Spec, Vet, callers, folders, image, linker};
use crate::settings;

/// Whether the file is one, found without loading it.
pub(super) fn is_file_of_one(path: &Path) -> bool {
    // Opening a FIFO would block.
    path.is_file() && callers::defines(path, MARK)
}

/// Loads a drop-in for good, and returns an address inside it.
pub(crate) fn load(file: &Path) -> Option<usize> {
    SharedObject::open(file).ok()?.own_symbol(MARK).map(|mark| mark.addr().get())
}

/// Loads the drop-in that the program would get if it asked for the library now, if there is one.
pub(super) fn load_from_library_path(spec: &Spec) {
    let (folders, _) = linker::folders_of(None);
    let first = folders.into_iter().map(|folder| folder.join(spec.soname)).find(|file| file.exists());
    first.filter(|file| is_file_of_one(file)).and_then(|file| load(&file));
}

/// The copy that this process would have got without the drop-in, unless that is the `usual` one.
///
/// The command has searched before the program ran, and could not know the run path of whatever needs the library, or
/// the variables of a descendant.
pub(crate) fn other_choice(spec: &Spec, vet: Vet, usual: &Path, loaded: &[Image]) -> Option<Library> {
    let files = match settings::path(spec.variable) {
        Some(path) => folders::files_at(spec, Candidate { path, origin: Origin::Variable(spec.variable) }),
        None => {
            let callers = image::callers();
            let wants_it =
                |image: &&Image| image.needs(spec.soname) || callers.iter().any(|&at| image.holds(at));
            let folders =
                loaded.iter().filter(wants_it).flat_map(|image| linker::folders_at(image.address()));
            let files = folders.map(|folder| folder.join(spec.soname)).filter(|file| file.exists());
            files.map(|path| Candidate { path, origin: Origin::LibraryPath }).collect()
        }
    };
    let usual = usual.canonicalize().ok();
    let others = files.into_iter().take_while(|file| Some(file.real_path()) != usual);
    others.filter(|file| !is_file_of_one(&file.path)).find_map(|file| file.open(vet).ok())
}

/// Whether this thread is in the middle of a call of `library`.
pub(crate) fn is_calling(library: &Image) -> bool {
    image::callers().into_iter().any(|address| library.holds(address))
}

/// Makes later lookups in the vendor's `library` give other functions, which are listed by name and address.
///
/// # Safety
/// Each does the job of the library's function of the same name, and is never unloaded.
pub(crate) unsafe fn redirect_lookups(library: &Image, ours: &[(&CStr, usize)]) -> io::Result<()> {
    let change = |&(name, address): &(&CStr, usize)| library.change_of_export(name, Some(address));
    // SAFETY: the caller's promise.
    unsafe { library.apply(ours.iter().filter_map(change).collect()) }
}

/// The same, and the `loaded` objects that were linked to the library call those from now on.
///
/// # Safety
/// As for [`redirect_lookups`].
pub(crate) unsafe fn redirect_calls(
    library: &Image,
    ours: &[(&CStr, usize)],
    loaded: &[Image],
) -> io::Result<()> {
    let moves =
        Vec::from_iter(ours.iter().filter_map(|&(name, address)| Some((library.export(name)?, address))));
    // SAFETY: the caller's promise.
    unsafe { redirect_lookups(library, ours) }?;
    let Some(span) = moves.iter().min().zip(moves.iter().max()).map(|(low, high)| low.0..=high.0) else {
        return Ok(());
    };
    loaded.iter().filter(|image| image.address() != library.address()).try_for_each(|image| {
        let change = |(word, theirs)| Some((word, moves.iter().find(|(from, _)| *from == theirs)?.1));
        let changes = image.imports().filter(|(_, theirs)| span.contains(theirs)).filter_map(change);
        // SAFETY: the words held the functions that ours stand in for.
        unsafe { image.apply(changes.collect()) }
    })
}

/// Makes later lookups pass those of the drop-in's exports by.
pub(crate) fn hide<'a>(drop_in: &Image, absent: impl Iterator<Item = &'a Export>) -> io::Result<()> {
    let changes = absent.filter_map(|export| drop_in.change_of_export(export.symbol(), None));
    // SAFETY: a symbol that is not found is never called.
    unsafe { drop_in.apply(changes.collect()) }
}
