//! The only code that writes.

mod atomic;
mod backup;
mod digest;
mod directory;
mod generated;
mod in_place;
pub mod markers;
mod mirror;
mod platform;
mod port;
mod record;
mod support;

pub use atomic::{TEMPORARY_PREFIX, write_if_changed};
pub use atomic::{write_link, write_script};
pub use backup::{BackupName, get_original_path, write_backup};
pub use directory::{copy_directories, create_root, is_inside, read_regular_file};
pub use generated::{Backups, OutputDirectory, touch_file, write_single, write_target};
pub use in_place::{InPlace, StagedFile};
pub use markers::STATE_DIRECTORY;
pub use mirror::Mirror;
pub use platform::Access;
pub use port::{
    EditKind, Event, Port, Report, Snapshot, get_database_path, get_options_path, is_port, list_hand_edits,
    list_port_files, read_port_text,
};
pub use record::HashRecord;
pub use support::{SupportUpdate, list_support_updates};
