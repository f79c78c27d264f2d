//! One XML file of a 3MF package: its colours, its objects, and the items that are built.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DVec3};
use planish_mesh::{Alpha, Material, Mesh, NO_INDEX, Problem, linear_color};

use super::xml::{Element, each_element};
use crate::context::{Context, malformed};
use crate::polygons::{Polygons, with_material};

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

/// What a triangle can be painted with.
enum Paint {
    Material(Box<Material>),
    Color([f32; 3]),
}

/// An object that is being read.
#[derive(Default)]
struct Draft {
    id: u32,
    name: String,
    /// The group and the paint of the triangles that name none.
    usual: Option<(u32, u32)>,
    points: Vec<DVec3>,
    polygons: Polygons,
    /// Of its materials, by their groups and places there.
    numbers: HashMap<(u32, u32), u32>,
    components: Vec<Item>,
}

impl Draft {
    fn add_triangle(&mut self, element: &Element, groups: &HashMap<u32, Vec<Paint>>) -> Result<(), Problem> {
        let polygons = &mut self.polygons;
        let first_corner = polygons.indices.len();
        for name in ["v1", "v2", "v3"] {
            polygons.indices.push(element.required(name)?);
        }
        polygons.sizes.push(3);
        let group = element.number("pid")?.or(self.usual.map(|(group, _)| group));
        let Some((group, first)) = group.zip(element.number("p1")?).or(self.usual) else { return Ok(()) };
        let paint = |place: u32| groups.get(&group)?.get(place as usize);
        if let Some(Paint::Material(material)) = paint(first) {
            let number = *self.numbers.entry((group, first)).or_insert_with(|| {
                polygons.labels.push(with_material(Some(polygons.materials.len() as u32)));
                polygons.materials.push(Material::clone(material));
                polygons.labels.len() as u32 - 1
            });
            polygons.face_labels.resize(polygons.sizes.len() - 1, NO_INDEX);
            polygons.face_labels.push(number);
        }
        for (corner, place) in
            (first_corner..).zip([Some(first), element.number("p2")?, element.number("p3")?])
        {
            if let Some(&Paint::Color(color)) = paint(place.unwrap_or(first)) {
                let (colors, indices) = polygons.colors.get_or_insert_default();
                indices.resize(corner, NO_INDEX);
                indices.push(colors.len() as u32);
                colors.push(color);
            }
        }
        Ok(())
    }

    fn finish(mut self, context: &mut Context) -> Result<(u32, Rc<Object>), Problem> {
        let mut mesh = None;
        if !self.points.is_empty() || !self.polygons.sizes.is_empty() {
            self.polygons.set_positions(self.points.iter().copied());
            if let Some((_, indices)) = &mut self.polygons.colors {
                indices.resize(self.polygons.indices.len(), NO_INDEX);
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

fn material(element: &Element) -> Result<Material, Problem> {
    let [red, green, blue, opacity] = element.color("displaycolor")?;
    let mut material = Material::new(element.text("name")?.unwrap_or_default());
    material.diffuse = Some(linear_color([red, green, blue]));
    if opacity < 1.0 {
        material.opacity = Some(opacity);
        material.alpha = Some(Alpha::Blend);
    }
    Ok(material)
}

fn meters_per_unit(element: &Element) -> Result<f64, Problem> {
    let name = element.text("unit")?.unwrap_or("millimeter".to_owned());
    let unit = UNITS.iter().find(|(known, _)| name.trim().eq_ignore_ascii_case(known));
    unit.map(|&(_, meters)| meters).ok_or_else(|| malformed(format!("{name:?} is no unit of 3MF")))
}

impl Part {
    pub(super) fn parse(text: &str, context: &mut Context) -> Result<Self, Problem> {
        /// What a material or an object takes, however short its text is.
        const PER_RESOURCE: u64 = 2000;
        let mut part = Self { meters_per_unit: 1e-3, objects: HashMap::new(), items: Vec::new() };
        let mut groups: HashMap<u32, Vec<Paint>> = HashMap::new();
        let mut group = 0;
        let mut drafts: Vec<Draft> = Vec::new();
        each_element(text, |element| {
            match (element.name(), drafts.last_mut()) {
                (b"vertex", Some(draft)) => draft.points.push(DVec3::new(
                    element.required("x")?,
                    element.required("y")?,
                    element.required("z")?,
                )),
                (b"triangle", Some(draft)) => draft.add_triangle(element, &groups)?,
                (b"component", Some(draft)) => draft.components.push(item(element)?),
                (b"item", _) => part.items.push(item(element)?),
                (b"model", _) => part.meters_per_unit = meters_per_unit(element)?,
                (b"basematerials" | b"colorgroup", _) => group = element.required("id")?,
                (b"color", _) => {
                    let [red, green, blue, _] = element.color("color")?;
                    groups.entry(group).or_default().push(Paint::Color([red, green, blue]));
                }
                (b"base", _) => {
                    context.spend(PER_RESOURCE)?;
                    groups.entry(group).or_default().push(Paint::Material(material(element)?.into()));
                }
                (b"object", _) => {
                    context.spend(PER_RESOURCE)?;
                    let usual = element.number("pid")?.zip(Some(element.number("pindex")?.unwrap_or(0)));
                    let name = element.text("name")?.unwrap_or_default();
                    drafts.push(Draft { id: element.required("id")?, name, usual, ..Draft::default() });
                }
                (b"texture2dgroup", _) => context.skip("textures", 1),
                (b"multiproperties" | b"compositematerials", _) => context.skip("mixed materials", 1),
                (b"beamlattice", _) => context.skip("lattices of beams", 1),
                _ => {}
            }
            Ok(())
        })?;
        part.objects = drafts.into_iter().map(|draft| draft.finish(context)).collect::<Result<_, _>>()?;
        Ok(part)
    }
}
