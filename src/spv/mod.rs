//! The SPIR-V binary format: words to instructions and back.

mod binary;
mod ext;
mod grammar;
mod operands;
mod section;

pub use binary::{Binary, Instruction, MAX_ID_BOUND, Version, words_from_bytes};
pub use ext::{ExtSet, debug};
pub use grammar::{Defines, Op};
pub use operands::{Operand, decode, string_from_words};
pub use section::Section;
