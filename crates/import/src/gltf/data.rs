//! glTF's buffers, and the arrays in them.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Root, buffer};
use planish_mesh::{Code, Problem};

use crate::context::{Context, malformed};

pub(super) fn missing(kind: &str, index: usize, count: usize) -> Problem {
    Problem::new(Code::BadIndex, format!("it uses {kind} {index}, and has only {count}"))
}

/// What an index names.
pub(super) fn item<'a, T>(kind: &str, all: &'a [T], index: usize) -> Result<&'a T, Problem> {
    all.get(index).ok_or_else(|| missing(kind, index, all.len()))
}

/// The bytes in a `data:` URI, or else the name of a file.
pub(super) fn decoded(uri: &str) -> Result<Result<Vec<u8>, String>, Problem> {
    let Some(data) = uri.strip_prefix("data:") else {
        return Ok(Err(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned()));
    };
    let Some((_, text)) = data.split_once("base64,") else {
        let (_, escaped) = data.split_once(',').unwrap_or_default();
        return Ok(Ok(percent_encoding::percent_decode_str(escaped).collect()));
    };
    base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(text.trim_end_matches('='))
        .map(Ok)
        .map_err(|_| malformed("some of its embedded data is not base64"))
}

pub(super) struct Data<'a> {
    pub root: &'a Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The bytes of the views that meshopt had packed, by their numbers.
    unpacked_views: HashMap<usize, Vec<u8>>,
    /// The numbers of the accessors that Draco had packed.
    unpacked_accessors: HashMap<usize, Vec<f64>>,
}

/// The number that stands for one in a normalised accessor.
fn unit_of(kind: ComponentType) -> f64 {
    match kind {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 => u32::MAX.into(),
        ComponentType::F32 => 1.0,
    }
}

/// A stored number as it is meant.
#[inline]
fn meant(number: f64, kind: ComponentType, is_normalized: bool) -> f64 {
    if is_normalized && kind != ComponentType::F32 { (number / unit_of(kind)).max(-1.0) } else { number }
}

#[cfg(feature = "gltf-compression")]
impl Data<'_> {
    fn unpack(&mut self, context: &mut Context) -> Result<(), Problem> {
        use super::compression::{Draco, meshopt_view};
        let root = self.root;
        for (number, view) in root.buffer_views.iter().enumerate() {
            let Some(extensions) = &view.extensions else { continue };
            if let Some(packing) = super::MESHOPT.iter().find_map(|&name| extensions.others.get(name)) {
                let buffer = item("buffer", &self.buffers, packing["buffer"].as_u64().unwrap_or(0) as usize)?;
                self.unpacked_views.insert(number, meshopt_view(packing, buffer, context)?);
            }
        }
        for primitive in root.meshes.iter().flat_map(|mesh| &mesh.primitives) {
            let Some(packing) = primitive.extensions.as_ref().and_then(|all| all.others.get(super::DRACO))
            else {
                continue;
            };
            let draco = Draco::unpack(
                self.view(Index::new(packing["bufferView"].as_u64().unwrap_or(0) as u32))?,
                context,
            )?;
            self.unpacked_accessors
                .extend(primitive.indices.map(|indices| (indices.value(), draco.indices())));
            for (semantic, &accessor) in &primitive.attributes {
                let Valid(semantic) = semantic else { continue };
                let id = packing["attributes"][semantic.to_string()].as_u64();
                let numbers = id.and_then(|id| draco.numbers(id as u32, self.width(accessor)));
                self.unpacked_accessors.extend(numbers.map(|numbers| (accessor.value(), numbers)));
            }
        }
        Ok(())
    }
}

impl<'a> Data<'a> {
    pub(super) fn new(root: &'a Root, chunk: &'a [u8], context: &mut Context) -> Result<Self, Problem> {
        let load = |buffer: &buffer::Buffer| match buffer.uri.as_deref().map(decoded).transpose()? {
            None => Ok(Cow::Borrowed(chunk)),
            Some(Ok(bytes)) => Ok(bytes.into()),
            Some(Err(name)) => {
                let path = context.find(&name).map_err(|_| {
                    Problem::new(Code::Io, format!("its buffer {name:?} was not found beside it"))
                })?;
                context.sources.push(path.clone());
                context.load(&path).map(Cow::Owned)
            }
        };
        let buffers = root.buffers.iter().map(load).collect::<Result<_, _>>()?;
        #[cfg_attr(not(feature = "gltf-compression"), allow(unused_mut))]
        let mut data =
            Self { root, buffers, unpacked_views: HashMap::new(), unpacked_accessors: HashMap::new() };
        #[cfg(feature = "gltf-compression")]
        data.unpack(context)?;
        Ok(data)
    }

    pub(super) fn view(&self, index: Index<buffer::View>) -> Result<&[u8], Problem> {
        if let Some(bytes) = self.unpacked_views.get(&index.value()) {
            return Ok(bytes);
        }
        let view = item("buffer view", &self.root.buffer_views, index.value())?;
        let bytes = self
            .buffers
            .get(view.buffer.value())
            .and_then(|bytes| bytes.get(view.byte_offset.map_or(0, |offset| offset.0) as usize..));
        bytes
            .and_then(|bytes| bytes.get(..view.byte_length.0 as usize))
            .ok_or_else(|| malformed("a buffer is cut off"))
    }

    /// `count` items of `width` numbers, of which the first `N` are kept.
    fn items<const N: usize>(
        &self,
        (view, offset): (Index<buffer::View>, u64),
        [count, width]: [usize; 2],
        kind: ComponentType,
        is_normalized: bool,
    ) -> Result<impl Iterator<Item = [f64; N]>, Problem> {
        let size = width * kind.size();
        let stride = item("buffer view", &self.root.buffer_views, view.value())?
            .byte_stride
            .map_or(size, |stride| stride.0)
            .max(size);
        let needed =
            count.checked_sub(1).map_or(0, |steps| steps.saturating_mul(stride).saturating_add(size));
        let bytes = self.view(view)?.get(offset as usize..).and_then(|bytes| bytes.get(..needed));
        let number = move |b: &[u8]| {
            let stored = match kind {
                ComponentType::I8 => (b[0] as i8).into(),
                ComponentType::U8 => b[0].into(),
                ComponentType::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
                ComponentType::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
                ComponentType::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
                ComponentType::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
            };
            meant(stored, kind, is_normalized)
        };
        let items =
            bytes.ok_or_else(|| malformed("an accessor runs past the end of its buffer"))?.chunks(stride);
        Ok(items.map(move |item| std::array::from_fn(|k| number(&item[k * kind.size()..]))))
    }

    /// How many numbers each of an accessor's values has.
    pub(super) fn width(&self, index: Index<Accessor>) -> usize {
        match self.root.accessors.get(index.value()).map(|accessor| accessor.type_) {
            Some(Valid(shape)) => shape.multiplicity(),
            _ => 0,
        }
    }

    /// Whether an accessor holds whole numbers.
    pub(super) fn is_whole(&self, index: Index<Accessor>) -> bool {
        let is_whole = |accessor: &Accessor| {
            !accessor.normalized
                && matches!(accessor.component_type, Valid(kind) if kind.0 != ComponentType::F32)
        };
        self.root.accessors.get(index.value()).is_some_and(is_whole)
    }

    /// The numbers of an accessor whose values have up to four each.
    pub(super) fn numbers(&self, index: Index<Accessor>, context: &mut Context) -> Result<Vec<f32>, Problem> {
        let narrow = |number: f64| number as f32;
        Ok(match self.width(index) {
            2 => self.array::<2, _>(index, context, |value| value.map(narrow))?.into_flattened(),
            3 => self.array::<3, _>(index, context, |value| value.map(narrow))?.into_flattened(),
            4 => self.array::<4, _>(index, context, |value| value.map(narrow))?.into_flattened(),
            _ => self.array(index, context, |[value]| narrow(value))?,
        })
    }

    /// An accessor's values, of any type that they are stored in, and with its sparse ones in their places.
    pub(super) fn array<const N: usize, T>(
        &self,
        index: Index<Accessor>,
        context: &mut Context,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Problem> {
        let wrong = || malformed(format!("accessor {index} is of the wrong type"));
        let accessor = item("accessor", &self.root.accessors, index.value())?;
        let (Valid(kind), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(wrong());
        };
        let count = accessor.count.0 as usize;
        let width = Some(shape.multiplicity()).filter(|&width| width >= N).ok_or_else(wrong)?;
        if let Some(numbers) = self.unpacked_accessors.get(&index.value()) {
            let value = |stored: &[f64]| {
                convert(std::array::from_fn(|k| meant(stored[k], kind.0, accessor.normalized)))
            };
            return Ok(numbers.chunks_exact(width).map(value).collect());
        }
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let dense = accessor
            .buffer_view
            .map(|view| self.items((view, offset), [count, width], kind.0, accessor.normalized))
            .transpose()?;
        context.spend(accessor.count.0.saturating_mul(size_of::<T>() as u64))?;
        let mut values: Vec<T> = dense.map_or_else(
            || (0..count).map(|_| convert([0.0; N])).collect(),
            |items| items.map(&convert).collect(),
        );
        let Some(sparse) = &accessor.sparse else { return Ok(values) };
        let (Valid(index_kind), count) = (sparse.indices.component_type, sparse.count.0 as usize) else {
            return Err(wrong());
        };
        let places = self.items(
            (sparse.indices.buffer_view, sparse.indices.byte_offset.0),
            [count, 1],
            index_kind.0,
            false,
        )?;
        let replacements = self.items(
            (sparse.values.buffer_view, sparse.values.byte_offset.0),
            [count, width],
            kind.0,
            accessor.normalized,
        )?;
        for ([place], value) in places.zip(replacements) {
            *values
                .get_mut(place as usize)
                .ok_or_else(|| malformed(format!("accessor {index} has a sparse value past its end")))? =
                convert(value);
        }
        Ok(values)
    }
}
