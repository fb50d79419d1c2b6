ISA = QUOTED

.PHONY: all verify run compare hand-off clean

all: verify run compare

# Checks the encodings and the semantics against the golden file, and proves the selection patterns.
verify:
	isakit verify $(ISA)

# Compiles the program and simulates it.
run:
	isakit run $(ISA) main.c

# Shows what the program costs without the custom instructions, and with them.
compare:
	isakit compare rv32imac $(ISA) --core cv32e40p -- main.c

# Writes Verilog, a C header, sources for LLVM, a reference page and a Rust crate.
hand-off:
	isakit export $(ISA) --format verilog,c-header,llvm,html -o out
	isakit gen $(ISA) -o out/rust

clean:
	rm -rf out
