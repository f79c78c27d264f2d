//! A model's nodes, joint weights and morph targets as arrays, with rows for the vertices of all its instances.

use std::collections::HashMap;

use glam::{DMat4, Vec3};
use planish::{Model, Problem};
use planish_mesh::{Asset, Node, NodeId};

use crate::array::Array;

/// Their names, the number of each one's parent, and their local and world matrices, row by row.
pub type Nodes = (Vec<String>, Array, Array, Array);

fn numbered(asset: &Asset) -> (Vec<&Node>, HashMap<NodeId, i32>) {
    let mut nodes = asset.nodes();
    nodes.retain(|node| !node.is_blank());
    let numbers = nodes.iter().map(|node| node.id()).zip(0..).collect();
    (nodes, numbers)
}

pub fn nodes(asset: &Asset) -> Nodes {
    let (nodes, numbers) = numbered(asset);
    let parent =
        |node: &&Node| node.parent().and_then(|parent| numbers.get(&parent.id())).copied().unwrap_or(-1);
    let [local, world] = [Node::local, Node::world].map(|matrix| {
        Vec::from_iter(nodes.iter().map(|node| DMat4::from(matrix(node)).transpose().to_cols_array())).into()
    });
    (
        nodes.iter().map(|node| node.name().to_owned()).collect(),
        Vec::from_iter(nodes.iter().map(parent)).into(),
        local,
        world,
    )
}

/// Zeros for so many numbers at each vertex, if they fit.
fn zeros(model: &Model, width: usize) -> Result<Vec<f32>, Problem> {
    let count = model.asset().vertex_count().saturating_mul(width as u64);
    model.budget().check("the array", count.saturating_mul(size_of::<f32>() as u64))?;
    Ok(vec![0.0; count as usize])
}

/// The number of each joint's node, and a weight for each joint at each vertex.
pub fn skin(model: &Model) -> Result<Option<(Array, Array)>, Problem> {
    let asset = model.asset();
    let (_, numbers) = numbered(asset);
    let number = |joint: &Node| numbers.get(&joint.id()).copied().unwrap_or(-1);
    let skins = asset.prototypes.iter().flat_map(|prototype| &prototype.skin);
    let mut joints: Vec<i32> = skins.flat_map(|skin| &skin.joints).map(number).collect();
    joints.sort_unstable();
    joints.dedup();
    if joints.is_empty() {
        return Ok(None);
    }

    let mut all = zeros(model, joints.len())?;
    let mut rest = &mut all[..];
    for prototype in &asset.prototypes {
        let count = prototype.instances.len() * prototype.mesh.positions().len();
        let rows = rest.split_off_mut(..count * joints.len()).unwrap_or_default();
        let Some((skin, weights)) = prototype.skin.as_ref().zip(prototype.mesh.joint_weights()) else {
            continue;
        };
        let columns: Vec<usize> =
            skin.joints.iter().map(|joint| joints.partition_point(|&other| other < number(joint))).collect();
        for (row, weights) in
            rows.chunks_exact_mut(joints.len()).zip(weights.numbers().chunks_exact(weights.width()))
        {
            for (&column, &weight) in columns.iter().zip(weights) {
                row[column] = weight;
            }
        }
    }
    Ok(Some((joints.into(), all.into())))
}

/// Each one's name, and its offsets in the world. Targets of one name are one.
pub fn targets(model: &Model) -> Result<Vec<(String, Array)>, Problem> {
    let mut places: HashMap<&str, usize> = HashMap::new();
    let mut names = Vec::new();
    for (name, _) in model.asset().prototypes.iter().flat_map(|prototype| prototype.mesh.morph_targets()) {
        places.entry(name).or_insert_with(|| {
            names.push(name.to_owned());
            names.len() - 1
        });
    }
    let count = model.asset().vertex_count() as usize;
    let mut all = zeros(model, 3 * names.len())?;
    let mut first = 0;
    for (mesh, node) in model.asset().instances() {
        let turn = node.world().matrix3.as_mat3();
        for (name, offsets) in mesh.morph_targets() {
            for (out, &offset) in
                all.as_chunks_mut().0[places[name] * count + first..].iter_mut().zip(offsets)
            {
                *out = (turn * Vec3::from(offset)).to_array();
            }
        }
        first += mesh.positions().len();
    }
    Ok(names
        .into_iter()
        .zip(all.chunks(3 * count.max(1)))
        .map(|(name, offsets)| (name, offsets.to_vec().into()))
        .collect())
}
