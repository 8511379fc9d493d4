//! Replaces libamdhip64 in tests: a HIP program that links this library runs its kernels' machine code on the CPU.
//!
//! `runtime` exports the HIP API, `dispatch` and `scheduler` run a kernel, and `isa` defines the instructions.
//! `docs/emulator.md` lists what is modelled.

mod code_object;
mod configuration;
mod disassembler;
mod dispatch;
mod hostcall;
mod instruction;
mod isa;
mod memory;
mod number;
mod program;
mod runtime;
mod scheduler;
mod wavefront;

use std::ffi::{c_int, c_void};

/// An error is a message for `terminate`.
type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const FAILURE_EXIT_CODE: c_int = 99;

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
    safe fn _exit(code: c_int) -> !;
}

/// Ends the process without running exit handlers, which could call the runtime again.
fn terminate(message: impl std::fmt::Display) -> ! {
    // SAFETY: a null `stream` selects all streams.
    unsafe { fflush(std::ptr::null_mut()) };
    eprintln!("emulator: {message}");
    _exit(FAILURE_EXIT_CODE)
}
