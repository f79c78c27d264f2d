//! Makes one cage of several that have different rules, for an OBJ file or a single limit surface.
//!
//! A mesh has one set of rules. But much of what rules do can be said by tags too: a corner that the boundary rule pins
//! is an infinitely sharp vertex, and a bilinear cage is a Catmull-Clark one whose edges are all infinitely sharp.

use planish_mesh::{
    Asset, Boundary, Code, Crease, Error, INFINITELY_SHARP, Mesh, Problem, Rules, Scheme, SharpVertex,
    Topology,
};

use crate::model::Model;
use crate::prepare::preparing_bytes;

/// A model's prepared cages as one cage that has all their surfaces. A finished model's is many flat faces.
pub fn one_cage(model: &Model, cages: &Asset) -> Result<Mesh, Problem> {
    let mut cages = cages.clone();
    for finished in cages.prototypes.iter_mut().filter(|cage| cage.is_finished) {
        finished.mesh = crate::unfacet::finely(&finished.mesh, &model.budget())?;
    }
    let (alike, is_exact) = under_one_rule(&cages, true)?;
    if !is_exact {
        return Err(Problem::new(
            Code::MixedRules,
            "its meshes have rules that one surface cannot; choose some with --object, or give --scheme and --boundary",
        ));
    }
    let mesh = model.merge(&alike)?;
    mesh.check_positions_hold_detail()?;
    Ok(mesh)
}

/// What that cage and its limit surface take.
pub fn one_surface_bytes(model: &Model, rules: &crate::options::Rules) -> u64 {
    let of_instance = |cage: &Mesh| {
        cage.bytes() + preparing_bytes(cage, rules, true) + planish_surface::surface_part_bytes(cage)
    };
    model.asset.total(of_instance)
}

/// Cages that all have the same rules. With `keeps_flat`, polygonal meshes become cages whose surface is their faces.
/// Also says whether all surfaces stay as they were.
pub(crate) fn under_one_rule(cages: &Asset, keeps_flat: bool) -> Result<(Asset, bool), Problem> {
    let mut cages = cages.clone();
    for cage in cages.prototypes.iter_mut().filter(|cage| cage.is_polygonal && keeps_flat) {
        let mut rules = cage.mesh.rules();
        rules.scheme = Scheme::Bilinear;
        cage.mesh = cage.mesh.clone().with_rules(rules);
        cage.is_polygonal = false;
    }
    let all: Vec<Rules> =
        cages.prototypes.iter().filter(|cage| !cage.is_polygonal).map(|cage| cage.mesh.rules()).collect();
    if all.iter().all(|rules| *rules == all[0]) {
        return Ok((cages, true));
    }
    let mut common = *all.iter().find(|rules| rules.scheme != Scheme::Bilinear).unwrap_or(&all[0]);
    if all.iter().any(|rules| rules.boundary != common.boundary) {
        common.boundary = Boundary::EdgeOnly;
    }
    for cage in cages.prototypes.iter_mut().filter(|cage| !cage.is_polygonal) {
        cage.mesh = with_rules_as_tags(&cage.mesh, common)?;
    }
    Ok((cages, all.iter().all(|&rules| tags_can_say(rules, common))))
}

fn is_flattened(rules: Rules, common: Rules) -> bool {
    rules.scheme == Scheme::Bilinear && common.scheme == Scheme::CatmullClark
}

/// Whether tags can give a cage under the `common` rules the surface that it has under its own.
fn tags_can_say(rules: Rules, common: Rules) -> bool {
    let keeps_boundary = rules.boundary != Boundary::None || common.boundary == Boundary::None;
    is_flattened(rules, common)
        || rules.scheme == common.scheme && rules.triangles == common.triangles && keeps_boundary
}

fn with_rules_as_tags(cage: &Mesh, common: Rules) -> Result<Mesh, Error> {
    let old = cage.topology();
    let adjacency = old.adjacency()?;
    let is_flattened = is_flattened(cage.rules(), common);
    let pins_corners =
        cage.rules().boundary == Boundary::EdgeAndCorner && common.boundary != Boundary::EdgeAndCorner;

    let mut sharp = old.sharp_vertices().to_vec();
    for vertex in 0..old.vertex_count() {
        if is_flattened || pins_corners && adjacency.rings.at(vertex).len() == 1 {
            sharp.push(SharpVertex::new(vertex as u32, INFINITELY_SHARP));
        }
    }
    let mut creases = old.creases().to_vec();
    if is_flattened {
        creases.extend(
            old.edges().map(|edge| Crease::new(edge.vertices[0], edge.vertices[1], INFINITELY_SHARP)),
        );
    }
    let topology = Topology::clone(old).with_creases(creases)?.with_sharp_vertices(sharp)?;
    Ok(cage.clone().with_topology(topology)?.with_rules(common))
}
