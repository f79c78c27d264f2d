//! Joins parsed pieces, in order, into a mesh.

use std::collections::HashMap;

use planish_mesh::{Attribute, Code, Element, Labels, Material, Mesh, NO_INDEX, Part, Problem, Topology};

use crate::piece::{Event, Piece, WHITE, missing_attribute};
use crate::problem::Warnings;
use crate::tag::{self, Tag};

#[derive(Debug, Default)]
pub(crate) struct Gathered {
    pub positions: Vec<[f32; 3]>,
    pub exact_positions: Vec<[f64; 3]>,
    colors: Vec<[f32; 3]>,
    painted: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    indices: [Vec<u32>; 3],
    highest: [i64; 3],
    face_sizes: Vec<u32>,
    lines: usize,
    labels: Labels,
    parts: Vec<Part>,
    elements: Vec<Element>,
    tags: Vec<(Tag, usize)>,
    material_numbers: HashMap<String, u32>,
    /// Each material that is used, with the line of its first use.
    pub material_names: Vec<(String, usize)>,
    /// The text and the line of each `mtllib`.
    pub libraries: Vec<(String, usize)>,
    pub warnings: Warnings,
    /// About what all this takes.
    pub bytes: u64,
}

/// Appends `new` at `start`, after padding, unless it is empty.
fn append<T: Copy>(all: &mut Vec<T>, start: usize, padding: T, new: &[T]) -> Result<(), Problem> {
    if !new.is_empty() {
        let out_of_memory = |_| Problem::new(Code::TooLarge, "there is not enough memory to read this file");
        all.try_reserve(start + new.len() - all.len()).map_err(out_of_memory)?;
        all.resize(start, padding);
        all.extend_from_slice(new);
    }
    Ok(())
}

impl Gathered {
    /// How many positions, UVs and normals there are so far.
    pub(crate) fn totals(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    pub(crate) fn has_index_past_end(&self) -> bool {
        self.highest.iter().zip(self.totals()).any(|(&highest, total)| highest > total as i64)
    }

    pub(crate) fn add(&mut self, piece: &mut Piece) -> Result<(), Problem> {
        let totals = self.totals();
        let first_line = self.lines;
        let first_face = self.face_sizes.len();
        let in_file = |mut problem: Problem| {
            problem.line = problem.line.map(|line| first_line + line);
            problem
        };
        let before_first = |line: usize| {
            Problem::new(Code::BadIndex, "a negative index counts back past the first vertex")
                .at_line(first_line + line)
        };
        for relative in &piece.relatives {
            let index = u32::try_from(totals[relative.field] as i64 + relative.offset);
            if index.is_err() && relative.field == 0 {
                return Err(before_first(relative.line));
            } else if index.is_err() {
                piece.warnings.add(Code::MissingAttribute, relative.line, missing_attribute(relative.field));
            }
            piece.indices[relative.field][relative.corner] = index.unwrap_or(NO_INDEX);
        }
        for (event, line, faces) in piece.events.drain(..) {
            self.end_part(first_face + faces);
            let named = |name: String| (!name.is_empty()).then(|| name.into());
            match event {
                Event::Object(name) => self.labels.object = named(name),
                Event::Group(name) => self.labels.group = named(name),
                Event::SmoothingGroup(group) => self.labels.smoothing_group = group,
                Event::Material(name) => self.labels.material = self.material(name, first_line + line),
                Event::Libraries(text) => self.libraries.push((text, first_line + line)),
                Event::Tag(tag) => self.tags.push((tag, first_line + line)),
                Event::Element(_, indices, _) if indices.is_empty() => {}
                Event::Element(kind, indices, count) => {
                    let end = (totals[0] + count) as i64;
                    let vertex = |&index: &i64| {
                        if index > 0 { Ok((index - 1) as u32) } else { u32::try_from(end + index) }
                    };
                    let vertices = indices
                        .iter()
                        .map(vertex)
                        .collect::<Result<_, _>>()
                        .map_err(|_| before_first(line))?;
                    self.elements.push(Element::new(kind, vertices, self.labels.clone()));
                }
            }
        }
        piece.error.take().map(in_file).map_or(Ok(()), Err)?;
        self.warnings.take_from_piece(&mut piece.warnings, first_line);

        let first_corner = self.indices[0].len();
        for field in 0..3 {
            append(&mut self.indices[field], first_corner, NO_INDEX, &piece.indices[field])?;
            self.highest[field] = self.highest[field].max(piece.highest[field]);
        }
        append(&mut self.positions, totals[0], [0.0; 3], &piece.positions)?;
        append(&mut self.exact_positions, totals[0], [0.0; 3], &piece.exact_positions)?;
        append(&mut self.colors, totals[0], WHITE, &piece.colors)?;
        append(&mut self.uvs, totals[1], [0.0; 2], &piece.uvs)?;
        append(&mut self.normals, totals[2], [0.0; 3], &piece.normals)?;
        append(&mut self.face_sizes, first_face, 0, &piece.face_sizes)?;
        self.painted.extend_from_slice(&piece.painted);
        self.lines += piece.lines;
        Ok(())
    }

    fn material(&mut self, name: String, line: usize) -> Option<u32> {
        (!name.is_empty()).then(|| {
            *self.material_numbers.entry(name).or_insert_with_key(|name| {
                self.material_names.push((name.clone(), line));
                self.material_names.len() as u32 - 1
            })
        })
    }

    /// Gives the current labels to the faces before `end` that have none.
    fn end_part(&mut self, end: usize) {
        let start = self.parts.last().map_or(0, |part| part.faces.end);
        match self.parts.last_mut() {
            _ if start == end => {}
            Some(last) if last.labels == self.labels => last.faces.end = end,
            _ => self.parts.push(Part::new(start..end, self.labels.clone())),
        }
    }

    pub(crate) fn has_tags(&self) -> bool {
        !self.tags.is_empty()
    }

    /// `materials` starts with one for each of `material_names`.
    pub(crate) fn finish(
        mut self,
        materials: Vec<Material>,
    ) -> Result<(Mesh, Warnings), planish_mesh::Error> {
        self.end_part(self.face_sizes.len());
        let [indices, uv_indices, normal_indices] = self.indices;
        let vertex_count = self.positions.len();
        let corner_count = indices.len();
        let topology = Topology::new(vertex_count, indices, &self.face_sizes)?;
        let (topology, rules) = tag::apply(self.tags, topology, &mut self.warnings)?;

        // Some scanners write colours from 0 to 255.
        if self.colors.as_flattened().iter().any(|&c| c > 2.0)
            && self.colors.as_flattened().iter().all(|c| c.fract() == 0.0)
        {
            self.colors.as_flattened_mut().iter_mut().for_each(|channel| *channel /= 255.0);
        }
        let mut colors = [self.colors, self.painted].into_iter().find(|colors| !colors.is_empty());
        colors.iter_mut().for_each(|colors| colors.resize(vertex_count, WHITE));
        let mesh = Mesh::new(self.positions, topology)?
            .with_rules(rules)
            .with_uvs(attribute(self.uvs, uv_indices, corner_count)?)?
            .with_normals(attribute(self.normals, normal_indices, corner_count)?)?
            .with_colors(colors)?
            .with_materials(materials)?
            .with_parts(self.parts)?
            .with_elements(self.elements)?;
        Ok((mesh, self.warnings))
    }
}

fn attribute<const N: usize>(
    values: Vec<[f32; N]>,
    mut indices: Vec<u32>,
    corner_count: usize,
) -> Result<Option<Attribute<N>>, planish_mesh::Error> {
    if indices.iter().all(|&index| index == NO_INDEX) {
        return Ok(None);
    }
    indices.resize(corner_count, NO_INDEX);
    Attribute::indexed(values, indices).map(Some)
}
