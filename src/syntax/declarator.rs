//! Parses `specifiers declarator` backwards from the declared name, and tells it from an expression such as `a * b`.

use super::dialect::keywords;
use super::{Block, Function, Token, TokenKind, Tokens, TypeName};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// A variable, data member, structured binding or lambda capture.
    Variable,
    Parameter,
    Function,
    TypeAlias,
    Class,
    Enum,
    Enumerator,
    Namespace,
    NamespaceAlias,
    /// `using scope::name;`
    Using,
    TemplateParameter,
    Macro,
}

pub(super) fn parse(name: Token<'_>) -> Option<(DeclarationKind, TypeName<'_>)> {
    let after = name.next();
    let is_attribute = keywords::ATTRIBUTES.contains(after.text()) || keywords::ASM.contains(after.text());
    if !after.is_any(&["(", "=", ";", ",", ")", "[", "{", ":"]) && !is_attribute {
        return None;
    }
    // In `void ::f()` there is no qualifier, and in `return ::f()` no declaration.
    let path_start = name.path_start();
    let mut first = Token::find_pointer_operators(path_start.prev()).unwrap_or(path_start);
    let operators = first.to(path_start.prev());
    // `T (*name)(…)` and `T (&name)[N]`.
    let is_nested = !operators.is_empty() && first.prev().is("(") && after.is(")") && after.next().is_any(&["(", "["]);
    if is_nested {
        first = first.prev();
        first = Token::find_pointer_operators(first.prev()).unwrap_or(first);
    }
    let specifiers = if first.prev().is(",") { find_first_specifiers(first.prev())? } else { find_specifiers(first)? };
    let mut type_name = TypeName::from_parts(specifiers, operators);
    let type_token = type_name.name()?;
    let (parent, is_builtin) = (first.parent(), keywords::BUILTIN_TYPES.contains(type_token.text()));
    let is_unambiguous = is_builtin
        || first.prev().is(",")
        || specifiers.first.is_specifier()
        || (first == path_start && first.prev().is_identifier());
    if (!is_unambiguous && !can_start_declaration(specifiers.first, after)) || is_statement_macro(type_token, name) {
        return None;
    }
    type_name.pointer_depth += after.following_siblings().take_while(|it| it.is("[") && !it.next().is("[")).count();
    let kind = if type_name.has_specifier("typedef") {
        DeclarationKind::TypeAlias
    } else if parent.is("(") && !keywords::CONTROL.contains(parent.prev().text()) {
        DeclarationKind::Parameter
    } else if after.is("(") && is_parameter_list(after) {
        DeclarationKind::Function
    } else {
        DeclarationKind::Variable
    };
    // A function pointer's specifiers are not the type of the pointer.
    if is_nested && after.next().is("(") {
        type_name.specifiers = name.none().to(name);
    }
    Some((kind, type_name))
}

/// Returns the specifiers that end before `declarator`.
fn find_specifiers(declarator: Token<'_>) -> Option<Tokens<'_>> {
    let mut first = declarator;
    while !first.starts_macro_body() {
        let last = first.prev();
        let open = last.matching_bracket();
        first = match last.text() {
            b">" if last.template_name().is("template") => break,
            b">" => Some(last.template_name()).filter(|name| name.is_identifier() && !name.is_keyword())?,
            b")" if open.prev().is("decltype") || keywords::ATTRIBUTES.contains(open.prev().text()) => open.prev(),
            b"]" if open.next().is("[") => open,
            b"}" if first == declarator
                && matches!(Block::at(open), Some(Block::Class { .. } | Block::Enum { .. })) =>
            {
                return Some(open.statement_start().to(last));
            }
            b"::" => last,
            _ if last.is_identifier() && last.is_member() => return None,
            text if last.is_identifier() && !keywords::EXPRESSION_KEYWORDS.contains(text) => last,
            _ => break,
        };
        if !super::work_limit::charge_steps(1) {
            return None;
        }
    }
    Some(first.to(declarator.prev())).filter(|specifiers| !specifiers.is_empty() && !specifiers.last.is("::"))
}

/// In `int a, b`, returns the specifiers of `a` for the `comma` before `b`.
fn find_first_specifiers(comma: Token<'_>) -> Option<Tokens<'_>> {
    let parent = comma.parent();
    if (parent.is_any(&["(", "["]) && !parent.prev().is("for")) || matches!(Block::at(parent), Some(Block::Initializer))
    {
        return None;
    }
    // `struct {…} a, b;` has a statement boundary after its body.
    let mut token = comma.statement_start();
    while token < comma {
        if token.is("<") {
            token = token.matching_angle_bracket().to_option().filter(|close| *close < comma)?;
        } else if token.is("(") && keywords::ATTRIBUTES.contains(token.prev().text()) {
        } else if token.is_any(&["=", "[", "(", "{", ",", ":"]) {
            break;
        }
        token = token.next_sibling().to_option()?;
    }
    let first_name = Some(token.prev()).filter(|name| name.is_identifier() && !name.is_keyword())?;
    let is_in_arguments = || {
        let earlier = comma.preceding_siblings().take_while(|it| *it > token && !it.is("="));
        earlier.filter_map(Token::template_arguments_end).any(|close| close > comma)
    };
    let has_member_initializers = token.is("(") && token.next_sibling().is_any(&[":", "{", "noexcept"]);
    if has_member_initializers
        || token.is(":") && token.next().kind() != TokenKind::Number
        || (token.is("=") && is_in_arguments())
    {
        return None;
    }
    parse(first_name).map(|(_, type_name)| type_name.specifiers)
}

/// Whether a declaration can start at `first`. `after` follows the declared name.
fn can_start_declaration(first: Token<'_>, after: Token<'_>) -> bool {
    let (before, parent) = (first.prev(), first.parent());
    match before.text() {
        _ if first.starts_macro_body() => !after.is(")"),
        b"" | b"}" | b")" => before.matching_bracket().prev().is_identifier() || !before.is(")"),
        b";" => !parent.is("("),
        b"{" => !matches!(Block::at(before), Some(Block::Initializer)),
        b"(" if keywords::CONTROL.contains(before.prev().text()) => {
            after.is_any(&["=", "{", ":"]) || before.prev().is("catch")
        }
        b"(" | b"," => parent.is("(") && is_parameter_list(parent),
        b":" => before.prev().is_any(&["public", "private", "protected", "default"]),
        b">" => before.template_name().is("template"),
        _ => before.kind() == TokenKind::Literal && before.prev().is("extern"),
    }
}

/// Whether the `(` at `open` starts the parameters of a function or lambda, and not arguments.
fn is_parameter_list(open: Token<'_>) -> bool {
    let callee = open.prev();
    if callee.is("]") {
        return !callee.matching_bracket().prev().ends_operand();
    }
    let is_local = open.parent().is("(") || Block::at(open.parent()).is_some_and(Block::contains_statements);
    if is_local {
        // `T name(arguments)` declares a variable. Only a built-in type shows a local prototype.
        let first = open.next();
        return callee.is_identifier()
            && callee.prev().is_identifier()
            && (callee.prev().is("void") || first.is_specifier() || keywords::BUILTIN_TYPES.contains(first.text()))
            && !first.next().is("(");
    }
    let has_value = open.next().kind() == TokenKind::Number || open.next().kind() == TokenKind::Literal;
    let head = open.statement_start().to(callee);
    let is_expression =
        head.top_level_tokens().any(|it| it.is_any(&["=", "static_assert"]) && !it.prev().is("operator"));
    let is_macro_call =
        head.single().is_some() && !open.is_in_class_body() && Function::from_parameters(open).is_none();
    !has_value && !is_macro_call && !callee.is_member_initializer() && (!is_expression || head.first.is("template"))
}

/// `CHECK_ERRORS` on a line of its own needs no semicolon, so the statement after it resembles a declaration.
fn is_statement_macro(type_token: Token<'_>, name: Token<'_>) -> bool {
    type_token.next() == name
        && !type_token.text().iter().any(u8::is_ascii_lowercase)
        && name.source.text[type_token.span().end..name.span().start].contains(&b'\n')
        && name.functions().next().is_some()
}

/// Returns the `<` of `template <…>` if `name` is the name of one of its parameters.
pub(super) fn find_template_parameter_list(name: Token<'_>) -> Option<Token<'_>> {
    let mut token = name.prev();
    if !(token.is_identifier() || token.is_any(&["...", "*", "&", ">"])) {
        return None;
    }
    let mut is_same_parameter = true;
    loop {
        match token.text() {
            b"<" => return token.prev().is("template").then_some(token),
            b">" => token = token.matching_angle_bracket(),
            b"," => is_same_parameter = false,
            b"=" if is_same_parameter => return None,
            b";" | b"}" => return None,
            _ => {}
        }
        token = token.prev_sibling().preceding_siblings().next()?;
    }
}
