//! The folders to search, in order, and the files in them that may be the library.

use std::collections::HashSet;
use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use super::{Candidate, Origin, Spec, ld_cache, linker};
use crate::settings;

/// The folders to search, each once, whether they exist or not.
///
/// The dynamic linker's own come first and in its order, so that the choice agrees with the one
/// that the program would make. Walking them here lets the search go on past a stub.
pub(super) fn search_order(spec: &Spec) -> Vec<Candidate> {
    let loaded = linker::loaded_objects();
    let (library_path, system) = linker::folders_of(None);
    let mut folders = Vec::new();
    let mut seen = HashSet::new();
    let mut add = |origin: Origin, paths: Vec<PathBuf>| {
        let new = paths.into_iter().filter(|path| seen.insert(path.clone()));
        folders.extend(new.map(|path| Candidate { path, origin }));
    };
    add(Origin::LibraryPath, library_path);
    add(Origin::LinkerCache, ld_cache::folders_with(spec.soname));
    add(Origin::SystemFolder, system);
    add(Origin::LibraryPath, run_paths(&loaded));
    add(
        Origin::UsualFolder,
        spec.usual_folders.iter().map(|path| path.replace("ARCH", ARCH).into()).collect(),
    );
    add(Origin::Wheel, wheel_folders(&loaded));
    for variable in ["CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"] {
        add(
            Origin::Variable(variable),
            settings::path(variable).map_or_else(Vec::new, |root| toolkit_folders(&root)),
        );
    }
    add(Origin::UsualFolder, toolkit_folders(Path::new("/usr/local/cuda")));
    for folder in &folders {
        log::debug!("{}: will look in {folder}", spec.soname);
    }
    folders
}

fn run_paths(objects: &[PathBuf]) -> Vec<PathBuf> {
    objects.iter().flat_map(|object| linker::folders_of(Some(object)).0).collect()
}

/// The soname in every folder; failing that, the unversioned and fully versioned names.
pub(super) fn files<'a>(spec: &'a Spec, folders: &'a [Candidate]) -> impl Iterator<Item = Candidate> + 'a {
    let file = |folder: &Candidate, path: PathBuf| Candidate { path, origin: folder.origin };
    let by_soname = folders.iter().map(move |folder| file(folder, folder.path.join(spec.soname)));
    let by_other_names = folders.iter().flat_map(move |folder| {
        let named = children(&folder.path, |name| spec.is_named(name));
        named.into_iter().map(move |path| file(folder, path))
    });
    // A dangling link counts: it is worth reporting.
    by_soname.filter(|file| file.path.symlink_metadata().is_ok()).chain(by_other_names)
}

/// Every distinct file that the search could try, without opening any.
pub(super) fn installed_files(spec: &Spec) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let files = files(spec, &search_order(spec)).collect::<Vec<_>>();
    let real_paths = files.into_iter().filter_map(|candidate| candidate.path.canonicalize().ok());
    real_paths.filter(|path| seen.insert(path.clone())).collect()
}

/// What a variable names, which is a file or a folder.
pub(super) fn files_at(spec: &Spec, named: Candidate) -> Vec<Candidate> {
    match named.path.is_dir() {
        true => files(spec, &[named]).collect(),
        false => Vec::from_iter(named.path.symlink_metadata().is_ok().then_some(named)),
    }
}

/// The file that the dynamic linker would find under the unversioned name.
pub(super) fn file_by_link_name(spec: &Spec) -> Option<PathBuf> {
    let (library_path, system) = linker::folders_of(None);
    let folders = [library_path, ld_cache::folders_with(spec.link_name()), system].into_iter().flatten();
    folders.map(|folder| folder.join(spec.link_name())).find(|file| file.exists())
}

fn toolkit_folders(root: &Path) -> Vec<PathBuf> {
    let target = format!("targets/{}-linux/lib", if ARCH == "aarch64" { "sbsa" } else { ARCH });
    ["lib64", "lib", &target, "compat", "cuda-compat"].map(|folder| root.join(folder)).into()
}

/// `nvidia/*/lib` in each Python package folder that this process can be tied to.
fn wheel_folders(loaded: &[PathBuf]) -> Vec<PathBuf> {
    let is_site = |folder: &&Path| folder.ends_with("site-packages") || folder.ends_with("dist-packages");
    let mut sites: Vec<_> =
        loaded.iter().filter_map(|object| object.ancestors().find(is_site)).map(Path::to_owned).collect();
    sites.dedup();
    sites.extend(settings::path_list("PYTHONPATH"));
    let prefixes = [
        settings::path("VIRTUAL_ENV"),
        settings::path("CONDA_PREFIX"),
        settings::path("HOME").map(|home| home.join(".local")),
        Some("/usr/local".into()),
    ];
    for prefix in prefixes.into_iter().flatten() {
        for python in children(&prefix.join("lib"), |name| name.starts_with("python3")) {
            sites.extend(["site-packages", "dist-packages"].map(|name| python.join(name)));
        }
    }
    let packages = sites.iter().flat_map(|site| children(&site.join("nvidia"), |_| true));
    packages.map(|package| package.join("lib")).filter(|folder| folder.is_dir()).collect()
}

fn children(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(&wanted));
    let mut paths: Vec<_> = named.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn only_numbers_may_follow_the_link_name(version in "(\\.[0-9]{1,3}){0,3}", other in "[-_.]?[a-z~][a-z0-9.]{0,4}") {
        let spec = Spec { soname: "libcuda.so.1", variable: "", usual_folders: &[], remedy: "" };
        assert!(spec.is_named(&format!("libcuda.so{version}")));
        for name in [format!("libcuda.so{version}{other}"), format!("libcuda{other}.so{version}"), format!("{other}libcuda.so{version}")] {
            assert!(!spec.is_named(&name), "{name}");
        }
    }
}
