//! Reports decisions taken on the compute capability, in whose place HIP gives the gfx version.

use crate::findings::{Code, Severity};
use crate::rules::{ChangeSet, SourceFile};
use crate::semantic::Answer;
use crate::syntax::constant::{Operand, evaluate};
use crate::syntax::{Call, Declaration, Node, NodeKind, Platform, Token, TokenKind, Tokens};

/// Capability 8, which translated device code assumes, and the majors of AMD's GPUs.
const MAJORS: std::ops::RangeInclusive<i64> = 8..=12;

const PROPERTY_TYPES: [&str; 2] = ["cudaDeviceProp", "hipDeviceProp_t"];
/// Each is an argument, or the name, of a call that stores the major through its first argument.
const QUERIES: [&str; 5] = [
    "cudaDevAttrComputeCapabilityMajor",
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
    "cuDeviceComputeCapability",
    "hipDeviceAttributeComputeCapabilityMajor",
    "hipDeviceComputeCapability",
];

/// What a read of the major is for, by rising harm.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    /// Printed or overwritten.
    None,
    /// A test that every AMD GPU answers as a GPU of capability 8.0 does.
    UniformTest,
    Decision,
}

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let members = file.active_occurrences("major").filter(|member| member.is_member() && is_property(file, *member));
    let mut reads: Vec<(Token<'a>, Purpose)> = members.map(|member| (member, classify_read(file, member))).collect();
    reads.retain(|(_, purpose)| *purpose != Purpose::None);
    // One condition is one decision.
    reads.dedup_by(|later, earlier| {
        let is_same = find_statement(later.0) == find_statement(earlier.0);
        if is_same && later.1 > earlier.1 {
            *earlier = *later;
        }
        is_same
    });
    for (member, purpose) in reads {
        report(file, changes, member, purpose);
    }
    for query in QUERIES.iter().flat_map(|query| file.active_occurrences(query)) {
        if let Some(purpose) = classify_query(file, query).filter(|purpose| *purpose != Purpose::None) {
            report(file, changes, query, purpose);
        }
    }
}

fn report(file: &SourceFile<'_>, changes: &mut ChangeSet<'_>, token: Token<'_>, purpose: Purpose) {
    if token.platform() == Platform::Hip {
        return;
    }
    let name = token.display();
    let message = match purpose {
        Purpose::UniformTest => {
            format!("`{name}` gives the gfx version on AMD, so every GPU counts as a recent one here")
        }
        _ => format!("`{name}` gives the gfx version on AMD (9 to 12), not a compute capability"),
    };
    let finding = changes.report(Code::ComputeCapability, token.span(), name, message);
    // Code written for HIP may mean just that.
    if purpose == Purpose::UniformTest || !file.means_cuda(token) {
        finding.severity = Severity::Note;
    }
}

fn find_statement(token: Token<'_>) -> Token<'_> {
    token.ancestors().take_while(|open| !open.is("{")).last().unwrap_or(token).statement_start()
}

/// In CUDA code, an object of unknown type with this member is nearly always the device properties.
fn is_property<'a>(file: &SourceFile<'a>, member: Token<'a>) -> bool {
    match file.model.get_object_type(member) {
        Answer::Unknown(_) => file.context.sees_toolkit,
        object_type => object_type.candidates().iter().any(|it| it.is_external(&PROPERTY_TYPES)),
    }
}

/// Returns `None` if `query` is not part of a call that stores the major version.
fn classify_query<'a>(file: &SourceFile<'a>, query: Token<'a>) -> Option<Purpose> {
    let name = if query.next().is("(") { query } else { query.parent().prev() };
    let call = Call::at(name).filter(|_| query.parent().exists() && Declaration::at(name).is_none())?;
    let Tokens { first, last } = *call.arguments.first().filter(|_| call.arguments.len() == 3)?;
    let variable = file.model.resolve(last).known().filter(|_| first.is("&") && first.next() == last);
    let Some(local) = variable.filter(|it| it.name.functions().next().is_some()) else {
        return Some(Purpose::Decision);
    };
    file.model.find_references(local).iter().filter(|read| **read > last).map(|read| classify_read(file, *read)).max()
}

fn classify_read<'a>(file: &SourceFile<'a>, read: Token<'a>) -> Purpose {
    if read.next().is("=") || is_printed(read) {
        return Purpose::None;
    }
    let is_comparison = |node: &Node<'a>| {
        node.kind() == NodeKind::Binary && matches!(node.operator(), b"<" | b">" | b"<=" | b">=" | b"==" | b"!=")
    };
    let Some(comparison) = file.model.find_node(read).known().and_then(|node| node.ancestors().find(is_comparison))
    else {
        return Purpose::Decision;
    };
    let tokens: Vec<Token<'a>> = comparison.tokens().iter().collect();
    let objects: Vec<Tokens<'a>> =
        tokens.iter().filter(|it| it.is_member()).map(|it| it.postfix_start().to(it.prev())).collect();
    let tokens: Vec<Token<'a>> =
        tokens.into_iter().filter(|token| !objects.iter().any(|it| it.contains(*token))).collect();
    let evaluate_for = |major: i64, minor: i64| {
        evaluate(&tokens, &|operand| match operand {
            Operand::Name(name) if name.text() == read.text() => Some(major),
            Operand::Name(name) if name.is("minor") => Some(minor),
            Operand::Name(name) => file.model.get_value(name.to(name)).known(),
            _ => None,
        })
    };
    let assumed = evaluate_for(*MAJORS.start(), 0);
    let agrees = |major: i64| (0..10).all(|minor| evaluate_for(major, minor) == assumed);
    if assumed.is_some() && MAJORS.into_iter().all(agrees) { Purpose::UniformTest } else { Purpose::Decision }
}

/// Text that may be built for a compiler, as with `sm_%d` or a string stream, is not just printed.
fn is_printed(read: Token<'_>) -> bool {
    let (open, start) = (read.parent(), read.statement_start());
    let callee = open.prev().display().to_ascii_lowercase();
    let builds_option = |format: Token<'_>| {
        format.kind() == TokenKind::Literal
            && ["_%", "%d%d", "arch="].iter().any(|part| format.display().contains(part))
    };
    let is_argument = open.is("(") && read.next().is_any(&[",", ")"]);
    let stream = if start.is("std") { start.next().next() } else { start };
    stream.is_any(&["cout", "cerr", "clog"])
        || (is_argument
            && (callee.contains("print") || callee.contains("log"))
            && !(callee.starts_with('s') && open.contents().iter().any(builds_option)))
}
