fn main() {
    spv_nir_opt::Build::new("shaders").run();
}
