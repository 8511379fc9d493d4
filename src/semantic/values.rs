//! The values of integer constants and the sizes of types.

use super::{Answer, BaseType, SemanticModel, Type};
use crate::syntax::constant::{Operand, evaluate};
use crate::syntax::{Access, Declaration, DeclarationKind, Token, Tokens, TypeName};

const POINTER_BYTES: i64 = 8;

impl<'a> SemanticModel<'a> {
    /// Returns the value of an expression of literals, macros, constants and variables that are never modified.
    pub fn get_value(&self, expression: Tokens<'a>) -> Answer<i64> {
        let get_operand = |operand: Operand<'a>| match operand {
            Operand::Name(name) => self.resolve(name).and_then(|it| self.get_declared_value(it).into()).known(),
            Operand::Sizeof(tokens) => self.get_sizeof_value(tokens),
            Operand::Defined(_) => None,
        };
        self.run_nested(|| self.expand(expression).and_then(|tokens| evaluate(&tokens, &get_operand).into()))
    }

    /// Whether `expression` consists of literals, enumerators, template parameters and constants, whatever its value.
    pub fn is_constant(&self, expression: Tokens<'a>) -> bool {
        let is_constant_declaration = |declaration: &Declaration<'a>| match declaration.kind {
            DeclarationKind::Variable if declaration.type_name.has_specifier("constexpr") => true,
            DeclarationKind::Variable => {
                declaration.type_name.has_specifier("const") && self.get_declared_value(*declaration).is_some()
            }
            DeclarationKind::Parameter | DeclarationKind::Function => false,
            _ => true,
        };
        // An undeclared name is a macro from a compiler flag or a missing header, unless it is a built-in.
        let is_constant_token = |token: &Token<'a>| {
            !token.is_identifier()
                || token.is_keyword()
                || self.resolve(*token).is_certainly(is_constant_declaration)
                || (self.is_undeclared(*token) && !token.is_member() && !token.next().is_any(&["(", "."]))
        };
        self.expand(expression).is_certainly(|tokens| tokens.iter().all(is_constant_token))
    }

    /// Returns the three extents of a grid or block size, which is an integer or a `dim3`.
    pub fn get_extents(&self, mut size: Tokens<'a>) -> Option<[i64; 3]> {
        if let Some(definition) = size.single().and_then(|name| self.find_only_definition(name)) {
            size = definition;
        }
        if size.first.is("dim3") {
            size = size.first.find_argument_list().to_option()?.contents();
        } else if size.first.is("{") {
            size = size.first.contents();
        }
        let mut extents = [1; 3];
        for (extent, part) in extents.iter_mut().zip(size.parts()) {
            *extent = self.get_value(part).known()?;
        }
        Some(extents)
    }

    /// Returns the expression of a local variable that is initialized or assigned exactly once.
    pub fn find_only_definition(&self, name: Token<'a>) -> Option<Tokens<'a>> {
        let declaration = self.resolve(name).known()?;
        if declaration.kind != DeclarationKind::Variable || declaration.find_scope_end().is_none() {
            return None;
        }
        let references = self.find_references(declaration);
        let mut writes = references.iter().filter(|it| it.access() != Access::Read);
        match (writes.next(), writes.next(), declaration.initializer()) {
            (None, _, initializer) if !initializer.is_empty() => Some(initializer),
            (Some(write), None, initializer) if initializer.is_empty() && write.next().is("=") => {
                Some(write.next().assigned_value())
            }
            _ => None,
        }
    }

    fn get_declared_value(&self, declaration: Declaration<'a>) -> Option<i64> {
        self.caches.values.get_or_compute(declaration.name, None, || {
            let is_const = ["const", "constexpr"].iter().any(|it| declaration.type_name.has_specifier(it));
            let is_never_modified = || {
                let is_visible_elsewhere =
                    declaration.name.is_in_class_body() || !std::ptr::eq(declaration.name.source, self.source);
                !is_visible_elsewhere && self.find_references(declaration).iter().all(|it| it.access() == Access::Read)
            };
            let has_initializer = declaration.initializer_start().is_some_and(|start| !start.is(":"));
            let is_fixed = match declaration.kind {
                DeclarationKind::Variable => has_initializer && (is_const || is_never_modified()),
                kind => kind == DeclarationKind::Enumerator,
            };
            is_fixed.then(|| self.get_value(declaration.initializer()).known())?
        })
    }

    fn get_sizeof_value(&self, operand: Tokens<'a>) -> Option<i64> {
        let type_name = TypeName::parse(operand);
        let is_type = type_name.name().is_some_and(|name| name.is_keyword() || self.is_type(name) != Some(false));
        is_type.then(|| self.resolve_type(type_name).and_then(|it| get_size(it).into()).known())?
    }

    /// Returns the size in bytes of the variable that `declaration` declares.
    pub fn get_variable_size(&self, declaration: Declaration<'a>) -> Answer<i64> {
        let mut element_name = declaration.type_name;
        element_name.pointer_depth -= declaration.array_bounds().count();
        let element_size = self.resolve_type(element_name).and_then(|element| get_size(element).into());
        declaration.array_bounds().fold(element_size, |size, bound| {
            size.and_then(|size| self.get_value(bound.contents()).and_then(|count| size.checked_mul(count).into()))
        })
    }
}

fn get_size(value_type: Type<'_>) -> Option<i64> {
    match value_type.base {
        _ if value_type.pointer_depth > 0 => Some(POINTER_BYTES),
        BaseType::Bool => Some(1),
        BaseType::Integer { bits, .. } | BaseType::Float { bits } => Some(i64::from(bits / 8)),
        _ if value_type.is_external(&["half", "__half", "nv_bfloat16", "__nv_bfloat16"]) => Some(2),
        _ if value_type.is_external(&["half2", "__half2", "nv_bfloat162", "__nv_bfloat162"]) => Some(4),
        _ => Some(get_size(value_type.component_type()?)? * value_type.vector_width()? as i64),
    }
}
