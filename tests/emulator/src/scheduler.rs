//! Runs the wavefronts of a launch in a seeded random order, and detects hangs.

use crate::Result;
use crate::configuration::CONFIGURATION;
use crate::dispatch::{Dispatch, Workgroup, get_volume};
use crate::hostcall::HostcallBuffer;
use crate::isa::Executor;
use crate::memory::{GlobalMemory, Memory};
use crate::program::Program;
use crate::wavefront::{State, Wavefront};

/// The number of workgroups that run concurrently while the kernel makes progress.
pub const RESIDENT_WORKGROUP_COUNT: usize = 8;
/// A kernel may wait for a workgroup that a larger GPU would have started, so one more starts after each
/// `ADMISSION_INTERVAL` instructions without progress, up to `MAX_RESIDENT_WAVEFRONTS`.
const ADMISSION_INTERVAL: u64 = 4096;
pub const MAX_RESIDENT_WAVEFRONTS: usize = 1024;
/// A time slice has up to 2 to this power instructions.
const MAX_SLICE_EXPONENT: u32 = 8;
const CYCLES_PER_INSTRUCTION: u64 = 64;

pub struct Scheduler {
    random: fastrand::Rng,
    /// The number of wavefront instructions in all launches so far.
    pub instruction_count: u64,
}

impl Default for Scheduler {
    fn default() -> Self {
        Self { random: fastrand::Rng::with_seed(CONFIGURATION.seed), instruction_count: 0 }
    }
}

impl Scheduler {
    /// Progress means that a wavefront finishes, or changes a value in global or local memory.
    pub fn run_dispatch(
        &mut self,
        dispatch: &Dispatch,
        program: &mut Program,
        global: &mut GlobalMemory,
        hostcall: &mut HostcallBuffer,
    ) -> Result<()> {
        let mut grid_arrival_count = dispatch.geometry.is_cooperative.then_some(0);
        let mut pending = (0..get_volume(dispatch.geometry.workgroup_counts)).peekable();
        let mut resident: Vec<Workgroup> = Vec::new();
        let max_resident_count = MAX_RESIDENT_WAVEFRONTS / dispatch.get_wavefronts_per_workgroup();
        let (mut last_progress, mut last_admission) = (self.instruction_count, self.instruction_count);
        while !resident.is_empty() || pending.peek().is_some() {
            let is_stalled = self.instruction_count - last_progress.max(last_admission) > ADMISSION_INTERVAL;
            if resident.len() < if is_stalled { max_resident_count } else { RESIDENT_WORKGROUP_COUNT }
                && let Some(index) = pending.next()
            {
                resident.push(dispatch.create_workgroup(index));
                last_admission = self.instruction_count;
                continue;
            }

            let resident_index = self.random.usize(..resident.len());
            let Workgroup { index, local_memory, wavefronts } = &mut resident[resident_index];
            let runnable = (0..wavefronts.len()).filter(|&index| wavefronts[index].0.state == State::Running);
            let wavefront_index =
                runnable.clone().nth(self.random.usize(..runnable.count())).expect("the index is in range");
            let (wavefront, private) = &mut wavefronts[wavefront_index];
            let mut memory = Memory {
                global,
                local: local_memory,
                private,
                private_size: dispatch.private_size,
                grid_arrival_count: grid_arrival_count.as_mut(),
                is_modified: false,
            };
            let add_context = |error| format!("workgroup {index}, wavefront {wavefront_index}: {error}");
            self.run_slice(wavefront, program, &mut memory).map_err(add_context)?;

            if memory.is_modified || wavefront.state == State::Finished {
                last_progress = self.instruction_count;
            } else if self.instruction_count - last_progress > CONFIGURATION.hang_limit {
                let (limit, text) =
                    (CONFIGURATION.hang_limit, &program.fetch_instruction(wavefront.program_counter)?.text);
                return Err(
                    add_context(format!("hang: no progress in {limit} instructions, at `{text}`").into()).into()
                );
            }
            if wavefront.state == State::Sleeping {
                hostcall.serve_requests()?;
                wavefront.state = State::Running;
            }
            if !release_barrier(&mut resident[resident_index]) {
                resident.swap_remove(resident_index);
            }
        }
        Ok(())
    }

    fn run_slice(&mut self, wavefront: &mut Wavefront, program: &mut Program, memory: &mut Memory) -> Result<()> {
        let max_length = 1 << self.random.u32(..=MAX_SLICE_EXPONENT);
        for _ in 0..self.random.u32(1..=max_length) {
            let instruction = program.fetch_instruction(wavefront.program_counter)?;
            instruction.execution_count += 1;
            self.instruction_count += 1;
            wavefront.cycle_count = self.instruction_count * CYCLES_PER_INSTRUCTION;
            wavefront.program_counter += instruction.size;
            match &instruction.executor {
                Executor::Infallible(execute) => execute(wavefront),
                Executor::Fallible(execute) => {
                    execute(wavefront, memory).map_err(|error| format!("{error}, at `{}`", instruction.text))?;
                }
            }
            if wavefront.state != State::Running {
                break;
            }
        }
        Ok(())
    }
}

/// Releases the barrier once every unfinished wavefront has reached it. Returns whether any wavefront can run.
fn release_barrier(workgroup: &mut Workgroup) -> bool {
    let is_runnable = |workgroup: &Workgroup| workgroup.wavefronts.iter().any(|entry| entry.0.state == State::Running);
    if !is_runnable(workgroup) {
        for (wavefront, _) in &mut workgroup.wavefronts {
            if wavefront.state == State::AtBarrier {
                wavefront.state = State::Running;
            }
        }
    }
    is_runnable(workgroup)
}
