//! Serves device `printf` and `assert`, which ROCm's device libraries send through the hostcall buffer.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};

use crate::Result;
use crate::memory::{GlobalMemory, read_host, write_host};
use crate::scheduler::MAX_RESIDENT_WAVEFRONTS;
use crate::wavefront::iterate_lanes;

/// Packet 0 is not used, because a stack pointer of 0 is null.
const PACKET_COUNT: u64 = (MAX_RESIDENT_WAVEFRONTS as u64 + 1).next_power_of_two();
const PRINTF_SERVICE: u32 = 2;
const SIGNAL_SIZE: usize = 64;
/// The first word of a payload has these flags, the number of data words in bits 5 to 7, and a message ID above.
const MESSAGE_BEGIN: u64 = 1;
const MESSAGE_END: u64 = 2;

#[repr(C)]
struct Buffer {
    headers: u64,
    payloads: u64,
    doorbell: u64,
    free_stack: u64,
    ready_stack: u64,
    index_mask: u64,
}

#[repr(C)]
struct Header {
    next: u64,
    active_lanes: u64,
    service: u32,
    /// Bit 0 is set until the host has responded.
    control: u32,
}

type Payload = [u64; 8];

unsafe extern "C" {
    static stdout: *mut c_void;
    static stderr: *mut c_void;
    fn fprintf(stream: *mut c_void, format: *const c_char, ...) -> c_int;
}

pub struct HostcallBuffer {
    pub address: u64,
    partial_messages: HashMap<u64, Vec<u64>>,
    message_count: u64,
}

impl HostcallBuffer {
    pub fn new(memory: &mut GlobalMemory) -> Result<Self> {
        let address = memory.allocate_zeroed(size_of::<Buffer>())?;
        let headers = memory.allocate_zeroed(PACKET_COUNT as usize * size_of::<Header>())?;
        let payloads = memory.allocate_zeroed(PACKET_COUNT as usize * size_of::<[Payload; 64]>())?;
        let (doorbell, index_mask) = (memory.allocate_zeroed(SIGNAL_SIZE)?, PACKET_COUNT - 1);
        // SAFETY: the writes are inside the allocations above.
        unsafe {
            write_host(
                address,
                Buffer { headers, payloads, doorbell, free_stack: index_mask, ready_stack: 0, index_mask },
            );
            for index in 1..PACKET_COUNT {
                (*(headers as *mut Header).add(index as usize)).next = index - 1;
            }
        }
        Ok(Self { address, partial_messages: HashMap::new(), message_count: 0 })
    }

    pub fn serve_requests(&mut self) -> Result<()> {
        // SAFETY: `new` allocated the buffer and its packets, and `index` is masked.
        unsafe {
            let buffer = &mut *(self.address as *mut Buffer);
            let mut pointer = std::mem::take(&mut buffer.ready_stack);
            while pointer != 0 {
                let index = (pointer & buffer.index_mask) as usize;
                let header = &mut *(buffer.headers as *mut Header).add(index);
                if header.service != PRINTF_SERVICE {
                    return Err(format!("hostcall service {} is not implemented", header.service).into());
                }
                for lane in iterate_lanes(header.active_lanes) {
                    let address = buffer.payloads + ((index * 64 + lane) * size_of::<Payload>()) as u64;
                    write_host(address, self.append_payload(read_host(address))?);
                }
                pointer = header.next;
                header.control &= !1;
            }
        }
        Ok(())
    }

    /// Returns the descriptor for the message's next payload.
    fn append_payload(&mut self, [mut descriptor, data @ ..]: Payload) -> Result<u64> {
        if descriptor & MESSAGE_BEGIN != 0 {
            self.message_count += 1;
            descriptor = descriptor & 0xff & !MESSAGE_BEGIN | self.message_count << 8;
        }
        let message = self.partial_messages.entry(descriptor >> 8).or_default();
        message.extend(&data[..(descriptor >> 5 & 7) as usize]);
        if descriptor & MESSAGE_END == 0 {
            return Ok(descriptor);
        }
        print_message(message)?;
        self.partial_messages.remove(&(descriptor >> 8));
        Ok(0)
    }
}

fn take_word(words: &mut &[u64]) -> Result<u64> {
    Ok(*words.split_off_first().ok_or("printf has fewer arguments than its format needs")?)
}

fn take_string(words: &mut &[u64]) -> Result<CString> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let string = CStr::from_bytes_until_nul(&bytes)?;
    *words = &words[string.count_bytes() / 8 + 1..];
    Ok(string.into())
}

/// Prints through C's streams, which keeps the order with the host's output.
/// `words` contains the stream selector, the format and the arguments.
fn print_message(mut words: &[u64]) -> Result<()> {
    // SAFETY: libc initializes its streams before `main`.
    let stream = unsafe { if take_word(&mut words)? & 1 == 0 { stdout } else { stderr } };
    let mut format = take_string(&mut words)?.into_bytes().into_iter();
    while let Some(mut byte) = format.next() {
        let mut specification = vec![byte];
        let is_conversion = byte == b'%';
        while is_conversion && (specification.len() == 1 || !b"%diouxXfFeEgGaAcsp".contains(&byte)) {
            byte = format.next().ok_or("the printf format ends inside a conversion")?;
            match byte {
                b'*' => specification.extend((take_word(&mut words)? as i32).to_string().bytes()),
                b'n' => return Err("the printf conversion %n is not implemented".into()),
                _ => specification.push(byte),
            }
        }
        let specification = CString::new(specification)?;
        let specification = specification.as_ptr();
        // SAFETY: `specification` has at most one conversion, and `byte` is its type.
        unsafe {
            match byte {
                _ if !is_conversion || byte == b'%' => fprintf(stream, specification, 0),
                b's' => fprintf(stream, specification, take_string(&mut words)?.as_ptr()),
                _ if b"fFeEgGaA".contains(&byte) => {
                    fprintf(stream, specification, f64::from_bits(take_word(&mut words)?))
                }
                _ => fprintf(stream, specification, take_word(&mut words)?),
            }
        };
    }
    Ok(())
}
