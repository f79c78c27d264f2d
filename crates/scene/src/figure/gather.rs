//! Puts the lines of a scene, and the triangles that may hide them, where they are in the picture.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DVec2, DVec3, Vec3};
use planish::{Budget, Journal, Load, Stage, check_level, on_cpu, site};
use planish_gpu::refined_spacing;
use planish_mesh::stretch;
use planish_mesh::{Labels, Mesh, Problem, linear_color};
use planish_render::Mode;
use planish_surface::{CLOSEST_LINES, Course, LimitSurface, likely_kept_bytes, surface_bytes};

use crate::Settings;
use crate::document::Document;
use crate::view::contour::Contours;
use crate::view::detail::{level, sketch_of};
use crate::view::layout::Layout;
use crate::view::overlay::{self, Kind, Stroke};
use crate::view::room::dots;
use crate::view::viewpoint::Viewpoint;
use crate::view::wanted::Wanted;

/// About what a triangle and its share of the lines take, on their way to a file.
const BYTES_PER_TRIANGLE: u64 = 850;

/// What an object takes in a figure, if it is drawn as so many triangles.
fn figure_bytes(wanted: &Wanted, triangles: u64) -> u64 {
    let cage = wanted.cage();
    let others =
        60 * cage.positions().len() as u64 + 350 * dots(cage) + 300 * (1 + cage.parts().len() as u64);
    triangles
        .saturating_mul(BYTES_PER_TRIANGLE)
        .saturating_add(others)
        .saturating_mul(wanted.placements.len() as u64)
}

/// How a line is drawn. Only lines with the same are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pen {
    pub kind: Kind,
    /// An index into the names.
    pub object: u32,
    /// In sRGB.
    pub color: [u8; 3],
    /// In eighths.
    pub opacity: u8,
    /// In tenths of the display's line width.
    pub width: u8,
}

/// A straight line on screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub pen: Pen,
    pub ends: [DVec2; 2],
    /// Where it is taken to be when asking what hides it, with depths.
    pub probes: [DVec3; 2],
}

pub(super) struct Gathered<'a> {
    pub lines: Vec<Line>,
    pub triangles: Vec<[DVec3; 3]>,
    pub names: Vec<String>,
    settings: &'a Settings,
    viewpoint: Viewpoint,
}

/// An edge or a mark, and the distances to the next edges by which it fades, as the renderer's do.
type Spaced = (Stroke, [Option<f32>; 2]);

/// What is drawn of one cage, in its own space.
struct Drawn {
    mesh: Mesh,
    /// Each with the part that it belongs to, if it does to one.
    strokes: Vec<(Spaced, Option<usize>)>,
    contours: Option<Contours>,
}

impl Drawn {
    fn new(
        wanted: &Wanted,
        cage: &Mesh,
        settings: &Settings,
        viewpoint: &Viewpoint,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let Settings { subdivision, display, overlays, .. } = settings;
        let is_sketched = wanted.is_sketched(settings);
        let plain = |ends| Stroke { ends, color: overlay::ink(display), width: 1.0, kind: Kind::Edge };
        let styled = |stroke: Stroke| {
            if settings.shows_features() {
                stroke
            } else {
                Stroke { kind: stroke.kind, ..plain(stroke.ends) }
            }
        };
        let budget = wanted.model.budget();
        let refined = |subdivision: &planish::Subdivision| {
            let load =
                Load { cage, normals: wanted.normals, keeps_normals: false, copies: 0, highest: u32::MAX };
            check_level(&budget, &[load], subdivision, &planish_gpu::GpuMesh::peak_bytes)?;
            if subdivision.level == 0 { Ok(cage.clone()) } else { on_cpu(cage, subdivision) }
        };
        let mut strokes = Vec::new();
        let mut marks = Vec::new();
        let mesh = if is_sketched {
            let mut sight = viewpoint.sight(wanted, settings, false);
            // Where no edge comes and goes with the size, curves are made fit to be enlarged.
            (sight.height, sight.coarsest) = if sight.needs.edges {
                (sight.height, sight.coarsest)
            } else {
                (2.0 * sight.height, sight.coarsest / 2.0)
            };
            let surface = LimitSurface::new(&level(subdivision).cage(cage)?)
                .map_err(Problem::from)?
                .keeping_patches(likely_kept_bytes(cage));
            let sketch = sketch_of(&surface, settings, &sight, budget, journal)?;
            let spacing = Some(refined_spacing(cage, 1)[1]);
            for (part, line) in
                sketch.parts.iter().enumerate().flat_map(|(part, range)| {
                    sketch.lines[range.clone()].iter().map(move |line| (part, line))
                })
            {
                let feature = overlay::sketched_feature(line);
                let inner_spacing = if let Course::Inside(inner) = line.course { Some(inner) } else { None };
                let is_marked = feature.is_some() && settings.shows_features();
                if is_marked || display.shows_edges() && (inner_spacing.is_none() || !display.isolines) {
                    strokes.push((
                        (
                            feature.map_or(plain(line.ends), styled),
                            [spacing.filter(|_| !is_marked), inner_spacing],
                        ),
                        Some(part),
                    ));
                }
            }
            sketch.mesh
        } else {
            let mesh = journal.time(Stage::Subdivide, || refined(subdivision))?;
            let topology = mesh.topology();
            let point = |vertex: u32| mesh.positions()[vertex as usize];
            let creases = HashMap::<_, _>::from_iter(
                topology.creases().iter().map(|crease| (site(0, crease.vertices), crease.sharpness)),
            );
            let spacing = refined_spacing(cage, subdivision.level)[usize::from(display.isolines)];
            for edge in topology.edges() {
                let ends = edge.vertices.map(point);
                let sharpness = creases.get(&site(0, edge.vertices)).copied().filter(|&tagged| tagged > 0.0);
                let feature = (edge.boundary || sharpness.is_some())
                    .then(|| Stroke::feature(ends, sharpness.filter(|_| !edge.boundary)));
                let is_marked = feature.is_some() && settings.shows_features();
                if is_marked || display.shows_edges() && (edge.on_cage || !display.isolines) {
                    strokes.push((
                        (feature.map_or(plain(ends), styled), [Some(spacing).filter(|_| !is_marked), None]),
                        None,
                    ));
                }
            }
            mesh
        };
        let contours = settings.shows_silhouettes().then(|| Contours::new(&mesh, is_sketched)).transpose()?;
        if let Some(contours) =
            contours.as_ref().filter(|_| display.mode == Mode::Outline && subdivision.level == 0)
        {
            marks.extend(overlay::hard_edges(contours, display));
        }
        if overlays.normals || cage.is_cloud() || !cage.elements().is_empty() {
            let all_faces = if is_sketched { refined(&wanted.stand_in(subdivision))? } else { mesh.clone() };
            marks.extend(overlay::elements(&all_faces));
            marks.extend(
                overlays.normals.then(|| wanted.normal_lines(&all_faces)).transpose()?.into_iter().flatten(),
            );
        }
        marks.extend(overlays.cage.then(|| overlay::cage(cage)).transpose()?.into_iter().flatten());
        strokes.extend(marks.into_iter().map(|stroke| ((stroke, [None; 2]), None)));
        Ok(Self { mesh, strokes, contours })
    }
}

impl<'a> Gathered<'a> {
    pub(super) fn new(
        document: &'a Document,
        layout: &Layout,
        viewpoint: Viewpoint,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let settings = &document.settings;
        let mut all =
            Self { lines: Vec::new(), triangles: Vec::new(), names: Vec::new(), settings, viewpoint };
        let mut bytes = 0u64;
        let budget = Budget::new(settings.reading.max_memory)
            .beside(document.models().map(|model| model.bytes()).sum());
        if settings.overlays.grid {
            let (strokes, placement) = layout.grid(viewpoint.camera.up);
            all.names.push("grid".to_owned());
            strokes.into_iter().for_each(|stroke| all.add_line(&placement, (stroke, [None; 2]), stroke.ends));
        }
        let objects = Wanted::all(document, layout);
        // A sketch has at least the triangles of its cage, and how many more is known only when it is made.
        let least = |wanted: &Wanted| {
            let is_refined =
                !wanted.is_sketched(settings) && wanted.treatment(settings) == planish::Treatment::Subdivide;
            let size = planish_subdiv::Size::at_most(
                wanted.cage(),
                if is_refined { settings.subdivision.level } else { 0 },
            );
            let surface = if wanted.is_sketched(settings) {
                surface_bytes(wanted.cage()) + likely_kept_bytes(wanted.cage())
            } else {
                0
            };
            size.map_or(0, |size| {
                figure_bytes(wanted, size.triangles()).saturating_add(size.corners.saturating_mul(40))
            })
            .saturating_add(surface)
        };
        budget
            .check("a figure with so many faces", objects.iter().map(least).fold(0, u64::saturating_add))?;
        for cages in objects.chunk_by(|a, b| a.id == b.id) {
            let model = &cages[0].model;
            let in_file = |problem: Problem| problem.in_file(cages[0].model.path());
            let mut prepared =
                planish::prepare(model, &settings.subdivision.rules, journal).map_err(in_file)?;
            if settings.subdivision.level > 0 {
                planish::hold_borders(&mut prepared, &model.budget()).map_err(in_file)?;
                planish::advise(model, &prepared, &settings.subdivision.rules, journal);
            }
            for wanted in cages {
                let cage = &prepared.prototypes[wanted.number];
                let cage = &if cage.is_polygonal { cage.mesh.without_holes()? } else { cage.mesh.clone() };
                let drawn = Drawn::new(wanted, cage, &wanted.settings(settings), &viewpoint, journal)
                    .map_err(in_file)?;
                bytes += figure_bytes(wanted, drawn.mesh.topology().triangle_count() as u64);
                budget.check("a figure with so many faces", bytes).map_err(in_file)?;
                for (placement, name, shows) in wanted.shown(document) {
                    all.names.push(if name.is_empty() { model.name() } else { name.to_owned() });
                    all.add_instance(&drawn, placement, shows);
                }
            }
        }
        Ok(all)
    }

    fn add_instance(
        &mut self,
        Drawn { mesh, strokes, contours }: &Drawn,
        placement: &DAffine3,
        shows: impl Fn(&Labels) -> bool,
    ) {
        let view = self.viewpoint.camera.view() * *placement;
        let topology = mesh.topology();
        let shown = Vec::from_iter(mesh.parts().iter().map(|part| shows(&part.labels)));
        let mut triangulator = planish_mesh::Triangulator::default();
        let parts = mesh.parts().iter().zip(&shown).filter(|part| *part.1 && self.settings.display.hides());
        for face in parts.flat_map(|part| part.0.faces.clone()) {
            triangulator.split(topology, mesh.positions(), face, |corners| {
                let points =
                    corners.map(|corner| seen(&view, mesh.positions()[topology.indices()[corner] as usize]));
                self.triangles.extend(self.viewpoint.triangles_on_screen(points));
            });
        }
        for (spaced, _) in strokes.iter().filter(|stroked| stroked.1.is_none_or(|part| shown[part])) {
            self.add_line(placement, *spaced, spaced.0.ends);
        }
        let (color, width) = overlay::silhouette_pen(self.settings);
        let Viewpoint { camera, size, .. } = self.viewpoint;
        for piece in contours.iter().flat_map(|traced| traced.seen(&camera, size[1], placement, &shows)) {
            let stroke = Stroke { ends: piece.ends.map(Into::into), color, width, kind: Kind::Outline };
            self.add_line(placement, (stroke, [None; 2]), piece.probes.map(Into::into));
        }
    }

    fn add_line(&mut self, placement: &DAffine3, (stroke, [shared, inner]): Spaced, probes: [[f32; 3]; 2]) {
        let Viewpoint { camera, size, .. } = self.viewpoint;
        let display = &self.settings.display;
        let view = camera.view() * *placement;
        let [ends, probes] = [stroke.ends, probes].map(|points| points.map(|point| seen(&view, point)));
        let Some(shares) =
            self.viewpoint.in_front(ends).filter(|_| self.viewpoint.in_front(probes).is_some())
        else {
            return;
        };
        let [on_screen, probes] = [ends, probes].map(|[a, b]| {
            shares
                .map(|share| a.lerp(b, share))
                .map(|point| self.viewpoint.on_screen(point.with_z(point.z.min(self.viewpoint.nearest()))))
        });

        let depth = if camera.orthographic { 1.0 } else { -ends[0].midpoint(ends[1]).z.min(-1e-6) };
        let pixels = (stretch(placement) * f64::from(size[1]) / (2.0 * camera.distance * depth)) as f32
            / camera.lens().0;
        let crowding =
            shared.map_or(1.0, |spacing| (spacing * pixels / (4.0 * display.line_width)).clamp(0.1, 1.0));
        let fade =
            inner.map_or(1.0, |spacing| (2.0 * (spacing * pixels / CLOSEST_LINES - 1.0)).clamp(0.0, 1.0));
        let [red, green, blue, alpha] = stroke.color;
        let color = planish_mesh::srgb_color(display.line_color.map_or([red, green, blue], linear_color));
        let pen = Pen {
            kind: stroke.kind,
            object: self.names.len() as u32 - 1,
            color: color.map(|channel| (255.0 * channel).round() as u8),
            // Few steps, since each change of opacity ends a path.
            opacity: ((8.0 * alpha * crowding).round() * (2.0 * fade).round() / 2.0).ceil() as u8,
            width: (10.0 * stroke.width).round() as u8,
        };
        self.lines.extend((pen.opacity > 0).then_some(Line {
            pen,
            ends: on_screen.map(DVec3::truncate),
            probes,
        }));
    }
}

fn seen(view: &DMat4, point: [f32; 3]) -> DVec3 {
    view.transform_point3(Vec3::from(point).as_dvec3())
}
