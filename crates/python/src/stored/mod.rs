//! The stored forms of what describes a mesh. They belong to the pickles, so the library's own types are free to change.
//!
//! No name here ever changes, and a new field needs a default.

mod details;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::DAffine3;
use planish_mesh as mesh;
use serde::{Deserialize, Serialize};

use self::details::Details;

/// A stored enum with the same variants as one of the library's, and the ways between the two.
macro_rules! stored_enum {
    ($($name:ident = $library:ty { $($variant:ident),+ })+) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name { $($variant),+ }

        impl From<$library> for $name {
            fn from(value: $library) -> Self {
                match value { $(<$library>::$variant => Self::$variant),+ }
            }
        }

        impl From<$name> for $library {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),+ }
            }
        }
    )+};
}

stored_enum! {
    Axis = mesh::Axis { X, Y, Z, MinusX, MinusY, MinusZ }
    Scheme = mesh::Scheme { CatmullClark, Loop, Bilinear }
    Boundary = mesh::Boundary { EdgeOnly, EdgeAndCorner, None }
    CreaseMethod = mesh::CreaseMethod { Uniform, Chaikin }
    UvLinear = mesh::UvLinear { None, CornersOnly, CornersPlus1, CornersPlus2, Boundaries, All }
    TriangleRule = mesh::TriangleRule { CatmullClark, Smooth }
    ElementKind = mesh::ElementKind { Line, Points }
    Visibility = mesh::Visibility { Shown, Hidden, Guide, Proxy }
    Wrap = mesh::Wrap { Repeat, Clamp, Mirror }
    Role = planish::Role { Data, Materials, Image }
    AttributeRole = mesh::Role { Uv, Normal, Color, Opacity, JointWeights, Morph, MorphNormal, Posed, PosedNormal, Other }
    Blend = mesh::Blend { AsPositions, AsUvs, Inherited, Never }
    Property = mesh::Property { Translation, Rotation, Scale, Weights }
    Interpolation = mesh::Interpolation { Step, Linear, Cubic }
    TextureSlot = mesh::TextureSlot {
        Ambient, Diffuse, Specular, Emissive, Shininess, Opacity, Roughness, Metallic, Sheen, Normal, Bump,
        Displacement, Decal, Reflection, Occlusion
    }
}

#[derive(Serialize, Deserialize)]
pub struct Rules {
    scheme: Scheme,
    boundary: Boundary,
    crease_method: CreaseMethod,
    uv_linear: UvLinear,
    triangles: TriangleRule,
}

impl From<mesh::Rules> for Rules {
    fn from(rules: mesh::Rules) -> Self {
        Self {
            scheme: rules.scheme.into(),
            boundary: rules.boundary.into(),
            crease_method: rules.crease_method.into(),
            uv_linear: rules.uv_linear.into(),
            triangles: rules.triangles.into(),
        }
    }
}

impl From<Rules> for mesh::Rules {
    fn from(stored: Rules) -> Self {
        let mut rules = Self::default();
        rules.scheme = stored.scheme.into();
        rules.boundary = stored.boundary.into();
        rules.crease_method = stored.crease_method.into();
        rules.uv_linear = stored.uv_linear.into();
        rules.triangles = stored.triangles.into();
        rules
    }
}

#[derive(Serialize, Deserialize)]
struct Labels {
    object: Option<Arc<str>>,
    group: Option<Arc<str>>,
    material: Option<u32>,
    smoothing_group: u32,
}

impl From<&mesh::Labels> for Labels {
    fn from(labels: &mesh::Labels) -> Self {
        let mesh::Labels { object, group, material, smoothing_group, .. } = labels.clone();
        Self { object, group, material, smoothing_group }
    }
}

impl From<Labels> for mesh::Labels {
    fn from(stored: Labels) -> Self {
        let mut labels = Self::default();
        labels.object = stored.object;
        labels.group = stored.group;
        labels.material = stored.material;
        labels.smoothing_group = stored.smoothing_group;
        labels
    }
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    faces: Range<usize>,
    labels: Labels,
}

impl From<&mesh::Part> for Part {
    fn from(part: &mesh::Part) -> Self {
        Self { faces: part.faces.clone(), labels: (&part.labels).into() }
    }
}

impl From<Part> for mesh::Part {
    fn from(stored: Part) -> Self {
        Self::new(stored.faces, stored.labels.into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Element {
    kind: ElementKind,
    vertices: Vec<u32>,
    labels: Labels,
}

impl From<&mesh::Element> for Element {
    fn from(element: &mesh::Element) -> Self {
        Self {
            kind: element.kind.into(),
            vertices: element.vertices.clone(),
            labels: (&element.labels).into(),
        }
    }
}

impl From<Element> for mesh::Element {
    fn from(stored: Element) -> Self {
        Self::new(stored.kind.into(), stored.vertices, stored.labels.into())
    }
}

/// A mesh's place, in the pickles that have no tree.
#[derive(Deserialize)]
pub struct Instance {
    path: String,
    matrix: [[f64; 3]; 4],
    visibility: Option<Visibility>,
}

impl Instance {
    /// Its path becomes nodes that move nothing. `known` has those of earlier paths.
    pub fn into_node(self, known: &mut std::collections::HashMap<String, mesh::Node>) -> mesh::Node {
        let mut parent = None;
        let mut start = 1;
        for (end, _) in self.path.match_indices('/').skip(1) {
            let node = mesh::Node::new(parent.as_ref(), &self.path[start..end], DAffine3::IDENTITY);
            parent = Some(known.entry(self.path[..end].to_owned()).or_insert(node).clone());
            start = end + 1;
        }
        let name = self.path.get(start..).unwrap_or_default();
        mesh::Node::new(parent.as_ref(), name, DAffine3::from_cols_array_2d(&self.matrix))
            .with_visibility(self.visibility.map(Into::into).unwrap_or_default())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    name: String,
    /// The number of an earlier node.
    parent: Option<usize>,
    local: [[f64; 3]; 4],
    world: [[f64; 3]; 4],
    visibility: Visibility,
    #[serde(default)]
    details: Option<Details>,
}

impl Node {
    pub fn of(node: &mesh::Node, parent: Option<usize>) -> Self {
        let [local, world] = [node.local(), node.world()].map(|matrix| matrix.to_cols_array_2d());
        let details = node.has_details().then(|| node.details().into());
        Self {
            name: node.name().to_owned(),
            parent,
            local,
            world,
            visibility: node.visibility().into(),
            details,
        }
    }

    pub fn into_node(self, earlier: &[mesh::Node]) -> Result<mesh::Node, mesh::Error> {
        let [local, world] = [self.local, self.world].map(|matrix| DAffine3::from_cols_array_2d(&matrix));
        let parent = self.parent.and_then(|parent| earlier.get(parent));
        let details = self.details.map(TryInto::try_into).transpose()?.unwrap_or_default();
        Ok(mesh::Node::with_matrices(parent, &self.name, local, world)
            .with_visibility(self.visibility.into())
            .with_details(details))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Kind {
    name: String,
    role: AttributeRole,
    blend: Blend,
}

impl From<&mesh::Kind> for Kind {
    fn from(kind: &mesh::Kind) -> Self {
        Self { name: kind.name.to_string(), role: kind.role.into(), blend: kind.blend.into() }
    }
}

impl From<Kind> for mesh::Kind {
    fn from(kind: Kind) -> Self {
        Self::new(&kind.name, kind.role.into(), kind.blend.into())
    }
}

#[derive(Serialize, Deserialize)]
enum Alpha {
    Opaque,
    Cutoff(f32),
    Blend,
}

#[derive(Serialize, Deserialize)]
struct Conversion {
    from_srgb: bool,
    scale: [f32; 4],
    bias: [f32; 4],
    to_srgb: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Texture {
    path: PathBuf,
    uv_set: Arc<str>,
    tiles: Vec<([u32; 2], serde_bytes::ByteBuf)>,
    offset: [f32; 2],
    scale: [f32; 2],
    rotation: f32,
    wrap: Option<[Wrap; 2]>,
    strength: Option<f32>,
    channel: Option<usize>,
    conversion: Option<Conversion>,
    /// The first pickles have the strength and the channel here, as MTL spells them.
    other: Vec<String>,
    /// The first pickles' `wrap`.
    #[serde(skip_serializing)]
    clamp: bool,
    /// The first pickles' one tile.
    #[serde(skip_serializing)]
    content: Option<Vec<u8>>,
}

impl From<&mesh::Texture> for Texture {
    fn from(texture: &mesh::Texture) -> Self {
        let conversion = |mesh::Conversion { from_srgb, scale, bias, to_srgb }| Conversion {
            from_srgb,
            scale,
            bias,
            to_srgb,
        };
        Self {
            path: texture.path.clone(),
            uv_set: texture.uv_set.clone(),
            tiles: texture.packed.iter().map(|tile| (tile.place, tile.bytes.to_vec().into())).collect(),
            offset: texture.offset,
            scale: texture.scale,
            rotation: texture.rotation,
            wrap: Some(texture.wrap.map(Into::into)),
            strength: Some(texture.strength),
            channel: texture.channel,
            conversion: texture.conversion.map(conversion),
            other: texture.other.clone(),
            ..Self::default()
        }
    }
}

impl From<Texture> for mesh::Texture {
    fn from(stored: Texture) -> Self {
        let mut texture = Self::new(stored.path);
        let tiles = stored.tiles.into_iter().map(|(place, bytes)| (place, bytes.into_vec()));
        let tiles = tiles.chain(stored.content.map(|bytes| ([0; 2], bytes)));
        texture.packed = tiles.map(|(place, bytes)| mesh::Tile { place, bytes: bytes.into() }).collect();
        texture.uv_set = stored.uv_set;
        texture.offset = stored.offset;
        texture.scale = stored.scale;
        texture.rotation = stored.rotation;
        texture.wrap =
            stored.wrap.unwrap_or([if stored.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2]).map(Into::into);
        texture.strength = stored.strength.unwrap_or(1.0);
        texture.channel = stored.channel.filter(|&channel| channel < 4);
        texture.conversion = stored.conversion.map(|Conversion { from_srgb, scale, bias, to_srgb }| {
            mesh::Conversion { from_srgb, scale, bias, to_srgb }
        });
        for option in stored.other {
            let strength = option.strip_prefix("-bm ").and_then(|text| text.replace(',', ".").parse().ok());
            let channel = ["r", "g", "b", "m"]
                .iter()
                .position(|name| option.eq_ignore_ascii_case(&format!("-imfchan {name}")));
            if let Some(strength) = strength.filter(|strength: &f32| strength.is_finite()) {
                texture.strength = strength;
            } else if channel.is_some() {
                texture.channel = channel;
            } else {
                texture.other.push(option);
            }
        }
        texture
    }
}

#[derive(Serialize, Deserialize)]
struct GltfMaterial {
    json: String,
    textures: Vec<String>,
    images: Vec<Texture>,
    variants: Vec<(String, Material)>,
}

impl From<&mesh::GltfMaterial> for GltfMaterial {
    fn from(gltf: &mesh::GltfMaterial) -> Self {
        Self {
            json: gltf.json.clone(),
            textures: gltf.textures.clone(),
            images: gltf.images.iter().map(Into::into).collect(),
            variants: gltf.variants.iter().map(|(name, material)| (name.clone(), material.into())).collect(),
        }
    }
}

impl From<GltfMaterial> for mesh::GltfMaterial {
    fn from(GltfMaterial { json, textures, images, variants }: GltfMaterial) -> Self {
        let variants = variants.into_iter().map(|(name, material)| (name, material.into())).collect();
        Self { json, textures, images: images.into_iter().map(Into::into).collect(), variants }
    }
}

/// The stored material, and the ways to it and back. Its plain fields are named as the library's are.
macro_rules! stored_material {
    ($($field:ident: $kind:ty),+) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Material {
            $($field: $kind,)+
            textures: BTreeMap<TextureSlot, Texture>,
            other_reflections: Vec<Texture>,
            alpha: Option<Alpha>,
            gltf: Option<GltfMaterial>,
        }

        impl From<&mesh::Material> for Material {
            fn from(material: &mesh::Material) -> Self {
                Self {
                    $($field: Clone::clone(&material.$field),)+
                    textures: material.textures.iter().map(|(&slot, texture)| (slot.into(), texture.into())).collect(),
                    other_reflections: material.other_reflections.iter().map(Into::into).collect(),
                    gltf: material.gltf.as_deref().map(Into::into),
                    alpha: material.alpha.map(|alpha| match alpha {
                        mesh::Alpha::Opaque => Alpha::Opaque,
                        mesh::Alpha::Cutoff(cutoff) => Alpha::Cutoff(cutoff),
                        mesh::Alpha::Blend => Alpha::Blend,
                    }),
                }
            }
        }

        impl From<Material> for mesh::Material {
            fn from(stored: Material) -> Self {
                let mut material = Self::default();
                $(material.$field = stored.$field;)+
                material.textures = stored.textures.into_iter().map(|(slot, texture)| (slot.into(), texture.into())).collect();
                material.other_reflections = stored.other_reflections.into_iter().map(Into::into).collect();
                material.gltf = stored.gltf.map(|gltf| Arc::new(gltf.into()));
                material.alpha = stored.alpha.map(|alpha| match alpha {
                    Alpha::Opaque => mesh::Alpha::Opaque,
                    Alpha::Cutoff(cutoff) => mesh::Alpha::Cutoff(cutoff),
                    Alpha::Blend => mesh::Alpha::Blend,
                });
                material
            }
        }
    };
}

stored_material! {
    name: String, ambient: Option<[f32; 3]>, diffuse: Option<[f32; 3]>, specular: Option<[f32; 3]>,
    emissive: Option<[f32; 3]>, shininess: Option<f32>, opacity: Option<f32>, roughness: Option<f32>,
    metallic: Option<f32>, sheen: Option<f32>, clearcoat: Option<f32>, clearcoat_roughness: Option<f32>,
    anisotropy: Option<f32>, anisotropy_rotation: Option<f32>, other: Vec<String>, two_sided: Option<bool>,
    is_unlit: bool, is_literal: bool
}
