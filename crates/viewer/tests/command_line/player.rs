//! Poses a GLB file by the specification, with none of the product's code.

use std::collections::HashMap;

use glam::{DMat4, DQuat, DVec3};
use serde_json::Value;

use crate::folder::{Glb, numbers};

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A file at some time of one of its animations, whose keys are linear.
pub struct Player<'a> {
    pub glb: &'a Glb,
    pub clip: usize,
    pub time: f64,
}

impl Player<'_> {
    fn value(&self, node: usize, path: &str, usual: &[f64]) -> Vec<f64> {
        let animation = &self.glb.json["animations"][self.clip];
        let is_it = |channel: &&Value| channel["target"]["node"] == node && channel["target"]["path"] == path;
        let Some(channel) = items(&animation["channels"]).iter().find(is_it) else {
            return self.glb.json["nodes"][node].get(path).map_or(usual.to_vec(), numbers);
        };
        let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap() as usize];
        let [times, values] = ["input", "output"].map(|key| self.glb.floats(&sampler[key]));
        let keys = Vec::from_iter(values.chunks(values.len() / times.len()));
        let next = times.partition_point(|&time| time <= self.time);
        if next == 0 || next == times.len() {
            return keys[next.saturating_sub(1)].to_vec();
        }
        let share = (self.time - times[next - 1]) / (times[next] - times[next - 1]);
        if path == "rotation" {
            return DQuat::from_slice(keys[next - 1])
                .normalize()
                .slerp(DQuat::from_slice(keys[next]).normalize(), share)
                .to_array()
                .to_vec();
        }
        keys[next - 1].iter().zip(keys[next]).map(|(from, to)| from + share * (to - from)).collect()
    }

    pub fn local(&self, node: usize) -> DMat4 {
        DMat4::from_scale_rotation_translation(
            DVec3::from_slice(&self.value(node, "scale", &[1.0; 3])),
            DQuat::from_slice(&self.value(node, "rotation", &[0.0, 0.0, 0.0, 1.0])).normalize(),
            DVec3::from_slice(&self.value(node, "translation", &[0.0; 3])),
        )
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        items(&self.glb.json["nodes"])
            .iter()
            .position(|other| items(&other["children"]).contains(&node.into()))
    }

    pub fn world(&self, node: usize) -> DMat4 {
        self.parent(node).map_or(DMat4::IDENTITY, |parent| self.world(parent)) * self.local(node)
    }

    /// The number of the first node that has a name.
    #[track_caller]
    pub fn node(&self, name: &str) -> usize {
        items(&self.glb.json["nodes"]).iter().position(|node| node["name"] == name).unwrap()
    }

    fn vertices(&self, number: usize, primitive: &Value) -> Vec<DVec3> {
        let glb = self.glb;
        let node = &glb.json["nodes"][number];
        let vectors =
            |accessor: &Value| Vec::from_iter(glb.floats(accessor).chunks(3).map(DVec3::from_slice));
        let mut points = vectors(&primitive["attributes"]["POSITION"]);
        let weights = self.value(number, "weights", &numbers(&glb.item("meshes", &node["mesh"])["weights"]));
        for (target, weight) in items(&primitive["targets"]).iter().zip(weights) {
            points
                .iter_mut()
                .zip(vectors(&target["POSITION"]))
                .for_each(|(point, offset)| *point += weight * offset);
        }
        let Some(skin) = node.get("skin").map(|skin| glb.item("skins", skin)) else {
            let world = self.world(number);
            return points.into_iter().map(|point| world.transform_point3(point)).collect();
        };

        let binds = glb.floats(&skin["inverseBindMatrices"]);
        let matrix = |(joint, bind): (f64, &[f64])| self.world(joint as usize) * DMat4::from_cols_slice(bind);
        let matrices = Vec::from_iter(numbers(&skin["joints"]).into_iter().zip(binds.chunks(16)).map(matrix));
        let mut posed = vec![DVec3::ZERO; points.len()];
        for set in (0..).take_while(|set| primitive["attributes"].get(format!("JOINTS_{set}")).is_some()) {
            let [joints, weights] = ["JOINTS", "WEIGHTS"]
                .map(|name| glb.floats(&primitive["attributes"][format!("{name}_{set}")]));
            for (slot, (joint, weight)) in joints.into_iter().zip(weights).enumerate() {
                posed[slot / 4] += weight * matrices[joint as usize].transform_point3(points[slot / 4]);
            }
        }
        posed
    }

    /// All that it draws, three points to a triangle.
    pub fn corners(&self) -> Vec<DVec3> {
        let mut corners = Vec::new();
        for (number, node) in
            items(&self.glb.json["nodes"]).iter().enumerate().filter(|(_, node)| node.get("mesh").is_some())
        {
            for primitive in items(&self.glb.item("meshes", &node["mesh"])["primitives"]) {
                let points = self.vertices(number, primitive);
                corners.extend(
                    self.glb.floats(&primitive["indices"]).into_iter().map(|index| points[index as usize]),
                );
            }
        }
        corners
    }
}

impl Glb {
    /// At some seconds of its first animation.
    pub fn at(&self, time: f64) -> Player<'_> {
        Player { glb: self, clip: 0, time }
    }
}

/// Whether each edge of some triangles has one that runs the other way, between the very same points.
pub fn is_closed(corners: &[DVec3]) -> bool {
    let mut balance = HashMap::new();
    for (corner, from) in corners.iter().enumerate() {
        let [from, to] = [*from, corners[corner - corner % 3 + (corner + 1) % 3]]
            .map(|point| (point + 0.0).to_array().map(f64::to_bits));
        *balance.entry([from.min(to), from.max(to)]).or_insert(0) += from.cmp(&to) as i32;
    }
    balance.values().all(|&count| count == 0)
}

/// The furthest that a point of either set is from all of the other.
pub fn distance(a: &[DVec3], b: &[DVec3]) -> f64 {
    let [a, b] = [a, b].map(|points| {
        let mut points = points.to_vec();
        points.sort_by(|p, q| p.to_array().partial_cmp(&q.to_array()).unwrap());
        points.dedup();
        points
    });
    let furthest = |from: &[DVec3], to: &[DVec3]| {
        from.iter()
            .map(|point| to.iter().map(|other| point.distance_squared(*other)).fold(f64::MAX, f64::min))
            .fold(0.0, f64::max)
    };
    furthest(&a, &b).max(furthest(&b, &a)).sqrt()
}
