//! How an array of numbers becomes bytes: as they are, or rounded so that meshopt packs them well.

/// What an array's numbers are, which says how far they may be rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Coding {
    /// Floats that are never rounded.
    Exact,
    /// Floats that may be rounded to multiples of two to this power.
    Stepped(i32),
    /// Unit vectors of three numbers, perhaps with a sign after them.
    Directions,
    /// Unit quaternions.
    Rotations,
    /// From 0 to 1.
    Fractions,
    /// Whole numbers from 0 to 65,535.
    Whole,
}

/// glTF's numbers for the types of a component.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

/// An array in the form that a file has it in, before any packing.
pub(super) struct Coded {
    pub words: Vec<u32>,
    pub component: Component,
    pub is_normalized: bool,
    /// The bytes from one value to the next. It is a multiple of four.
    pub stride: usize,
    /// What meshopt's reader must undo.
    pub filter: Option<&'static str>,
}

/// A float that meshopt's exponential filter holds is a whole number of so many bits, with its sign, times a power of two.
const MANTISSA_BITS: i32 = 24;

impl Coding {
    /// For numbers that are to keep about so many bits of their range, or of the `least` range.
    pub(super) fn keeping(bits: i32, numbers: &[f32], width: usize, least: f32) -> Self {
        let range = |lane: usize| {
            let all = numbers.iter().skip(lane).step_by(width).copied();
            all.clone().fold(f32::MIN, f32::max) - all.fold(f32::MAX, f32::min)
        };
        let range = (0..width).map(range).fold(least, f32::max);
        Self::Stepped((range.log2().round() as i32).saturating_sub(bits)).holding(numbers)
    }

    /// The same, with steps that are large enough to reach these numbers.
    pub(super) fn holding(self, numbers: &[f32]) -> Self {
        let Self::Stepped(power) = self else { return self };
        let reach = numbers.iter().fold(0f32, |most, number| most.max(number.abs()));
        let power = power.max((reach.log2().ceil() as i32).saturating_sub(MANTISSA_BITS - 2));
        if (-100..=100).contains(&power) { Self::Stepped(power) } else { Self::Exact }
    }

    /// Rounds numbers to what a reader of the compressed file will get, where they stay floats.
    pub(super) fn round(self, numbers: &mut [f32]) {
        if let Self::Stepped(power) = self {
            let step = 2f32.powi(power);
            numbers.iter_mut().for_each(|number| *number = (*number / step).round() * step);
        }
    }

    pub(super) fn apply(self, numbers: Vec<f32>, width: usize, is_compressed: bool) -> Coded {
        let fours = || -> Vec<[f32; 4]> {
            numbers
                .chunks_exact(width)
                .map(|value| std::array::from_fn(|lane| value.get(lane).copied().unwrap_or(0.0)))
                .collect()
        };
        let coded = |bytes: &[u8], component, stride, filter| Coded {
            words: bytemuck::pod_collect_to_vec(bytes),
            component,
            is_normalized: self != Self::Whole && component != Component::F32,
            stride,
            filter,
        };
        match self {
            Self::Whole if numbers.iter().all(|&number| number <= u8::MAX.into()) => {
                let bytes: Vec<[u8; 4]> =
                    fours().into_iter().map(|value| value.map(|number| number as u8)).collect();
                coded(bytes.as_flattened(), Component::U8, 4, None)
            }
            Self::Whole => {
                let lanes = width.next_multiple_of(2);
                let shorts: Vec<u16> =
                    fours().iter().flat_map(|value| &value[..lanes]).map(|&number| number as u16).collect();
                coded(bytemuck::cast_slice(&shorts), Component::U16, 2 * lanes, None)
            }
            Self::Stepped(power) if is_compressed => {
                let step = 2f32.powi(power);
                let word = |number: &f32| {
                    (power as u32) << MANTISSA_BITS | (number / step).round() as i32 as u32 & 0xff_ffff
                };
                let words: Vec<u32> = numbers.iter().map(word).collect();
                coded(bytemuck::cast_slice(&words), Component::F32, 4 * width, Some("EXPONENTIAL"))
            }
            Self::Directions if is_compressed => {
                let folded = meshopt::encode_filter_oct::<i8>(&fours(), 8);
                coded(bytemuck::cast_slice(&folded), Component::I8, 4, Some("OCTAHEDRAL"))
            }
            Self::Rotations if is_compressed => {
                let shortened = meshopt::encode_filter_quat(&fours(), 14);
                coded(bytemuck::cast_slice(&shortened), Component::I16, 8, Some("QUATERNION"))
            }
            Self::Fractions if is_compressed => {
                let bytes: Vec<[u8; 4]> = fours()
                    .into_iter()
                    .map(|value| value.map(|share| (255.0 * share).round() as u8))
                    .collect();
                coded(bytes.as_flattened(), Component::U8, 4, None)
            }
            Self::Exact | Self::Stepped(_) | Self::Directions | Self::Rotations | Self::Fractions => Coded {
                words: bytemuck::cast_vec(numbers),
                component: Component::F32,
                is_normalized: false,
                stride: 4 * width,
                filter: None,
            },
        }
    }
}
