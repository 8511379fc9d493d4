//! Notes a launch whose error is read only after another call, which clears it before ROCm 7.

use crate::findings::Code;
use crate::mappings::NameKind;
use crate::rules::{ChangeSet, SourceFile};
use crate::syntax::{Token, Tokens};

const READERS: [&str; 2] = ["cudaGetLastError", "cudaPeekAtLastError"];

pub fn run<'a>(file: &SourceFile<'a>, changes: &mut ChangeSet<'a>) {
    let keeps_errors = file.options.target.rocm.is_some_and(|rocm| rocm.major >= 7);
    if keeps_errors || !READERS.iter().any(|reader| file.source.mentions(reader)) {
        return;
    }
    for launch in &file.launches {
        let statements =
            std::iter::successors(get_statement(launch.close.last), |done| get_statement(done.last.next()));
        // Any other statement may be a check of the project's own.
        let mut calls = statements.skip(1).map_while(|statement| find_runtime_call(file, statement));
        let Some(between) = calls.next().filter(|call| !call.is_any(&READERS)) else { continue };
        if let Some(reader) = calls.find(|call| call.is_any(&READERS)) {
            let name = reader.display();
            let message =
                format!("before ROCm 7, `{}` clears the launch's error before `{name}` reads it", between.display());
            changes.report(Code::LastErrorCleared, reader.span(), name, message);
        }
    }
}

fn get_statement(first: Token<'_>) -> Option<Tokens<'_>> {
    Some(first.to(first.simple_statement_end())).filter(|statement| statement.last.is(";"))
}

/// The statement's first call that sets or reads the last error.
fn find_runtime_call<'a>(file: &SourceFile<'a>, statement: Tokens<'a>) -> Option<Token<'a>> {
    let call = file.find_api_uses(statement).find(|api_use| {
        let key = api_use.mapping.key;
        api_use.mapping.kind == NameKind::Function && key.starts_with("cuda") && !key.starts_with("cudaGetError")
    });
    call.map(|api_use| api_use.tokens.first)
}
