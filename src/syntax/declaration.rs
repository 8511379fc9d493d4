//! The declaration that an identifier introduces. One parser serves locals, parameters, members and globals.

use super::dialect::keywords;
use super::{Block, DeclarationKind, Function, Token, TokenKind, Tokens, TypeName, declarator};

#[derive(Clone, Copy)]
pub struct Declaration<'s> {
    pub name: Token<'s>,
    pub kind: DeclarationKind,
    /// For a function, the return type. The specifiers are empty if the declaration spells no type.
    pub type_name: TypeName<'s>,
}

impl PartialEq for Declaration<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl<'s> Declaration<'s> {
    /// Returns the declaration whose name is the token `name`.
    pub fn at(name: Token<'s>) -> Option<Self> {
        if !name.is_identifier() {
            return None;
        }
        let no_tokens = name.none().to(name);
        let untyped = |kind| Some(Self { name, kind, type_name: TypeName::from_parts(no_tokens, no_tokens) });
        if let Some(directive) = name.directive()
            && !directive.macro_body().contains(name)
        {
            return if name.is_macro_name() { untyped(DeclarationKind::Macro) } else { None };
        }
        let (before, after) = (name.prev(), name.next());
        // Most occurrences are operands, which one of their neighbours shows.
        let is_argument = before.is(",") && !after.is("=") && name.parent().is("(") && !name.parent().prev().is("for");
        let can_precede_identifier = || {
            before.is("namespace")
                || after.is("final")
                || keywords::ATTRIBUTES.contains(after.text())
                || keywords::ASM.contains(after.text())
        };
        if before.is("(")
            || is_argument
            || (after.is_identifier() && !can_precede_identifier())
            || (before.kind() == TokenKind::Punctuation && !before.is_any(&["*", "&", "&&", ">", ",", "::", "..."]))
            || (after.kind() == TokenKind::Punctuation && !after.is_any(&["=", ";", ",", ":", "::", "<", ">"]))
            || (after.is("::") && !name.statement_start().is_any(&["namespace", "inline"]))
            || name.is_keyword()
            || keywords::ATTRIBUTES.contains(name.text())
        {
            return None;
        }
        if before.is("using") && after.is("=") {
            let type_name = TypeName::parse(after.next().to(after.simple_statement_end().prev()));
            return Some(Self { name, kind: DeclarationKind::TypeAlias, type_name });
        }
        match find_untyped_kind(name) {
            Some(kind) => untyped(kind),
            None => declarator::parse(name).map(|(kind, type_name)| Self { name, kind, type_name }),
        }
    }

    /// Parses `template <> T name<…>(…)`. It introduces no name, so [`Self::at`] skips it.
    pub fn from_specialization(name: Token<'s>) -> Option<Self> {
        let has_arguments = name.is_identifier() && name.next().is("<") && name.find_argument_list().exists();
        let specifiers =
            has_arguments.then(|| name.statement_start().next().next().next().to(name.path_start().prev()))?;
        let declaration = Self { name, kind: DeclarationKind::Function, type_name: TypeName::parse(specifiers) };
        let is_initializer = || specifiers.top_level_tokens().any(|token| token.is("="));
        (declaration.is_specialization() && !specifiers.is_empty() && !is_initializer()).then_some(declaration)
    }

    /// Returns the declarations whose type is identified by the token `type_token`: `a` and `b` in `T a, *b;`.
    pub fn from_type(type_token: Token<'s>) -> impl Iterator<Item = Self> {
        let is_parameter = type_token.parent().is("(") && !type_token.parent().prev().is("for");
        let first =
            if type_token.next().is("<") { type_token.next().matching_angle_bracket() } else { type_token }.next();
        let declarators = first.following_siblings().take_while(move |token| {
            !token.is(";")
                && (token.text() != type_token.text() || Self::at(*token).is_some())
                && !(is_parameter && token.is(","))
        });
        let mut declarations = declarators.filter_map(Self::at).peekable();
        let is_declaration = first.is_identifier() || first.is_any(&["*", "&", "&&"]);
        let has_type = move |declaration: &Self| declaration.type_name.name() == Some(type_token);
        std::iter::from_fn(move || if is_declaration { declarations.next_if(has_type) } else { None })
    }

    /// Whether the name can precede `::` or start a declaration.
    pub fn is_type_or_namespace(self) -> bool {
        use DeclarationKind::{Enumerator, Function, Parameter, Variable};
        !matches!(self.kind, Variable | Parameter | Function | Enumerator)
    }

    /// Returns the `[` of each array dimension.
    pub fn array_bounds(self) -> impl Iterator<Item = Token<'s>> {
        self.name.next().following_siblings().take_while(|token| token.is("[") && !token.next().is("["))
    }

    /// Returns the `=`, `(` or `{` that starts the initializer, or the `:` of a range-based `for`.
    pub fn initializer_start(self) -> Option<Token<'s>> {
        let start = self.name.next().following_siblings().find(|token| !token.is("["))?;
        let is_range = start.is(":") && self.name.parent().prev().is("for");
        ((start.is_any(&["=", "(", "{"]) || is_range) && self.kind != DeclarationKind::Function).then_some(start)
    }

    /// Returns the expression after `=` or `:`, or the arguments in parentheses or braces. It may be empty.
    pub fn initializer(self) -> Tokens<'s> {
        match self.initializer_start() {
            Some(open) if open.kind() == TokenKind::Open => open.contents(),
            Some(operator) => operator.assigned_value(),
            None => self.name.none().to(self.name),
        }
    }

    /// Returns the definition, if this declares a function with a body.
    pub fn function(self) -> Option<Function<'s>> {
        (self.kind == DeclarationKind::Function).then(|| Function::from_parameters(self.name.next()))?
    }

    /// Whether this is an explicit specialization, which starts with `template <>`.
    pub fn is_specialization(self) -> bool {
        let first = self.name.statement_start();
        first.is("template") && first.next().next().is(">")
    }

    /// For a class, enum or namespace, returns the `{` of its body.
    pub fn body(self) -> Option<Token<'s>> {
        self.name.head_end().filter(|open| open.is("{"))
    }

    /// For a local name, returns the last token at which it is visible. Members of namespaces and classes have none.
    pub fn find_scope_end(self) -> Option<Token<'s>> {
        if self.kind == DeclarationKind::TemplateParameter {
            let open = declarator::find_template_parameter_list(self.name)?;
            return Some(open.matching_angle_bracket().next().simple_statement_end());
        }
        let mut parent = self.name.parent();
        loop {
            match Block::at(parent) {
                _ if parent.is("[") && !is_binding_list(parent) => {
                    return Some(parent.following_siblings().find(|token| token.is("{"))?.block_end());
                }
                _ if parent.is("(") => return Some(find_parenthesized_scope_end(parent)),
                _ if parent.kind() == TokenKind::Hash => {
                    return parent.directive().filter(|_| !self.name.is_macro_name()).map(|it| it.operands().last);
                }
                _ if parent.is("[") => {}
                Some(Block::Enum { is_scoped: false, .. }) => {}
                Some(Block::Compound | Block::Function(_) | Block::Initializer) => return Some(parent.block_end()),
                _ => return None,
            }
            parent = parent.parent();
        }
    }
}

impl<'s> TypeName<'s> {
    /// Returns the type of a function parameter, which may have a name.
    pub fn from_parameter(parameter: Tokens<'s>) -> Self {
        let declaration = parameter.top_level_tokens().find_map(Declaration::at);
        declaration.map_or_else(|| Self::parse(parameter), |declaration| declaration.type_name)
    }
}

/// Returns the end of the scope of a name that is declared directly inside the parentheses at `open`.
fn find_parenthesized_scope_end(open: Token<'_>) -> Token<'_> {
    let keyword = if open.prev().is("constexpr") { open.prev().prev() } else { open.prev() };
    if keywords::CONTROL.contains(keyword.text()) {
        return keyword.statement_end();
    }
    Function::from_parameters(open).map_or(open, |function| function.body).block_end()
}

/// Whether `open` is the `[` of `auto [a, b]`.
fn is_binding_list(open: Token<'_>) -> bool {
    let before = if open.prev().is_any(&["&", "&&"]) { open.prev().prev() } else { open.prev() };
    before.is("auto") || (before.is("const") && before.prev().is("auto"))
}

/// Recognizes the declarations that a keyword or an enclosing list introduces.
fn find_untyped_kind(name: Token<'_>) -> Option<DeclarationKind> {
    let (before, after, parent) = (name.prev(), name.next(), name.parent());
    if before.is_any(&["::", "namespace"]) {
        let lead = name.path_start().prev();
        match lead.text() {
            b"namespace" if lead.prev().is("using") => return None,
            b"namespace" if after.is("=") => return Some(DeclarationKind::NamespaceAlias),
            b"namespace" => return Some(DeclarationKind::Namespace),
            b"using" | b"typename" if after.is(";") && name.statement_start().is("using") => {
                return Some(DeclarationKind::Using);
            }
            _ => {}
        }
    }
    if parent.is("[") {
        let is_capture = after.is("=") && !parent.prev().ends_operand() && before.is_any(&["[", ",", "&"]);
        return (is_capture || is_binding_list(parent)).then_some(DeclarationKind::Variable);
    }
    if before.is_any(&["{", ","]) {
        let is_enumerator = after.is_any(&[",", "=", "}"]) && matches!(Block::at(parent), Some(Block::Enum { .. }));
        return is_enumerator.then_some(DeclarationKind::Enumerator);
    }
    if !before.is("::") && after.is_any(&[",", ">", "="]) && declarator::find_template_parameter_list(name).is_some() {
        return Some(DeclarationKind::TemplateParameter);
    }
    let can_follow_key = before.is_identifier() || before.is_any(&[")", "]", "::"]);
    let has_key = || {
        name.statement_start().to(name).top_level_tokens().any(|it| it.is_any(&["struct", "class", "union", "enum"]))
    };
    if can_follow_key && after.is_any(&["{", ":", "final", "<"]) && has_key() {
        return match Block::at(name.head_end()?)? {
            Block::Class { name: class_name, .. } if class_name == name => Some(DeclarationKind::Class),
            Block::Enum { name: enum_name, .. } if enum_name == name => Some(DeclarationKind::Enum),
            _ => None,
        };
    }
    None
}
