//! Smooths what an engine draws: triangles with any attributes, in parts that each have a material.

use glam::Affine3A;
use planish::options::values::misuse;
use planish::{Budget, Problem};
use planish_mesh::{
    Asset, Blend, Kind, Labels, Material, Mesh, Node, Part, Prototype, Role, Values, VertexBuffer,
};

use crate::answer::Answer;
use crate::mesh::topology;
use crate::request::Request;

/// How many joints each vertex has in an engine.
const INFLUENCES: usize = 4;

/// The kind of an attribute, by the word for its use.
fn kind(purpose: &str, name: &str) -> Result<Kind, Problem> {
    Ok(match purpose {
        "normal" => Kind::normals(),
        "uv" => Kind::uvs(),
        "morph" => Kind::morph(name),
        "blended" => Kind::new(name, Role::Other, Blend::AsUvs),
        "id" => Kind::new(name, Role::Other, Blend::Inherited),
        _ => return Err(misuse(format!("no attribute is a {purpose}"))),
    })
}

/// A weight for each of the joints that are used, and the number of each of those.
fn weights(
    joints: &[[u32; INFLUENCES]],
    weights: &[[f32; INFLUENCES]],
    budget: &Budget,
) -> Result<(Values, Vec<u32>), Problem> {
    let mut used = joints.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    budget.check("its joint weights", (size_of::<f32>() * joints.len()) as u64 * used.len() as u64)?;
    let mut numbers = vec![0.0; joints.len() * used.len()];
    for (vertex, (joints, weights)) in joints.iter().zip(weights).enumerate() {
        for (&joint, weight) in joints.iter().zip(weights) {
            numbers[vertex * used.len() + used.partition_point(|&other| other < joint)] += weight;
        }
    }
    Ok((Values::new(used.len(), numbers, None)?, used))
}

/// The other way, for weights of which no vertex has too many.
fn answer_weights(all: &Values, used: &[u32], answer: &mut Answer) {
    let mut joints = vec![[0; INFLUENCES]; all.count()];
    let mut weights = vec![[0.0; INFLUENCES]; all.count()];
    for (vertex, row) in all.numbers().chunks_exact(all.width()).enumerate() {
        let followed = row.iter().zip(used).filter(|&(&weight, _)| weight > 0.0);
        for (place, (&weight, &joint)) in (0..INFLUENCES).zip(followed) {
            joints[vertex][place] = joint;
            weights[vertex][place] = weight;
        }
    }
    answer.numbers("joints", joints);
    answer.numbers("weights", weights);
}

/// Each run of faces has the material of its number.
fn in_parts(mesh: Mesh, ends: &[u32]) -> Result<Mesh, Problem> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (&end, number) in ends.iter().zip(0..) {
        let mut labels = Labels::default();
        labels.material = Some(number);
        parts.push(Part::new(start..end as usize, labels));
        start = end as usize;
    }
    let materials = (0..ends.len()).map(|number| Material::new(number.to_string())).collect();
    Ok(mesh.with_materials(materials)?.with_parts(parts)?)
}

/// How a mesh's attributes were given, and so how they are given back.
struct Layout {
    kinds: Vec<Kind>,
    used_joints: Vec<u32>,
}

/// The next mesh of a call, with its places.
fn prototype(request: &mut Request, budget: &Budget) -> Result<(Prototype, Layout), Problem> {
    let place =
        |matrix: [f32; 12]| Node::in_world(None, "", Affine3A::from_cols_array(&matrix).as_daffine3());
    let places = request.numbers("places")?.into_iter().map(place).collect();
    let positions: Vec<[f32; 3]> = request.numbers("positions")?;
    let topology = topology(request, positions.len())?;
    let mut mesh = in_parts(Mesh::new(positions, topology)?, &request.numbers("partEnds")?)?;

    let mut layout = Layout { kinds: Vec::new(), used_joints: Vec::new() };
    for number in 0..request.count("attributeCount")? {
        let kind = kind(&request.text("purpose")?, &format!("attribute {number}"))?;
        let values = Values::new(request.count("width")? as usize, request.numbers("values")?, None)?;
        mesh = mesh.with_attribute(kind.clone(), Some(values))?;
        layout.kinds.push(kind);
    }
    let joints = request.numbers("joints")?;
    let given = request.numbers("weights")?;
    if !joints.is_empty() {
        let (values, used) = weights(&joints, &given, budget)?;
        mesh = mesh.with_attribute(Kind::joint_weights(), Some(values))?;
        layout.used_joints = used;
    }
    Ok((Prototype::new(mesh, places), layout))
}

/// All the meshes of a scene are one job, so that they share its tolerance or its budget.
pub fn smooth(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    let options = request.options.smoothing()?;
    let reading = request.options.limits(&["weld_distance", "quads", "max_memory"])?;
    request.finish_options()?;
    let mut asset = Asset::default();
    let mut layouts = Vec::new();
    for _ in 0..request.count("meshCount")? {
        let (prototype, layout) = prototype(request, &Budget::new(reading.max_memory).beside(asset.bytes()))?;
        asset.prototypes.push(prototype);
        layouts.push(layout);
    }

    let model = planish::from_buffers("scene".as_ref(), asset, &reading)?;
    let smooth = planish::smooth(&model, &options)?;
    answer.journal(model.journal());
    answer.journal(smooth.journal());
    smooth.budget().check("giving each vertex one of each attribute", 2 * smooth.bytes())?;
    let meshes = planish::with_influences(smooth.asset().in_bind_pose()?, INFLUENCES)?;
    for (prototype, layout) in meshes.prototypes.iter().zip(&layouts) {
        answer_mesh(&planish_normals::with_morph_normals(&prototype.mesh)?, layout, answer);
    }
    Ok(())
}

/// Gives the attributes in the order in which they came, with the normals of each morph target. A run is a part's
/// number, and how many of the triangles are its.
fn answer_mesh(mesh: &Mesh, layout: &Layout, answer: &mut Answer) {
    let buffer = VertexBuffer::with_all(mesh, None);
    let other = |kind: &Kind| buffer.others.iter().find(|(other, _)| other == kind).map(|(_, values)| values);
    let numbers = |kind: &Kind| other(kind).map_or(Vec::new(), |values| values.numbers().to_vec());
    for kind in &layout.kinds {
        answer.numbers("values", if *kind == Kind::uvs() { buffer.uvs.concat() } else { numbers(kind) });
        if kind.role == Role::Morph {
            answer.numbers("morphNormals", numbers(&Kind::morph_normals(&kind.name)));
        }
    }
    if let Some(weights) = other(&Kind::joint_weights()) {
        answer_weights(weights, &layout.used_joints, answer);
    }
    let run = |part: &Part| {
        let triangles: usize = part.faces.clone().map(|face| mesh.topology().face(face).len() - 2).sum();
        [part.labels.material.unwrap_or_default(), triangles as u32]
    };
    answer.numbers("runs", mesh.parts().iter().map(run).collect());
    answer.numbers("positions", buffer.positions);
    answer.numbers("normals", buffer.normals);
    answer.numbers("triangles", buffer.triangles);
}
