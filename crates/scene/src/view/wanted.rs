//! What is to be drawn: each cage, with its places.

use std::sync::Arc;

use glam::{DAffine3, Vec3, Vec4};
use planish::{Normals, TreatAs, Treatment};
use planish_mesh::{Labels, Mesh, Prototype, Space};

use crate::document::Document;
use crate::document::settings::Quantity;
use crate::view::layout::Layout;
use crate::{Detail, Model, ObjectId, Settings};

/// One cage to build, for some or all of its instances.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub id: ObjectId,
    pub model: Arc<Model>,
    /// Which of the model's prototypes.
    pub number: usize,
    pub normals: Normals,
    /// The number of the first of the instances that are placed.
    pub first: usize,
    pub placements: Arc<[DAffine3]>,
    /// Of all the instances of all the model's cages.
    pub all_corners: u64,
    /// The diagonal of all that is open, before it is arranged.
    pub scene_size: f64,
    /// That which all that is open is brought to.
    pub space: Space,
    /// Whether anything that is open may be see-through.
    pub is_among_clear: bool,
}

impl Wanted {
    /// Every cage of a document. Instances are apart only where their distances from a reference are shown.
    pub(crate) fn all(document: &Document, layout: &Layout) -> Vec<Self> {
        let mut all = Vec::new();
        let is_apart = document.settings.quantity() == Some(Quantity::Distance);
        let cages = document.models().flat_map(|model| &model.asset().prototypes);
        let is_among_clear = document.settings.texture.is_some()
            || cages.flat_map(|cage| cage.mesh.materials()).any(crate::view::room::may_be_clear);
        let size = layout.size();
        for (((id, object), cages), (scale, _)) in
            document.objects().zip(&layout.placements).zip(&layout.arrangement)
        {
            let all_corners = object.model.asset().total(|mesh| mesh.topology().indices().len() as u64);
            let normals = object.normals.unwrap_or(document.settings.normals);
            for (number, placements) in cages.iter().enumerate().filter(|cage| !cage.1.is_empty()) {
                let together = Self {
                    id,
                    model: object.posed().clone(),
                    number,
                    normals,
                    first: 0,
                    placements: placements.clone(),
                    all_corners,
                    scene_size: size / scale,
                    space: layout.space,
                    is_among_clear,
                };
                if is_apart {
                    let alone = |(first, &placement)| Self {
                        first,
                        placements: [placement].into(),
                        ..together.clone()
                    };
                    all.extend(placements.iter().enumerate().map(alone));
                } else {
                    all.push(together);
                }
            }
        }
        all
    }

    /// The place and the name of each instance that is shown, and which of its parts are.
    pub(crate) fn shown<'a: 'b, 'b>(
        &'a self,
        document: &'b Document,
    ) -> impl Iterator<Item = (&'a DAffine3, &'a str, impl Fn(&Labels) -> bool + 'b)> + 'b {
        let open = document.objects.get(self.id);
        let parts = self.cage().parts();
        let all = self.placements.iter().zip(&self.model.names[self.number][self.first..]);
        let all = all.map(move |(placement, name)| {
            (placement, &**name, move |labels: &Labels| open.is_none_or(|open| open.shows(name, labels)))
        });
        all.filter(move |(_, name, shows)| {
            open.is_none_or(|open| open.is_visible(None))
                && (name.is_empty() || parts.is_empty() || parts.iter().any(|part| shows(&part.labels)))
        })
    }

    /// The first instance as it stands in the common space, however the files are arranged.
    pub(crate) fn in_file(&self) -> DAffine3 {
        DAffine3::from_mat3(self.model.asset().space().to(self.space))
            * self.prototype().instances[self.first].to_world(self.cage())
    }

    /// If its model is posed: the same at rest, and the pose.
    pub(crate) fn at_rest(&self) -> Option<(Self, &planish::Pose)> {
        let (rest, pose) = self.model.posed_from.as_ref()?;
        Some((Self { model: rest.clone(), ..self.clone() }, pose))
    }

    /// Whether its cage may be in another shape at the next frame.
    pub(crate) fn is_bending(&self) -> bool {
        self.model.posed_from.is_some() && self.cage().can_bend()
    }

    /// The centre and the radius of a ball round the cage.
    pub(crate) fn ball(&self) -> Vec4 {
        let [low, high] = self.cage().bounds().unwrap_or_default().map(Vec3::from);
        low.midpoint(high).extend(low.distance(high) / 2.0)
    }

    pub(crate) fn prototype(&self) -> &Prototype {
        &self.model.asset().prototypes[self.number]
    }

    /// As the file has it.
    pub(crate) fn cage(&self) -> &Mesh {
        &self.prototype().mesh
    }

    pub(crate) fn treatment(&self, settings: &Settings) -> Treatment {
        settings.subdivision.rules.treatment(self.prototype())
    }

    /// The highest level that it is taken to.
    pub(crate) fn highest_level(&self, settings: &Settings) -> u32 {
        /// A finished model has no sketch. Once it may have so many corners, more would not show.
        const ENOUGH_CORNERS: u64 = 1 << 22;
        match self.treatment(settings) {
            Treatment::Leave => 0,
            Treatment::Unfacet if settings.detail == Detail::Auto => {
                (ENOUGH_CORNERS / self.all_corners.max(1)).max(4).ilog(4).min(5)
            }
            Treatment::Unfacet | Treatment::Subdivide => u32::MAX,
        }
    }

    /// The settings as they hold for it.
    pub(crate) fn settings(&self, all: &Settings) -> Settings {
        let mut settings = all.clone();
        settings.subdivision.level = all.subdivision.level.min(self.highest_level(all));
        if self.treatment(all) != Treatment::Subdivide {
            settings.subdivision.refining = planish::Refining::default();
        }
        if self.treatment(all) == Treatment::Unfacet {
            settings.subdivision.rules.treat_as = Some(TreatAs::Surface);
        }
        settings
    }
}
