use isakit_compiler::Compiler;
use isakit_runtime::Backend;
use isakit_simulator::{Environment, Program, Simulator, Status};

pub mod factorial {
    include!(concat!(env!("OUT_DIR"), "/factorial.rs"));
}

const SOURCE: &str = r#"#include <stdio.h>
int main(void) {
  unsigned j = __builtin_riscv_factorial(6);
  printf("%u\n", j);
}
"#;

fn main() {
    let backend = Backend::new(&factorial::BACKEND).unwrap();
    std::fs::write("main.c", SOURCE).unwrap();
    Compiler::new(backend).run(["-O2", "main.c", "-o", "main"]).unwrap();

    let file = std::fs::read("main").unwrap();
    let mut simulator = Simulator::load(backend, &Program::parse(&file).unwrap(), Environment::new(["main"])).unwrap();
    assert!(matches!(simulator.run(u64::MAX), Status::Exited(0)));
    assert!(simulator.counts().iter().any(|it| it.mnemonic == "factorial" && it.count == 1));
}
