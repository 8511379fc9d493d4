//! Scalar instructions for control flow, synchronization and hardware registers.

use super::{Executor, create_executor, create_fallible_executor, load_store, scalar};
use crate::Result;
use crate::instruction::Instruction;
use crate::number::{Type, create_mask};
use crate::wavefront::{M0, State, VCC, Wavefront};

const MODE_REGISTER: u16 = 1;
const SHADER_CYCLES_REGISTER: u16 = 29;
/// HW_ID, XCC_ID and HW_ID1, which identify the compute unit.
const IDENTIFIER_REGISTERS: [u16; 3] = [4, 20, 23];
const GET_REALTIME_MESSAGE: u16 = 0x83;
/// The shader clock runs at 1 GHz, and the real-time counter at 100 MHz.
const CYCLES_PER_REALTIME_TICK: u64 = 10;

pub fn decode_instruction(name: &str, instruction: &mut Instruction, immediate: u16) -> Result<Executor> {
    if let Some(is_taken) = find_branch_condition(name) {
        return create_executor(move |wavefront| {
            if is_taken(wavefront) {
                wavefront.program_counter =
                    wavefront.program_counter.wrapping_add_signed(4 * i64::from(immediate as i16));
            }
        });
    }
    match name {
        // Each instruction completes before the next starts, and there are no caches.
        "nop"
        | "waitcnt"
        | "waitcnt_vscnt"
        | "waitcnt_vmcnt"
        | "waitcnt_lgkmcnt"
        | "waitcnt_depctr"
        | "delay_alu"
        | "clause"
        | "setprio"
        | "sendmsg"
        | "set_inst_prefetch_distance"
        | "dcache_wb"
        | "dcache_inv"
        | "icache_inv" => {
            instruction.modifiers.clear();
            create_executor(|_| {})
        }
        "endpgm" => create_executor(|wavefront| wavefront.state = State::Finished),
        "barrier" => create_executor(|wavefront| wavefront.state = State::AtBarrier),
        "sleep" => create_executor(|wavefront| wavefront.state = State::Sleeping),
        "trap" => create_fallible_executor(|_, _| Err("the kernel trapped".into())),
        "getpc_b64" => decode_register_read(instruction, |wavefront| wavefront.program_counter),
        "setpc_b64" => {
            let [target] = instruction.get_operands()?;
            create_executor(move |wavefront| wavefront.program_counter = wavefront.read_scalar(&target, Type::U64))
        }
        "swappc_b64" => {
            let [link, target] = instruction.get_operands()?;
            create_executor(move |wavefront| {
                let return_address = wavefront.program_counter;
                wavefront.program_counter = wavefront.read_scalar(&target, Type::U64);
                wavefront.write_scalar(&link, return_address);
            })
        }
        "memtime" => decode_register_read(instruction, |wavefront| wavefront.cycle_count),
        "memrealtime" => decode_register_read(instruction, get_real_time),
        "sendmsg_rtn_b64" | "sendmsg_rtn_b32" if immediate & 0xff == GET_REALTIME_MESSAGE => {
            decode_register_read(instruction, get_real_time)
        }
        "getreg_b32" => {
            let (register, offset, width) = split_register_selector(immediate);
            let read_register: fn(&Wavefront) -> u64 = match register {
                MODE_REGISTER => |wavefront| wavefront.mode.into(),
                SHADER_CYCLES_REGISTER => |wavefront| wavefront.cycle_count & create_mask(20),
                _ if IDENTIFIER_REGISTERS.contains(&register) => |_| 0,
                _ => return Err(format!("unknown hardware register {register}").into()),
            };
            decode_register_read(instruction, move |wavefront| read_register(wavefront) >> offset & create_mask(width))
        }
        "setreg_b32" | "setreg_imm32_b32"
            if let (MODE_REGISTER, offset, width) = split_register_selector(immediate) =>
        {
            decode_mode_write(instruction, offset, width)
        }
        "round_mode" => decode_mode_write(instruction, 0, 4),
        "denorm_mode" => decode_mode_write(instruction, 4, 4),
        "set_gpr_idx_on" => {
            let [index] = instruction.get_operands()?;
            instruction.modifiers.clear();
            create_executor(move |wavefront| {
                wavefront.scalar_registers[M0] = wavefront.read_scalar(&index, Type::U32) as u32 & 0xff;
                wavefront.indexed_operands = u32::from(immediate >> 8 & 15);
            })
        }
        "set_gpr_idx_off" => create_executor(|wavefront| wavefront.indexed_operands = 0),
        _ if let Some(size) = name.strip_prefix("load_") => load_store::decode_scalar_load(size, instruction),
        _ => scalar::decode_instruction(name, instruction),
    }
}

/// Decodes `ds_gws_barrier`, whose operand is the number of participating wavefronts minus 1.
/// A wavefront waits by repeating the instruction.
pub fn decode_grid_barrier(instruction: &mut Instruction) -> Result<Executor> {
    const INSTRUCTION_SIZE: u64 = 8;
    let [source] = instruction.get_operands()?;
    instruction.take_flag("gds");
    create_fallible_executor(move |wavefront, memory| {
        let arrival_count = memory.grid_arrival_count.as_deref_mut().ok_or("the launch is not cooperative")?;
        let awaited_count = wavefront.awaited_arrival_count.take().unwrap_or_else(|| {
            let lane = wavefront.get_active_lanes().trailing_zeros() as usize % 64;
            *arrival_count += 1;
            arrival_count.next_multiple_of(wavefront.read_vector(&source, Type::U32)[lane] + 1)
        });
        if *arrival_count < awaited_count {
            wavefront.awaited_arrival_count = Some(awaited_count);
            wavefront.program_counter -= INSTRUCTION_SIZE;
            wavefront.state = State::Sleeping;
        }
        Ok(())
    })
}

fn find_branch_condition(name: &str) -> Option<fn(&Wavefront) -> bool> {
    Some(match name {
        "branch" => |_| true,
        "cbranch_scc0" => |wavefront| !wavefront.scc,
        "cbranch_scc1" => |wavefront| wavefront.scc,
        "cbranch_vccz" => |wavefront| wavefront.read_mask(VCC) == 0,
        "cbranch_vccnz" => |wavefront| wavefront.read_mask(VCC) != 0,
        "cbranch_execz" => |wavefront| wavefront.get_active_lanes() == 0,
        "cbranch_execnz" => |wavefront| wavefront.get_active_lanes() != 0,
        _ => return None,
    })
}

fn get_real_time(wavefront: &Wavefront) -> u64 {
    wavefront.cycle_count / CYCLES_PER_REALTIME_TICK
}

/// Returns the register, bit offset and width of a `hwreg(...)` operand.
fn split_register_selector(immediate: u16) -> (u16, u32, u32) {
    (immediate & 63, u32::from(immediate >> 6 & 31), u32::from(immediate >> 11) + 1)
}

fn decode_register_read(
    instruction: &mut Instruction,
    read: impl Fn(&Wavefront) -> u64 + Send + 'static,
) -> Result<Executor> {
    let [destination] = instruction.get_operands()?;
    instruction.modifiers.clear();
    create_executor(move |wavefront| wavefront.write_scalar(&destination, read(wavefront)))
}

fn decode_mode_write(instruction: &mut Instruction, offset: u32, width: u32) -> Result<Executor> {
    let [source] = instruction.get_operands()?;
    instruction.modifiers.clear();
    let mask = (create_mask(width) << offset) as u32;
    create_fallible_executor(move |wavefront, _| {
        let mode = wavefront.mode & !mask | (wavefront.read_scalar(&source, Type::U32) as u32) << offset & mask;
        wavefront.mode = mode;
        // Only the denormal handling of single precision, in bits 4 and 5, may differ from the default.
        matches!(mode, 0xc0 | 0xf0).ok_or_else(|| format!("MODE value {mode:#x} is not implemented").into())
    })
}
