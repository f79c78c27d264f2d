//! GLB's binary chunk, and the file round it.
//!
//! Each array is a buffer view of its own. But with compression, arrays of one kind follow each other in one view, since
//! that packs better and takes less JSON.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use glam::Vec3;
use planish_mesh::{Attribute, Mesh, Triangles};
use planish_parallel::pipeline;
use serde::Serialize;
use serde_json::{Value, json};

use super::MAX_GLB_BYTES;
use super::coding::{Coded, Coding, Component};
use super::list::List;
use crate::Error;
use crate::error::check_limit;

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

enum Block {
    Words(Vec<u32>),
    Shorts(Vec<u16>),
    File(Arc<[u8]>),
    /// This and those below are made a band at a time as the file is written, and so touch no fresh memory.
    Triangles(Box<Triangles>),
    Positions(Box<Mesh>),
    /// One for each vertex. They are made of unit length on the way.
    Normals(Attribute<3>),
}

impl Block {
    fn length(&self) -> usize {
        match self {
            Self::Triangles(triangles) => triangles.count() * size_of::<[u32; 3]>(),
            Self::Words(_) | Self::Shorts(_) | Self::File(_) | Self::Positions(_) | Self::Normals(_) => {
                self.bytes().len()
            }
        }
    }

    fn write(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        const BAND: usize = 1 << 14;
        match self {
            Self::Triangles(triangles) => {
                let produce = |(faces, count), band: &mut Vec<[u32; 3]>| {
                    band.resize(count, [0; 3]);
                    triangles.fill(faces, band);
                };
                pipeline(triangles.bands(), produce, |band| out.write_all(bytemuck::cast_slice(band)))
            }
            Self::Normals(normals) => {
                let produce = |normals: &[[f32; 3]], band: &mut Vec<[f32; 3]>| {
                    band.clear();
                    band.extend(
                        normals.iter().map(|&normal| Vec3::from(normal).normalize_or(Vec3::Z).to_array()),
                    );
                };
                pipeline(normals.values().chunks(BAND), produce, |band| {
                    out.write_all(bytemuck::cast_slice(band))
                })
            }
            Self::Words(_) | Self::Shorts(_) | Self::File(_) | Self::Positions(_) => {
                out.write_all(self.bytes())
            }
        }
    }

    /// Those that are in memory.
    fn bytes(&self) -> &[u8] {
        const { assert!(cfg!(target_endian = "little"), "GLB is written from memory as it lies") };
        match self {
            Self::Words(words) => bytemuck::cast_slice(words),
            Self::Shorts(shorts) => bytemuck::cast_slice(shorts),
            Self::File(bytes) => bytes,
            Self::Positions(mesh) => bytemuck::cast_slice(mesh.positions()),
            Self::Normals(normals) => bytemuck::cast_slice(normals.values()),
            Self::Triangles(_) => &[],
        }
    }
}

/// What a view is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Vertices,
    Triangles,
    /// Those of lines or points.
    OtherIndices,
    /// Matrices, keys and images.
    Data,
}

/// Arrays that agree in this may share a view.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form {
    purpose: Use,
    stride: usize,
    filter: Option<&'static str>,
}

struct View {
    /// `None` for an image.
    form: Option<Form>,
    block: Block,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer_view: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    byte_offset: Option<usize>,
    component_type: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    normalized: Option<bool>,
    count: usize,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    min: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    max: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sparse: Option<Box<Value>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ViewEntry {
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    byte_stride: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extensions: Option<Box<Value>>,
}

/// Some numbers for an accessor.
pub(super) struct Numbers {
    pub numbers: Vec<f32>,
    /// From 1 to 4, or 16 for matrices.
    pub width: usize,
    pub coding: Coding,
    /// Whether glTF asks for their least and greatest.
    pub has_bounds: bool,
}

impl Numbers {
    pub(super) fn new(numbers: Vec<f32>, width: usize, coding: Coding) -> Self {
        Self { numbers, width, coding, has_bounds: false }
    }

    fn accessor(&self) -> Accessor {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(self.width - 1).copied().unwrap_or("MAT4");
        let count = self.numbers.len() / self.width;
        let mut accessor =
            Accessor { component_type: Component::F32 as u32, count, r#type: shape, ..Accessor::default() };
        if self.has_bounds {
            let [low, high] = match self.width {
                3 => planish_mesh::bounds(self.numbers.as_chunks().0).unwrap_or_default(),
                _ => [f32::min, f32::max]
                    .map(|pick| [self.numbers.iter().copied().reduce(pick).unwrap_or(0.0); 3]),
            };
            [accessor.min, accessor.max] =
                [low, high].map(|corner| corner[..self.width].iter().map(|&x| x.into()).collect());
        }
        accessor
    }
}

/// The arrays that will be written.
#[derive(Default)]
pub(super) struct Binary {
    pub is_compressed: bool,
    views: Vec<View>,
    /// The numbers of the views that arrays share, by their form and the type of their numbers.
    shared: HashMap<(Form, Component), usize>,
    /// Before any packing.
    pub length: usize,
    pub accessors: Vec<Accessor>,
}

impl Binary {
    pub(super) fn new(is_compressed: bool) -> Self {
        Self { is_compressed, ..Self::default() }
    }

    /// Gives its number.
    fn add_accessor(&mut self, accessor: Accessor) -> usize {
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// Gives the number of the view, and where the block starts in that.
    fn add(&mut self, block: Block, form: Form, component: Component) -> (usize, Option<usize>) {
        self.length += block.length();
        let number = if self.is_compressed {
            *self.shared.entry((form, component)).or_insert(self.views.len())
        } else {
            self.views.len()
        };
        let Some(view) = self.views.get_mut(number) else {
            self.views.push(View { form: Some(form), block });
            return (number, None);
        };
        let start = view.block.length();
        match (&mut view.block, block) {
            (Block::Words(all), Block::Words(more)) => all.extend(more),
            (Block::Shorts(all), Block::Shorts(more)) => all.extend(more),
            _ => unreachable!("blocks of one form are of one kind"),
        }
        (number, Some(start))
    }

    /// Gives the number of its view.
    pub(super) fn file(&mut self, bytes: Arc<[u8]>) -> usize {
        self.length += bytes.len();
        self.views.push(View { form: None, block: Block::File(bytes) });
        self.views.len() - 1
    }

    /// Gives the number of their accessor, as those below do.
    pub(super) fn indices(&mut self, indices: Vec<u32>, vertices: usize, purpose: Use) -> usize {
        let count = indices.len();
        // The largest index of each type is kept for restarting a strip.
        let (block, component, stride) = if vertices < usize::from(u16::MAX) {
            (Block::Shorts(indices.into_iter().map(|index| index as u16).collect()), Component::U16, 2)
        } else {
            (Block::Words(indices), Component::U32, 4)
        };
        self.index_accessor(block, Form { purpose, stride, filter: None }, component, count)
    }

    /// For a large mesh in a file that is not compressed.
    pub(super) fn triangles(&mut self, triangles: Triangles) -> usize {
        let count = 3 * triangles.count();
        self.index_accessor(
            Block::Triangles(triangles.into()),
            Form { purpose: Use::Triangles, stride: 4, filter: None },
            Component::U32,
            count,
        )
    }

    /// Likewise a mesh's own positions, and any normals that it has by vertex.
    pub(super) fn vertices(&mut self, mesh: &Mesh) -> (usize, Option<usize>) {
        let mut add = |block: Block, [min, max]: [Vec<f64>; 2]| {
            let form = Form { purpose: Use::Vertices, stride: size_of::<[f32; 3]>(), filter: None };
            let (view, _) = self.add(block, form, Component::F32);
            let component_type = Component::F32 as u32;
            let count = mesh.positions().len();
            self.add_accessor(Accessor {
                buffer_view: Some(view),
                component_type,
                count,
                r#type: "VEC3",
                min,
                max,
                ..Accessor::default()
            })
        };
        let bounds = mesh.bounds().unwrap_or_default().map(|corner| corner.map(f64::from).into());
        let positions = add(Block::Positions(mesh.clone().into()), bounds);
        (positions, mesh.normals().map(|normals| add(Block::Normals(normals.clone()), Default::default())))
    }

    fn index_accessor(&mut self, block: Block, form: Form, component: Component, count: usize) -> usize {
        let (view, byte_offset) = self.add(block, form, component);
        let component_type = component as u32;
        self.add_accessor(Accessor {
            buffer_view: Some(view),
            byte_offset,
            component_type,
            count,
            r#type: "SCALAR",
            ..Accessor::default()
        })
    }

    pub(super) fn numbers(&mut self, mut array: Numbers, purpose: Use) -> usize {
        if self.is_compressed && array.has_bounds {
            array.coding.round(&mut array.numbers);
        }
        let accessor = array.accessor();
        let Coded { words, component, is_normalized, stride, filter } =
            array.coding.apply(array.numbers, array.width, self.is_compressed);
        let (view, byte_offset) = self.add(Block::Words(words), Form { purpose, stride, filter }, component);
        let normalized = is_normalized.then_some(true);
        self.add_accessor(Accessor {
            buffer_view: Some(view),
            byte_offset,
            component_type: component as u32,
            normalized,
            ..accessor
        })
    }

    /// Those of a morph target. Most move few vertices, and then only those are written.
    pub(super) fn offsets(&mut self, array: Numbers) -> usize {
        let offsets: &[[f32; 3]] = array.numbers.as_chunks().0;
        let moved: Vec<u32> =
            (0..).zip(offsets).filter(|(_, offset)| **offset != [0.0; 3]).map(|(vertex, _)| vertex).collect();
        if moved.is_empty() {
            return self.add_accessor(array.accessor());
        } else if self.is_compressed || 2 * moved.len() > offsets.len() {
            return self.numbers(array, Use::Vertices);
        }
        let count = moved.len();
        let values = moved.iter().flat_map(|&vertex| offsets[vertex as usize].map(f32::to_bits)).collect();
        let form = Form { purpose: Use::Data, stride: 4, filter: None };
        let [places, values] =
            [moved, values].map(|words| self.add(Block::Words(words), form, Component::U32).0);
        let places = json!({ "bufferView": places, "componentType": Component::U32 as u32 });
        let sparse = json!({ "count": count, "indices": places, "values": { "bufferView": values } });
        self.add_accessor(Accessor { sparse: Some(sparse.into()), ..array.accessor() })
    }

    /// Packs what is to be packed, and gives the JSON of the views and of the buffers.
    pub(super) fn finish(&mut self) -> io::Result<(Vec<ViewEntry>, List)> {
        let mut entries = Vec::with_capacity(self.views.len());
        let mut stored = 0;
        let mut unpacked = 0;
        for View { form, block } in &mut self.views {
            let length = block.length();
            let mut entry = ViewEntry {
                buffer: 0,
                byte_offset: stored,
                byte_length: length,
                byte_stride: None,
                target: None,
                extensions: None,
            };
            if let Some(form) = *form {
                entry.target = form.purpose.target();
                entry.byte_stride = (form.purpose == Use::Vertices).then_some(form.stride);
            }
            if let Some(form) = form.filter(|_| self.is_compressed) {
                let (packed, mode) = packed(block, form).map_err(io::Error::other)?;
                let mut packing = json!({
                    "buffer": 0, "byteOffset": stored, "byteLength": packed.len(),
                    "byteStride": form.stride, "mode": mode, "count": length / form.stride,
                });
                if let Some(filter) = form.filter {
                    packing["filter"] = json!(filter);
                }
                entry = ViewEntry {
                    buffer: 1,
                    byte_offset: unpacked,
                    extensions: Some(json!({ MESHOPT: packing }).into()),
                    ..entry
                };
                unpacked += length.next_multiple_of(4);
                *block = Block::File(packed.into());
            }
            stored += block.length().next_multiple_of(4);
            entries.push(entry);
        }
        self.length = stored;
        let fallback = json!({ "byteLength": unpacked, "extensions": { MESHOPT: { "fallback": true } } });
        let buffers =
            [json!({ "byteLength": stored })].into_iter().chain(self.is_compressed.then_some(fallback));
        Ok((entries, buffers.collect()))
    }

    /// Writes the whole file, once it is finished.
    pub(super) fn write(&self, mut json: Vec<u8>, out: &mut (dyn Write + Send)) -> Result<(), Error> {
        let padded = json.len().next_multiple_of(4);
        json.resize(padded, b' ');
        let total = 28 + padded + self.length;
        check_limit("GLB", "bytes", total as u64, MAX_GLB_BYTES)?;
        let [version, total, json_length, length] =
            [2, total, padded, self.length].map(|n| (n as u32).to_le_bytes());

        let mut out = BufWriter::new(out);
        [b"glTF", &version, &total, &json_length, b"JSON"]
            .iter()
            .try_for_each(|bytes| out.write_all(*bytes))?;
        out.write_all(&json)?;
        [&length, b"BIN\0"].iter().try_for_each(|bytes| out.write_all(*bytes))?;
        for View { block, .. } in &self.views {
            block.write(&mut out)?;
            out.write_all(&[0; 3][..block.length().next_multiple_of(4) - block.length()])?;
        }
        Ok(out.flush()?)
    }
}

impl Use {
    fn target(self) -> Option<u32> {
        match self {
            Self::Vertices => Some(ARRAY_BUFFER),
            Self::Triangles | Self::OtherIndices => Some(ELEMENT_ARRAY_BUFFER),
            Self::Data => None,
        }
    }
}

/// A block as meshopt packs it, and the name of that way.
fn packed(block: &Block, form: Form) -> meshopt::Result<(Vec<u8>, &'static str)> {
    fn vertices<const WORDS: usize>(words: &[u32]) -> meshopt::Result<Vec<u8>> {
        // The extension knows only the first version of the codec.
        meshopt::encode_vertex_buffer_level(words.as_chunks::<WORDS>().0, 2, Some(0))
    }
    let words: Vec<u32> = match block {
        Block::Shorts(shorts) => shorts.iter().copied().map(u32::from).collect(),
        Block::Words(_) | Block::File(_) | Block::Triangles(_) | Block::Positions(_) | Block::Normals(_) => {
            bytemuck::pod_collect_to_vec(block.bytes())
        }
    };
    let reach = || words.iter().max().map_or(0, |&last| last as usize + 1);
    Ok(match (form.purpose, form.stride / 4) {
        (Use::Triangles, _) => (meshopt::encode_index_buffer(&words, reach())?, "TRIANGLES"),
        (Use::OtherIndices, _) => (meshopt::encode_index_sequence(&words, reach())?, "INDICES"),
        (_, 1) => (vertices::<1>(&words)?, "ATTRIBUTES"),
        (_, 2) => (vertices::<2>(&words)?, "ATTRIBUTES"),
        (_, 3) => (vertices::<3>(&words)?, "ATTRIBUTES"),
        (_, 4) => (vertices::<4>(&words)?, "ATTRIBUTES"),
        _ => (vertices::<16>(&words)?, "ATTRIBUTES"),
    })
}
