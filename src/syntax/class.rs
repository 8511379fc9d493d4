//! The members of a class definition.

use super::dialect::keywords;
use super::{Block, Declaration, DeclarationKind, Token, Tokens};

#[derive(Clone, Copy)]
pub struct Class<'s> {
    keyword: Token<'s>,
    /// Null for an unnamed class.
    pub name: Token<'s>,
    /// The `{`.
    pub body: Token<'s>,
}

impl<'s> Class<'s> {
    pub fn from_body(body: Token<'s>) -> Option<Self> {
        if let Block::Class { keyword, name } = Block::at(body)? { Some(Self { keyword, name, body }) } else { None }
    }

    pub fn has_bases(self) -> bool {
        self.keyword.to(self.body).top_level_tokens().any(|token| token.is(":"))
    }

    /// Returns the non-static data members, in order.
    pub fn list_fields(self) -> impl Iterator<Item = Declaration<'s>> {
        let members = self.body.contents().top_level_tokens().filter_map(Declaration::at);
        members.filter(|it| it.kind == DeclarationKind::Variable && !it.type_name.has_specifier("static"))
    }

    /// Returns the name of each constructor declaration.
    pub fn list_constructors(self) -> impl Iterator<Item = Token<'s>> {
        self.list_special_members().filter(|name| !name.prev().is("~"))
    }

    pub fn find_destructor(self) -> Option<Token<'s>> {
        self.list_special_members().find(|name| name.prev().is("~"))
    }

    fn list_special_members(self) -> impl Iterator<Item = Token<'s>> {
        let occurrences = self.name.following_occurrences().take_while(move |name| *name < self.body.block_end());
        occurrences.filter(move |name| {
            name.parent() == self.body
                && name.next().is("(")
                && !name.prev().is_any(&["=", ",", "new", "operator"])
                && !name.is_member_initializer()
        })
    }
}

impl<'s> Token<'s> {
    /// For the name in a declaration, returns the tokens that precede it.
    pub fn declaration_head(self) -> Tokens<'s> {
        self.statement_start().to(self.prev())
    }

    /// For a specifier in the declaration of a function, returns the identifier before the parameters.
    pub fn find_function_name(self) -> Option<Self> {
        let is_attribute = |name: Self| name.is("decltype") || keywords::ATTRIBUTES.contains(name.text());
        let mut head = self.following_siblings().take_while(|token| !token.is_any(&[";", "{", "="]));
        let open = head.find(|token| token.is("(") && !is_attribute(token.prev()))?;
        Some(open.prev().template_name()).filter(|name| name.is_identifier() && *name != self)
    }

    /// Whether this token is in the definition of a function template or a class template.
    pub fn is_in_template(self) -> bool {
        let is_template =
            |token: Self| token.statement_start().is("template") && !token.statement_start().next().next().is(">");
        self.ancestors().chain([self]).any(is_template)
    }
}
