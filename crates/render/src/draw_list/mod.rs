//! Turns a frame into draws, in the order that they must run. It calls nothing on the device.

pub(crate) mod sky;

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DAffine3, DMat3, DMat4, DVec3};
use planish_gpu::{Chunk, PartRanges};
use planish_mesh::stretch;

use crate::pipeline::{Kind, Layer, Variant};
use crate::uniforms::{BLENDS, ENCODE_SRGB, MIRRORED, ONE_COLOR, TWO_SIDED_LINES, UNLIT, Uniforms};
use crate::{Display, Frame, Hidden, Lighting, Look, Mode, Object, Overlay, Segment, Style};

/// Edges that are all closer together than this many pixels are drawn as hairlines.
const HAIRLINE_SPACING: f32 = 2.5;
/// The opacity of an overlay's lines where they have sunk under a surface.
const SUNKEN: f32 = 0.55;

#[derive(Clone, Copy)]
pub(crate) enum Primitives<'a> {
    Triangles(&'a Chunk, Look<'a>),
    Edges(&'a Chunk, &'a wgpu::Buffer),
    Segments(&'a wgpu::Buffer),
    /// The whole screen, from one of the renderer's attachments.
    Screen,
}

#[derive(Clone)]
pub(crate) struct Draw<'a> {
    pub kind: Kind,
    /// An index into the list's uniforms.
    pub uniforms: usize,
    pub geometry: Primitives<'a>,
    /// Of triangles, edges or segments.
    pub range: Range<u32>,
}

pub(crate) struct DrawList<'a> {
    pub frame: &'a Frame<'a>,
    pub base: Uniforms,
    pub uniforms: Vec<Uniforms>,
    pub draws: Vec<Draw<'a>>,
    /// The solids, if they need a pass of their own. The first of `draws` then antialiases them, or covers them with
    /// what is see-through.
    pub solid_draws: Vec<Draw<'a>>,
    /// What is see-through.
    pub clear_draws: Vec<Draw<'a>>,

    /// The solids as the sky sees them, and then their shadow.
    pub sky_draws: Vec<Draw<'a>>,
    /// What goes over the finished picture, with a depth of its own.
    pub top_draws: Vec<Draw<'a>>,
}

impl<'a> DrawList<'a> {
    pub(crate) fn empty(frame: &'a Frame<'a>, viewport: [f32; 2], is_srgb: bool) -> Self {
        let display = &frame.display;
        let base = Uniforms {
            model_clip: frame.matrices.map_or_else(
                || frame.camera.projection(viewport[0] / viewport[1], reach(frame)),
                |matrices| matrices.reversed(),
            ),
            viewport,
            line_width: display.line_width,
            flags: u32::from(!is_srgb) * ENCODE_SRGB
                + u32::from(display.mode == Mode::Wire) * TWO_SIDED_LINES,
            ..Zeroable::zeroed()
        };
        Self {
            frame,
            base,
            uniforms: Vec::new(),
            draws: Vec::new(),
            solid_draws: Vec::new(),
            clear_draws: Vec::new(),

            sky_draws: Vec::new(),
            top_draws: Vec::new(),
        }
    }

    /// `legend` is the size of the legend's image, if there is one.
    pub(crate) fn new(
        frame: &'a Frame<'a>,
        viewport: [f32; 2],
        is_srgb: bool,
        is_software: bool,
        legend: Option<[f32; 2]>,
    ) -> Self {
        let mut list = Self::empty(frame, viewport, is_srgb);
        let display = &frame.display;
        let surfaces = Vec::from_iter(frame.objects.iter().flat_map(|object| list.surfaces(object)));
        let base = list.base;

        match display.mode {
            Mode::Solid => list.add_solids(&surfaces),
            Mode::Line | Mode::Outline | Mode::Wire if display.hides() => list.draws = list.depths(),
            Mode::Line | Mode::Outline | Mode::Wire => {}
        }
        list.add_sky();
        let triangles: usize = surfaces.iter().map(|draw| draw.range.len()).sum();
        let is_rough = display.mode == Mode::Solid && is_software && triangles > frame.most_multisampled;
        if is_rough || !list.clear_draws.is_empty() {
            let kind = if list.clear_draws.is_empty() { Kind::Smooth } else { Kind::Cover };
            let screen =
                Draw { kind, uniforms: list.number(base), geometry: Primitives::Screen, range: 0..1 };
            list.solid_draws = std::mem::replace(&mut list.draws, vec![screen]);
        }
        let is_crowded = is_software
            && triangles > frame.most_with_ribbons
            && display.line_width <= Display::default().line_width;
        for object in frame.objects.iter().filter(|_| display.shows_edges()) {
            list.add_edges(object, is_crowded);
        }
        frame.overlays.iter().for_each(|overlay| list.add_overlay(overlay));
        // All the bodies' depth comes before any of their lines.
        list.top_draws.sort_by_key(|draw| draw.kind != Kind::Depth);
        if let Some([width, height]) = legend {
            let corner =
                [viewport[0] - width - viewport[1] / 60.0, (viewport[1] - height) / 2.0].map(f32::round);
            let uniforms = list.number(Uniforms { corner, ..base });
            list.top_draws.push(Draw {
                kind: Kind::Legend,
                uniforms,
                geometry: Primitives::Screen,
                range: 0..1,
            });
        }
        list
    }

    /// The depth of every object.
    pub(crate) fn depths(&mut self) -> Vec<Draw<'a>> {
        self.frame.objects.iter().flat_map(|object| self.depth_of(object)).collect()
    }

    fn depth_of(&mut self, object: &Object<'a>) -> Vec<Draw<'a>> {
        self.surfaces(object).into_iter().map(|draw| Draw { kind: Kind::Depth, ..draw }).collect()
    }

    pub(crate) fn number(&mut self, uniforms: Uniforms) -> usize {
        if self.uniforms.last() != Some(&uniforms) {
            self.uniforms.push(uniforms);
        }
        self.uniforms.len() - 1
    }

    pub(crate) fn placed(&self, placement: &DAffine3) -> Uniforms {
        self.placed_in(self.frame.view(), placement)
    }

    pub(crate) fn placed_in(&self, view: DMat4, placement: &DAffine3) -> Uniforms {
        let model_view = view * *placement;
        let linear = DMat3::from_mat4(model_view);
        let size = stretch(placement) * view.x_axis.length();
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear * size.recip();
        let is_mirrored = x.cross(y).dot(z) < 0.0;
        // The cofactors turn normals under any stretch, and even where that flattens the mesh.
        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let length = cofactors.map(DVec3::length).into_iter().fold(f64::MIN_POSITIVE, f64::max)
            * if is_mirrored { -1.0 } else { 1.0 };
        Uniforms {
            model_clip: (self.base.model_clip.as_dmat4() * model_view).as_mat4(),
            model_view: model_view.as_mat4(),
            normal_view: cofactors.map(|column| (column / length).as_vec3().extend(0.0).into()),
            flags: self.base.flags + u32::from(is_mirrored) * MIRRORED,
            ..self.base
        }
    }

    fn of_object(&self, object: &Object) -> Uniforms {
        let placed = self.placed(&object.placement);
        Uniforms { flags: placed.flags + u32::from(!object.lit) * UNLIT, ..placed }
    }

    pub(crate) fn surfaces(&mut self, object: &Object<'a>) -> Vec<Draw<'a>> {
        let display = self.frame.display;
        let placed = self.of_object(object);
        let is_material = display.style == Style::Material;
        let (sin, cos) = display.stripe_angle.to_radians().sin_cos();
        let stripes = [-sin, cos].map(|part| part * display.stripes.max(0.1) / std::f32::consts::PI);
        let draws =
            spans(object, |ranges| ranges.triangles.clone()).into_iter().map(|(chunk, look, range)| {
                let look = if is_material { look } else { Look::default() };
                let maps = look.maps().map(|map| map.filter(|_| chunk.uvs.is_some()));
                let is_lit = is_material || display.style.is_measure() || display.style == Style::UvChecker;
                let back = if placed.flags & MIRRORED == 0 { wgpu::Face::Back } else { wgpu::Face::Front };
                let surface = Variant {
                    style: if display.style.is_measure() { Style::Curvature } else { display.style },
                    lit_per_vertex: display.lighting == Lighting::Vertex && is_lit && !object.mesh.is_faceted,
                    faceted: object.mesh.is_faceted,
                    has_uvs: maps.iter().any(Option::is_some)
                        || chunk.uvs.is_some() && display.style == Style::UvChecker,
                    has_colors: chunk.colors.is_some() && (is_material || display.style.is_measure()),
                    maps: maps.map(|map| map.is_some()),
                    has_holes: maps[0].is_some_and(|map| map.texture.has_holes),
                    culled: look.one_sided.then_some(back),
                };
                let [red, green, blue] = look.color;
                let Look { emissive, roughness, metallic, .. } = look;
                let color = [red, green, blue, look.opacity];
                let maps = maps.map(|map| map.map(|map| map.packed()).unwrap_or_default());
                let flags =
                    placed.flags | (u32::from(look.blends) * BLENDS) | (u32::from(look.is_unlit) * UNLIT);
                let uniforms = self.number(Uniforms {
                    color,
                    emissive,
                    roughness,
                    metallic,
                    maps,
                    flags,
                    stripes,
                    ..placed
                });
                Draw {
                    kind: Kind::Opaque(surface),
                    uniforms,
                    geometry: Primitives::Triangles(chunk, look),
                    range,
                }
            });
        draws.collect()
    }

    /// A surface with holes is drawn in both ways: where it is solid, and where it is not.
    fn add_solids(&mut self, surfaces: &[Draw<'a>]) {
        for draw in surfaces {
            let (Kind::Opaque(surface), is_solid) = (draw.kind, self.uniforms[draw.uniforms].color[3] >= 1.0)
            else {
                continue;
            };
            self.draws.extend(is_solid.then(|| draw.clone()));
            self.clear_draws.extend(
                (!is_solid || surface.has_holes)
                    .then(|| Draw { kind: Kind::Clear(surface, Layer::Found), ..draw.clone() }),
            );
        }
    }

    fn add_edges(&mut self, object: &'a Object<'a>, is_crowded: bool) {
        let display = self.frame.display;
        let view = self.frame.view();
        let placed = self.of_object(object);
        let pixels_per_unit = (stretch(&object.placement) * view.x_axis.length()) as f32
            * self.base.model_clip.y_axis.y
            * placed.viewport[1]
            / 2.0;
        let spacing = object.mesh.spacing[usize::from(display.isolines)] * pixels_per_unit;
        let depths =
            corners(object.mesh.bounds, &object.placement).map(|corner| -view.transform_point3(corner).z);
        let nearest =
            if self.base.model_clip.z_axis.w == 0.0 { 1.0 } else { depths.fold(f64::MAX, f64::min) as f32 };
        // Isolines are as short as edges, and a hairline shorter than a pixel may vanish.
        let kind = if (is_crowded || spacing < HAIRLINE_SPACING * nearest)
            && !display.isolines
            && object.mesh.closest_edges.is_none()
        {
            Kind::Hairlines
        } else {
            Kind::Ribbons
        };
        let range_of = |ranges: &PartRanges| {
            if display.isolines { ranges.isolines.clone() } else { ranges.edges.clone() }
        };
        for (chunk, look, range) in spans(object, range_of) {
            let LinePaint { color, line_tone } = LinePaint::on(look.color, &display);
            let of_lines = Uniforms {
                color,
                line_tone,
                spacing,
                spacing_scale: object.mesh.closest_edges.map_or(0.0, |closest| pixels_per_unit / closest),
                roughness: 1.0,
                ..placed
            };
            let geometry =
                Primitives::Edges(chunk, if display.isolines { &chunk.isolines } else { &chunk.edges });
            if display.hidden == Hidden::Dashed {
                let uniforms = self.number(thinner(of_lines));
                self.draws.push(Draw { kind: Kind::DashedRibbons, uniforms, geometry, range: range.clone() });
            }
            let uniforms = self.number(of_lines);
            self.draws.push(Draw { kind, uniforms, geometry, range });
        }
    }

    fn add_overlay(&mut self, overlay: &'a Overlay<'a>) {
        let display = self.frame.display;
        let placed = self.placed(&overlay.placement);
        let color = display.line_color.filter(|_| !overlay.keeps_color).map(opaque);
        let mut of_overlay = Uniforms {
            color: color.unwrap_or([1.0; 4]),
            flags: placed.flags + u32::from(color.is_some()) * ONE_COLOR,
            ..placed
        };
        let draws = |kind, uniforms| {
            overlay.segments.buffers.iter().map(move |buffer| {
                let range = 0..(buffer.size() / size_of::<Segment>() as u64) as u32;
                Draw { kind, uniforms, geometry: Primitives::Segments(buffer), range }
            })
        };
        if overlay.can_be_dashed && display.hidden == Hidden::Dashed {
            let uniforms = self.number(thinner(of_overlay));
            self.draws.extend(draws(Kind::DashedSegments, uniforms));
        }
        let uniforms = self.number(of_overlay);
        self.draws.extend(draws(Kind::Segments, uniforms));
        if let Some(body) = overlay.body.filter(|_| display.hides()) {
            of_overlay.color[3] = SUNKEN;
            let depths = self.depth_of(&Object { placement: overlay.placement, ..Object::new(body) });
            let uniforms = self.number(of_overlay);
            self.top_draws.extend(depths.into_iter().chain(draws(Kind::Segments, uniforms)));
        }
    }
}

fn thinner(uniforms: Uniforms) -> Uniforms {
    Uniforms { line_width: Display::DASH_WIDTH * uniforms.line_width, ..uniforms }
}

/// From sRGB.
fn opaque(color: [f32; 3]) -> [f32; 4] {
    glam::Vec3::from(planish_mesh::linear_color(color)).extend(1.0).into()
}

/// The visible ranges of an object. Neighbours that look alike are joined into one draw.
fn spans<'a>(
    object: &Object<'a>,
    range_of: impl Fn(&PartRanges) -> Range<u32>,
) -> Vec<(&'a Chunk, Look<'a>, Range<u32>)> {
    let mut spans: Vec<(&Chunk, Look, Range<u32>)> = Vec::new();
    for (chunk, ranges) in
        object.mesh.chunks.iter().flat_map(|chunk| chunk.parts.iter().map(move |ranges| (chunk, ranges)))
    {
        let range = range_of(ranges);
        let look = object.looks.get(ranges.part).copied().unwrap_or(Some(Look::default()));
        let Some(look) = look.filter(|_| !range.is_empty()) else { continue };
        match spans.last_mut() {
            Some(last) if std::ptr::eq(last.0, chunk) && last.1 == look && last.2.end == range.start => {
                last.2.end = range.end
            }
            _ => spans.push((chunk, look, range)),
        }
    }
    spans
}

pub(crate) fn corners(bounds: [[f32; 3]; 2], placement: &DAffine3) -> impl Iterator<Item = DVec3> {
    (0..8).map(move |corner| {
        placement.transform_point3([0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis].into()).into())
    })
}

/// How far the frame's contents reach from the camera's target, in view space, with room for a pose to move.
fn reach(frame: &Frame) -> f32 {
    let objects = frame.objects.iter().flat_map(|object| corners(object.mesh.bounds, &object.placement));
    let overlays =
        frame.overlays.iter().flat_map(|overlay| corners(overlay.segments.bounds, &overlay.placement));
    let farthest =
        objects.chain(overlays).map(|corner| corner.distance(frame.camera.target.into())).fold(0.0, f64::max);
    (2.0 * farthest / frame.camera.distance).max(1.0) as f32
}

/// How the edges of a surface are drawn.
struct LinePaint {
    color: [f32; 4],
    /// The share of that colour which a line has in the dark, and what full light adds.
    line_tone: [f32; 2],
}

impl LinePaint {
    fn on(surface: [f32; 3], display: &Display) -> Self {
        const FLAT: [f32; 2] = [1.0, 0.0];
        const NEARLY_BLACK: [f32; 2] = [0.005, 0.02];
        const DARK: [f32; 2] = [0.005, 0.07];
        const GREY: [f32; 2] = [0.25, 0.3];
        const BRIGHT: [f32; 2] = [0.22, 0.8];
        if let Some(color) = display.line_color {
            return Self { color: opaque(color), line_tone: FLAT };
        }
        // Lines keep the surface's hue but not its darkness, which would lose them.
        let brightest = surface.into_iter().fold(0.0, f32::max);
        let [red, green, blue] = surface.map(|channel| 0.15 + 0.85 * (channel + 0.01) / (brightest + 0.01));
        if display.mode != Mode::Solid {
            return Self {
                color: [red, green, blue, 1.0],
                line_tone: if display.is_light() { DARK } else { BRIGHT },
            };
        }
        let is_on_black = brightest < 0.05 && display.style == Style::Material;
        Self { color: [red, green, blue, 0.8], line_tone: if is_on_black { GREY } else { NEARLY_BLACK } }
    }
}
