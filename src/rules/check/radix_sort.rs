//! Reports a device radix sort over the upper bits of a key, for which rocPRIM is reported to lose keys.

use crate::findings::Code;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::Call;

/// The bit range follows the storage, its size, the keys and the item count.
const MIN_BIT_RANGE_INDEX: usize = 4;

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    for name in file.active_occurrences("DeviceRadixSort").map(|class| class.path_end()) {
        let Some(call) = Call::at(name) else { continue };
        let values: Vec<_> =
            call.arguments.iter().skip(MIN_BIT_RANGE_INDEX).map(|it| file.model.get_value(*it).known()).collect();
        let upper_range = values.array_windows().rev().find_map(|range| match *range {
            [Some(begin), Some(end @ (8 | 16 | 32 | 64))] if (1..end).contains(&begin) => Some((begin, end)),
            _ => None,
        });
        if let Some((begin, end)) = upper_range {
            let function = name.display();
            let message = format!(
                "`{function}` over bits {begin} to {end}: rocPRIM of ROCm 7.2.1 is reported to lose keys if the range \
                 starts above 0 and ends at the key's width"
            );
            let finding = changes.report(Code::BehaviourDiffers, name.span(), function, message);
            finding.set_next_step("sort from bit 0, or check the result on your ROCm release");
        }
    }
}
