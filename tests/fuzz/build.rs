//! Generates the backends that the fuzzed text is read for.

fn main() -> Result<(), isakit_generator::BuildError> {
    isakit_generator::build("../compiler/rich.isa")?;
    isakit_generator::build("../compiler/pragmas/pragmas.isa")?;
    isakit_generator::build("../../defs/examples/tiny16/tiny16.isa")?;
    Ok(())
}
