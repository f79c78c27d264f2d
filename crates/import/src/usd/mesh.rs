//! A `Mesh` prim: its faces, rules, creases and primvars.

use anyhow::Result;
use glam::DVec3;
use planish_mesh::{
    Boundary, Code, Crease, Scheme, SharpVertex, TriangleRule, UvLinear, is_closed, srgb_color,
};

use super::material::Shading;
use super::paint::{Paint, Unpainted};
use super::skin::{Bending, Binding};
use super::values::Timed;
use super::{elements, primvars, shapes};
use crate::context::{Context, malformed};
use crate::polygons::{Indexed, Polygons, with_material};

/// What a subdivision mesh is shown at, since USD has no word for a level.
const LEVEL: u32 = 2;
const UV_NAMES: [&str; 6] =
    ["primvars:st", "primvars:st0", "primvars:UVMap", "primvars:map1", "primvars:uv", "primvars:st_0"];

/// Some faces, and how they are shaded. The first of a mesh has all that no later one has.
pub(super) struct Subset {
    pub name: Option<String>,
    pub faces: Vec<u32>,
    pub shading: Option<Shading>,
}

/// The warnings of one mesh. They wait, since a stage may need the context for as long as it is asked for values.
type Faults = Vec<(Code, String)>;

/// A mesh as it is read once, for all its places.
pub(super) struct Cage {
    pub unpainted: Unpainted,
    pub is_polygonal: bool,
    pub level: u32,
    pub binding: Option<Binding>,
    /// Those of its morph targets, and their tracks.
    pub weights: Vec<f32>,
    pub tracks: Vec<planish_mesh::Track>,
    pub extras: Option<std::sync::Arc<str>>,
}

/// A mesh whose arrays have been read.
#[derive(Default)]
pub(super) struct Unchecked {
    polygons: Polygons,
    path: String,
    is_polygonal: bool,
    is_two_sided: bool,
    paint: Paint,
    /// The materials that show the display colour.
    painted: Vec<String>,
    /// The primvars that have a place of their own.
    taken: Vec<String>,
    bending: Bending,
    extras: Option<std::sync::Arc<str>>,
    faults: Faults,
}

/// The one value of a primvar that has no other.
fn sole_value<const N: usize>((values, _): &Indexed<N>) -> Option<[f32; N]> {
    values.first().copied().filter(|first| values.iter().all(|value| value == first))
}

impl Unchecked {
    /// A prim of some kind. `None` if it has no faces.
    pub(super) fn read(
        prim: &Timed,
        kind: &str,
        subsets: &[Subset],
        bending: impl FnOnce(&[DVec3]) -> Result<Bending>,
    ) -> Result<Option<Self>> {
        let mut mesh = Self { path: prim.prim.path().as_str().to_owned(), ..Self::default() };
        mesh.is_two_sided = prim.number("doubleSided")? == Some(1.0);
        if elements::has_elements(prim, kind)? {
            let polygons = elements::read(prim, kind, subsets[0].shading.as_ref())?;
            return Ok(polygons.map(|polygons| Self { polygons, is_polygonal: true, ..mesh }));
        } else if kind != "Mesh" {
            (mesh.polygons, mesh.is_polygonal) = shapes::shape(prim, kind)?;
            mesh.read_looks(prim, subsets)?;
            mesh.name_uv_sets();
            return Ok(Some(mesh));
        }
        let points: Vec<DVec3> = prim.vectors("points")?.into_iter().map(DVec3::from).collect();
        let polygons = &mut mesh.polygons;
        polygons.indices = prim.indices("faceVertexIndices")?;
        polygons.sizes = prim.indices("faceVertexCounts")?;
        if points.is_empty() || polygons.sizes.is_empty() {
            return Ok(None);
        } else if polygons.sizes.iter().map(|&size| u64::from(size)).sum::<u64>()
            != polygons.indices.len() as u64
        {
            let message =
                format!("the faceVertexCounts of {} do not add up to its faceVertexIndices", mesh.path);
            return Err(malformed(message).into());
        }
        polygons.set_positions(points.iter().copied());
        mesh.is_polygonal = prim.word("subdivisionScheme")? == "none";
        mesh.read_rules(prim)?;
        mesh.read_tags(prim)?;
        mesh.read_uvs(prim, subsets)?;
        mesh.read_looks(prim, subsets)?;
        mesh.polygons.normals = match mesh.primvar(prim, "primvars:normals", "constant")? {
            None => mesh.primvar(prim, "normals", "vertex")?,
            normals => normals,
        };
        mesh.read_others(prim, subsets)?;
        mesh.bending = bending(&points)?;
        mesh.polygons.others.append(&mut mesh.bending.attributes);
        mesh.extras = super::details::extras(prim, "planish:meshExtras")?
            .filter(|_| prim.has("planish:meshExtras").unwrap_or(false));
        if prim.word("orientation")? == "leftHanded" {
            let sizes = mesh.polygons.sizes.clone();
            for mut rest in mesh.polygons.arrays_by_corner().map(Vec::as_mut_slice) {
                sizes
                    .iter()
                    .filter_map(|&size| rest.split_off_mut(..size as usize))
                    .for_each(<[u32]>::reverse);
            }
        }
        Ok(Some(mesh))
    }

    /// Where it says nothing, USD's defaults hold, which are not ours.
    fn read_rules(&mut self, prim: &Timed) -> Result<()> {
        let rules = &mut self.polygons.rules;
        rules.scheme = match &*prim.word("subdivisionScheme")? {
            "loop" => Scheme::Loop,
            "bilinear" => Scheme::Bilinear,
            _ => Scheme::CatmullClark,
        };
        rules.boundary = match &*prim.word("interpolateBoundary")? {
            "none" => Boundary::None,
            "edgeOnly" => Boundary::EdgeOnly,
            _ => Boundary::EdgeAndCorner,
        };
        rules.uv_linear = match &*prim.word("faceVaryingLinearInterpolation")? {
            "none" => UvLinear::None,
            "cornersOnly" => UvLinear::CornersOnly,
            "cornersPlus2" => UvLinear::CornersPlus2,
            "boundaries" => UvLinear::Boundaries,
            "all" => UvLinear::All,
            _ => UvLinear::CornersPlus1,
        };
        if prim.word("triangleSubdivisionRule")? == "smooth" {
            rules.triangles = TriangleRule::Smooth;
        }
        Ok(())
    }

    /// Creases are chains, with a sharpness for each chain or for each edge.
    fn read_tags(&mut self, prim: &Timed) -> Result<()> {
        let vertices = prim.indices("creaseIndices")?;
        let lengths = prim.indices("creaseLengths")?;
        let sharpness = prim.numbers("creaseSharpnesses")?;
        let mut rest = &vertices[..];
        let polygons = &mut self.polygons;
        let chains = lengths.iter().map_while(|&length| rest.split_off(..length as usize)).enumerate();
        let edges: Vec<_> =
            chains.flat_map(|(chain, vertices)| vertices.windows(2).map(move |ends| (chain, ends))).collect();
        let corners = prim.indices("cornerIndices")?;
        let corner_sharpness = prim.numbers("cornerSharpnesses")?;
        let has_creases = rest.is_empty() && [lengths.len(), edges.len()].contains(&sharpness.len());
        for (edge, (chain, ends)) in edges.into_iter().enumerate().filter(|_| has_creases) {
            polygons.creases.push(Crease::new(
                ends[0],
                ends[1],
                sharpness[if sharpness.len() == lengths.len() { chain } else { edge }] as f32,
            ));
        }
        polygons.sharp_vertices = corners
            .iter()
            .zip(&corner_sharpness)
            .map(|(&vertex, &s)| SharpVertex::new(vertex, s as f32))
            .collect();
        polygons.holes = prim.indices("holeIndices")?;
        if !has_creases || corners.len() != corner_sharpness.len() {
            self.faults.push((
                Code::BadTag,
                format!(
                    "the creases or corners of {} do not match their sharpnesses, and were skipped",
                    self.path
                ),
            ));
        }
        Ok(())
    }

    /// The UVs that its materials read, or else some of a usual name, or else any.
    fn read_uvs(&mut self, prim: &Timed, subsets: &[Subset]) -> Result<()> {
        let names = prim.names()?;
        let is_typed = |name: &&String| {
            name.starts_with("primvars:")
                && prim.type_of(name).is_ok_and(|kind| kind.is_some_and(|kind| kind.starts_with("texCoord")))
        };
        let wanted = subsets.iter().filter_map(|subset| subset.shading.as_ref()?.uvs.as_deref());
        let wanted = wanted.map(|name| format!("primvars:{name}"));
        let usual = UV_NAMES.iter().filter_map(|usual| names.iter().find(|name| name == usual)).cloned();
        for name in wanted.chain(usual).chain(names.iter().filter(is_typed).cloned()) {
            self.polygons.uvs = self.primvar(prim, &name, "constant")?;
            if self.polygons.uvs.is_none() {
                continue;
            }
            // Only UVs by corner have a rule of their own.
            match prim.interpolation(&name)?.as_deref() {
                Some("vertex") => self.polygons.rules.uv_linear = UvLinear::None,
                Some("varying") => self.polygons.rules.uv_linear = UvLinear::All,
                _ => {}
            }
            self.taken.push(name);
            break;
        }
        Ok(())
    }

    fn read_looks(&mut self, prim: &Timed, subsets: &[Subset]) -> Result<()> {
        // A display colour shows where there is no material, and where one asks for it.
        let is_painted =
            |subset: &Subset| subset.shading.as_ref().is_none_or(|shading| shading.colors.is_some());
        let name = subsets.iter().find_map(|subset| subset.shading.as_ref()?.colors.as_deref());
        let name = ["primvars:", name.unwrap_or("displayColor")].concat();
        let colors = self.primvar::<3>(prim, &name, "constant")?;
        let opacities = self.primvar::<1>(prim, "primvars:displayOpacity", "constant")?;
        let color = colors.as_ref().and_then(sole_value);
        self.paint =
            Paint { color, opacity: opacities.as_ref().and_then(sole_value).map(|[opacity]| opacity) };
        self.taken.push(name);
        self.taken.extend(self.paint.opacity.map(|_| "primvars:displayOpacity".to_owned()));
        let polygons = &mut self.polygons;
        polygons.face_labels = vec![0; polygons.sizes.len()];
        for (subset, number) in subsets.iter().zip(0..) {
            subset.faces.iter().for_each(|&face| {
                if let Some(label) = polygons.face_labels.get_mut(face as usize) {
                    *label = number;
                }
            });
        }
        let mut is_used = vec![false; subsets.len()];
        polygons.face_labels.iter().for_each(|&number| is_used[number as usize] = true);
        for (subset, is_used) in subsets.iter().zip(is_used) {
            let material =
                subset.shading.as_ref().filter(|_| is_used).map(|shading| shading.material.clone());
            self.painted
                .extend(material.iter().filter(|_| is_painted(subset)).map(|material| material.name.clone()));
            let mut labels = with_material(material.as_ref().map(|_| polygons.materials.len() as u32));
            labels.group = subset.name.as_deref().map(Into::into);
            polygons.materials.extend(material);
            polygons.labels.push(labels);
        }
        if let Some((values, mut indices)) = colors.filter(|_| {
            color.is_none()
                && polygons.face_labels.iter().any(|&number| is_painted(&subsets[number as usize]))
        }) {
            let faces = polygons
                .sizes
                .iter()
                .zip(&polygons.face_labels)
                .flat_map(|(&size, &number)| std::iter::repeat_n(number, size as usize));
            indices
                .iter_mut()
                .zip(faces)
                .filter(|corner| !is_painted(&subsets[corner.1 as usize]))
                .for_each(|corner| *corner.0 = planish_mesh::NO_INDEX);
            polygons.colors = Some((values.into_iter().map(srgb_color).collect(), indices));
        }
        Ok(())
    }

    /// The primvars that are left, of which the textures may name some as their UVs.
    fn read_others(&mut self, prim: &Timed, subsets: &[Subset]) -> Result<()> {
        let materials =
            subsets.iter().filter_map(|subset| subset.shading.as_ref()).map(|shading| &shading.material);
        let uvs: Vec<&str> = materials
            .flat_map(|material| material.textures.values())
            .map(|texture| &*texture.uv_set)
            .collect();
        self.taken.push("primvars:normals".to_owned());
        self.polygons.others = primvars::others(prim, &self.taken, &uvs, &self.polygons)?;
        self.name_uv_sets();
        Ok(())
    }

    /// A texture whose primvar is none of the further sets of UVs lies on the main one.
    fn name_uv_sets(&mut self) {
        let Polygons { materials, others, .. } = &mut self.polygons;
        for texture in materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
            if !others.iter().any(|other| other.kind.name == texture.uv_set) {
                texture.uv_set = Default::default();
            }
        }
    }

    /// A primvar by corner, however it is laid out. `usual` is its interpolation if it names none.
    fn primvar<const N: usize>(
        &mut self,
        prim: &Timed,
        name: &str,
        usual: &str,
    ) -> Result<Option<Indexed<N>>> {
        let values: Vec<[f32; N]> =
            prim.vectors(name)?.into_iter().map(|value| value.map(|x| x as f32)).collect();
        if values.is_empty() {
            return Ok(None);
        }
        let Some(indices) = primvars::indices(prim, name, usual, values.len(), &self.polygons)? else {
            self.faults.push((
                Code::MissingAttribute,
                format!("{}.{name} has too few values, and was skipped", self.path),
            ));
            return Ok(None);
        };
        Ok(Some((values, indices)))
    }

    pub(super) fn finish(self, context: &mut Context) -> Result<Cage> {
        for (code, message) in self.faults {
            context.warn(code, message);
        }

        let has_colors = self.polygons.colors.is_some();
        let mesh = self.polygons.finish(&self.path, context)?;
        let topology = mesh.topology();
        let is_unfit =
            mesh.rules().scheme == Scheme::Loop && topology.triangle_count() > topology.face_count();
        if is_unfit {
            let advice = "--scheme catmull-clark smooths it";
            context.warn(
                Code::BadTag,
                format!("{} asks for Loop's scheme but is not all triangles; {advice}", self.path),
            );
        }
        // An open mesh shows its back in any case.
        let is_two_sided = self.is_two_sided && is_closed(topology);
        Ok(Cage {
            unpainted: Unpainted { mesh, paint: self.paint, has_colors, painted: self.painted, is_two_sided },
            is_polygonal: self.is_polygonal,
            level: if self.is_polygonal || is_unfit { 0 } else { LEVEL },
            binding: self.bending.binding,
            weights: self.bending.weights,
            tracks: self.bending.tracks,
            extras: self.extras,
        })
    }
}
