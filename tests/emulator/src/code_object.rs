//! Loads a code object: an ELF shared object for one GPU, inside a clang offload bundle.

use std::collections::HashMap;
use std::ops::Range;
use std::slice;

use elf::ElfBytes;
use elf::abi::{ELFMAGIC, PF_X, PT_LOAD, SHF_ALLOC, SHT_NOTE, SHT_RELA};
use elf::endian::LittleEndian;
use elf::file::Elf64_Ehdr;
use elf::note::Note;
use rmpv::Value;

use crate::Result;
use crate::configuration::CONFIGURATION;
use crate::memory::{GlobalMemory, read_host, write_host};
use crate::program::Program;

const BUNDLE_MAGIC: [u8; 24] = *b"__CLANG_OFFLOAD_BUNDLE__";
const NT_AMDGPU_METADATA: u64 = 32;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

pub struct Argument {
    /// `by_value`, `global_buffer`, or a `hidden_*` kind that the runtime supplies.
    pub kind: String,
    pub offset: usize,
    pub size: usize,
}

pub struct Kernel {
    pub name: String,
    pub descriptor_address: u64,
    pub arguments: Vec<Argument>,
    pub argument_segment_size: usize,
    pub max_workgroup_size: usize,
}

pub struct CodeObject {
    pub symbols: HashMap<String, Range<u64>>,
    pub kernels: HashMap<String, Kernel>,
    pub program: Program,
}

/// Returns the code object at `address`, or the entry for the configured architecture of the bundle there.
///
/// # Safety
/// `address` points to a complete ELF file or offload bundle that outlives the result.
pub unsafe fn find_image<'a>(address: u64) -> Result<&'a [u8]> {
    let architecture = CONFIGURATION.architecture.get_name();
    unsafe {
        if read_host::<[u8; 4]>(address) == ELFMAGIC {
            // The section headers are at the end of the file.
            let header: Elf64_Ehdr = read_host(address);
            let size = header.e_shoff as usize + usize::from(header.e_shnum) * usize::from(header.e_shentsize);
            return Ok(slice::from_raw_parts(address as *const u8, size));
        }
        if read_host::<[u8; 24]>(address) != BUNDLE_MAGIC {
            return Err("the image is neither an ELF file nor an uncompressed offload bundle".into());
        }
        let mut header = address + 32;
        for _ in 0..read_host::<u64>(address + 24) {
            let [offset, size, target_length] = read_host::<[u64; 3]>(header);
            let target = str::from_utf8(slice::from_raw_parts((header + 24) as *const u8, target_length as usize))?;
            if target.split(['-', ':']).any(|component| component == architecture) {
                return Ok(slice::from_raw_parts((address + offset) as *const u8, size as usize));
            }
            header += 24 + target_length;
        }
    }
    Err(format!("the program has no code object for HIPEMU_ARCH={architecture}").into())
}

impl CodeObject {
    pub fn load(image: &[u8], memory: &mut GlobalMemory) -> Result<Self> {
        let file = ElfBytes::<LittleEndian>::minimal_parse(image)?;
        let segments = file.segments().ok_or("the code object has no program headers")?;
        let segments: Vec<_> = segments.iter().filter(|segment| segment.p_type == PT_LOAD).collect();
        let size = segments.iter().map(|segment| segment.p_vaddr + segment.p_memsz).max().unwrap_or(0);
        let base = memory.allocate_zeroed(size as usize)?;
        let mut program = Program::default();
        for segment in &segments {
            let data = file.segment_data(segment)?;
            memory.get_bytes(base + segment.p_vaddr, data.len())?.copy_from_slice(data);
            if segment.p_flags & PF_X != 0 {
                program = Program::new(base + segment.p_vaddr, data);
            }
        }

        let (symbol_table, names) = file.dynamic_symbol_table()?.ok_or("the code object has no symbol table")?;
        let mut symbols = HashMap::new();
        for symbol in symbol_table.iter() {
            let address = base + symbol.st_value;
            symbols.insert(names.get(symbol.st_name as usize)?.to_owned(), address..address + symbol.st_size);
        }

        let mut kernels = HashMap::new();
        for section in file.section_headers().ok_or("the code object has no section headers")? {
            if section.sh_type == SHT_RELA && section.sh_flags & u64::from(SHF_ALLOC) != 0 {
                for relocation in file.section_data_as_relas(&section)? {
                    let target = match relocation.r_type {
                        R_AMDGPU_ABS64 => base + symbol_table.get(relocation.r_sym as usize)?.st_value,
                        R_AMDGPU_RELATIVE64 => base,
                        other => return Err(format!("unsupported relocation type {other}").into()),
                    };
                    // SAFETY: the linker puts relocations inside the loaded segments.
                    unsafe { write_host(base + relocation.r_offset, target.wrapping_add_signed(relocation.r_addend)) };
                }
            } else if section.sh_type == SHT_NOTE {
                for note in file.section_data_as_notes(&section)? {
                    if let Note::Unknown(mut note) = note
                        && note.n_type == NT_AMDGPU_METADATA
                    {
                        for metadata in get_array(&rmpv::decode::read_value(&mut note.desc)?, "amdhsa.kernels") {
                            let kernel = parse_kernel(metadata, &symbols)?;
                            kernels.insert(kernel.name.clone(), kernel);
                        }
                    }
                }
            }
        }
        Ok(Self { symbols, kernels, program })
    }
}

fn parse_kernel(metadata: &Value, symbols: &HashMap<String, Range<u64>>) -> Result<Kernel> {
    let parse_argument = |argument| {
        let (offset, size) = (get_integer(argument, ".offset")?, get_integer(argument, ".size")?);
        Ok(Argument { kind: get_string(argument, ".value_kind")?, offset, size })
    };
    let symbol = get_string(metadata, ".symbol")?;
    Ok(Kernel {
        name: get_string(metadata, ".name")?,
        descriptor_address: symbols.get(&symbol).ok_or_else(|| format!("undefined symbol {symbol}"))?.start,
        arguments: get_array(metadata, ".args").iter().map(parse_argument).collect::<Result<_>>()?,
        argument_segment_size: get_integer(metadata, ".kernarg_segment_size")?,
        max_workgroup_size: get_integer(metadata, ".max_flat_workgroup_size")?,
    })
}

fn get_array<'a>(map: &'a Value, key: &str) -> &'a [Value] {
    map[key].as_array().map_or_default(Vec::as_slice)
}

fn get_integer(map: &Value, key: &str) -> Result<usize> {
    Ok(map[key].as_u64().ok_or_else(|| format!("the metadata has no integer {key}"))? as usize)
}

fn get_string(map: &Value, key: &str) -> Result<String> {
    Ok(map[key].as_str().ok_or_else(|| format!("the metadata has no string {key}"))?.to_owned())
}
