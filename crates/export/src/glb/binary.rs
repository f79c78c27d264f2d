//! GLB's binary chunk, and the file round it.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use serde_json::{Value, json};

use super::MAX_GLB_BYTES;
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
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
}

impl Binary {
    fn view(&mut self, block: Block) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.length, "byteLength": block.bytes().len() }));
        self.length += block.bytes().len().next_multiple_of(4);
        self.blocks.push(block);
        self.views.len() - 1
    }

    pub(super) fn file(&mut self, bytes: Arc<[u8]>) -> usize {
        self.view(Block::File(bytes))
    }

    fn accessor(
        &mut self,
        words: Vec<u32>,
        width: usize,
        kind: &str,
        [component, target]: [u32; 2],
    ) -> usize {
        let (count, view) = (words.len() / width, self.view(Block::Words(words)));
        self.views[view]["target"] = json!(target);
        self.accessors
            .push(json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }));
        self.accessors.len() - 1
    }

    pub(super) fn indices(&mut self, indices: Vec<u32>) -> usize {
        self.accessor(indices, 1, "SCALAR", [UNSIGNED_INT, ELEMENT_ARRAY_BUFFER])
    }

    /// `None` if there are none.
    pub(super) fn vectors<const N: usize>(&mut self, values: Vec<[f32; N]>) -> Option<usize> {
        (!values.is_empty()).then(|| {
            self.accessor(
                bytemuck::cast_vec(values.into_flattened()),
                N,
                &format!("VEC{N}"),
                [FLOAT, ARRAY_BUFFER],
            )
        })
    }

    pub(super) fn write(&self, mut json: String, out: &mut dyn Write) -> Result<(), Error> {
        json.push_str(&"   "[..json.len().next_multiple_of(4) - json.len()]);
        let total = 28 + json.len() + self.length;
        check_limit("GLB", "bytes", total as u64, MAX_GLB_BYTES)?;
        let [version, total, json_length, length] =
            [2, total, json.len(), self.length].map(|n| (n as u32).to_le_bytes());
        let head: [&[u8]; 8] =
            [b"glTF", &version, &total, &json_length, b"JSON", json.as_bytes(), &length, b"BIN\0"];
        let mut out = BufWriter::new(out);
        head.iter().try_for_each(|bytes| out.write_all(bytes))?;
        for bytes in self.blocks.iter().map(Block::bytes) {
            out.write_all(bytes)?;
            out.write_all(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])?;
        }
        Ok(out.flush()?)
    }
}
