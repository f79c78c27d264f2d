//! Writes one part's points, curves, sheets, and the topology that joins them.

use std::fmt::Display;
use std::io;

use glam::{DAffine3, DVec3};
use planish_surface::{Face, Knots, Sheet, Shell};
use rustc_hash::FxHashMap;

use crate::Part;
use crate::entities::{Entities, Id, Real, Text, entity, flag, list, triple};
use crate::solids::{Role, roles};

/// The items that a part has become.
#[derive(Default)]
pub(crate) struct Items {
    pub solids: Vec<Id>,
    pub open_shells: Vec<Id>,
    /// Solids, shells and faces, with their colours.
    pub colored: Vec<(Id, [f32; 3])>,
}

/// How often each knot counts, and the knots.
fn spelled(knots: &Knots) -> [impl Display; 2] {
    let runs = knots.values().chunk_by(|a, b| a == b);
    let counts: Vec<String> = runs.clone().map(|run| run.len().to_string()).collect();
    [list(counts), list(runs.map(|run| Real(run[0]).to_string()).collect())]
}

/// What a shell's coordinates are rounded to, as steps in a unit. Rounding must not tilt its shortest control edge.
fn steps_per_unit(shell: &Shell, matrix: DAffine3) -> f64 {
    /// In radians.
    const TILT: f64 = 2e-4;
    let mut reach = f64::MIN_POSITIVE;
    let mut shortest = f64::INFINITY;
    for sheet in shell.faces.iter().map(|face| &face.sheet) {
        let along_u = sheet.rows().flat_map(|row| row.iter().zip(&row[1..]));
        for (a, b) in along_u.chain(sheet.points.iter().zip(&sheet.points[sheet.knots[0].point_count()..])) {
            reach = reach.max(matrix.transform_point3(*a).abs().max_element());
            shortest = shortest.min(matrix.transform_vector3(b - a).length());
        }
    }
    10f64.powf((-(TILT * shortest).clamp(1e-13 * reach, 1e-7 * reach).log10()).round().min(300.0))
}

struct ShellWriter<'a, 'b> {
    entities: &'a mut Entities<'b>,
    matrix: DAffine3,
    steps_per_unit: f64,
    /// Those on the borders of faces, which faces and edges that meet have in common.
    points: FxHashMap<[i64; 3], Id>,
}

impl ShellWriter<'_, '_> {
    fn steps(&self, point: DVec3) -> DVec3 {
        (self.matrix.transform_point3(point) * self.steps_per_unit).round()
    }

    fn new_point(&mut self, point: DVec3) -> io::Result<Id> {
        let rounded = self.steps(point) / self.steps_per_unit;
        Ok(entity!(self.entities, "CARTESIAN_POINT('',{})", triple(rounded)))
    }

    /// One that may have been written before.
    fn point(&mut self, point: DVec3) -> io::Result<Id> {
        let key = self.steps(point).as_i64vec3().to_array();
        if let Some(&id) = self.points.get(&key) {
            return Ok(id);
        }
        let id = self.new_point(point)?;
        self.points.insert(key, id);
        Ok(id)
    }

    fn points_of_sheet(&mut self, sheet: &Sheet) -> io::Result<Vec<Id>> {
        let [width, height] = sheet.knots.each_ref().map(Knots::point_count);
        let mut ids = Vec::with_capacity(sheet.points.len());
        for (j, row) in sheet.rows().enumerate() {
            for (i, &point) in row.iter().enumerate() {
                let is_inside = (1..width - 1).contains(&i) && (1..height - 1).contains(&j);
                ids.push(if is_inside { self.new_point(point)? } else { self.point(point)? });
            }
        }
        Ok(ids)
    }

    fn points(&mut self, points: &[DVec3]) -> io::Result<Vec<Id>> {
        points.iter().map(|&point| self.point(point)).collect()
    }

    fn edges(&mut self, shell: &Shell) -> io::Result<Vec<Id>> {
        let mut vertices = Vec::new();
        for point in self.points(&shell.vertices)? {
            vertices.push(entity!(self.entities, "VERTEX_POINT('',{point})"));
        }
        let mut edges = Vec::new();
        for edge in &shell.edges {
            let points = list(self.points(&edge.curve.points)?);
            let [counts, knots] = spelled(&edge.curve.knots);
            let curve = entity!(
                self.entities,
                "B_SPLINE_CURVE_WITH_KNOTS('',3,{points},.UNSPECIFIED.,.F.,.F.,{counts},{knots},.UNSPECIFIED.)"
            );
            let [from, to] = edge.ends.map(|end| vertices[end]);
            edges.push(entity!(self.entities, "EDGE_CURVE('',{from},{to},{curve},.T.)"));
        }
        Ok(edges)
    }

    /// A face that `is_turned` gets its back for its front.
    fn face(&mut self, face: &Face, edges: &[Id], is_turned: bool) -> io::Result<Id> {
        let points = self.points_of_sheet(&face.sheet)?;
        let width = face.sheet.knots[0].point_count();
        // STEP lists a row for each `u`.
        let rows = list((0..width).map(|column| list(points[column..].iter().step_by(width))));
        let [[u_counts, u_knots], [v_counts, v_knots]] = face.sheet.knots.each_ref().map(spelled);
        let sheet = entity!(
            self.entities,
            "B_SPLINE_SURFACE_WITH_KNOTS('',3,3,{rows},.UNSPECIFIED.,.F.,.F.,.F.,{u_counts},{v_counts},{u_knots},{v_knots},.UNSPECIFIED.)"
        );
        let mut uses = Vec::new();
        for &(edge, is_forward) in &face.outline {
            uses.push(entity!(
                self.entities,
                "ORIENTED_EDGE('',*,*,{},{})",
                edges[edge],
                flag(is_forward != is_turned)
            ));
        }
        if is_turned {
            uses.reverse();
        }
        let outline = entity!(self.entities, "EDGE_LOOP('',{})", list(uses));
        let bound = entity!(self.entities, "FACE_OUTER_BOUND('',{outline},.T.)");
        Ok(entity!(self.entities, "ADVANCED_FACE('',({bound}),{sheet},{})", flag(!is_turned)))
    }
}

/// Writes a part's shape, with a matrix worked into its points.
pub(crate) fn write_shape(entities: &mut Entities, part: &Part, matrix: DAffine3) -> io::Result<Items> {
    let shells = &part.splines.shells;
    let roles = roles(shells);
    let color_of = |face: &Face| part.colors.get(face.cage_face).copied().flatten();
    let one_color = |shell: &Shell| {
        color_of(&shell.faces[0])
            .filter(|&color| shell.faces.iter().all(|face| color_of(face) == Some(color)))
    };
    let mut items = Items::default();
    let mut ids = Vec::new();
    let mut cavities = vec![Vec::new(); shells.len()];
    for (shell, &role) in shells.iter().zip(&roles) {
        // A cavity is written as a solid's shell would be, and then used backward.
        let is_inverted = matches!(role, Role::Solid { is_inverted: true } | Role::Cavity(_));
        let is_turned = is_inverted != (matrix.matrix3.determinant() < 0.0);
        let mut writer = ShellWriter {
            entities,
            matrix,
            steps_per_unit: steps_per_unit(shell, matrix),
            points: FxHashMap::default(),
        };
        let edges = writer.edges(shell)?;
        let faces = shell
            .faces
            .iter()
            .map(|face| writer.face(face, &edges, is_turned))
            .collect::<io::Result<Vec<Id>>>()?;
        if one_color(shell).is_none() || matches!(role, Role::Cavity(_)) {
            items
                .colored
                .extend(faces.iter().zip(&shell.faces).filter_map(|(&id, face)| Some((id, color_of(face)?))));
        }
        let id = entity!(
            entities,
            "{}_SHELL('',{})",
            if shell.is_closed { "CLOSED" } else { "OPEN" },
            list(&faces)
        );
        if let Role::Cavity(solid) = role {
            cavities[solid].push(entity!(entities, "ORIENTED_CLOSED_SHELL('',*,{id},.F.)"));
        }
        ids.push(id);
    }

    let name = Text(&part.name);
    for (number, id) in ids.into_iter().enumerate() {
        let item = match roles[number] {
            Role::Cavity(_) => continue,
            Role::Open => entity!(entities, "SHELL_BASED_SURFACE_MODEL({name},({id}))"),
            Role::Solid { .. } if cavities[number].is_empty() => {
                entity!(entities, "MANIFOLD_SOLID_BREP({name},{id})")
            }
            Role::Solid { .. } => {
                entity!(entities, "BREP_WITH_VOIDS({name},{id},{})", list(&cavities[number]))
            }
        };
        let kind = if shells[number].is_closed { &mut items.solids } else { &mut items.open_shells };
        kind.push(item);
        items.colored.extend(one_color(&shells[number]).map(|color| (item, color)));
    }
    Ok(items)
}
