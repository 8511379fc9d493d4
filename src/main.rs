//! The `hipify-rs` program: the allocator, fatal error handling and the command line.

use std::ffi::{c_int, c_void};
use std::io::{Write, stderr};
use std::process::{ExitCode, exit};
use std::{env, panic, ptr};

use hipify_rs::cli::{self, Status};

/// `ENOMEM` in the C libraries of Linux, macOS and Windows.
const OUT_OF_MEMORY: c_int = 12;

// A fifth faster on a tree than the system allocator, mostly through fewer page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Exits with status 2 where Rust and tree-sitter would abort. It must not allocate.
extern "C" fn handle_allocator_error(error_code: c_int, _: *mut c_void) {
    if error_code == OUT_OF_MEMORY {
        let _ = stderr().write_all(b"error: out of memory; raise the memory limit and run the command again\n");
        exit(Status::Failed as i32);
    }
}

fn main() -> ExitCode {
    // SAFETY: the handler is thread-safe and ignores its argument.
    unsafe { libmimalloc_sys::mi_register_error(Some(handle_allocator_error), ptr::null_mut()) };
    // A memory limit can also make thread creation fail, which panics.
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic_info| {
        print_panic(panic_info);
        exit(Status::Failed as i32);
    }));
    cli::main(env::args_os().collect()).into()
}
