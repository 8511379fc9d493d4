fn main() {
    cc::Build::new().cuda(true).flag("-arch=sm_80").file("src/kernel.cu").compile("kernel");
}
