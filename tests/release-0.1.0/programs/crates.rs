use isakit_compiler::Compiler;
use isakit_runtime::Backend;
use isakit_simulator::{Environment, Program, Simulator, Status};

pub mod factorial {
    include!(concat!(env!("OUT_DIR"), "/factorial.rs"));
}

const SOURCE: &str = r#"#include <stdio.h>
int main(void) { printf("%u\n", __builtin_riscv_factorial(6)); }
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let backend = Backend::new(&factorial::BACKEND)?;
    let golden = "factorial a0, a0 # encoding: [0x2b,0x75,0xf5,0x09]";
    assert!(isakit_mc::golden::verify(backend, golden).has_passed());

    std::fs::write("main.c", SOURCE)?;
    Compiler::new(backend).run(["-O2", "main.c", "-o", "main"])?;

    let file = std::fs::read("main")?;
    let mut simulator = Simulator::load(backend, &Program::parse(&file)?, Environment::new(["main"]))?;
    assert!(matches!(simulator.run(u64::MAX), Status::Exited(0)));
    assert!(simulator.counts().iter().any(|it| it.mnemonic == "factorial" && it.count == 1));
    Ok(())
}
