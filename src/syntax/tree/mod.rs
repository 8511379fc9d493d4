//! The structure of expressions and statements, from tree-sitter run on one expression or statement.

mod view;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{ParseOptions, ParseState, Parser};

pub use self::view::TypeTest;
use self::view::View;
use super::dialect::keywords;
use super::{Token, Tokens, work_limit};

/// The cost, in steps of the work limit, of starting a parse and of the work between two progress callbacks.
const STEPS_PER_PARSE: usize = 400;
const STEPS_PER_CALLBACK: usize = 4000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_cpp::LANGUAGE.into()).expect("the grammar is built for this tree-sitter");
        parser
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fragment {
    Expression,
    /// One statement, without the contents of nested blocks.
    Statement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Name,
    Literal,
    Parenthesized,
    /// A C cast or a named cast. See [`Node::cast_parts`].
    Cast,
    Call,
    Arguments,
    Member,
    Subscript,
    Unary,
    /// `++` or `--`.
    Increment,
    Binary,
    Assignment,
    Conditional,
    Sizeof,
    InitializerList,
    InitDeclarator,
    Return,
    ExpressionStatement,
    /// The parenthesized condition of `if`, `while` or `switch`.
    Condition,
    If,
    Else,
    /// A `while` or `do` loop.
    While,
    For,
    Block,
    Error,
    Other,
}

struct NodeData<'s> {
    kind: NodeKind,
    tokens: Tokens<'s>,
    parent: usize,
    children: Vec<usize>,
}

/// The named nodes of a parse, in preorder. The root is at index 0.
pub struct SyntaxTree<'s>(Vec<NodeData<'s>>);

impl<'s> SyntaxTree<'s> {
    /// Returns the root, or `None` if the fragment is empty or too long.
    pub fn parse(tokens: Tokens<'s>, fragment: Fragment, is_type: TypeTest<'_, 's>) -> Option<Node<'s>> {
        let root = NodeData { kind: NodeKind::Other, tokens, parent: 0, children: Vec::new() };
        let delimiters = match fragment {
            Fragment::Expression => ["int _=", ";"],
            Fragment::Statement => ["void _(){", ";}"],
        };
        let view = View::new(tokens, delimiters, is_type)?;
        let tree = run_parser(&view.text)?;
        let (mut nodes, mut cursor, mut parents) = (vec![root], tree.walk(), Vec::new());
        loop {
            let (node, parent) = (cursor.node(), parents.last().copied().unwrap_or(0));
            let mut index = parent;
            // A node that starts in the delimiter is not part of the fragment.
            if node.is_named()
                && (node.start_byte() >= delimiters[0].len() || node.is_error())
                && let Some(tokens) = view.find_tokens(node.byte_range())
            {
                index = nodes.len();
                nodes[parent].children.push(index);
                nodes.push(NodeData { kind: classify_node(node.kind(), tokens), tokens, parent, children: Vec::new() });
            }
            if cursor.goto_first_child() {
                parents.push(index);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if parents.pop().is_none() || !cursor.goto_parent() {
                    return Some(Node { tree: Rc::new(Self(nodes)), index: 0 });
                }
            }
        }
    }
}

fn run_parser(text: &[u8]) -> Option<tree_sitter::Tree> {
    if !work_limit::charge_steps(STEPS_PER_PARSE) {
        return None;
    }
    PARSER.with_borrow_mut(|parser| {
        // Otherwise the parser resumes a parse that was cancelled.
        parser.reset();
        let mut charge = |_: &ParseState| match work_limit::charge_steps(STEPS_PER_CALLBACK) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let options = ParseOptions::new().progress_callback(&mut charge);
        parser.parse_with_options(&mut |offset, _| text.get(offset..).unwrap_or_default(), None, Some(options))
    })
}

fn classify_node(kind: &str, tokens: Tokens<'_>) -> NodeKind {
    match kind {
        "identifier" | "qualified_identifier" | "template_function" | "this" => NodeKind::Name,
        // The view replaces some names with `0`.
        "number_literal" if tokens.last.template_name().is_identifier() => NodeKind::Name,
        "number_literal" | "string_literal" | "concatenated_string" | "char_literal" | "true" | "false" | "null" => {
            NodeKind::Literal
        }
        "parenthesized_expression" => NodeKind::Parenthesized,
        "cast_expression" => NodeKind::Cast,
        "call_expression" if is_named_cast(tokens) => NodeKind::Cast,
        "call_expression" | "compound_literal_expression" => NodeKind::Call,
        "argument_list" => NodeKind::Arguments,
        "field_expression" => NodeKind::Member,
        "subscript_expression" => NodeKind::Subscript,
        "unary_expression" | "pointer_expression" => NodeKind::Unary,
        "update_expression" => NodeKind::Increment,
        "binary_expression" => NodeKind::Binary,
        "assignment_expression" => NodeKind::Assignment,
        "conditional_expression" => NodeKind::Conditional,
        "sizeof_expression" | "alignof_expression" => NodeKind::Sizeof,
        "initializer_list" => NodeKind::InitializerList,
        "init_declarator" => NodeKind::InitDeclarator,
        "return_statement" => NodeKind::Return,
        "expression_statement" => NodeKind::ExpressionStatement,
        "condition_clause" => NodeKind::Condition,
        "if_statement" => NodeKind::If,
        "else_clause" => NodeKind::Else,
        "while_statement" | "do_statement" => NodeKind::While,
        "for_statement" | "for_range_loop" => NodeKind::For,
        "compound_statement" => NodeKind::Block,
        "ERROR" => NodeKind::Error,
        _ => NodeKind::Other,
    }
}

fn is_named_cast(call: Tokens<'_>) -> bool {
    let name = call.first.path_end();
    keywords::NAMED_CASTS.contains(name.text()) && name.find_argument_list().matching_bracket() == call.last
}

#[derive(Clone)]
pub struct Node<'s> {
    tree: Rc<SyntaxTree<'s>>,
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && Rc::ptr_eq(&self.tree, &other.tree)
    }
}

impl<'s> Node<'s> {
    fn data(&self) -> &NodeData<'s> {
        &self.tree.0[self.index]
    }

    fn at(&self, index: usize) -> Self {
        Self { tree: Rc::clone(&self.tree), index }
    }

    pub fn kind(&self) -> NodeKind {
        self.data().kind
    }

    pub fn tokens(&self) -> Tokens<'s> {
        self.data().tokens
    }

    pub fn parent(&self) -> Option<Self> {
        (self.index != 0).then(|| self.at(self.data().parent))
    }

    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<'s> {
        std::iter::successors(self.parent(), Self::parent).take_while(|_| work_limit::charge_steps(1))
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = Self> {
        self.data().children.iter().map(|&index| self.at(index))
    }

    pub fn first_child(&self) -> Option<Self> {
        self.children().next()
    }

    pub fn last_child(&self) -> Option<Self> {
        self.children().next_back()
    }

    /// Returns the innermost descendant that contains `token`.
    pub fn find_leaf(&self, token: Token<'s>) -> Self {
        let mut node = self.clone();
        loop {
            let children = &node.data().children;
            let position = children.partition_point(|&child| self.tree.0[child].tokens.last < token);
            match children.get(position).map(|&child| self.at(child)) {
                Some(child) if child.tokens().contains(token) && work_limit::charge_steps(1) => node = child,
                _ => return node,
            }
        }
    }

    /// Whether this node is inside a part that tree-sitter could not parse, or directly contains one.
    pub fn has_error(&self) -> bool {
        let is_error = |node: Self| node.kind() == NodeKind::Error;
        self.kind() == NodeKind::Error || self.children().any(is_error) || self.ancestors().any(is_error)
    }

    /// Returns the expression inside any parentheses.
    pub fn without_parentheses(&self) -> Self {
        let inner = |node: &Self| (node.kind() == NodeKind::Parenthesized).then(|| node.first_child())?;
        std::iter::successors(Some(self.clone()), inner).last().unwrap_or_else(|| self.clone())
    }

    /// Returns the outermost parentheses directly around this expression, or else the expression.
    pub fn with_parentheses(&self) -> Self {
        self.ancestors()
            .take_while(|node| node.kind() == NodeKind::Parenthesized)
            .last()
            .unwrap_or_else(|| self.clone())
    }

    /// Returns the operator of a unary, binary, assignment, increment or member expression.
    pub fn operator(&self) -> &'s [u8] {
        let (first, Some(operand)) = (self.tokens().first, self.first_child()) else { return b"" };
        let operator = if first < operand.tokens().first { first } else { operand.tokens().last.next() };
        let is_shift = operator.is_any(&["<", ">"]) && operator.next().text().starts_with(operator.text());
        if is_shift { operator.to(operator.next()).text() } else { operator.text() }
    }

    /// For a cast, returns the tokens of the target type and the operand.
    pub fn cast_parts(&self) -> Option<(Tokens<'s>, Self)> {
        let first = (self.kind() == NodeKind::Cast).then_some(self.tokens().first)?;
        if first.is("(") {
            return Some((first.contents(), self.last_child()?));
        }
        let open = first.path_end().next();
        Some((open.next().to(open.matching_angle_bracket().prev()), self.last_child()?.first_child()?))
    }

    /// Whether this expression can be the operand of a prefix operator or C cast without parentheses.
    pub fn is_unary_operand(&self) -> bool {
        use NodeKind::{Assignment, Binary, Conditional, Error, Other};
        !matches!(self.kind(), Assignment | Binary | Conditional | Error | Other)
    }
}
