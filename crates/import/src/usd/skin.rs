//! What bends a mesh: its joints, its blend shapes, and points that change in time.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DAffine3, DVec3};
use openusd::sdf::Path;
use planish_mesh::{Code, Kind, Problem, Property, Track};

use super::files::Files;
use super::skeleton::animation_of;
use super::timeline::Timeline;
use super::transform::affine;
use super::values::{Timed, numbers};
use crate::polygons::Other;
use crate::rig::{Names, in_between, joint_weights};

/// A mesh's skin, before its joints are nodes.
pub(super) struct Binding {
    /// The skeleton's shared path.
    pub skeleton: Path,
    /// One for each of its joints.
    pub inverse_binds: Vec<DAffine3>,
}

#[derive(Default)]
pub(super) struct Bending {
    pub attributes: Vec<Other>,
    pub binding: Option<Binding>,
    /// Those of the morph targets at rest.
    pub weights: Vec<f32>,
    pub tracks: Vec<Track>,
}

/// A blend shape, which has a morph target for each of its `stops`.
struct Slider {
    /// Its place among the weights of the skeleton's animation.
    slot: Option<usize>,
    stops: Vec<f32>,
}

struct Reader<'a> {
    mesh: &'a Timed,
    points: &'a [DVec3],
    files: &'a Files,
    names: Names,
    bending: Bending,
}

impl Bending {
    pub(super) fn read(
        mesh: &Timed,
        points: &[DVec3],
        skeleton: Option<&Timed>,
        timeline: &Timeline,
        files: &Files,
    ) -> Result<Self> {
        let mut reader = Reader { mesh, points, files, names: Names::default(), bending: Self::default() };
        let has_shapes = mesh.has("skel:blendShapeTargets")?;
        let animation = skeleton.filter(|_| has_shapes).map(animation_of).transpose()?.flatten();
        let sliders = if has_shapes { reader.blend_shapes(animation.as_ref())? } else { Vec::new() };
        let frames = reader.frames(timeline)?;

        let weights_at = |animation: Option<Timed>, code: Option<f64>| -> Result<Vec<f32>> {
            let values = animation
                .map(|animation| animation.numbers("blendShapeWeights"))
                .transpose()?
                .unwrap_or_default();
            let value = |slider: &Slider| {
                slider.slot.and_then(|slot| values.get(slot)).map_or(0.0, |&value| value as f32)
            };
            let mut weights: Vec<f32> =
                sliders.iter().flat_map(|slider| in_between(value(slider), &slider.stops)).collect();
            weights
                .extend(code.map_or_else(|| vec![0.0; frames.len()], |code| between_frames(&frames, code)));
            Ok(weights)
        };
        reader.bending.weights = weights_at(animation.clone(), None)?;
        let mut samples = animation
            .as_ref()
            .map(|animation| animation.sample_times(["blendShapeWeights"]))
            .transpose()?
            .unwrap_or_default();
        samples.extend(&frames);
        for moments in timeline.moments(samples, sliders.iter().any(|slider| slider.stops.len() > 1)) {
            files.spend_on(moments.codes.len(), reader.bending.weights.len())?;
            let mut values = Vec::new();
            for &code in &moments.codes {
                values.extend(weights_at(
                    animation.as_ref().map(|animation| animation.at_time(code)),
                    Some(code),
                )?);
            }
            reader.bending.tracks.extend(moments.track(
                Property::Weights,
                values,
                &reader.bending.weights,
            )?);
        }
        if let Some(skeleton) = skeleton {
            reader.joint_weights(skeleton)?;
        }
        Ok(reader.bending)
    }
}

/// The weight of each frame's points at a time code, on the line between two of them.
fn between_frames(frames: &[f64], code: f64) -> Vec<f32> {
    let mut weights = vec![0.0; frames.len()];
    let next = frames.partition_point(|&frame| frame <= code);
    if next > 0 && next < frames.len() {
        weights[next] = ((code - frames[next - 1]) / (frames[next] - frames[next - 1])) as f32;
        weights[next - 1] = 1.0 - weights[next];
    } else if let Some(weight) = weights.get_mut(next.saturating_sub(1)) {
        *weight = 1.0;
    }
    weights
}

impl Reader<'_> {
    fn add_target(&mut self, name: &str, offsets: impl Iterator<Item = (usize, DVec3)>) -> Result<()> {
        self.files.spend_on(self.points.len(), 3)?;
        let mut all = vec![[0.0; 3]; self.points.len()];
        for (vertex, offset) in offsets.filter(|&(vertex, _)| vertex < self.points.len()) {
            all[vertex] = offset.as_vec3().into();
        }
        let kind = Kind::morph(&self.names.take(name));
        self.bending.attributes.push(Other { kind, width: 3, numbers: all.into_flattened(), indices: None });
        Ok(())
    }

    fn blend_shapes(&mut self, animation: Option<&Timed>) -> Result<Vec<Slider>> {
        let animated =
            animation.map(|animation| animation.words("blendShapes")).transpose()?.unwrap_or_default();
        let paths = self.mesh.prim.relationship("skel:blendShapeTargets").targets()?;
        let mut sliders = Vec::new();
        for (channel, path) in self.mesh.words("skel:blendShapes")?.into_iter().zip(paths) {
            let shape = self.mesh.at(self.mesh.prim.stage().prim(path));
            let name = shape.name()?;
            let mut stops = vec![(1.0, name.clone(), "offsets")];
            for attribute in shape.names()? {
                let Some(inbetween) =
                    attribute.strip_prefix("inbetweens:").filter(|rest| !rest.contains(':'))
                else {
                    continue;
                };
                let stop =
                    shape.note(attribute, "weight")?.and_then(|weight| numbers(weight).first().copied());
                stops.extend(
                    stop.filter(|stop| stop.is_normal())
                        .map(|stop| (stop as f32, format!("{name}_{inbetween}"), &**attribute)),
                );
            }
            stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            let vertices = shape.indices("pointIndices")?;
            for (_, name, attribute) in &stops {
                let vertex = |slot: usize| vertices.get(slot).map_or(slot, |&vertex| vertex as usize);
                let offsets = shape.vectors(attribute)?.into_iter().enumerate();
                self.add_target(name, offsets.map(|(slot, offset)| (vertex(slot), offset.into())))?;
            }
            let slot = animated.iter().position(|name| *name == channel);
            sliders.push(Slider { slot, stops: stops.into_iter().map(|stop| stop.0).collect() });
        }
        Ok(sliders)
    }

    /// Makes a morph target of each sample of its points, and gives their time codes.
    fn frames(&mut self, timeline: &Timeline) -> Result<Vec<f64>> {
        let moments = timeline.moments(self.mesh.sample_times(["points"])?, false);
        let codes: Vec<f64> = moments.into_iter().flat_map(|moments| moments.codes).collect();
        let known = self.bending.attributes.len();
        let mut has_same_faces = self.mesh.sample_times(["faceVertexIndices"])?.len() <= 1;
        if !has_same_faces {
            let at_rest = self.mesh.value("faceVertexIndices")?;
            has_same_faces = codes.iter().all(|&code| {
                self.mesh.at_time(code).value("faceVertexIndices").is_ok_and(|now| now == at_rest)
            });
        }
        for &code in &codes {
            let points = self.mesh.at_time(code).vectors("points")?;
            if !has_same_faces || points.len() != self.points.len() {
                self.files.0.borrow_mut().context.skip("the later frames of meshes whose faces change", 1);
                self.bending.attributes.truncate(known);
                return Ok(Vec::new());
            }
            let offsets = points.into_iter().zip(self.points).map(|(point, rest)| DVec3::from(point) - rest);
            self.add_target(&format!("frame_{code}"), offsets.enumerate())?;
        }
        Ok(codes)
    }

    fn joint_weights(&mut self, skeleton: &Timed) -> Result<()> {
        const INDICES: &str = "primvars:skel:jointIndices";
        let mesh = self.mesh;
        let indices = mesh.indices(INDICES)?;
        let weights = mesh.numbers("primvars:skel:jointWeights")?;
        if indices.is_empty() {
            return Ok(());
        }
        let width = mesh.note(INDICES, "elementSize")?.map(numbers).and_then(|size| size.first().copied());
        let width = width.map_or(1, |width| width as usize).max(1);
        let stride = if mesh.interpolation(INDICES)?.as_deref() == Some("vertex") { width } else { 0 };
        let fault =
            |code, cause: &str| Problem::new(code, format!("the skin of {} {cause}", mesh.prim.path()));
        if indices.len().min(weights.len()) < stride.saturating_mul(self.points.len()).max(width) {
            return Err(fault(Code::Malformed, "has too few joint indices or weights").into());
        }

        let joints = skeleton.words("joints")?;
        let numbers: HashMap<&String, usize> = joints.iter().zip(0..).collect();
        let listed = mesh.words("skel:joints")?;
        let slots: Vec<Option<usize>> = if listed.is_empty() { &joints } else { &listed }
            .iter()
            .map(|path| numbers.get(path).copied())
            .collect();
        self.files.spend_on(self.points.len(), joints.len())?;
        let mut all = vec![0.0; self.points.len() * joints.len()];
        for vertex in 0..self.points.len() {
            for influence in (vertex * stride..).take(width).filter(|&influence| weights[influence] > 0.0) {
                let Some(&Some(joint)) = slots.get(indices[influence] as usize) else {
                    let cause =
                        format!("uses joint {}, which its skeleton does not have", indices[influence]);
                    return Err(fault(Code::BadIndex, &cause).into());
                };
                all[vertex * joints.len() + joint] += weights[influence] as f32;
            }
        }

        let to_bind = mesh
            .vectors::<16>("primvars:skel:geomBindTransform")?
            .first()
            .copied()
            .map(affine)
            .unwrap_or_default();
        let binds = skeleton.vectors::<16>("bindTransforms")?.into_iter().take(joints.len());
        let inverse_binds: Vec<DAffine3> = binds.map(|bind| affine(bind).inverse() * to_bind).collect();
        if inverse_binds.len() < joints.len() || !inverse_binds.iter().all(DAffine3::is_finite) {
            return Err(fault(
                Code::Malformed,
                "has a skeleton whose bindTransforms are too few, or cannot be undone",
            )
            .into());
        } else if !joints.is_empty() {
            self.bending.attributes.push(joint_weights(all, joints.len(), 0));
            self.bending.binding = Some(Binding { skeleton: skeleton.shared_path()?, inverse_binds });
        }
        Ok(())
    }
}
