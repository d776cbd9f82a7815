//! Modules in the form that other crates hold them in.

use crate::error::Result;

/// Another crate's form of a module, for [`Optimizer::optimize_module`](crate::Optimizer::optimize_module)
/// and [`Output::to_module`](crate::Output::to_module). Only this crate implements it, for each
/// version of rspirv that has a feature.
pub trait Interchange: sealed::Convert {}

pub(crate) mod sealed {
    use super::Result;

    pub trait Convert: Sized {
        fn to_words(&self) -> Result<Vec<u32>>;
        fn from_words(words: &[u32]) -> Result<Self>;
    }
}

#[cfg(feature = "rspirv-0_13")]
mod rspirv_0_13 {
    use super::{Interchange, Result, sealed::Convert};
    use crate::error::{bail, error};
    use rspirv::binary::Assemble;
    use rspirv::dr::{Module, load_words};

    impl Interchange for Module {}

    impl Convert for Module {
        fn to_words(&self) -> Result<Vec<u32>> {
            if self.header.is_none() {
                bail!(Invalid, "the module has no header");
            }
            Ok(self.assemble())
        }

        fn from_words(words: &[u32]) -> Result<Self> {
            load_words(words)
                .map_err(|cause| error!(Unsupported, "rspirv cannot load the module: {cause}"))
        }
    }
}
