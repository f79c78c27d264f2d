//! Draws only as much of a level as the picture can show.

use glam::{Affine3A, DAffine3, Vec2};
use planish::{Budget, Journal, Stage, Subdivision};
use planish_gpu::{Edges, Gpu, GpuMesh, SpacedEdge, refined_spacing};
use planish_mesh::stretch;
use planish_mesh::{Code, Problem};
use planish_normals::{Shading, Source};
use planish_render::{Display, Lighting, Mode, Segments, Style};
use planish_subdiv::Size;
use planish_surface::{
    CLOSEST_LINES, Course, Finish, Level, LimitSurface, Needs, Scope, Sight, Sketch, sketch,
};

use crate::view::contour::Contours;
use crate::view::drawable::Drawable;
use crate::view::overlay;
use crate::view::viewpoint::Viewpoint;
use crate::view::wanted::Wanted;
use crate::{Detail, Settings};

/// Up to this many faces, or up to this level, a sketch would save little.
const MOST_DRAWN_WHOLE: u64 = 1 << 16;
const HIGHEST_DRAWN_WHOLE: u32 = 2;
/// Of a cage that bends, all of a level is drawn up to this many faces.
const MOST_REFINED_AT_EACH_FRAME: u64 = 1 << 19;
/// With more corners than this, a file's cages alone may be finer than its picture.
const DENSE_CORNERS: u64 = 1 << 18;
/// A sketch has the surface's normals. Up to this level a mirror would show that they are not the faces' own,
/// so there it takes this many faces to be worth it.
const IN_A_MIRROR: (u32, u64) = (4, 1 << 20);

/// What a drawable has if it is only a sketch of its level.
#[derive(Debug)]
pub(crate) struct Sketched {
    pub scope: Scope,
    pub features: Segments,
    pub contours: Option<Contours>,
}

impl Wanted {
    pub(crate) fn size(&self, subdivision: &Subdivision, level: u32) -> Option<Size> {
        let cage = self.cage();
        Size::of(&cage.clone().with_rules(subdivision.rules.over(cage.rules())), level).ok()
    }

    /// About how many faces the whole model has, if this cage has so many.
    fn in_all(&self, faces: u64) -> u64 {
        (faces as f64 * (self.all_corners as f64 / self.cage().topology().indices().len().max(1) as f64))
            as u64
    }

    fn finish(&self, display: &Display) -> Option<Finish> {
        let finish = if matches!(display.style, Style::Zebra | Style::Matcap) {
            Finish::Mirror
        } else {
            Finish::Matte
        };
        (display.mode == Mode::Solid && self.normals.source != Source::None).then_some(finish)
    }

    /// Whether less than the whole level may be drawn. Not so with whatever depends on its own faces, as flat shading does.
    fn may_spare(&self, settings @ Settings { subdivision, display, detail, .. }: &Settings) -> bool {
        let normals = &self.normals;
        let is_smooth = normals.source == Source::None
            || normals.source == Source::Auto
                && normals.shading == Shading::Smooth
                && !normals.splits()
                && normals.weight.is_none();
        let is_lit_by_vertex = display.lighting == Lighting::Vertex && display.mode == Mode::Solid;
        // A plan refines a cage that moves sooner than a sketch is made of it.
        let is_quick_to_refine = self.is_bending() && !self.has_over(MOST_REFINED_AT_EACH_FRAME, subdivision);
        *detail == Detail::Auto
            && !is_quick_to_refine
            && self.treatment(settings) == planish::Treatment::Subdivide
            && !subdivision.is_on_gpu()
            && is_smooth
            && !is_lit_by_vertex
            && settings.quantity().is_none()
    }

    fn has_over(&self, faces: u64, subdivision: &Subdivision) -> bool {
        self.size(subdivision, subdivision.level).is_some_and(|size| self.in_all(size.faces) > faces)
    }

    pub(crate) fn is_sketched(&self, settings @ Settings { subdivision, display, .. }: &Settings) -> bool {
        let shows_faces = self.finish(display) == Some(Finish::Mirror)
            && !subdivision.refining.limit
            && subdivision.level <= IN_A_MIRROR.0;
        let most = if shows_faces { IN_A_MIRROR.1 } else { MOST_DRAWN_WHOLE };
        self.may_spare(settings)
            && subdivision.level > HIGHEST_DRAWN_WHOLE
            && self.has_over(most, subdivision)
    }

    /// Whether it is worth asking if a lower level would look the same.
    pub(crate) fn may_be_coarse(&self, settings @ Settings { subdivision, display, .. }: &Settings) -> bool {
        let is_plain = self.finish(display) == Some(Finish::Matte)
            && !display.shows_edges()
            && !settings.shows_silhouettes();
        self.may_spare(settings) && is_plain && subdivision.level > 0 && self.all_corners > DENSE_CORNERS
    }

    /// The highest level that would be drawn whole, for the overlays that need every face of one.
    pub(crate) fn stand_in(&self, subdivision: &Subdivision) -> Subdivision {
        let is_small = |&level: &u32| {
            self.size(subdivision, level).is_some_and(|size| self.in_all(size.faces) <= MOST_DRAWN_WHOLE)
        };
        let mut lower = *subdivision;
        lower.level = (1..subdivision.level).rev().find(is_small).unwrap_or(1);
        lower
    }
}

impl Viewpoint {
    /// As the instance of a cage that shows largest sees it. No other then needs more than its `coarsest`.
    pub(crate) fn sight(
        &self,
        wanted: &Wanted,
        settings @ Settings { display, .. }: &Settings,
        is_textured: bool,
    ) -> Sight {
        let (spread, near) = self.camera.lens();
        let [width, height] = self.size.map(|side| side.max(1) as f32);
        let is_solid = display.mode == Mode::Solid;
        let is_painted =
            display.style == Style::Material && (is_textured || wanted.cage().colors().is_some());
        let sight = |placement: &DAffine3| Sight {
            view: Affine3A::from_mat4((self.camera.view() * *placement).as_mat4()),
            coarsest: f32::MAX,
            spread: Vec2::new(width / height, 1.0) * spread,
            height,
            near,
            needs: Needs {
                // Silhouettes follow the normals as shading does.
                finish: wanted.finish(display).or(settings.shows_silhouettes().then_some(Finish::Matte)),
                uvs: is_solid && (is_painted || display.style == Style::UvChecker),
                edges: display.shows_edges() && !display.isolines,
            },
        };
        if let Some(depth) = self.least_depth {
            let stretch = wanted.placements.iter().map(stretch).fold(0.0, f64::max);
            return Sight {
                coarsest: 2.0 * spread * depth * (self.camera.distance / stretch) as f32 / height,
                ..sight(&wanted.placements[0])
            };
        } else if let [only] = &wanted.placements[..] {
            return sight(only);
        }
        let ball = wanted.ball();
        let mut sights =
            Vec::from_iter(wanted.placements.iter().map(sight).map(|sight| (sight.pixel(ball).0, sight)));
        sights.select_nth_unstable_by(1, |a, b| a.0.total_cmp(&b.0));
        Sight { coarsest: sights[1].0.max(ball.w / height), ..sights[0].1 }
    }
}

pub(crate) fn level(subdivision: &Subdivision) -> Level {
    Level { number: subdivision.level, is_limit: subdivision.refining.limit }
}

pub(crate) fn sketch_of(
    surface: &LimitSurface,
    Settings { subdivision, .. }: &Settings,
    sight: &Sight,
    budget: Budget,
    journal: &mut Journal,
) -> Result<Sketch, Problem> {
    // Half is for the mesh, and half for its lines and its copy on the device.
    let memory = budget.bytes / 2;
    let sketch = journal.time(Stage::Subdivide, || sketch(surface, level(subdivision), sight, memory)).map_err(|error| {
            if matches!(error, planish_surface::Error::TooManyTriangles { .. }) { Problem::new(Code::TooLarge, "what the picture shows of this level does not fit in memory; allow more, or lower the level or the resolution") } else { Problem::from(error) }
        })?;
    log::debug!(
        "sketched {} triangles and {} lines",
        sketch.mesh.topology().face_count(),
        sketch.lines.len()
    );
    Ok(sketch)
}

impl Drawable {
    pub(crate) fn sketched(
        gpu: &Gpu,
        wanted: &Wanted,
        sketch: Sketch,
        settings @ Settings { subdivision, .. }: &Settings,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let contours = settings.shows_silhouettes().then(|| Contours::new(&sketch.mesh, true)).transpose()?;
        let is_lit = wanted.normals.source != Source::None;
        let mesh = if is_lit { sketch.mesh } else { sketch.mesh.with_normals(None)? };
        let on_gpu = journal.time(Stage::Upload, || {
            let mut on_gpu = GpuMesh::upload(gpu.device(), &mesh, Edges::Without)?;
            on_gpu.add_edges(gpu.device(), &sketch.parts, |number| {
                let line = sketch.lines[number];
                let spacing = if let Course::Inside(spacing) = line.course { Some(spacing) } else { None };
                SpacedEdge { ends: line.ends, normals: line.normals, spacing }
            })?;
            // The cage's edges never give way, and fade together as on any other mesh.
            on_gpu.spacing = [refined_spacing(wanted.cage(), 1)[1]; 2];
            on_gpu.closest_edges = Some(CLOSEST_LINES);
            Ok::<_, Problem>(on_gpu)
        })?;
        let features = overlay::upload(gpu, &overlay::sketched_features(&sketch.lines))?.0;
        Ok(Self {
            mesh: on_gpu,
            labels: mesh.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: wanted.size(subdivision, subdivision.level).map_or(0, |size| size.vertices),
            faces: sketch.faces,
            is_from_gpu: false,
            sketched: Some(Sketched { scope: sketch.scope, features, contours }),
            thinned: None,
        })
    }
}
