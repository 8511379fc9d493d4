//! Maps offsets between a source and its translation.

/// A run of bytes that was copied unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CopiedRun {
    pub source_start: usize,
    pub output_start: usize,
    pub length: usize,
}

/// The copied runs in output order. The default maps every offset to itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap(pub(super) Vec<CopiedRun>);

impl SourceMap {
    /// Returns the output offset of each of the increasing `source_offsets`, or `None` where the byte was replaced.
    pub fn find_output_offsets(&self, source_offsets: &[usize]) -> Vec<Option<usize>> {
        let mut output_offsets: Vec<_> = source_offsets.iter().map(|&it| self.0.is_empty().then_some(it)).collect();
        for run in &self.0 {
            let first = source_offsets.partition_point(|&offset| offset < run.source_start);
            let in_run = source_offsets[first..].iter().take_while(|&&offset| offset < run.source_start + run.length);
            for (offset, output_offset) in in_run.zip(&mut output_offsets[first..]) {
                *output_offset = Some(run.output_start + offset - run.source_start);
            }
        }
        output_offsets
    }

    /// Returns the source offset of the byte at `output_offset`. For new text, that of the edit's location.
    pub fn find_source_offset(&self, output_offset: usize) -> usize {
        match self.0[..self.0.partition_point(|run| run.output_start <= output_offset)].last() {
            Some(run) => run.source_start + (output_offset - run.output_start).min(run.length),
            None => output_offset,
        }
    }
}
