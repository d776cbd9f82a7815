//! Turns flags into the library's options.

use super::{Args, CounterArgs, ModuleArgs, PassArgs, SourceArgs, ValidatorArgs, usage_error};
use spv_nir_opt::{CounterBindings, Optimizer, SourceOptions, Specialization, Validator};
use std::collections::HashMap;

impl Args {
    pub fn optimizer(&self) -> Optimizer {
        let mut optimizer = Optimizer::new()
            .exact_float(self.exact_float)
            .preserve_bindings(self.preserve_bindings)
            .strip_local_names(self.strip_local_names)
            .source_options(self.source.options());
        optimizer = self.level.into_iter().fold(optimizer, Optimizer::level);
        optimizer = self
            .entry_point
            .iter()
            .fold(optimizer, Optimizer::entry_point);
        optimizer = self
            .counters
            .bindings()
            .into_iter()
            .fold(optimizer, Optimizer::lower_atomic_counters);
        if self.validate {
            optimizer = optimizer.validate(self.validator.validator());
        }
        let values = self
            .spec
            .iter()
            .fold(Specialization::new(), |values, (key, value)| {
                match key.parse() {
                    Ok(id) => values.id(id, value.as_str()),
                    Err(_) => values.name(key, value.as_str()),
                }
            });
        optimizer = self
            .module
            .apply(self.passes.apply(optimizer))
            .specialize(values)
            .freeze_spec_constants(self.spec_defaults || self.module.freeze_spec_const);
        optimizer
            .check_options()
            .unwrap_or_else(|error| usage_error(error));
        optimizer
    }
}

impl PassArgs {
    fn apply(&self, mut optimizer: Optimizer) -> Optimizer {
        if let Some(passes) = &self.passes {
            optimizer = optimizer.passes(passes.iter().filter(|name| !name.is_empty()));
        }
        if let Some(pass) = &self.print_ir {
            optimizer = optimizer.print_ir(pass.as_deref());
        }
        if let Some(runs) = self.pass_limit {
            optimizer = optimizer.pass_limit(runs);
        }
        self.skip_pass
            .iter()
            .fold(optimizer, Optimizer::skip_pass)
            .lower_64bit_phis(self.lower_64bit_phis)
    }
}

impl ModuleArgs {
    fn apply(&self, mut optimizer: Optimizer) -> Optimizer {
        for (id, value) in self
            .set_spec_const_default_value
            .iter()
            .flat_map(|defaults| &defaults.0)
        {
            optimizer = optimizer.spec_constant_default(*id, value.as_str());
        }
        (self
            .max_id_bound
            .into_iter()
            .fold(optimizer, Optimizer::max_id_bound))
        .preserve_spec_constants(self.preserve_spec_constants)
        .preserve_interface(self.preserve_interface)
        .strip_debug(self.strip_debug)
        .strip_nonsemantic(self.strip_nonsemantic)
        .trim_capabilities(self.trim_capabilities)
        .canonicalize_ids(self.canonicalize_ids)
        .legalize_hlsl(self.legalize_hlsl)
    }
}

impl CounterArgs {
    fn bindings(&self) -> Option<CounterBindings> {
        let mut places = HashMap::new();
        for &(counter, place) in &self.counter_map {
            if places
                .insert(counter, place)
                .is_some_and(|other| other != place)
            {
                usage_error(format!("--counter-map gives binding {counter} two places"));
            }
        }
        self.lower_atomic_counters.then(|| match places.is_empty() {
            true => CounterBindings::by_binding(
                self.counter_set.unwrap_or(0),
                self.counter_binding_base.unwrap_or(0),
            ),
            false => CounterBindings::by_table(places),
        })
    }
}

impl ValidatorArgs {
    fn validator(&self) -> Validator {
        let validator = self
            .validator
            .iter()
            .fold(Validator::new(), Validator::program);
        let validator = self
            .target_env
            .iter()
            .fold(validator, Validator::target_env);
        self.validator_flag.iter().fold(validator, Validator::flag)
    }
}

impl SourceArgs {
    fn options(&self) -> SourceOptions {
        let mut options = SourceOptions::new()
            .flip_y(self.flip_y)
            .clamp_frag_depth(self.clamp_frag_depth)
            .bound_loops(self.bound_loops)
            .debug_info(self.debug_info);
        for definition in &self.define {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            options = options.define(name, value);
        }
        options = self
            .spirv_version
            .into_iter()
            .fold(options, SourceOptions::spirv_minor_version);
        options = self
            .bounds_checks
            .into_iter()
            .fold(options, SourceOptions::bounds_checks);
        options = self
            .division_checks
            .into_iter()
            .fold(options, SourceOptions::division_checks);
        self.zero_workgroup_memory
            .into_iter()
            .fold(options, SourceOptions::zero_workgroup_memory)
    }
}
