unsafe extern "C" {
    fn launch(values: *mut f32) -> i32;
}

fn main() {
    std::process::exit(unsafe { launch(std::ptr::null_mut()) });
}
