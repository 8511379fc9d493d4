//! The locations that take the size of dynamic shared memory.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::rules::SourceFile;
use crate::syntax::{Token, Tokens};

/// Each call with the position, from 1, of its size. `cuLaunchKernel` is missing because it takes `unsigned`.
const CALLS: &[(&str, usize)] = &[
    ("cudaConfigureCall", 3),
    ("hipConfigureCall", 3),
    ("hipLaunchKernelGGL", 4),
    ("cudaLaunchKernel", 5),
    ("hipLaunchKernel", 5),
    ("hipExtLaunchKernel", 5),
    ("cudaLaunchCooperativeKernel", 5),
    ("hipLaunchCooperativeKernel", 5),
    ("cudaOccupancyMaxActiveBlocksPerMultiprocessor", 4),
    ("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", 4),
    ("cudaOccupancyMaxPotentialBlockSize", 4),
    ("cudaOccupancyMaxPotentialBlockSizeWithFlags", 4),
    ("cuOccupancyMaxActiveBlocksPerMultiprocessor", 4),
    ("cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", 4),
    ("cuOccupancyMaxPotentialBlockSize", 5),
    ("cuOccupancyMaxPotentialBlockSizeWithFlags", 5),
    ("hipOccupancyMaxActiveBlocksPerMultiprocessor", 4),
    ("hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", 4),
    ("hipOccupancyMaxPotentialBlockSize", 4),
    ("hipOccupancyMaxPotentialBlockSizeWithFlags", 4),
    ("hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", 4),
    ("hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", 4),
    ("hipModuleOccupancyMaxPotentialBlockSize", 4),
    ("hipModuleOccupancyMaxPotentialBlockSizeWithFlags", 4),
];

/// Returns the size arguments of launches and of the functions in [`CALLS`], in source order.
pub fn find_size_arguments<'a>(file: &SourceFile<'a>) -> Vec<Tokens<'a>> {
    let launched = file.launches.iter().filter_map(|launch| launch.configuration().get(2).copied());
    let passed = CALLS.iter().flat_map(|&(function, position)| {
        file.find_calls(function).filter_map(move |call| call.arguments.get(position - 1).copied())
    });
    let mut sizes: Vec<Tokens<'a>> = launched.chain(passed).filter(|size| !size.is_empty()).collect();
    sizes.sort_by_key(|size| size.span());
    sizes
}

/// Returns each `size` in `launcher(…, grid, block, size, …)`: two `dim3` variables, then a name for shared memory.
pub fn find_wrapper_arguments<'a>(file: &SourceFile<'a>) -> Vec<Token<'a>> {
    let declared = file.active_occurrences("dim3").map(Token::next).filter(|name| name.is_identifier());
    let extents: FxHashSet<&[u8]> = declared.map(Token::text).collect();
    let following = |name: Token<'a>| name.next().is(",").then(|| name.next().next());
    let size_after = |grid: Token<'a>| {
        let size = following(following(grid).filter(|block| extents.contains(block.text()))?)?;
        let is_argument = size.parent().is("(") && size.next().is_any(&[",", ")"]) && size.is_active();
        let name = size.text().to_ascii_lowercase();
        (is_argument && ["shared", "shmem", "smem"].iter().any(|word| name.contains_str(word))).then_some(size)
    };
    extents.iter().flat_map(|&grid| file.source.occurrences(grid)).filter_map(size_after).collect()
}
