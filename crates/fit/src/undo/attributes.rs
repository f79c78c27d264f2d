//! Gives a cage the labels, UVs, colours and other values that subdivide to those of its mesh.
//!
//! Values are solved for by least squares on a low level, whose matrix is small. The true level then says what is still wrong, and
//! that is solved for in turn.

use glam::Vec3A;
use planish_mesh::{Blend, Kind, Mesh, NO_INDEX, Part, UvLinear, Values};
use planish_subdiv::Plan;
use rustc_hash::FxHashMap;

use super::level::Level;
use super::piece::refined;
use super::rows::Rows;
use super::split::same_corners;
use crate::{Error, Found};

/// Values are given back if they are within this share of their range. Files keep UVs to 12 bits, and colours to 8.
const EXACT_UVS: f32 = 4e-4;
const EXACT_OTHERS: f32 = 6e-3;
/// The same, where there is no need to look further.
const PERFECT: f32 = 1e-5;
/// The level that is solved on has about so many corners, or is the first.
const SOLVED_CORNERS: usize = 200_000;
/// The likeliest come first: our own, Blender's being the same; linear; and then USD's.
const UV_RULES: [UvLinear; 6] = [
    UvLinear::Boundaries,
    UvLinear::All,
    UvLinear::CornersPlus1,
    UvLinear::None,
    UvLinear::CornersOnly,
    UvLinear::CornersPlus2,
];

struct Solver<'a> {
    found: &'a Found,
    mesh: &'a Mesh,
    /// From the first above the mesh to the cage.
    levels: &'a [Level],
    /// For each corner of the cage's subdivision, that of the mesh.
    same: &'a [u32],
}

impl Solver<'_> {
    fn cage_corners(&self) -> &[u32] {
        &self.levels[self.levels.len() - 1].corners
    }

    /// The mesh's own values at the cage's corners. Those of one vertex that are equal are one.
    fn at_corners(&self, blend: Blend, values: &Values) -> Result<Values, Error> {
        let given = values.indices(self.mesh.topology());
        let vertices = self.found.cage.topology().indices();
        let mut numbers = Vec::new();
        if blend == Blend::AsPositions {
            numbers.resize(self.found.cage.positions().len() * values.width(), 0.0);
            for (&vertex, &corner) in vertices.iter().zip(self.cage_corners()) {
                numbers[vertex as usize * values.width()..][..values.width()]
                    .copy_from_slice(values.get(given[corner as usize]).unwrap_or_default());
            }
            return Ok(Values::new(values.width(), numbers, None)?);
        }
        let mut known = FxHashMap::default();
        let mut index = |(&vertex, &corner): (&u32, &u32)| {
            let Some(value) = values.get(given[corner as usize]) else { return NO_INDEX };
            *known.entry((vertex, given[corner as usize])).or_insert_with(|| {
                numbers.extend_from_slice(value);
                (numbers.len() / value.len() - 1) as u32
            })
        };
        let indices = vertices.iter().zip(self.cage_corners()).map(&mut index).collect();
        Ok(Values::new(values.width(), numbers, Some(indices))?)
    }

    /// The weights of the cage's values in the points of a low level, and the mesh's corner at each of those.
    fn equations(&self, cage: &Mesh, blend: Blend, values: &Values) -> Result<(Rows, Vec<u32>), Error> {
        let is_small = |&level: &u32| cage.topology().indices().len() << (2 * level) <= SOLVED_CORNERS;
        let level = (1..=self.found.levels).take_while(is_small).last().unwrap_or(1);
        let of_cage = Plan::new(cage.topology(), &cage.rules(), level)?;
        let (plan, sources) = if blend == Blend::AsUvs {
            Plan::of_seams(cage, values, level)?
        } else {
            (of_cage.clone(), (0..values.count() as u32).collect())
        };
        let matrix = if self.found.is_on_limit || level < self.found.levels {
            plan.limit_matrix()
        } else {
            plan.matrix()
        }?;
        let rows = Rows::new(plan.vertex_count(), |row, terms| {
            let entries = matrix.starts[row]..matrix.starts[row + 1];
            let all = entries.map(|entry| (sources[matrix.columns[entry] as usize], matrix.weights[entry]));
            terms.extend(all.filter(|&(source, _)| source != NO_INDEX));
        });

        let mesh_corners = match ((self.found.levels - level) as usize).checked_sub(1) {
            None => self.same.to_vec(),
            Some(number) => {
                let Level { topology, corners, .. } = &self.levels[number];
                let seed = corners.iter().position(|&corner| corner == self.same[0]).unwrap_or_default();
                let same = same_corners(&of_cage.topology()?, topology, seed as u32)?;
                same.into_iter().map(|corner| corners[corner as usize]).collect()
            }
        };
        let mut places = vec![0; rows.count()];
        for (&row, corner) in plan.topology()?.indices().iter().zip(mesh_corners) {
            places[row as usize] = corner;
        }
        Ok((rows, places))
    }

    /// The cage's values of one kind, and the greatest error that they leave, as a share of the values' range.
    fn solve(&self, cage: &Mesh, kind: &Kind, wanted: &Values) -> Result<(Values, f32), Error> {
        const MOST_ROUNDS: usize = 8;
        let width = wanted.width();
        let range = wanted.numbers().iter().fold(1f32, |most, x| most.max(x.abs()));
        let given = wanted.indices(self.mesh.topology());
        let mut values = self.at_corners(kind.blend, wanted)?;
        let (rows, places) = self.equations(cage, kind.blend, &values)?;
        let mut ours = vec![0; self.same.len()];
        for (&theirs, corner) in self.same.iter().zip(0u32..) {
            ours[theirs as usize] = corner;
        }

        let mut best = (values.clone(), f32::INFINITY);
        for _ in 0..MOST_ROUNDS {
            let fine = refined(
                &cage.clone().with_attribute(kind.clone(), Some(values.clone()))?,
                self.found.levels,
                self.found.is_on_limit,
            )?;
            let Some(made) = fine.attribute(kind) else { break };
            let made_indices = made.indices(fine.topology());
            let lack = |corner: u32| {
                let pair = wanted
                    .get(given[corner as usize])
                    .zip(made.get(made_indices[ours[corner as usize] as usize]));
                pair.into_iter()
                    .flat_map(|(wanted, made)| wanted.iter().zip(made).map(|(wanted, made)| wanted - made))
            };
            let error = (0..ours.len() as u32).flat_map(lack).fold(0f32, |most, x| most.max(x.abs())) / range;
            let has_stalled = error > 0.7 * best.1;
            if error < best.1 {
                best = (values.clone(), error);
            }
            if has_stalled || error <= 0.2 * PERFECT {
                break;
            }
            let mut numbers = values.numbers().to_vec();
            for first in (0..width).step_by(3) {
                let three = |&corner: &u32| {
                    let mut lanes = lack(corner).skip(first);
                    Vec3A::from([0; 3].map(|_| lanes.next().unwrap_or(0.0)))
                };
                let lacks: Vec<Vec3A> = places.iter().map(three).collect();
                let changes = rows.least_squares(values.count(), &lacks, |_, error| error, 1e-9 * range, 60);
                for (value, change) in numbers.chunks_exact_mut(width).zip(changes) {
                    value[first..]
                        .iter_mut()
                        .zip(change.to_array())
                        .for_each(|(number, change)| *number += change);
                }
            }
            values = Values::new(
                width,
                numbers,
                (!values.is_per_vertex()).then(|| values.indices(cage.topology()).to_vec()),
            )?;
        }
        Ok(best)
    }

    /// Each cage face takes the labels at its first corner. Also says whether all its children have those.
    fn parts(&self) -> (Vec<Part>, bool) {
        let [cage, mesh] = [self.found.cage.topology(), self.mesh.topology()];
        let labels_at = |corner: u32| {
            let face = mesh.layout().face_of(corner as usize);
            &self.mesh.parts()[self.mesh.parts().partition_point(|part| part.faces.end <= face)].labels
        };
        let mut parts: Vec<Part> = Vec::new();
        let mut is_exact = true;
        // Each corner of the cage comes to as many corners of the level, in order.
        let each = self.same.len() / cage.indices().len();
        for face in 0..cage.face_count() {
            let corners = cage.face_corners(face);
            let labels = labels_at(self.cage_corners()[corners.start]);
            let mut children =
                self.same[each * corners.start..each * corners.end].iter().step_by(mesh.face(0).len());
            is_exact &= self.mesh.parts().len() == 1
                || children.all(|&corner| labels_at(corner).material == labels.material);
            match parts.last_mut().filter(|part| part.labels == *labels) {
                Some(part) => part.faces.end += 1,
                None => parts.push(Part::new(face..face + 1, labels.clone())),
            }
        }
        (parts, is_exact)
    }
}

/// A cage that has only its shape, with all else of its mesh.
pub(super) fn with_attributes(
    found: Found,
    mesh: &Mesh,
    levels: &[Level],
    same: &[u32],
) -> Result<Found, Error> {
    let solver = Solver { found: &found, mesh, levels, same };
    let mut bare = found.cage.clone();
    let mut attributes = Vec::new();
    let mut changed = Vec::new();
    // All values with seams have one rule, which the first of them decides.
    let mut rules: &[UvLinear] = &UV_RULES;
    for (kind, wanted) in mesh.attributes().iter().filter(|(kind, _)| kind.blend != Blend::Never) {
        if kind.blend == Blend::Inherited {
            attributes.push((kind.clone(), solver.at_corners(kind.blend, wanted)?));
            continue;
        }
        let mut best = solver.solve(&bare, kind, wanted)?;
        for &rule in rules.iter().skip(1).filter(|_| kind.blend == Blend::AsUvs) {
            if best.1 <= PERFECT {
                break;
            }
            let mut other_rules = bare.rules();
            other_rules.uv_linear = rule;
            let other = bare.clone().with_rules(other_rules);
            let tried = solver.solve(&other, kind, wanted)?;
            if tried.1 < 0.7 * best.1 {
                best = tried;
                bare = other;
            }
        }
        if kind.blend == Blend::AsUvs {
            rules = &[];
        }
        if best.1 > if kind.role == planish_mesh::Role::Uv { EXACT_UVS } else { EXACT_OTHERS } {
            changed.push((kind.label(), best.1));
        }
        attributes.push((kind.clone(), best.0));
    }
    let (parts, is_exact) = solver.parts();
    changed.extend((!is_exact).then(|| ("labels".to_owned(), 1.0)));
    let cage =
        bare.with_attributes(attributes)?.with_materials(mesh.materials().to_vec())?.with_parts(parts)?;
    Ok(Found { cage, changed, ..found })
}
