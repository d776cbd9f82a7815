//! What can go wrong with a module.

use std::fmt;

/// Why a module could not be optimized.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is something other than a SPIR-V binary.
    #[error("not a SPIR-V module: {0}")]
    NotSpirv(Cause),
    /// The module breaks a rule of SPIR-V.
    #[error("invalid SPIR-V: {0}")]
    Invalid(Cause),
    /// The module may be valid, but uses something that this version does not know.
    #[error("unsupported SPIR-V: {0}")]
    Unsupported(Cause),
    /// The module exceeds one of the documented limits.
    #[error("limit exceeded: {0}")]
    Limit(Cause),
    /// The options ask for something that does not exist, or that this module does not allow.
    #[error("{0}")]
    Options(Cause),
    /// WGSL or GLSL does not compile. The message has several lines, and shows the source.
    #[error("{0}")]
    Source(Cause),
    /// `spirv-val` rejects the input.
    #[error("spirv-val rejects the input: {0}")]
    InputRejected(Cause),
    /// `spirv-val` accepts the input, but rejects the result.
    #[error(
        "spirv-val accepts the input but rejects the result, which is a fault of spv-nir-opt: {0}"
    )]
    OutputRejected(Cause),
    /// `spirv-val` cannot be run.
    #[error("{0}")]
    Validator(Cause),
}

/// The description of an [`Error`], and the instruction at fault where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    instruction: Option<(usize, String)>,
}

impl Cause {
    /// The offset of the instruction at fault, in bytes from the start of the module.
    pub fn byte_offset(&self) -> Option<usize> {
        self.0.instruction.as_ref().map(|(offset, _)| *offset)
    }

    #[cold]
    pub(crate) fn new(message: fmt::Arguments) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            instruction: None,
        }))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.instruction {
            Some((offset, text)) => write!(f, " (in `{text}` at byte {offset:#x})"),
            None => Ok(()),
        }
    }
}

impl Error {
    /// Names the instruction at fault, unless a more precise one is named already.
    pub(crate) fn at(mut self, byte_offset: usize, instruction: String) -> Self {
        let (Self::NotSpirv(cause)
        | Self::Invalid(cause)
        | Self::Unsupported(cause)
        | Self::Limit(cause)
        | Self::Options(cause)
        | Self::Source(cause)
        | Self::InputRejected(cause)
        | Self::OutputRejected(cause)
        | Self::Validator(cause)) = &mut self;
        cause
            .0
            .instruction
            .get_or_insert((byte_offset, instruction));
        self
    }
}

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

/// `error!(Invalid, "…")` makes an error of that kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::error::Error::$kind($crate::error::Cause::new(format_args!($($message)*)))
    };
}

/// Returns an [`error!`].
macro_rules! bail {
    ($($error:tt)*) => {
        return Err($crate::error::error!($($error)*))
    };
}

/// Returns [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!(Invalid, $($message)*);
        }
    }};
}

pub(crate) use {bail, ensure, error};
