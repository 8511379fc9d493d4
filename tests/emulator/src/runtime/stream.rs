//! Streams and events. Work completes when it is submitted, so nothing waits.

use std::ffi::c_int;

use super::{Status, store_output};

/// An event is the number of instructions that had run when it was recorded.
type Event = u64;

const INSTRUCTIONS_PER_MILLISECOND: f32 = 15_625.0;

/// Streams have no state, so all handles are equal. The values 0 to 2 are HIP's predefined streams.
const STREAM_HANDLE: u64 = 0x100;

export! {
    fn hipStreamCreate(_, stream: Option<&mut u64>) { store_output(stream, STREAM_HANDLE) }
    fn hipStreamCreateWithFlags(_, stream: Option<&mut u64>) { store_output(stream, STREAM_HANDLE) }
    fn hipStreamGetDevice(_, _stream: u64, device_index: Option<&mut c_int>) { store_output(device_index, 0) }
    fn hipStreamIsCapturing(_, _stream: u64, capture_status: Option<&mut c_int>) { store_output(capture_status, 0) }

    fn hipEventCreate(_, event: Option<&mut *mut Event>) { store_output(event, Box::into_raw(Box::new(0))) }
    fn hipEventCreateWithFlags(_, event: Option<&mut *mut Event>) { store_output(event, Box::into_raw(Box::new(0))) }
    fn hipEventDestroy(_, event: Option<Box<Event>>) { event.map(drop).ok_or(Status::INVALID_VALUE) }
    fn hipEventRecord(device, event: Option<&mut Event>) { store_output(event, device.scheduler.instruction_count) }

    fn hipEventElapsedTime(_, milliseconds: Option<&mut f32>, start: &Event, end: &Event) {
        store_output(milliseconds, end.wrapping_sub(*start) as i64 as f32 / INSTRUCTIONS_PER_MILLISECOND)
    }
}

#[unsafe(no_mangle)]
extern "C" fn hipGetStreamDeviceId() -> c_int {
    0
}

export_constant!(
    Ok(());
    hipDeviceSynchronize, hipStreamDestroy, hipStreamSynchronize, hipStreamQuery, hipStreamWaitEvent,
    hipEventSynchronize, hipEventQuery
);
