//! Converts machine code to assembly text with LLVM's C API.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null;

use libloading::Library;

use crate::Result;
use crate::configuration::CONFIGURATION;

/// The libraries of the compilers that CI installs, newest first.
const LIBRARY_NAMES: [&str; 3] = ["libLLVM.so.22.1", "libLLVM.so.21.1", "libLLVM.so.19.1"];

type CreateContext =
    unsafe extern "C" fn(*const c_char, *const c_char, *const c_void, c_int, *const c_void, *const c_void) -> usize;
type DisassembleInstruction = unsafe extern "C" fn(usize, *const u8, u64, u64, *mut u8, usize) -> usize;

pub struct Disassembler {
    context: usize,
    disassemble_instruction: DisassembleInstruction,
    _library: Library,
}

impl Disassembler {
    pub fn load() -> Result<Self> {
        let processor = CString::new(CONFIGURATION.architecture.get_name())?;
        // SAFETY: the function types are those of llvm-c/Disassembler.h and llvm-c/Target.h.
        unsafe {
            let library = LIBRARY_NAMES.into_iter().find_map(|name| Library::new(name).ok());
            let library = library.ok_or_else(|| format!("cannot load any of {LIBRARY_NAMES:?}"))?;
            for component in ["TargetInfo", "TargetMC", "Disassembler"] {
                library.get::<extern "C" fn()>(format!("LLVMInitializeAMDGPU{component}").as_str())?();
            }
            let create_context = library.get::<CreateContext>("LLVMCreateDisasmCPU")?;
            let context = create_context(c"amdgcn-amd-amdhsa".as_ptr(), processor.as_ptr(), null(), 0, null(), null());
            Ok(Self { context, disassemble_instruction: *library.get("LLVMDisasmInstruction")?, _library: library })
        }
    }

    /// Returns the text and the size in bytes of the first instruction in `code`.
    pub fn disassemble(&self, code: &[u8]) -> Result<(String, usize)> {
        let mut text = [0; 512];
        // SAFETY: both buffers are passed with their lengths.
        let size = unsafe {
            (self.disassemble_instruction)(
                self.context,
                code.as_ptr(),
                code.len() as u64,
                0,
                text.as_mut_ptr(),
                text.len(),
            )
        };
        if size == 0 {
            return Err(format!("invalid instruction encoding {:02x?}", &code[..code.len().min(8)]).into());
        }
        Ok((CStr::from_bytes_until_nul(&text)?.to_str()?.trim().to_owned(), size))
    }
}
