//! How the file or folder that the user named would be read and written.

use std::path::Path;

use gpushim::Result;
use gpushim::gpu::file::{self, Access, Choice};
use serde::Serialize;

use super::folder::FolderPlan;

/// For a folder, the route is that of its largest file.
#[derive(Serialize)]
pub struct File {
    pub path: String,
    #[serde(flatten)]
    pub read: Plan,
    pub folder: Option<Folder>,
}

/// A route and the reason for it, or else the problem.
#[derive(Default, Serialize)]
pub struct Plan {
    pub route: Option<String>,
    pub reason: Option<String>,
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Folder {
    pub reads: Vec<Group>,
    /// False if the folder holds more than was looked at.
    pub complete: bool,
    pub write: Plan,
}

/// The files that take one route for one reason, or all those that cannot be read.
#[derive(Serialize)]
pub struct Group {
    pub files: usize,
    pub bytes: u64,
    pub largest: String,
    #[serde(flatten)]
    pub plan: Plan,
}

impl From<Result<Choice>> for Plan {
    fn from(choice: Result<Choice>) -> Self {
        match choice {
            Ok(Choice { route, reason }) => {
                Self { route: Some(route.to_string()), reason: Some(reason.into()), problem: None }
            }
            Err(error) => Self { problem: Some(error.to_string()), ..Self::default() },
        }
    }
}

impl File {
    pub fn examine(path: &Path) -> Self {
        let (read, folder) = match path.is_dir().then(|| FolderPlan::of(path)) {
            None => {
                (file::File::open(path, Access::READ).and_then(|file| file.plan_whole_read()).into(), None)
            }
            Some(Err(error)) => (Err(error).into(), None),
            Some(Ok(plan)) => {
                let largest = plan.reads.first().map(|read| read.choice.clone().into());
                (largest.unwrap_or_default(), Some(Folder::summarise(plan, path)))
            }
        };
        Self { path: path.display().to_string(), read, folder }
    }
}

impl Folder {
    fn summarise(plan: FolderPlan, top: &Path) -> Self {
        let mut reads = Vec::<Group>::new();
        for read in plan.reads {
            let plan = Plan::from(read.choice);
            match reads
                .iter_mut()
                .find(|group| (&group.plan.route, &group.plan.reason) == (&plan.route, &plan.reason))
            {
                Some(group) => {
                    (group.files, group.bytes) = (group.files + 1, group.bytes.saturating_add(read.size))
                }
                None => {
                    let largest = read.path.strip_prefix(top).unwrap_or(&read.path).display().to_string();
                    reads.push(Group { files: 1, bytes: read.size, largest, plan });
                }
            }
        }
        Self { reads, complete: plan.is_complete, write: plan.write.into() }
    }
}
