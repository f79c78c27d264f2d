//! Unpacks what meshopt and Draco have packed.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use planish_mesh::Problem;
use serde_json::Value;

use crate::context::{Context, malformed};

/// meshopt's codec takes vertices of a multiple of four bytes, up to this many.
const LONGEST_STRIDE: usize = 256;

#[allow(unsafe_code, reason = "the safe form needs the stride when the program is compiled")]
fn vertices(packed: &[u8], count: usize, stride: usize) -> Option<Vec<u32>> {
    if !stride.is_multiple_of(4) || !(4..=LONGEST_STRIDE).contains(&stride) {
        return None;
    }
    let mut words = vec![0u32; count.checked_mul(stride / 4)?];
    // SAFETY: `words` has `count * stride` bytes, the stride is one that the codec takes, and it checks the input itself.
    let status = unsafe {
        meshopt::ffi::meshopt_decodeVertexBuffer(
            words.as_mut_ptr().cast(),
            count,
            stride,
            packed.as_ptr(),
            packed.len(),
        )
    };
    (status == 0).then_some(words)
}

fn unfilter(words: &mut [u32], filter: &str, stride: usize) -> Option<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(bytemuck::cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(bytemuck::cast_slice_mut(words)),
        _ => return None,
    }
    Some(())
}

/// The bytes of a buffer view, from its meshopt extension and the buffer that this names.
pub(super) fn meshopt_view(
    extension: &Value,
    buffer: &[u8],
    context: &mut Context,
) -> Result<Vec<u8>, Problem> {
    /// No code of meshopt's stands for more than this many times its own length.
    const MOST_GAIN: usize = 2048;
    let [start, length, count, stride] = ["byteOffset", "byteLength", "count", "byteStride"]
        .map(|name| extension[name].as_u64().unwrap_or(0) as usize);
    let broken = || malformed("a buffer that meshopt has packed is cut off, or is not as its file says");
    let packed = buffer.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(broken)?;
    let size =
        count.checked_mul(stride.max(4)).filter(|&size| size <= MOST_GAIN * length).ok_or_else(broken)?;
    context.spend(2 * size as u64)?;

    let narrowed = |indices: Vec<u32>| {
        indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect()
    };
    let unpacked = match (extension["mode"].as_str().unwrap_or_default(), stride) {
        ("ATTRIBUTES", _) => vertices(packed, count, stride).and_then(|mut words| {
            unfilter(&mut words, extension["filter"].as_str().unwrap_or("NONE"), stride)?;
            Some(bytemuck::cast_slice(&words).to_vec())
        }),
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
            meshopt::decode_index_buffer(packed, count).ok().map(narrowed)
        }
        ("INDICES", 2 | 4) => meshopt::decode_index_sequence(packed, count).ok().map(narrowed),
        _ => None,
    };
    unpacked.ok_or_else(broken)
}

/// A primitive that Draco had packed.
pub(super) struct Draco(draco_core::Mesh);

impl Draco {
    pub(super) fn unpack(bytes: &[u8], context: &mut Context) -> Result<Self, Problem> {
        /// What the decoder holds for each point or face.
        const EACH: u64 = 100;
        let most = context.left() / EACH;
        let limits = DecodeLimits::default()
            .with_max_points(most)
            .with_max_faces(most)
            .with_max_decoded_bytes(context.left());
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| malformed(format!("a mesh that Draco has packed cannot be read: {error}")))?;
        context.spend(EACH * mesh.num_points().max(mesh.num_faces()) as u64)?;
        Ok(Self(mesh))
    }

    pub(super) fn indices(&self) -> Vec<f64> {
        self.0.faces().iter().flatten().map(|point| point.0.into()).collect()
    }

    /// The numbers of an attribute as they are stored, `width` to a vertex.
    pub(super) fn numbers(&self, id: u32, width: usize) -> Option<Vec<f64>> {
        Some(
            self.0
                .attribute_by_unique_id(id)?
                .read_f32s(self.0.num_points(), width)
                .into_iter()
                .map(f64::from)
                .collect(),
        )
    }
}
