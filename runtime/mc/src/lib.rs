//! Assembly, disassembly and golden files on an isakit backend.
