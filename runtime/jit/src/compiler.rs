//! From a plan to machine code.

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use isakit_ir::InstructionSet;
use isakit_runtime::{Backend, ByteOrder};
use memmap2::{Mmap, MmapMut};

use crate::context::Context;
use crate::layout::{Home, Layout};
use crate::plan::{Fault, Plan, Region};
use crate::translate;

/// All that is the same for every region of one hart.
pub struct Target {
    pub set: InstructionSet,
    pub layout: Layout,
    pub homes: Vec<Home>,
    pub byte_order: ByteOrder,
    pub has_fma: bool,
    /// Serves the context's request, and keeps every register.
    pub helper: Mmap,
    isa: Arc<dyn TargetIsa>,
}

/// The helper's, which takes the storage.
pub fn helper_signature() -> Signature {
    Signature { params: vec![AbiParam::new(types::I64)], ..Signature::new(CallConv::Patchable) }
}

/// The bytes in pages of their own, which are never writable and executable at once.
fn executable(bytes: &[u8]) -> Option<Mmap> {
    let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
    pages.copy_from_slice(bytes);
    pages.make_exec().ok()
}

fn helper(isa: &dyn TargetIsa, layout: &Layout) -> Option<Mmap> {
    let mut function = Function::new();
    function.signature = helper_signature();
    let serve = function.import_signature(Signature { call_conv: isa.default_call_conv(), ..helper_signature() });
    let mut cursor = FuncCursor::new(&mut function);
    let block = cursor.func.dfg.make_block();
    let base = cursor.func.dfg.append_block_param(block, types::I64);
    cursor.insert_block(block);
    let context = cursor.ins().iadd_imm(base, i64::from(layout.context(0)));
    let address = cursor.ins().iconst(types::I64, Context::serve as *const () as i64);
    cursor.ins().call_indirect(serve, address, &[context]);
    cursor.ins().return_(&[]);
    let mut context = cranelift_codegen::Context::for_function(function);
    executable(context.compile(isa, &mut ControlPlane::default()).ok()?.code_buffer())
}

impl Target {
    /// `None` if the host cannot run compiled code.
    pub fn new(backend: Backend, layout: Layout, verifies: bool) -> Option<Self> {
        let mut flags = settings::builder();
        let verifier = if verifies { "true" } else { "false" };
        for (name, value) in [("opt_level", "speed"), ("enable_pinned_reg", "true"), ("enable_verifier", verifier)] {
            flags.set(name, value).expect("Cranelift has these settings");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let set = InstructionSet::of(backend);
        let (homes, helper, has_fma) = (layout.homes(&set), helper(&*isa, &layout)?, isa.has_native_fma());
        Some(Self { set, layout, homes, byte_order: backend.byte_order(), has_fma, helper, isa })
    }

    /// `context` only lends its buffers.
    pub fn compile(&self, plan: &Plan, context: &mut cranelift_codegen::Context) -> Result<Region, String> {
        context.clear();
        let translate::Translation { entries, steps, sites, faulting, requests } =
            translate::region(self, plan, &mut context.func).map_err(|_| "an instruction cannot be translated")?;
        let compiled =
            context.compile(&*self.isa, &mut ControlPlane::default()).map_err(|error| format!("{error:?}"))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err("the code calls a library".to_owned());
        }
        let faults = compiled.buffer.traps().iter().filter_map(|trap| {
            Some(Fault { offset: trap.offset, site: *faulting.get(usize::from(trap.code.as_raw().get()) - 1)? })
        });
        let mut faults: Vec<_> = faults.collect();
        faults.sort_unstable_by_key(|fault| fault.offset);
        let code = executable(compiled.code_buffer()).ok_or("the host gives no memory for code")?;
        Ok(Region { code, entries, steps, sites, faults, requests })
    }
}
