//! One file per format. They render outcomes and do no I/O.

pub mod baseline;
pub mod causes;
mod check_result;
pub mod concise;
pub mod document;
pub mod explanation;
pub mod fingerprint;
mod full;
mod github;
mod gitlab;
pub mod html;
mod json;
pub mod patch;
mod sarif;
pub mod summary;
