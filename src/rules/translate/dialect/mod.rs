//! Code that nvcc accepts and clang rejects.

pub mod alignas_order;
pub mod checked_access;
pub mod copy_constructor;
pub mod deduction_guide;
pub mod dependent_base;
pub mod execution_space;
pub mod host_call;
pub mod narrowing;
pub mod register_keyword;
pub mod shared_constructor;
pub mod static_redeclaration;
pub mod std_function;
pub mod template_keyword;
pub mod undeclared_kernel;
