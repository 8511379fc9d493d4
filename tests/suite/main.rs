//! All integration tests, in one binary so that they link once.

mod baseline;
mod build_files;
mod check;
mod cli;
mod config;
mod explain;
mod fixtures;
mod formats;
mod harness;
mod hostile_input;
mod layers;
mod merge;
mod perl;
mod properties;
mod recorded_values;
mod rename;
mod report;
mod shared_bytes;
mod shim;
mod support_headers;
mod table_proof;
mod tables;
mod torch;
mod verify;
mod warp_model;
mod writing;
