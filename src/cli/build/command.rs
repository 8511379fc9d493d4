//! Runs the build command, and keeps the diagnostics in its output.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::Duration;

use bstr::ByteSlice;

use crate::compat::nvcc::get_exit_code;
use crate::project::{At, Error};
use crate::text::contains_any;

/// A daemon that the build started can keep the pipes open after the command has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_CAPTURED_BYTES: usize = 16 << 20;
const MAX_LINE_BYTES: usize = 64 << 10;
const DIAGNOSTIC_MARKERS: [&str; 7] =
    ["error: ", "warning: ", "note: ", " from ", "undefined reference", "cannot find", "multiple definition"];

/// Copies `input` to `output` as it arrives, and sends each line that can belong to a diagnostic.
fn forward_stream(mut input: impl Read, mut output: impl Write, sender: &Sender<Vec<u8>>) {
    let (mut buffer, mut line, mut captured_bytes) = ([0; 8192], Vec::new(), 0);
    while let Ok(length @ 1..) = input.read(&mut buffer) {
        let _ = output.write_all(&buffer[..length]).and_then(|()| output.flush());
        for part in buffer[..length].lines_with_terminator() {
            line.extend(part);
            if part.ends_with(b"\n") || line.len() > MAX_LINE_BYTES {
                let line = anstream::adapter::strip_bytes(&std::mem::take(&mut line)).into_vec();
                if captured_bytes < MAX_CAPTURED_BYTES && contains_any(&line, &DIAGNOSTIC_MARKERS) {
                    captured_bytes += line.len();
                    let _ = sender.send(line);
                }
            }
        }
    }
}

/// Returns the exit code of `command` and the diagnostic lines of both its output streams.
pub fn run_and_capture(command: &mut Command) -> Result<(u8, String), Error> {
    let program = Path::new(command.get_program()).to_owned();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().at(&program)?;
    let ((stdout_sender, stdout_lines), (stderr_sender, stderr_lines)) = (channel(), channel());
    if let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) {
        thread::spawn(move || forward_stream(stdout, io::stdout(), &stdout_sender));
        thread::spawn(move || forward_stream(stderr, io::stderr(), &stderr_sender));
    }
    let exit_code = get_exit_code(child.wait().at(&program)?);
    let mut diagnostics = Vec::new();
    for lines in [stderr_lines, stdout_lines] {
        while let Ok(line) = lines.recv_timeout(DRAIN_TIMEOUT) {
            diagnostics.extend(line);
        }
    }
    Ok((exit_code, String::from_utf8_lossy_owned(diagnostics)))
}
