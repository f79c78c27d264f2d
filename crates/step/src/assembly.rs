//! Writes the products that readers look for shapes under, with their units, places and colours.

use std::io::{self, Write};

use glam::{DAffine3, DMat3};
use rustc_hash::FxHashMap;

use crate::Part;
use crate::entities::{Entities, Id, Real, Text, entity, list, triple};
use crate::shape::write_shape;

/// How far from a pure turn a matrix may be, from having been stored in 32 bits.
const ROUNDING: f64 = 1e-6;

/// A product, and the shape that it has.
#[derive(Clone, Copy)]
struct Product {
    definition: Id,
    shape: Id,
}

struct Assembler<'a> {
    entities: Entities<'a>,
    product_context: Id,
    definition_context: Id,
    /// The units.
    space: Id,
    /// The place that moves nothing.
    origin: Id,
    styles: FxHashMap<[u32; 3], Id>,
    styled_items: Vec<Id>,
}

fn length_unit(entities: &mut Entities, meters: f64) -> io::Result<Id> {
    let is = |other: f64| (meters / other - 1.0).abs() < ROUNDING;
    let prefixes = [
        (1e-6, ".MICRO."),
        (1e-3, ".MILLI."),
        (1e-2, ".CENTI."),
        (0.1, ".DECI."),
        (1.0, "$"),
        (1e3, ".KILO."),
    ];
    if let Some((_, prefix)) = prefixes.into_iter().find(|&(size, _)| is(size)) {
        return Ok(entity!(entities, "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT({prefix},.METRE.))"));
    }
    let name = [(0.0254, "INCH"), (0.3048, "FOOT")]
        .into_iter()
        .find(|&(size, _)| is(size))
        .map_or("UNIT", |(_, name)| name);
    let millimetre = length_unit(entities, 1e-3)?;
    let measure =
        entity!(entities, "LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE({}),{millimetre})", Real(1e3 * meters));
    let dimensions = entity!(entities, "DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)");
    Ok(entity!(entities, "(CONVERSION_BASED_UNIT('{name}',{measure})LENGTH_UNIT()NAMED_UNIT({dimensions}))"))
}

fn placement(entities: &mut Entities, place: DAffine3) -> io::Result<Id> {
    let point = entity!(entities, "CARTESIAN_POINT('',{})", triple(place.translation));
    let z = entity!(entities, "DIRECTION('',{})", triple(place.matrix3.z_axis));
    let x = entity!(entities, "DIRECTION('',{})", triple(place.matrix3.x_axis));
    Ok(entity!(entities, "AXIS2_PLACEMENT_3D('',{point},{z},{x})"))
}

/// Parts a matrix into a turn, and what must be done before that: a scale, a shear or a mirroring.
fn turn_and_stretch(linear: DMat3) -> [DMat3; 2] {
    let x = linear.x_axis.normalize();
    let z = x.cross(linear.y_axis).normalize();
    let turn = DMat3::from_cols(x, z.cross(x), z);
    [turn, turn.transpose() * linear]
}

impl<'a> Assembler<'a> {
    fn new(mut entities: Entities<'a>, meters_per_unit: f64, uncertainty: f64) -> io::Result<Self> {
        let application =
            entity!(entities, "APPLICATION_CONTEXT('core data for automotive mechanical design processes')");
        entity!(
            entities,
            "APPLICATION_PROTOCOL_DEFINITION('international standard','automotive_design',2000,{application})"
        );
        let product_context = entity!(entities, "PRODUCT_CONTEXT('',{application},'mechanical')");
        let definition_context =
            entity!(entities, "PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')");
        let length = length_unit(&mut entities, meters_per_unit)?;
        let angle = entity!(entities, "(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))");
        let solid_angle = entity!(entities, "(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT())");
        let slack = entity!(
            entities,
            "UNCERTAINTY_MEASURE_WITH_UNIT(LENGTH_MEASURE({}),{length},'distance_accuracy_value','')",
            Real(uncertainty)
        );
        let space = entity!(
            entities,
            "(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT(({slack}))\
             GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle},{solid_angle}))REPRESENTATION_CONTEXT('',''))"
        );
        let origin = placement(&mut entities, DAffine3::IDENTITY)?;
        Ok(Self {
            entities,
            product_context,
            definition_context,
            space,
            origin,
            styles: FxHashMap::default(),
            styled_items: Vec::new(),
        })
    }

    fn representation(&mut self, kind: &str, items: &[Id]) -> io::Result<Id> {
        let items = list([&self.origin].into_iter().chain(items));
        Ok(entity!(self.entities, "{kind}SHAPE_REPRESENTATION('',{items},{})", self.space))
    }

    fn product(&mut self, name: &str, shape: Id) -> io::Result<Product> {
        let name = Text(name);
        let product = entity!(self.entities, "PRODUCT({name},{name},'',({}))", self.product_context);
        entity!(self.entities, "PRODUCT_RELATED_PRODUCT_CATEGORY('part',$,({product}))");
        let formation = entity!(self.entities, "PRODUCT_DEFINITION_FORMATION('','',{product})");
        let definition =
            entity!(self.entities, "PRODUCT_DEFINITION('design','',{formation},{})", self.definition_context);
        let property = entity!(self.entities, "PRODUCT_DEFINITION_SHAPE('','',{definition})");
        entity!(self.entities, "SHAPE_DEFINITION_REPRESENTATION({property},{shape})");
        Ok(Product { definition, shape })
    }

    fn style(&mut self, color: [f32; 3]) -> io::Result<Id> {
        if let Some(&style) = self.styles.get(&color.map(f32::to_bits)) {
            return Ok(style);
        }
        let [red, green, blue] =
            color.map(|share| Real((f64::from(share.clamp(0.0, 1.0)) * 1e6).round() / 1e6));
        let rgb = entity!(self.entities, "COLOUR_RGB('',{red},{green},{blue})");
        let fill_color = entity!(self.entities, "FILL_AREA_STYLE_COLOUR('',{rgb})");
        let fill = entity!(self.entities, "FILL_AREA_STYLE('',({fill_color}))");
        let area = entity!(self.entities, "SURFACE_STYLE_FILL_AREA({fill})");
        let side = entity!(self.entities, "SURFACE_SIDE_STYLE('',({area}))");
        let usage = entity!(self.entities, "SURFACE_STYLE_USAGE(.BOTH.,{side})");
        let style = entity!(self.entities, "PRESENTATION_STYLE_ASSIGNMENT(({usage}))");
        self.styles.insert(color.map(f32::to_bits), style);
        Ok(style)
    }

    /// A product that is a part with a matrix worked into it.
    fn part(&mut self, part: &Part, matrix: DAffine3) -> io::Result<Product> {
        let items = write_shape(&mut self.entities, part, matrix)?;
        for (item, color) in items.colored {
            let style = self.style(color)?;
            self.styled_items.push(entity!(self.entities, "STYLED_ITEM('color',({style}),{item})"));
        }
        let mut shapes = Vec::new();
        for (kind, items) in [("ADVANCED_BREP_", items.solids), ("MANIFOLD_SURFACE_", items.open_shells)] {
            if !items.is_empty() {
                shapes.push(self.representation(kind, &items)?);
            }
        }
        if let [only] = shapes[..] {
            return self.product(&part.name, only);
        }
        let both = self.representation("", &[])?;
        for shape in shapes {
            entity!(self.entities, "SHAPE_REPRESENTATION_RELATIONSHIP('','',{both},{shape})");
        }
        self.product(&part.name, both)
    }

    /// A product that has each part in each of its places.
    fn assembly(&mut self, parts: &[Part]) -> io::Result<()> {
        let mut uses = Vec::new();
        for part in parts {
            let mut copies = FxHashMap::default();
            for (name, place) in &part.places {
                let [turn, stretch] = turn_and_stretch(place.matrix3);
                let size = stretch.x_axis.x.log2().round();
                let key = (
                    size as i32,
                    stretch.to_cols_array().map(|x| (x / size.exp2() / (10.0 * ROUNDING)).round() as i64),
                );
                let product = match copies.get(&key) {
                    Some(&product) => product,
                    None => self.part(part, DAffine3::from_mat3(stretch))?,
                };
                copies.insert(key, product);
                uses.push((
                    name,
                    product,
                    placement(&mut self.entities, DAffine3::from_mat3_translation(turn, place.translation))?,
                ));
            }
        }
        let shape = self.representation("", &Vec::from_iter(uses.iter().map(|&(_, _, place)| place)))?;
        let root = self.product("assembly", shape)?.definition;
        for (number, (name, product, place)) in uses.into_iter().enumerate() {
            let usage = entity!(
                self.entities,
                "NEXT_ASSEMBLY_USAGE_OCCURRENCE('{}',{},'',{root},{},$)",
                number + 1,
                Text(name),
                product.definition
            );
            let property = entity!(self.entities, "PRODUCT_DEFINITION_SHAPE('','',{usage})");
            let moving = entity!(self.entities, "ITEM_DEFINED_TRANSFORMATION('','',{},{place})", self.origin);
            let relation = entity!(
                self.entities,
                "(REPRESENTATION_RELATIONSHIP('','',{},{shape})\
                 REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({moving})SHAPE_REPRESENTATION_RELATIONSHIP())",
                product.shape
            );
            entity!(self.entities, "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{property})");
        }
        Ok(())
    }
}

/// About how large the largest of some parts is, in its first place.
fn size(parts: &[Part]) -> f64 {
    let of_part = |part: &Part| {
        let vertices = part
            .splines
            .shells
            .iter()
            .flat_map(|shell| shell.vertices.iter().map(|vertex| vertex - shell.vertices[0]));
        let place = part.places.first().map_or(DAffine3::IDENTITY, |&(_, place)| place);
        vertices.map(|offset| place.transform_vector3(offset).length()).fold(0.0, f64::max)
    };
    parts.iter().map(of_part).fold(f64::MIN_POSITIVE, f64::max)
}

/// Writes some parts, in a unit of so many metres. One part in one place is written alone, and any more as an assembly.
///
/// Each place must have a finite matrix that flattens nothing.
pub fn write(parts: &[Part], meters_per_unit: f64, mut out: impl Write) -> io::Result<()> {
    let is_sound = |(_, place): &(String, DAffine3)| place.is_finite() && place.matrix3.determinant() != 0.0;
    if !parts.iter().flat_map(|part| &part.places).all(is_sound) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "a part's matrix flattens it, or is not finite",
        ));
    }
    let entities = Entities::start(&mut out, parts.first().map_or("", |part| &part.name))?;
    let mut assembler =
        Assembler::new(entities, meters_per_unit, 10f64.powi(size(parts).log10().round() as i32 - 7))?;
    match parts {
        [part] if part.places.len() == 1 => {
            assembler.part(part, part.places[0].1)?;
        }
        _ => assembler.assembly(parts)?,
    }
    let Assembler { mut entities, styled_items, space, .. } = assembler;
    if !styled_items.is_empty() {
        entity!(
            entities,
            "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',{},{space})",
            list(&styled_items)
        );
    }
    entities.finish()
}
