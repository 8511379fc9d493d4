//! Instructions and modifiers that move data between lanes.

use std::array;

use super::{Executor, UNKNOWN_OPCODE, create_executor};
use crate::Result;
use crate::instruction::Instruction;
use crate::number::Type::U32;
use crate::wavefront::{LaneValues, iterate_lanes};

/// The DPP modifiers, which make each lane read its first source from another lane.
pub struct DataParallelControl {
    /// `None` where the source lane is out of range.
    source_lanes: [Option<usize>; 64],
    enabled_lanes: u64,
    /// Whether a lane with an invalid source reads 0. Otherwise it is disabled.
    reads_zero: bool,
    reads_inactive_lanes: bool,
}

impl DataParallelControl {
    pub fn decode(instruction: &mut Instruction) -> Result<Option<Self>> {
        let reads_inactive_lanes = instruction.take_integer("fi") == Some(1);
        if let Some(selectors) = instruction.take_list("dpp8") {
            let source_lanes = array::from_fn(|lane| Some(lane & !7 | selectors[lane & 7] as usize));
            return Ok(Some(Self { source_lanes, enabled_lanes: u64::MAX, reads_zero: true, reads_inactive_lanes }));
        }
        let Some(row_mask) = instruction.take_integer("row_mask") else { return Ok(None) };
        let bank_mask = instruction.take_integer("bank_mask").ok_or("no bank_mask")?;
        let enabled_lanes =
            (0..64).map(|lane| ((row_mask >> (lane / 16) & bank_mask >> (lane / 4 % 4) & 1) as u64) << lane).sum();
        let (reads_zero, source_lanes) = (instruction.take_flag("bound_ctrl"), take_source_lanes(instruction)?);
        Ok(Some(Self { source_lanes, enabled_lanes, reads_zero, reads_inactive_lanes }))
    }

    /// Permutes `values`, and returns the lanes that write their result.
    pub fn permute_source(&self, values: &mut LaneValues, active_lanes: u64) -> u64 {
        let (original_values, mut mask) = (*values, active_lanes & self.enabled_lanes);
        for lane in iterate_lanes(mask) {
            match self.source_lanes[lane] {
                Some(source) if self.reads_inactive_lanes || active_lanes >> source & 1 == 1 => {
                    values[lane] = original_values[source];
                }
                _ if self.reads_zero => values[lane] = 0,
                _ => mask &= !(1 << lane),
            }
        }
        mask
    }
}

/// Removes the modifier that selects the permutation. A row is 16 lanes.
fn take_source_lanes(instruction: &mut Instruction) -> Result<[Option<usize>; 64]> {
    type SelectLane = fn(usize, usize) -> Option<usize>;
    const PERMUTATIONS: [(&str, SelectLane); 13] = [
        ("row_shl", |lane, count| (lane % 16 + count < 16).then(|| lane + count)),
        ("row_shr", |lane, count| (lane % 16 >= count).then(|| lane - count)),
        ("row_ror", |lane, count| Some(lane & !15 | ((lane + 16 - count) % 16))),
        ("row_mirror", |lane, _| Some(lane ^ 15)),
        ("row_half_mirror", |lane, _| Some(lane ^ 7)),
        ("row_xmask", |lane, mask| Some(lane ^ mask)),
        ("row_share", |lane, index| Some(lane & !15 | index)),
        ("row_newbcast", |lane, index| Some(lane & !15 | index)),
        ("row_bcast", |lane, last_index| (lane & !last_index).checked_sub(1)),
        ("wave_shl", |lane, _| (lane < 63).then(|| lane + 1)),
        ("wave_shr", |lane, _| lane.checked_sub(1)),
        ("wave_rol", |lane, _| Some((lane + 1) % 64)),
        ("wave_ror", |lane, _| Some((lane + 63) % 64)),
    ];
    if let Some(selectors) = instruction.take_list("quad_perm") {
        return Ok(array::from_fn(|lane| Some(lane & !3 | selectors[lane & 3] as usize)));
    }
    let permutation = PERMUTATIONS.iter().find(|(name, _)| instruction.modifiers.contains_key(name));
    let (name, select_lane) = permutation.ok_or("unknown DPP control")?;
    let argument = instruction.take_integer(name).unwrap_or(0) as usize;
    instruction.take_flag(name);
    Ok(array::from_fn(|lane| select_lane(lane, argument)))
}

/// Decodes the vector ALU instructions that name lanes.
pub fn decode_lane_access(name: &str, instruction: &mut Instruction) -> Result<Executor> {
    match name {
        "readfirstlane_b32" => {
            let [destination, source] = instruction.get_operands()?;
            create_executor(move |wavefront| {
                let lane = iterate_lanes(wavefront.get_active_lanes()).next().unwrap_or(0);
                wavefront.write_scalar(&destination, wavefront.read_vector(&source, U32)[lane]);
            })
        }
        "readlane_b32" | "writelane_b32" => {
            let ([destination, source, selector], is_read) = (instruction.get_operands()?, name == "readlane_b32");
            create_executor(move |wavefront| {
                let lane = wavefront.read_scalar(&selector, U32) as usize % wavefront.lane_count;
                let values = wavefront.read_vector(&source, U32);
                if is_read {
                    wavefront.write_scalar(&destination, values[lane]);
                } else {
                    wavefront.write_vector(&destination, &values, 1 << lane);
                }
            })
        }
        "permlane16_b32" | "permlanex16_b32" => {
            let [destination, source, low_selectors, high_selectors] = instruction.get_operands()?;
            let [reads_inactive_lanes, reads_zero, _] = instruction.take_source_bits("op_sel", 0).map(|bit| bit == 1);
            let row_toggle = if name == "permlanex16_b32" { 16 } else { 0 };
            create_executor(move |wavefront| {
                let selectors =
                    wavefront.read_scalar(&low_selectors, U32) | wavefront.read_scalar(&high_selectors, U32) << 32;
                let source_lanes =
                    array::from_fn(|lane| Some(lane & !15 ^ row_toggle | (selectors >> (lane % 16 * 4) & 15) as usize));
                let control =
                    DataParallelControl { source_lanes, enabled_lanes: u64::MAX, reads_zero, reads_inactive_lanes };
                let mut values = wavefront.read_vector(&source, U32);
                let mask = control.permute_source(&mut values, wavefront.get_active_lanes());
                wavefront.write_vector(&destination, &values, mask);
            })
        }
        _ => Err(UNKNOWN_OPCODE.into()),
    }
}

/// Decodes the `ds_*` instructions that access no memory. An inactive source lane supplies 0.
pub fn decode_permutation(name: &str, instruction: &mut Instruction, offset: u16) -> Result<Executor> {
    instruction.take_flag("offset");
    let offset = usize::from(offset);
    if name == "swizzle_b32" {
        let [destination, source] = instruction.get_operands()?;
        let source_lanes = match offset {
            0..0x8000 => array::from_fn(|lane| Some(lane & 32 | (((lane & offset | offset >> 5) ^ offset >> 10) % 32))),
            0x8000..0xc000 => array::from_fn(|lane| Some(lane & !3 | offset >> (lane % 4 * 2) & 3)),
            _ => return Err("the rotate and FFT modes are not implemented".into()),
        };
        let control = DataParallelControl {
            source_lanes,
            enabled_lanes: u64::MAX,
            reads_zero: true,
            reads_inactive_lanes: false,
        };
        return create_executor(move |wavefront| {
            let mut values = wavefront.read_vector(&source, U32);
            let mask = control.permute_source(&mut values, wavefront.get_active_lanes());
            wavefront.write_vector(&destination, &values, mask);
        });
    }
    let ([destination, address, source], is_gather) = (instruction.get_operands()?, name == "bpermute_b32");
    create_executor(move |wavefront| {
        let (addresses, values) = (wavefront.read_vector(&address, U32), wavefront.read_vector(&source, U32));
        let (mask, mut results) = (wavefront.get_active_lanes(), [0; 64]);
        for lane in iterate_lanes(mask) {
            let other_lane = (addresses[lane] as usize + offset) / 4 % wavefront.lane_count;
            if !is_gather {
                results[other_lane] = values[lane];
            } else if mask >> other_lane & 1 == 1 {
                results[lane] = values[other_lane];
            }
        }
        wavefront.write_vector(&destination, &results, mask);
    })
}
