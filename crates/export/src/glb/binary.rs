//! GLB's binary chunk, and the file round it.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use serde_json::json;

use super::MAX_GLB_BYTES;
use super::list::List;
use crate::Error;
use crate::error::check_limit;

const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

enum Block {
    Words(Vec<u32>),
    File(Arc<[u8]>),
}

impl Block {
    fn bytes(&self) -> &[u8] {
        const { assert!(cfg!(target_endian = "little"), "GLB is written from memory as it lies") };
        match self {
            Self::Words(words) => bytemuck::cast_slice(words),
            Self::File(bytes) => bytes,
        }
    }
}

/// The arrays that will be written.
#[derive(Default)]
pub(super) struct Binary {
    blocks: Vec<Block>,
    pub length: usize,
    pub views: List,
    pub accessors: List,
}

impl Binary {
    fn view(&mut self, block: Block, target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.length, "byteLength": block.bytes().len() });
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        self.length += block.bytes().len().next_multiple_of(4);
        self.blocks.push(block);
        self.views.push(view)
    }

    pub(super) fn file(&mut self, bytes: Arc<[u8]>) -> usize {
        self.view(Block::File(bytes), None)
    }

    pub(super) fn indices(&mut self, indices: Vec<u32>) -> usize {
        let (count, view) = (indices.len(), self.view(Block::Words(indices), Some(ELEMENT_ARRAY_BUFFER)));
        self.accessors.push(
            json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": count, "type": "SCALAR" }),
        )
    }

    /// Values of `width` numbers each. `None` if there are none.
    pub(super) fn vectors(
        &mut self,
        numbers: Vec<f32>,
        width: usize,
        bounds: Option<[[f32; 3]; 2]>,
    ) -> Option<usize> {
        let count = Some(numbers.len() / width).filter(|&count| count > 0)?;
        let view = self.view(Block::Words(bytemuck::cast_vec(numbers)), Some(ARRAY_BUFFER));
        let kind = if width == 1 { "SCALAR".to_owned() } else { format!("VEC{width}") };
        let mut accessor =
            json!({ "bufferView": view, "componentType": FLOAT, "count": count, "type": kind });
        if let Some([low, high]) = bounds {
            accessor["min"] = json!(low);
            accessor["max"] = json!(high);
        }
        Some(self.accessors.push(accessor))
    }

    /// Writes the whole file.
    pub(super) fn write(&self, mut json: Vec<u8>, out: &mut dyn Write) -> Result<(), Error> {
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
        for bytes in self.blocks.iter().map(Block::bytes) {
            out.write_all(bytes)?;
            out.write_all(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])?;
        }
        Ok(out.flush()?)
    }
}
