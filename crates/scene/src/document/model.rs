use std::hash::{DefaultHasher, Hash, Hasher};

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use planish::{Creasing, Pose, Reading};
use planish_mesh::{Code, Material, Part, Problem};

use crate::{Flaws, Settings};

/// A file that has been read: a [`planish::Model`], with what the scene keeps about it.
#[derive(Debug)]
pub struct Model {
    source: planish::Model,
    /// No two readings of a file have the same.
    pub(crate) serial: u64,
    /// For each cage, what tells its edits from any others. It is 0 for none.
    pub(crate) revisions: Vec<u64>,
    flaws: Box<OnceLock<Vec<Flaws>>>,
    pub(crate) is_built_in: bool,
    /// Of each instance of each of its cages.
    pub(crate) names: Vec<Vec<Arc<str>>>,
    /// If it is posed: itself at rest, and the pose.
    pub(crate) posed_from: Option<(Arc<Model>, Pose)>,
}

/// A number that nothing else has had.
fn serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Relaxed)
}

impl From<planish::Model> for Model {
    fn from(source: planish::Model) -> Self {
        Self::new(source, false)
    }
}

impl Model {
    /// Reads files that are to be drawn, or with no paths makes the built-in scene.
    pub fn read_all(paths: &[std::path::PathBuf], settings: &Settings) -> Result<Vec<Self>, Problem> {
        let mut reading = settings.reading.clone();
        if settings.plays {
            reading.time = None;
            reading.clip = None;
        }
        let read = |path: &std::path::PathBuf| {
            let model = planish::read(path, &reading)?;
            if model.asset().vertex_count() == 0 {
                let cause = planish::only_a_rig(model.asset()).unwrap_or("it has no vertices");
                return Err(Problem::new(Code::Empty, format!("there is nothing to draw: {cause}"))
                    .in_file(model.path()));
            }
            Ok(model.into())
        };
        if paths.is_empty() { Self::built_in(&settings.reading) } else { paths.iter().map(read).collect() }
    }

    /// With some sharpness over its own.
    pub(crate) fn edited(&self, creasing: &Creasing) -> Result<Self, Problem> {
        let revision = |cage: usize| {
            let mut hasher = DefaultHasher::new();
            creasing.on(cage).for_each(|(ends, sharpness)| (ends, sharpness.to_bits()).hash(&mut hasher));
            creasing.on(cage).next().map_or(0, |_| hasher.finish())
        };
        let source = self.source.with_asset(creasing.applied(true)?);
        let revisions = (0..self.revisions.len()).map(revision).collect();
        Ok(Self {
            source,
            revisions,
            names: self.names.clone(),
            flaws: Box::default(),
            posed_from: None,
            ..*self
        })
    }

    /// In a pose. The cages that bend count as edited, so all that is made of the others is kept.
    pub(crate) fn posed(self: &Arc<Self>, pose: &Pose) -> Result<Self, Problem> {
        let revision = serial();
        let cages = self.asset().prototypes.iter().zip(&self.revisions);
        Ok(Self {
            source: self.source.with_asset(planish::posed(self.asset(), pose)?),
            revisions: cages
                .map(|(cage, &at_rest)| if cage.mesh.can_bend() { revision } else { at_rest })
                .collect(),
            names: self.names.clone(),
            flaws: Box::default(),
            posed_from: Some((self.clone(), pose.clone())),
            ..**self
        })
    }

    /// Of all its cages together.
    pub(crate) fn revision(&self) -> u64 {
        self.revisions.iter().fold(0, |all, revision| all.rotate_left(1).wrapping_add(*revision))
    }

    pub(crate) fn flaws(&self) -> &[Flaws] {
        self.flaws.get().unwrap_or_else(|| {
            let flaws = super::flaws::flaws(self.asset()).unwrap_or_default();
            self.flaws.get_or_init(|| flaws)
        })
    }

    fn new(source: planish::Model, is_built_in: bool) -> Self {
        let mut all = source.asset().names().into_iter().map(|name| Arc::from(&*name));
        let names = source
            .asset()
            .prototypes
            .iter()
            .map(|prototype| all.by_ref().take(prototype.instances.len()).collect())
            .collect();
        let revisions = vec![0; source.asset().prototypes.len()];
        Self {
            source,
            serial: serial(),
            posed_from: None,
            revisions,
            flaws: Box::default(),
            is_built_in,
            names,
        }
    }

    /// The three objects of the built-in scene.
    fn built_in(reading: &Reading) -> Result<Vec<Self>, Problem> {
        let objects = [
            ("jug", planish_assets::JUG, [0.74, 0.70, 0.62]),
            ("cube", planish_assets::CUBE, [0.10, 0.34, 0.58]),
            ("star", planish_assets::STAR, [0.85, 0.36, 0.07]),
        ];
        let model = |(name, text, color): (&str, &str, [f32; 3])| {
            let mesh = planish_obj::parse(text.as_bytes(), None)?.mesh;
            let mut material = Material::new(name);
            material.diffuse = Some(color);
            material.roughness = Some(0.38);
            let mut parts: Vec<Part> = mesh.parts().to_vec();
            parts.iter_mut().for_each(|part| part.labels.material = Some(0));
            let mesh = mesh.with_materials(vec![material])?.with_parts(parts)?;
            Ok(Self::new(planish::Model::new(name, mesh, reading), true))
        };
        objects.into_iter().map(model).collect()
    }
}

impl std::ops::Deref for Model {
    type Target = planish::Model;

    fn deref(&self) -> &planish::Model {
        &self.source
    }
}
