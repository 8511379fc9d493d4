//! What names and expressions mean: the [`SemanticModel`] of a file, and the [`FileContext`] that its includers give it.

mod answer;
mod api_uses;
mod context;
mod dependence;
mod execution_space;
mod gated_overloads;
mod include_graph;
mod inference;
mod item_tree;
mod lookup;
mod macros;
mod model;
mod name_filter;
mod ported;
mod propagation;
mod reachable_code;
mod redeclarations;
mod references;
mod requirements;
mod scopes;
mod summary;
#[cfg(test)]
mod tests;
pub mod threads;
mod type_resolution;
mod types;
mod uniformity;
mod user_names;
mod values;
mod visited_set;

pub use answer::{Answer, UnknownReason};
pub use api_uses::ApiUse;
pub use context::{ExecutionSpace, FileContext, Language, Property, RUNTIME_HEADER, RequiredInclude};
pub use include_graph::{Headers, IncludeGraph};
pub use model::SemanticModel;
pub use propagation::{GraphNode, ProjectAnalysis, analyze_project};
pub use reachable_code::ReachableCode;
pub use requirements::BuildRequirements;
pub use summary::{FileSummary, IncludeLine};
pub use types::{BaseType, DEVICE_POINTER_TYPES, Type};
