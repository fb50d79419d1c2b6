{
use isakit_runtime::Backend;
use isakit_simulator::{Environment, LoadError, Program, Simulator, Status};

fn succeeds(backend: Backend, file: &[u8]) -> Result<bool, LoadError> {
    let mut simulator = Simulator::load(backend, &Program::parse(file)?, Environment::new(["a.out"]))?;
    Ok(simulator.run(1_000_000) == Status::Exited(0))
}

assert!(matches!(Program::parse(b"#!/bin/sh"), Err(LoadError::NotElf)));
}
