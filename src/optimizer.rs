//! The library's entry points: check, lift, optimize, lower, check again.

use crate::error::{Error, Result, bail};
use crate::interchange::Interchange;
use crate::ir::Target;
use crate::language::Language;
use crate::lift::lift;
use crate::options::Optimizer;
use crate::output::{Output, Size, Warning};
use crate::pipeline::best_attempt;
use crate::spv::{Binary, MAX_ID_BOUND, canonicalize_ids, words_from_bytes};
use crate::validator::Validator;
use std::path::Path;

/// Passes recurse over the tree. This much nesting fits any thread's stack.
const USUAL_NESTING: usize = 96;
/// Deeper modules get a thread of their own. SPIR-V allows 1,023 constructs, and a loop takes two
/// levels here.
const MAX_NESTING: usize = 4_096;
const DEEP_STACK_BYTES: usize = 128 << 20;

impl Optimizer {
    /// Checks the options, as optimizing does first, so that a mistake can be reported once.
    pub fn check_options(&self) -> Result<(), Error> {
        self.recipe.check()
    }

    /// Optimizes the contents of a `.spv` file, in either byte order.
    pub fn optimize_bytes(&self, bytes: &[u8]) -> Result<Output, Error> {
        self.optimize(&words_from_bytes(bytes)?)
    }

    /// Optimizes the contents of a file in any [`Language`]. The name tells which, and appears in
    /// the excerpts of a source that has errors. Nothing is read from disk.
    pub fn optimize_named(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<Output, Error> {
        match Language::of(&name, bytes) {
            None if name
                .as_ref()
                .extension()
                .is_some_and(|extension| extension == "glsl") =>
            {
                bail!(
                    Source,
                    "its name has no stage that naga compiles, as in `name.frag.glsl`: vert, frag or comp. Compile others with glslang"
                )
            }
            None | Some(Language::Spirv) => self.optimize_bytes(bytes),
            #[cfg(feature = "source")]
            Some(language) => {
                self.optimize(&self.source.compile(name.as_ref(), language, bytes)?)
            }
            #[cfg(not(feature = "source"))]
            Some(_) => bail!(
                Source,
                "WGSL and GLSL need the `source` feature of spv-nir-opt"
            ),
        }
    }

    /// Optimizes a module that another crate holds. [`Output::to_module`] gives one back.
    ///
    /// ```
    /// # #[cfg(feature = "rspirv-0_13")] {
    /// use spv_nir_opt::{Optimizer, rspirv_0_13::dr};
    ///
    /// let module = dr::load_bytes(std::fs::read("shaders/lighting.frag.spv")?)?;
    /// let optimized: dr::Module = Optimizer::new().optimize_module(&module)?.to_module()?;
    /// assert_eq!(optimized.functions.len(), 1);
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn optimize_module(&self, module: &impl Interchange) -> Result<Output, Error> {
        self.optimize(&module.to_words()?)
    }

    /// Optimizes a module. One that uses something unknown comes back unchanged, with a warning,
    /// unless an option asks for a particular change.
    pub fn optimize(&self, words: &[u32]) -> Result<Output, Error> {
        self.check_options()?;
        let binary = Binary::parse(words)?;
        let max_bound = self.max_id_bound.unwrap_or(MAX_ID_BOUND);
        if binary.bound() > max_bound.max(MAX_ID_BOUND) {
            bail!(
                Limit,
                "the id bound {} is above {}",
                binary.bound(),
                max_bound.max(MAX_ID_BOUND)
            );
        }
        if let Some(validator) = self.input_validator()
            && let Some(complaint) = validator.complaint(binary.words())?
        {
            bail!(InputRejected, "{complaint}");
        }
        let mut output = self.run_or_keep(&binary)?;
        let bound = output.words[3];
        if bound > max_bound {
            bail!(
                Limit,
                "the output would need an id bound of {bound}, and {max_bound} is allowed"
            );
        }
        if self.canonicalize_ids {
            output.words = canonicalize_ids(&Binary::parse(&output.words)?, max_bound)?;
        }
        if let Some(validator) = self.output_validator()
            && let Some(complaint) = validator.complaint(&output.words)?
        {
            bail!(OutputRejected, "{complaint}");
        }
        Ok(output)
    }

    fn output_validator(&self) -> Option<Validator> {
        let raised = self.max_id_bound.filter(|&bound| bound > MAX_ID_BOUND);
        let flags = raised
            .into_iter()
            .flat_map(|bound| ["--max-id-bound".into(), bound.to_string()]);
        Some(flags.fold(self.validator.clone()?, Validator::flag))
    }

    /// It allows what the options are there to repair.
    fn input_validator(&self) -> Option<Validator> {
        let (mut validator, changes) = (self.output_validator()?, &self.recipe.changes);
        if changes.legalize_hlsl {
            validator = validator.flag("--before-hlsl-legalization");
        }
        if changes.legalize_hlsl || changes.counters.is_some() {
            validator = validator.for_any_environment();
        }
        Some(validator)
    }

    fn run_or_keep(&self, binary: &Binary) -> Result<Output> {
        let result = match self.run(binary, USUAL_NESTING) {
            Err(Error::Limit(_)) => self.run_with_deep_stack(binary),
            result => result,
        };
        match result {
            Err(Error::Unsupported(cause)) if self.may_keep_the_input() => Ok(Output {
                words: binary.words().to_vec(),
                input_size: Size::of(binary),
                warnings: vec![Warning::Unchanged(cause)],
                counter_buffers: Vec::new(),
                ir: String::new(),
            }),
            result => result,
        }
    }

    fn may_keep_the_input(&self) -> bool {
        self.recipe.changes.is_empty() && !self.canonicalize_ids
    }

    fn run_with_deep_stack(&self, binary: &Binary) -> Result<Output> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(DEEP_STACK_BYTES);
            match thread.spawn_scoped(scope, || self.run(binary, MAX_NESTING)) {
                Ok(thread) => thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(error) => bail!(
                    Limit,
                    "deeply nested code needs a thread of its own: {error}"
                ),
            }
        })
    }

    fn run(&self, binary: &Binary, max_nesting: usize) -> Result<Output> {
        let target = Target {
            exact_widths: if self.exact_float {
                Target::ALL_WIDTHS
            } else {
                0
            },
            has_loose_pointers: self.recipe.changes.legalize_hlsl,
            ..Target::default()
        };
        let input_size = Size::of(binary);
        let lift = || lift(binary, target.clone(), max_nesting);
        let mut attempt = best_attempt(lift, input_size.instructions, &self.recipe)?;
        // Lifting alone can add some: a pointer is made anew where it cannot pass through a phi.
        if attempt.has_grown && self.may_keep_the_input() {
            attempt.words = binary.words().to_vec();
        }
        let (functions, counters) = (attempt.outcome.unstructured, attempt.outcome.counters);
        let flips = counters
            .as_ref()
            .is_some_and(|lowered| lowered.flips_frag_coord);
        let warnings = [
            (functions > 0).then_some(Warning::Unstructured { functions }),
            flips.then_some(Warning::FragCoordFlipped),
        ];
        Ok(Output {
            words: attempt.words,
            input_size,
            warnings: warnings.into_iter().flatten().collect(),
            counter_buffers: counters.map(|lowered| lowered.buffers).unwrap_or_default(),
            ir: attempt.outcome.ir,
        })
    }
}
