//! Pictures of models, as pixels or in a file.

use std::path::{Path, PathBuf};

use clap::Args;
use planish_flags::{DisplayFlags, MemoryFlag, NormalFlags, PictureFlags, PictureFormat, SubdivisionFlags};
use planish_gpu::Gpu;
use planish_scene::{Figure, Journal, Model, Problem, Scene, Settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::array::Array;
use crate::job::run;
use crate::keywords::{misused, parse};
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

#[derive(Args)]
struct Keywords {
    #[command(flatten)]
    subdivision: SubdivisionFlags,
    #[command(flatten)]
    normals: NormalFlags,
    #[command(flatten)]
    display: DisplayFlags,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    memory: MemoryFlag,
}

struct Request {
    flags: Keywords,
    models: Vec<Model>,
    settings: Settings,
    format: PictureFormat,
}

impl Request {
    fn new(meshes: &[PyRef<Mesh>], path: &Path, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let flags: Keywords = parse(keywords)?;
        let mut settings = flags.display.settings(&flags.subdivision, &flags.normals, 0).map_err(misused)?;
        settings.reading.max_memory = flags.memory.max_memory;
        let format = flags.picture.apply(path, &mut settings).map_err(misused)?;
        Ok(Self {
            models: meshes.iter().map(|mesh| mesh.model(&flags.memory).into()).collect(),
            flags,
            settings,
            format,
        })
    }

    fn draw<T>(
        self,
        gpu: &Gpu,
        journal: &mut Journal,
        draw: impl FnOnce(&mut Scene, &Keywords) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let (mut scene, display) = (Scene::new(gpu.clone(), self.settings, || ()), &self.flags.display);
        (scene.camera, scene.aspect, scene.first_size) =
            (display.camera(), display.aspect(), Some(display.resolution));
        scene.open_models(self.models);
        scene.wait()?;
        display.restore(&mut scene.camera);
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
    let (gpu, size) = (device.call0()?.cast::<Device>()?.get().0, request.flags.display.resolution);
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
    let (format, size, force) =
        (request.format, request.flags.display.resolution, request.flags.picture.force);
    if format == PictureFormat::Svg {
        return run(device.py(), |journal| {
            let display = &request.flags.display;
            let mut figure =
                Figure::of_models(request.models, request.settings, display.camera(), display.aspect())?;
            display.restore(&mut figure.camera);
            if !force {
                figure.refuse_inputs(&path)?;
            }
            figure.save(&path, size)?.commit().map(|()| *journal = figure.journal)
        });
    }
    let gpu = device.call0()?.cast::<Device>()?.get().0;
    let save = |scene: &mut Scene, flags: &Keywords| {
        if !force {
            scene.refuse_inputs(&path)?;
        }
        match flags.picture.animation(format) {
            Some((kind, count)) => {
                scene.save_turntable(&path, kind, size, count, !flags.display.is_exact() && count > 1, || ())
            }
            None => scene.save_picture(&path, size),
        }
    };
    run(device.py(), |journal| request.draw(gpu, journal, save))
}
