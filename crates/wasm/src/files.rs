//! Models from files in memory, and back.

use std::path::Path;
#[cfg(feature = "common")]
use std::path::PathBuf;
use std::rc::Rc;

use planish::{Problem, Reading};
use planish_mesh::disk;

use crate::answer::Answer;
use crate::kept::Held;
use crate::mesh::keep;
use crate::request::Request;

pub fn read(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    let mut reading: Reading = request.options.group()?;
    request.finish_options()?;
    // The caller has handed over each file that there is.
    reading.allow_path = vec!["/".into()];
    let name = request.text("name")?;
    while let Some((path, bytes)) = request.take("path").zip(request.take("bytes")) {
        disk::store(Path::new(&path.text()), bytes.as_ref().into());
    }
    let model = planish::read(name, &reading);
    let files = Rc::new(disk::mount(Default::default()));
    keep(Held { model: model?, files, has_chosen_normals: false }, answer);
    Ok(())
}

/// Answers with the file, and then with all that must lie beside it.
#[cfg(feature = "common")]
pub fn write(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    use planish::Format;

    let held = crate::kept::model(request)?;
    let mut options = request.options.smoothing()?;
    options.writing = request.options.group()?;
    // The caller's own files are never touched.
    options.writing.force = true;
    let limits = request.options.limits(&["max_memory", "no_uvs", "time", "clip"])?;
    request.finish_options()?;
    let name = request.text("name")?;
    let format = options.writing.format_of(name.as_ref())?;
    let outputs = options.outputs(name.as_ref())?;
    let model = crate::mesh::for_job(&held, &limits)?;

    disk::mount((*held.files).clone());
    let journal = planish::write(&model, &name, &options);
    let mut paths = Vec::from_iter(outputs.into_iter().map(|(path, _)| path));
    if matches!(format, Format::Obj | Format::Usda | Format::Usdc) {
        paths.extend(model.texture_files());
    }
    let real = |paths: &[PathBuf]| Vec::from_iter(paths.iter().filter_map(|path| disk::real_path(path)));
    let mut paths = real(&paths);
    let libraries = real(model.libraries());
    let mut files = disk::mount(Default::default());
    let is_new_library =
        |path: &PathBuf| path.extension() == Some("mtl".as_ref()) && !held.files.contains_key(path);
    if format == Format::Obj && !files.keys().any(is_new_library) {
        paths.extend(libraries);
    }
    answer.journal(&journal?);

    let wanted = paths.iter().filter_map(|path| files.remove_entry(path.strip_prefix("/").ok()?));
    let wanted = Vec::from_iter(wanted);
    let companions = files.into_iter().filter(|(path, _)| !held.files.contains_key(path));
    for (path, bytes) in wanted.into_iter().chain(companions) {
        answer.text("path", path.display());
        answer.add("bytes", bytes);
    }
    Ok(())
}

#[cfg(feature = "common")]
pub fn cage(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    use planish_mesh::Choice;

    let held = crate::kept::model(request)?;
    let caging = request.options.group()?;
    let limits = request.options.limits(&["max_memory"])?;
    request.finish_options()?;
    let found = planish::cage(&crate::mesh::for_job(&held, &limits)?, &caging, &|_| ())?;
    answer.text("levels", found.levels);
    answer.text("scheme", found.scheme.name());
    answer.text("limit", found.is_on_limit);
    answer.text("maxDistance", found.distances.greatest());
    answer.text("meanDistance", found.distances.mean());
    answer.text("rmsDistance", found.distances.rms());
    keep(Held { model: found.model, files: held.files.clone(), has_chosen_normals: false }, answer);
    Ok(())
}
