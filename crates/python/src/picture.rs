//! Pictures of models, as pixels or in a file.

use std::path::{Path, PathBuf};

use planish::Journal;
use planish_gpu::Gpu;
use planish_mesh::Problem;
use planish_scene::options::{PictureFormat, Saving, Viewing};
use planish_scene::{Figure, Model, Scene, Settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Array;
use crate::job::{raised, run};
use crate::keywords::Keywords;
use crate::mesh::Mesh;

/// It is never closed, since in a forked process that would wait for the driver's threads, which are gone.
#[pyclass(frozen, module = "planish._native")]
pub struct Device(&'static Gpu);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python) -> PyResult<Self> {
        run(py, |_| Ok(Self(Box::leak(Gpu::open()?.into()))))
    }
}

/// The options that a picture still needs once its settings are made.
struct Flags {
    viewing: Viewing,
    saving: Saving,
}

struct Request {
    flags: Flags,
    models: Vec<Model>,
    settings: Settings,
    format: PictureFormat,
}

impl Request {
    fn new(meshes: &[PyRef<Mesh>], path: &Path, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let mut keywords = Keywords::new(keywords)?;
        let flags = Flags { viewing: keywords.group()?, saving: keywords.group()? };
        let limits = keywords.limits(&["max_memory", "time", "clip"])?;
        let settings =
            flags.viewing.settings(&limits, keywords.group()?, keywords.group()?, keywords.group()?, 0);
        keywords.finish()?;
        let mut settings = settings.map_err(raised)?;
        let format = flags.saving.apply(path, &mut settings).map_err(raised)?;
        Ok(Self {
            models: meshes
                .iter()
                .map(|mesh| {
                    if settings.plays { mesh.rigged(&limits) } else { mesh.model(&limits) }.map(Into::into)
                })
                .collect::<PyResult<_>>()?,
            flags,

            settings,
            format,
        })
    }

    fn draw<T>(
        self,
        gpu: &Gpu,
        journal: &mut Journal,
        draw: impl FnOnce(&mut Scene, &Flags) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut scene = Scene::new(gpu.clone(), self.settings, || ());
        let viewing = &self.flags.viewing;
        scene.camera = viewing.camera();
        scene.aspect = viewing.aspect();
        scene.first_size = Some(viewing.size());
        scene.open_models(self.models);
        scene.wait()?;
        viewing.restore(&mut scene.camera);
        *journal = scene.journal();
        draw(&mut scene, &self.flags)
    }
}

/// The pixels, and the picture's width and height.
#[pyfunction]
pub fn pixels(
    meshes: Vec<PyRef<Mesh>>,
    device: &Bound<PyAny>,
    keywords: &Bound<PyDict>,
) -> PyResult<(Array, [u32; 2])> {
    let request = Request::new(&meshes, "".as_ref(), keywords)?;
    let gpu = device.call0()?.cast::<Device>()?.get().0;
    let size = request.flags.viewing.size();
    run(device.py(), |journal| request.draw(gpu, journal, |scene, _| Ok((scene.picture(size)?.into(), size))))
}

/// `device` is called for one only if the format needs it.
#[pyfunction]
pub fn save_picture(
    path: PathBuf,
    meshes: Vec<PyRef<Mesh>>,
    device: &Bound<PyAny>,
    keywords: &Bound<PyDict>,
) -> PyResult<()> {
    let request = Request::new(&meshes, &path, keywords)?;
    let format = request.format;
    let size = request.flags.viewing.size();
    let force = request.flags.saving.force;
    if format == PictureFormat::Svg {
        return run(device.py(), |journal| {
            let viewing = &request.flags.viewing;
            let mut figure =
                Figure::of_models(request.models, request.settings, viewing.camera(), viewing.aspect())?;
            viewing.restore(&mut figure.camera);
            if !force {
                figure.refuse_inputs(&path)?;
            }
            figure.save(&path, size)?.commit().map(|()| *journal = figure.journal)
        });
    }
    let gpu = device.call0()?.cast::<Device>()?.get().0;
    let save = |scene: &mut Scene, flags: &Flags| {
        if !force {
            scene.refuse_inputs(&path)?;
        }
        match flags.saving.film(format) {
            Some(film) => scene.save_film(&path, film, size, !flags.viewing.is_exact(), || ()),
            None => scene.save_picture(&path, size),
        }
    };
    run(device.py(), |journal| request.draw(gpu, journal, save))
}
