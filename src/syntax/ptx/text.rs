//! Parses PTX text into a flat list of items. Invalid text becomes an item that is marked as unknown.

#[derive(Debug, PartialEq, Eq)]
pub enum Item {
    Open,
    Close,
    Label(String),
    /// `.reg .u32 low, t<4>;`: the type, and each name with the count in its angle brackets.
    Registers(String, Vec<(String, Option<usize>)>),
    /// Also any other directive, whose opcode is then empty.
    Instruction(Instruction),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The predicate after `@`.
    pub guard: Option<Atom>,
    /// The opcode with its modifiers, such as `add.cc.u32`.
    pub name: String,
    pub operands: Vec<Operand>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Operand {
    Plain(Atom),
    /// `[base]` or `[base+offset]`.
    Address(Vec<Atom>),
    /// `{low, high}`.
    Vector(Vec<Atom>),
    /// `result|predicate`.
    Pair(Atom, Atom),
    /// `register.b0`: the register and its [`Atom::Selector`].
    Selected(Atom, Atom),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Atom {
    /// `%0`.
    Binding(usize),
    /// A register, a special register, a label or a variable.
    Name(String),
    /// `!predicate`.
    Negated(String),
    /// A number in C++'s spelling.
    Number(String),
    /// `0f3F800000` or `0d…`: 8 or 16 hexadecimal digits.
    FloatBits(String),
    /// The bytes or half-words that a video instruction uses, such as `b0` or `h10`.
    Selector(String),
    /// `_`.
    Sink,
    Unreadable(String),
}

impl Instruction {
    pub fn opcode(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    pub fn modifiers(&self) -> impl Iterator<Item = &str> + Clone {
        self.name.split('.').skip(1)
    }
}

/// Reads the text of an `asm` statement, in which `%%` stands for `%`.
pub fn read(text: &str) -> Vec<Item> {
    let text = strip_comments(text);
    let text = if text.contains("%%") { text.replace("%%", "%") } else { text };
    let mut items = Vec::new();
    for mut rest in text.split(';').map(str::trim) {
        while let Some((item, after)) = parse_item(rest) {
            items.push(item);
            rest = after.trim_start();
        }
        if !rest.is_empty() {
            items.push(statement(rest));
        }
    }
    items
}

fn strip_comments(mut text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('/') {
        kept += before;
        let (replacement, end) = match after.chars().next() {
            Some('/') => (' ', after.find('\n').unwrap_or(after.len())),
            Some('*') => (' ', after[1..].find("*/").map_or(after.len(), |at| at + 3)),
            _ => ('/', 0),
        };
        kept.push(replacement);
        text = &after[end..];
    }
    kept + text
}

/// A brace or a label, which need no semicolon.
fn parse_item(text: &str) -> Option<(Item, &str)> {
    let (name, rest) = text.split_at(text.find(|character| !in_name(character)).unwrap_or(text.len()));
    match (name, rest.chars().next()?) {
        ("", '{') => Some((Item::Open, &rest[1..])),
        ("", '}') => Some((Item::Close, &rest[1..])),
        ("", _) => None,
        _ => Some((Item::Label(name.to_owned()), rest.trim_start().strip_prefix(':')?)),
    }
}

/// `=` is for the `%=` that makes a label unique.
fn in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$' | '%' | '=')
}

fn statement(text: &str) -> Item {
    let (guard, mut rest) =
        match text.strip_prefix('@').and_then(|guarded| guarded.trim_start().split_once(char::is_whitespace)) {
            Some((guard, rest)) => (Some(atom(guard)), rest.trim_start()),
            None => (None, text),
        };
    let mut name = String::new();
    loop {
        let end = rest
            .find(|character: char| character.is_whitespace() || matches!(character, '%' | '{' | '['))
            .unwrap_or(rest.len());
        name += &rest[..end];
        rest = rest[end..].trim_start();
        if !rest.starts_with('.') {
            break;
        }
    }
    if let Some(names) = name.strip_prefix(".reg.").and_then(|_| rest.split(',').map(register).collect()) {
        return Item::Registers(name[".reg.".len()..].to_owned(), names);
    }
    Item::Instruction(Instruction { guard, name, operands: split_operands(rest).map(operand).collect() })
}

fn register(text: &str) -> Option<(String, Option<usize>)> {
    let (name, count) = match text.trim().split_once('<') {
        Some((name, count)) => (name, Some(count.strip_suffix('>')?.trim().parse().ok()?)),
        None => (text.trim(), None),
    };
    (!name.is_empty() && name.chars().all(in_name)).then(|| (name.to_owned(), count))
}

fn split_operands(text: &str) -> impl Iterator<Item = &str> {
    let mut in_brackets = false;
    let ends_operand = move |character: char| {
        in_brackets = matches!(character, '{' | '[') || (in_brackets && !matches!(character, '}' | ']'));
        character == ',' && !in_brackets
    };
    text.split_terminator(ends_operand).map(str::trim)
}

fn operand(text: &str) -> Operand {
    let between = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
    if let Some(parts) = between('{', '}') {
        Operand::Vector(parts.split([',']).map(atom).collect())
    } else if let Some(address) = between('[', ']') {
        let sum = address.split_once('+').or_else(|| address.find('-').map(|at| address.split_at(at)));
        Operand::Address(sum.map_or_else(|| vec![atom(address)], |(base, offset)| vec![atom(base), atom(offset)]))
    } else if let Some((result, predicate)) = text.split_once('|') {
        Operand::Pair(atom(result), atom(predicate))
    } else if let Some((register, selector)) = text.rsplit_once('.')
        && let [b'b' | b'h', digits @ ..] = selector.as_bytes()
        && (1..=4).contains(&digits.len())
        && digits.iter().all(|digit| (b'0'..=b'7').contains(digit))
    {
        Operand::Selected(atom(register), Atom::Selector(selector.to_owned()))
    } else {
        Operand::Plain(atom(text))
    }
}

fn atom(text: &str) -> Atom {
    let text = text.trim_ascii();
    let is_identifier = |name: &str| {
        name.starts_with(|first: char| in_name(first) && !first.is_ascii_digit())
            && name.chars().all(|character| in_name(character) || character == '.')
    };
    if let Some(index) = text.strip_prefix('%').and_then(|digits| digits.parse().ok()) {
        Atom::Binding(index)
    } else if text == "_" {
        Atom::Sink
    } else if is_identifier(text) {
        Atom::Name(text.to_owned())
    } else if let Some(name) = text.strip_prefix('!').map(str::trim_start).filter(|name| is_identifier(name)) {
        Atom::Negated(name.to_owned())
    } else {
        number(text).unwrap_or_else(|| Atom::Unreadable(text.to_owned()))
    }
}

fn number(text: &str) -> Option<Atom> {
    let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest.trim_start()));
    let literal = unsigned.strip_suffix('U').unwrap_or(unsigned);
    if !literal.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (prefix, digits) = literal.split_at_checked(2).unwrap_or((literal, ""));
    let is_hexadecimal = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let value = match (prefix.to_ascii_lowercase().as_str(), digits.len()) {
        ("0f", 8) | ("0d", 16) => {
            return (sign.is_empty() && is_hexadecimal).then(|| Atom::FloatBits(digits.to_owned()));
        }
        ("0x", _) => u64::from_str_radix(digits, 16).ok().filter(|_| is_hexadecimal),
        ("0b", _) => u64::from_str_radix(digits, 2).ok().filter(|_| is_hexadecimal),
        _ if literal.contains(['.', 'e', 'E']) => {
            return literal.parse::<f64>().ok().map(|_| Atom::Number(format!("{sign}{literal}")));
        }
        _ => u64::from_str_radix(literal, if literal.starts_with('0') { 8 } else { 10 }).ok(),
    }?;
    // PTX's integers have 64 bits, and C++ would negate 0x80000000 in 32.
    let needs_suffix = i64::try_from(value).is_err() || (!sign.is_empty() && i32::try_from(value).is_err());
    Some(Atom::Number(format!("{sign}{literal}{}", if needs_suffix { "ull" } else { "" })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_read_into_its_items() {
        let name = |text: &str| Atom::Name(text.to_owned());
        let load = Instruction {
            guard: Some(Atom::Negated("p".to_owned())),
            name: "ld.global.L2::128B.v2.u32".to_owned(),
            operands: vec![
                Operand::Vector(vec![name("%t0"), Atom::Sink]),
                Operand::Address(vec![Atom::Binding(1), Atom::Number("-8".to_owned())]),
            ],
        };
        let registers = Item::Registers("u32".to_owned(), vec![("%t".to_owned(), Some(2)), ("u".to_owned(), None)]);
        assert_eq!(
            read("{ .reg .u32 %%t<2>, u; // a; b\n L%=: /* ; */ @!p ld.global.L2::128B.v2.u32 {%%t0, _}, [%1+-8]; }"),
            [Item::Open, registers, Item::Label("L%=".to_owned()), Item::Instruction(load), Item::Close]
        );
    }

    #[test]
    fn numbers_keep_their_value_in_cpp() {
        for (ptx, cpp) in
            [("0x1fU", "0x1f"), ("-0x80000000", "-0x80000000ull"), ("18446744073709551615", "18446744073709551615ull")]
        {
            assert_eq!(number(ptx), Some(Atom::Number(cpp.to_owned())));
        }
        for unreadable in ["09", "0x", "0x+1", "1 << 3", "-0f3F800000", "0f3F80", "99999999999999999999", "0é"] {
            assert_eq!(number(unreadable), None, "{unreadable}");
        }
    }

    #[test]
    fn any_text_is_read_into_no_more_items_than_it_has_characters() {
        let parts = [
            "{", "}", "[", "]", ";", ":", ",", "%", "@", "!", ".", ".reg", " ", "/", "*", "<", ">", "|", "-", "0", "f",
            "é", "\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..12)).map(|_| parts[random.usize(..parts.len())]).collect();
            assert!(read(&text).len() <= text.len(), "{text}");
        }
    }
}
