//! Finds the files that OBJ and MTL name, which were often saved on another system.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

/// Remembers each folder's names in lower case.
#[derive(Debug, Default)]
pub(crate) struct Locator(HashMap<PathBuf, HashMap<String, OsString>>);

impl Locator {
    /// The regular file that `name` means, or else where it should have been. Backslashes and letter case
    /// are forgiven, and a file whose folder is wrong is looked for in `folder` itself.
    pub(crate) fn find(&mut self, folder: &Path, name: &str) -> Result<PathBuf, PathBuf> {
        let name = name.trim_matches('"').replace('\\', "/");
        let last = name.rsplit('/').next().unwrap_or_default();
        // On Windows, even asking whether `//host/file` exists would contact that host.
        let is_remote = name.starts_with("//") || name.contains("://");
        let local = if is_remote { last } else { &name };
        [local, last]
            .into_iter()
            .find_map(|name| self.in_any_case(folder, name))
            .ok_or_else(|| folder.join(local))
    }

    fn in_any_case(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for component in Path::new(name).components().filter(|&component| component != Component::CurDir) {
            if path.join(component).exists() {
                path.push(component);
            } else {
                let real =
                    self.names(&path).get(&component.as_os_str().to_string_lossy().to_lowercase())?.clone();
                path.push(real);
            }
        }
        path.is_file().then_some(path)
    }

    fn names(&mut self, folder: &Path) -> &HashMap<String, OsString> {
        self.0.entry(folder.to_owned()).or_insert_with(|| {
            let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
            entries
                .map(|entry| (entry.file_name().to_string_lossy().to_lowercase(), entry.file_name()))
                .collect()
        })
    }
}

/// How a file in `folder` should name `target`: by a relative path with forward slashes, where there is one.
pub(crate) fn name_from(folder: &Path, target: &Path) -> String {
    let real = |folder: &Path| {
        let folder = Path::new(".").join(folder);
        folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder)
    };
    let from = real(folder);
    let to = real(target.parent().unwrap_or(Path::new(""))).join(target.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return to.to_string_lossy().replace('\\', "/");
    }
    let steps =
        from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
