//! One XML file of a 3MF package: its objects, and the items that are built.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DVec3};
use planish_mesh::{Mesh, NO_INDEX, Problem};

use super::paints::{Choice, Images, Paints};
use super::xml::{Element, each_element};
use crate::context::{Context, malformed};
use crate::polygons::{Indexed, Polygons, with_material};

const UNITS: [(&str, f64); 6] = [
    ("micron", 1e-6),
    ("millimeter", 1e-3),
    ("centimeter", 1e-2),
    ("inch", 0.0254),
    ("foot", 0.3048),
    ("meter", 1.0),
];

/// A use of an object, in the build or in another object.
#[derive(Clone)]
pub(super) struct Item {
    pub object: u32,
    /// The file that it is in, if that is another.
    pub path: Option<String>,
    pub transform: Option<DAffine3>,
}

pub(super) struct Object {
    pub name: String,
    pub mesh: Option<Mesh>,
    pub components: Vec<Item>,
}

pub(super) struct Part {
    pub meters_per_unit: f64,
    pub objects: HashMap<u32, Rc<Object>>,
    pub items: Vec<Item>,
}

/// An object that is being read.
#[derive(Default)]
struct Draft {
    id: u32,
    name: String,
    /// The group and the paint of the triangles that name none.
    usual: Option<Choice>,
    points: Vec<DVec3>,
    polygons: Polygons,
    /// Of its materials, by their groups and places there.
    numbers: HashMap<Choice, u32>,
    components: Vec<Item>,
}

/// Gives a corner a value. Those before it that have none get no index.
fn add_value<const N: usize>(indexed: &mut Option<Indexed<N>>, corner: usize, value: Option<[f32; N]>) {
    let Some(value) = value else { return };
    let (values, indices) = indexed.get_or_insert_default();
    indices.resize(corner, NO_INDEX);
    indices.push(values.len() as u32);
    values.push(value);
}

impl Draft {
    fn add_triangle(&mut self, element: &Element, paints: &Paints) -> Result<(), Problem> {
        let polygons = &mut self.polygons;
        let first_corner = polygons.indices.len();
        for name in ["v1", "v2", "v3"] {
            polygons.indices.push(element.required(name)?);
        }
        polygons.sizes.push(3);
        let group = element.number("pid")?.or(self.usual.map(|(group, _)| group));
        let Some((group, first)) = group.zip(element.number("p1")?).or(self.usual) else { return Ok(()) };
        if let Some((choice, material)) = paints.at((group, first)).material {
            let number = *self.numbers.entry(choice).or_insert_with(|| {
                polygons.labels.push(with_material(Some(polygons.materials.len() as u32)));
                polygons.materials.push(material.clone());
                polygons.labels.len() as u32 - 1
            });
            polygons.face_labels.resize(polygons.sizes.len() - 1, NO_INDEX);
            polygons.face_labels.push(number);
        }
        for (corner, place) in
            (first_corner..).zip([Some(first), element.number("p2")?, element.number("p3")?])
        {
            let paint = paints.at((group, place.unwrap_or(first)));
            add_value(&mut polygons.colors, corner, paint.color);
            add_value(&mut polygons.uvs, corner, paint.uv);
        }
        Ok(())
    }

    fn finish(mut self, context: &mut Context) -> Result<(u32, Rc<Object>), Problem> {
        let mut mesh = None;
        if !self.points.is_empty() || !self.polygons.sizes.is_empty() {
            self.polygons.set_positions(self.points.iter().copied());
            let corners = self.polygons.indices.len();
            for indices in self.polygons.arrays_by_corner() {
                indices.resize(corners, NO_INDEX);
            }
            mesh = Some(self.polygons.finish(&format!("object {}", self.id), context)?);
        }
        Ok((self.id, Rc::new(Object { name: self.name, mesh, components: self.components })))
    }
}

fn item(element: &Element) -> Result<Item, Problem> {
    Ok(Item {
        object: element.required("objectid")?,
        path: element.text("path")?,
        transform: element.transform()?,
    })
}

fn meters_per_unit(element: &Element) -> Result<f64, Problem> {
    let name = element.text("unit")?.unwrap_or("millimeter".to_owned());
    let unit = UNITS.iter().find(|(known, _)| name.trim().eq_ignore_ascii_case(known));
    unit.map(|&(_, meters)| meters).ok_or_else(|| malformed(format!("{name:?} is no unit of 3MF")))
}

impl Part {
    pub(super) fn parse(text: &str, images: Images, context: &mut Context) -> Result<Self, Problem> {
        /// What an object takes, however short its text is.
        const PER_OBJECT: u64 = 2000;
        let mut part = Self { meters_per_unit: 1e-3, objects: HashMap::new(), items: Vec::new() };
        let mut paints = Paints::default();
        let mut drafts: Vec<Draft> = Vec::new();
        each_element(text, |element| {
            match (element.name(), drafts.last_mut()) {
                (b"vertex", Some(draft)) => draft.points.push(DVec3::new(
                    element.required("x")?,
                    element.required("y")?,
                    element.required("z")?,
                )),
                (b"triangle", Some(draft)) => draft.add_triangle(element, &paints)?,
                (b"component", Some(draft)) => draft.components.push(item(element)?),
                (b"item", _) => part.items.push(item(element)?),
                (b"model", _) => part.meters_per_unit = meters_per_unit(element)?,
                (b"object", _) => {
                    context.spend(PER_OBJECT)?;
                    let usual = element.number("pid")?.zip(Some(element.number("pindex")?.unwrap_or(0)));
                    let name = element.text("name")?.unwrap_or_default();
                    drafts.push(Draft { id: element.required("id")?, name, usual, ..Draft::default() });
                }
                (b"beamlattice", _) => context.skip("lattices of beams", 1),
                _ => paints.read(element, images, context)?,
            }
            Ok(())
        })?;
        part.objects = drafts.into_iter().map(|draft| draft.finish(context)).collect::<Result<_, _>>()?;
        Ok(part)
    }
}
