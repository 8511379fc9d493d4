//! The executable segment of a code object. An instruction is decoded when it first runs.

use std::sync::LazyLock;

use crate::disassembler::Disassembler;
use crate::isa::{self, Executor};
use crate::{Result, terminate};

static DISASSEMBLER: LazyLock<Disassembler> =
    LazyLock::new(|| Disassembler::load().unwrap_or_else(|error| terminate(error)));

pub struct DecodedInstruction {
    pub text: String,
    pub size: u64,
    pub executor: Executor,
    pub execution_count: u64,
}

#[derive(Default)]
pub struct Program {
    address: u64,
    code: Vec<u8>,
    /// One entry for each 4 bytes of `code`.
    instructions: Vec<Option<Box<DecodedInstruction>>>,
}

impl Program {
    pub fn new(address: u64, code: &[u8]) -> Self {
        Self { address, code: code.to_vec(), instructions: (0..code.len() / 4).map(|_| None).collect() }
    }

    pub fn fetch_instruction(&mut self, address: u64) -> Result<&mut DecodedInstruction> {
        let offset = address.wrapping_sub(self.address) as usize;
        match self.instructions.get_mut(offset / 4) {
            None => Err(format!("jump to {address:#x}, which is outside the code object").into()),
            Some(Some(instruction)) => Ok(instruction),
            Some(entry) => {
                let code = &self.code[offset..];
                let (text, size) = DISASSEMBLER.disassemble(code)?;
                let executor = isa::decode_instruction(&text, u16::from_le_bytes([code[0], code[1]]))
                    .map_err(|error| format!("cannot execute `{text}`: {error}"))?;
                Ok(entry.insert(Box::new(DecodedInstruction { text, size: size as u64, executor, execution_count: 0 })))
            }
        }
    }

    /// Returns the mnemonic and the execution count of each instruction that has run.
    pub fn get_execution_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        let instructions = self.instructions.iter().flatten();
        instructions.map(|instruction| (instruction.text.split(' ').next().unwrap_or(""), instruction.execution_count))
    }
}
