//! A mesh's further attributes as properties of PLY's vertices and faces, one for each of their numbers.

use std::collections::HashSet;
use std::fmt::{self, Display};

use planish_mesh::{Blend, Kind, Mesh, Role, Seams, Topology, Values};

use crate::Loss;

/// Readers give these names a meaning of their own.
const RESERVED: &str = "x y z nx ny nz normal_x normal_y normal_z s t u v texture_u texture_v texture_s texture_t r g b \
    red green blue diffuse_red diffuse_green diffuse_blue alpha vertex_indices vertex_index texcoord texnumber";

/// A share from 0 to 1.
pub(super) fn byte(share: f32) -> u8 {
    (share * 255.0).round() as u8
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Float,
    Whole,
    Byte,
}

pub(super) struct Property<'a> {
    name: String,
    number: Number,
    pub values: &'a Values,
    /// Which of each value's numbers it is.
    lane: usize,
    /// For a corner that has no value.
    neutral: f32,
}

impl Property<'_> {
    pub(super) fn push(&self, index: u32, bytes: &mut Vec<u8>) {
        let number = self.values.get(index).map_or(self.neutral, |value| value[self.lane]);
        match self.number {
            Number::Float => bytes.extend(number.to_le_bytes()),
            Number::Whole => bytes.extend((number as i32).to_le_bytes()),
            Number::Byte => bytes.push(byte(number)),
        }
    }
}

/// Its line of the header.
impl Display for Property<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = match self.number {
            Number::Float => "float",
            Number::Whole => "int",
            Number::Byte => "uchar",
        };
        writeln!(f, "property {number} {}", self.name)
    }
}

#[derive(Default)]
pub(super) struct Properties<'a> {
    pub of_vertices: Vec<Property<'a>>,
    pub of_faces: Vec<Property<'a>>,
}

/// Whether each corner has the same value as some other.
fn is_as_at(values: &Values, topology: &Topology, other: impl Fn(usize) -> usize) -> bool {
    let indices = values.indices(topology);
    (0..indices.len()).all(|corner| values.get(indices[corner]) == values.get(indices[other(corner)]))
}

impl<'a> Properties<'a> {
    /// An attribute that has one value neither at each vertex nor in each face is lost.
    pub(super) fn new(mesh: &'a Mesh, seams: Option<&Seams>, losses: &mut Vec<Loss>) -> Self {
        let topology = mesh.topology();
        let layout = topology.layout();
        let mut all = Self::default();
        let mut taken = HashSet::from_iter(RESERVED.split_whitespace().map(str::to_owned));
        for (kind, values) in mesh.attributes().iter().filter(|(kind, _)| kind.is_further()) {
            let fits = |seams: &Seams| {
                is_as_at(values, topology, |corner| seams.corners[seams.indices[corner] as usize] as usize)
            };
            if values.is_per_vertex() || seams.is_some_and(fits) {
                let is_alpha = kind.role == Role::Opacity && kind.name.is_empty() && !all.has_alpha();
                all.of_vertices.extend(properties(kind, values, is_alpha, &mut taken));
            } else if is_as_at(values, topology, |corner| layout.start(layout.face_of(corner))) {
                all.of_faces.extend(properties(kind, values, false, &mut taken));
            } else if !losses.contains(&Loss::Attributes) {
                losses.push(Loss::Attributes);
            }
        }
        all
    }

    pub(super) fn has_alpha(&self) -> bool {
        self.of_vertices.iter().any(|property| property.number == Number::Byte)
    }
}

/// Each gets a name that is one word, and is not `taken` in any letter case.
fn properties<'a>(
    kind: &Kind,
    values: &'a Values,
    is_alpha: bool,
    taken: &mut HashSet<String>,
) -> Vec<Property<'a>> {
    let neutral = kind.role.neutral();
    if is_alpha {
        return vec![Property { name: "alpha".to_owned(), number: Number::Byte, values, lane: 0, neutral }];
    }
    let is_id = kind.blend == Blend::Inherited && values.numbers().iter().all(|&x| x as i32 as f32 == x);
    let number = if is_id { Number::Whole } else { Number::Float };
    let stem = kind.label().replace(|c: char| !c.is_ascii_graphic(), "_");
    let property = |lane: usize| {
        let mut name = if values.width() == 1 { stem.clone() } else { format!("{stem}_{lane}") };
        while !taken.insert(name.to_ascii_lowercase()) {
            name.push('_');
        }
        Property { name, number, values, lane, neutral }
    };
    (0..values.width()).map(property).collect()
}
