//! Gives a program the resources that the topics declare, and runs it.

use super::stage::Stage;
use crate::vulkan::{Binding, Inputs, device};
use ash::vk::DescriptorType as Type;
use fastrand::Rng;

const SOURCE: usize = 0;
const RESULT: usize = 1;
const BANKS: [usize; 2] = [2, 3];
const CANVAS: usize = 4;
const LINKS: usize = 5;
const NARROW: usize = 6;
const LEFT: usize = 7;
const RIGHT: usize = 8;
const GIVEN: usize = 9;
const HEAP: usize = 10;
const PICTURES: [usize; 2] = [11, 12];
const SHEET: usize = 13;
const OPTIONS: [usize; 2] = [14, 15];
const BUFFERS: usize = 16;

const BINDINGS: [Binding; 14] = [
    Binding(Type::STORAGE_BUFFER, &[SOURCE]),
    Binding(Type::STORAGE_BUFFER, &[RESULT]),
    Binding(Type::STORAGE_BUFFER, &[RESULT]),
    Binding(Type::STORAGE_BUFFER, &[SOURCE]),
    Binding(Type::STORAGE_BUFFER, &[LEFT]),
    Binding(Type::STORAGE_BUFFER, &[RIGHT]),
    Binding(Type::UNIFORM_BUFFER, &[GIVEN]),
    Binding(Type::STORAGE_BUFFER, &[NARROW]),
    Binding(Type::STORAGE_BUFFER, &BANKS),
    Binding(Type::UNIFORM_BUFFER, &OPTIONS),
    Binding(Type::COMBINED_IMAGE_SAMPLER, &PICTURES),
    Binding(Type::SAMPLED_IMAGE, &[SHEET]),
    Binding(Type::SAMPLER, &[SHEET]),
    Binding(Type::STORAGE_IMAGE, &[CANVAS]),
];

/// The values of `K` and `B`.
pub fn constants(seed: u64) -> [u32; 2] {
    [seed as u32 % 4, seed as u32 / 4 % 2]
}

fn integer(rng: &mut Rng) -> u32 {
    match rng.u8(..4) {
        0 => rng.u32(..),
        _ => rng.u32(..9),
    }
}

/// A buffer full of these suits every layout, since an integer may have any bits.
fn small_float(rng: &mut Rng) -> u32 {
    f32::from(rng.i8(-7..16)).to_bits()
}

fn small_halves(rng: &mut Rng) -> u32 {
    // 0, 1, 2, 3, 5, 7, -1 and -6
    let halves = [0, 0x3c00, 0x4000, 0x4200, 0x4500, 0x4700, 0xbc00, 0xc600];
    halves[rng.usize(..halves.len())] << 16 | halves[rng.usize(..halves.len())]
}

fn contents(buffer: usize, rng: &mut Rng) -> Vec<u32> {
    let (length, word): (_, fn(&mut Rng) -> u32) = match buffer {
        LEFT | RIGHT | GIVEN | HEAP => (512, small_float),
        _ if buffer == SHEET || PICTURES.contains(&buffer) => (64, small_float),
        NARROW => (24, small_halves),
        CANVAS => (16, integer),
        _ => (84, integer),
    };
    (0..length).map(|_| word(rng)).collect()
}

/// Vulkan lets a zero lose or gain its sign.
fn unsign_zeros(words: &mut [u32], width: u32) {
    let (mask, sign) = (u32::MAX >> (32 - width), 1 << (width - 1));
    for word in words {
        for shift in (0..32).step_by(width as usize) {
            if *word >> shift & mask == sign {
                *word ^= sign << shift;
            }
        }
    }
}

/// All buffers after the run, and then the pixels.
pub fn execute(module: &[u32], seed: u64) -> Vec<Vec<u32>> {
    let rng = &mut Rng::with_seed(seed);
    let mut buffers: Vec<_> = (0..BUFFERS).map(|buffer| contents(buffer, rng)).collect();
    let mut push_constants: Vec<_> = (0..4).map(|_| integer(rng)).collect();
    push_constants.extend((0..20).map(|_| small_float(rng)));
    let inputs = Inputs {
        bindings: &BINDINGS,
        constants: &constants(seed),
        addresses: &[HEAP, LINKS],
        push_constants: &push_constants,
    };
    let mut pixels = device().run(module, Stage::of(seed).work(), &mut buffers, &inputs);
    // Addresses differ from run to run.
    buffers[LINKS].clear();
    unsign_zeros(&mut buffers[NARROW], 16);
    for buffer in [LEFT, RIGHT, HEAP] {
        unsign_zeros(&mut buffers[buffer], 32);
    }
    unsign_zeros(&mut pixels, 32);
    buffers.push(pixels);
    buffers
}
