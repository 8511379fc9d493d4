//! The structure of one file, without knowledge of other files or of CUDA's API.

mod brackets;
mod call;
mod class;
pub mod constant;
pub mod control_flow;
mod declaration;
mod declarator;
mod launch;
mod lexer;
mod literal;
mod operand;
mod parse;
mod preprocessor;
pub mod ptx;
mod scope;
mod source;
mod statement;
mod suppression;
mod template_arguments;
mod token;
mod tree;
mod type_name;
pub mod work_limit;

pub use call::Call;
pub use class::Class;
pub use declaration::Declaration;
pub use declarator::DeclarationKind;
pub use launch::Launch;
pub use lexer::name_index::name_hash;
pub use lexer::{HUGE_BYTES, MAX_TOKENS, TokenKind};
pub use operand::Access;
pub use preprocessor::branches::Branch;
pub use preprocessor::condition::MacroValue;
pub use preprocessor::data::{DirectiveKind, Platform};
pub use preprocessor::directive::{Directive, Include};
pub use preprocessor::platform::{defines_cuda_names, is_hip_switch};
pub use scope::{Block, Function};
pub use source::Source;
pub use suppression::Suppression;
pub use token::{Token, Tokens};
pub use tree::{Fragment, Node, NodeKind, SyntaxTree};
pub use type_name::TypeName;

/// The constants of `grammars/cuda.toml`.
pub mod dialect {
    pub struct NameSet {
        pub all: &'static [&'static str],
        test: fn(&[u8]) -> bool,
    }

    impl NameSet {
        #[inline]
        pub fn contains(&self, word: &[u8]) -> bool {
            (self.test)(word)
        }
    }

    include!(concat!(env!("OUT_DIR"), "/dialect.rs"));

    /// Whether `name` is a keyword, variable or type that nvcc predefines.
    pub fn is_built_in(name: &[u8]) -> bool {
        keywords::DEVICE.contains(name) || keywords::RUNTIME.contains(name) || vector_width(name).is_some()
    }

    /// The number of components, if `word` names a vector type such as `float4`.
    pub fn vector_width(word: &[u8]) -> Option<usize> {
        match word.split_last()? {
            (digit @ b'1'..=b'4', element) if vectors::ELEMENTS.contains(element) => Some(usize::from(digit - b'0')),
            _ => vectors::COMPLEX.contains(word).then_some(2),
        }
    }
}
