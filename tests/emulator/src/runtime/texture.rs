//! Three-dimensional copies, and the texture calls of a GPU without texture units.

use std::ffi::c_int;

use super::Status;

/// One side of `hipMemcpy3DParms`.
#[repr(C)]
struct Volume {
    array: u64,
    position: [u64; 3],
    address: u64,
    pitch: u64,
    _width: u64,
    height: u64,
}

impl Volume {
    fn get_row_address(&self, row: u64, slice: u64) -> u64 {
        let [column, first_row, first_slice] = self.position;
        self.address + column + (first_row + row + (first_slice + slice) * self.height) * self.pitch
    }
}

/// `hipMemcpy3DParms`.
#[repr(C)]
struct VolumeCopy {
    source: Volume,
    destination: Volume,
    extent: [u64; 3],
}

export! {
    fn hipMemcpy3D(device, copy: &VolumeCopy) {
        let VolumeCopy { source, destination, extent: [width, height, depth] } = copy;
        (source.array == 0 && destination.array == 0).ok_or(Status::NOT_SUPPORTED)?;
        (0..height * depth).try_for_each(|index| {
            let [to, from] = [destination, source].map(|it| it.get_row_address(index % height, index / height));
            unsafe { device.copy_memory(to, from, *width as usize) }
        })
    }
}

export_constant!(
    Err(Status::NOT_SUPPORTED);
    hipMallocArray, hipMalloc3DArray, hipFreeArray, hipArrayGetInfo, hipGetChannelDesc, hipMemcpy2DToArray,
    hipMemcpy2DToArrayAsync, hipMemcpy2DFromArray, hipMemcpy2DFromArrayAsync, hipMemcpy2DArrayToArray,
    hipCreateTextureObject, hipDestroyTextureObject, hipCreateSurfaceObject, hipDestroySurfaceObject,
    hipGetTextureObjectResourceDesc, hipGetTextureObjectTextureDesc
);

/// `hipChannelFormatDesc`.
#[repr(C)]
struct ChannelFormat([c_int; 5]);

#[unsafe(no_mangle)]
extern "C" fn hipCreateChannelDesc(x: c_int, y: c_int, z: c_int, w: c_int, kind: c_int) -> ChannelFormat {
    ChannelFormat([x, y, z, w, kind])
}
