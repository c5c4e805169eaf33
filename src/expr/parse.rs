//! A strict recursive-descent parser for the expression language.
//!
//! ```text
//! or         = and {"or" and}
//! and        = negation {"and" negation}
//! negation   = "not" negation | comparison
//! comparison = sum [("==" | "<" | "<=" | ">" | ">=") sum]
//! sum        = product {("+" | "-") product}
//! product    = signed {("*" | "/") signed}
//! signed     = ("-" | "+") signed | power
//! power      = root ["^" signed]
//! root       = "√" root | entry
//! entry      = atom {"." ("x" | "y" | "z" | "w")} ["°" | "rad"]
//! atom       = number | "pi" | name | function list | list
//! list       = "(" [or {"," or}] ")"
//! ```

use std::ops::Range;

use super::lex::{TRANSPOSE_HELP, Token, tokenize};
use super::{Expr, Message, Node, NodeKind, Operation, SymbolId, TextError, derive_seed};

pub const MAX_CHARACTERS: usize = 2000;
pub const MAX_NESTING_DEPTH: usize = 32;
/// A chain such as `1 + 1 + …` deepens the AST without parser recursion, so it has its own limit.
const MAX_OPERATORS: usize = 200;
/// The precedence of `not`, among those of [`Operation::INFIX_OPERATORS`].
const NEGATION_PRECEDENCE: u8 = 2;

/// Resolves the names that an expression may reference.
pub trait ParseContext {
    fn find_symbol(&self, name: &str) -> Option<SymbolId>;
    fn list_names(&self) -> Vec<&str>;
    /// Returns the name being defined. `pick` is allowed only if this is `Some`.
    fn get_definition_name(&self) -> Option<&str> {
        None
    }
}

/// The empty context, which defines no symbols.
impl ParseContext for () {
    fn find_symbol(&self, _: &str) -> Option<SymbolId> {
        None
    }
    fn list_names(&self) -> Vec<&str> {
        Vec::new()
    }
}

impl Expr {
    pub fn parse(text: &str, context: &dyn ParseContext) -> Result<Self, TextError> {
        if text.chars().nth(MAX_CHARACTERS).is_some() {
            let message = format!("this input exceeds the limit of {MAX_CHARACTERS} characters");
            return Err(TextError::new(0..0, message));
        }
        let mut parser = Parser {
            tokens: tokenize(text)?,
            position: 0,
            context,
            depth: 0,
            operator_count: 0,
            pick_count: 0,
        };
        let root = parser.parse_or()?;
        match parser.peek() {
            Token::End => Ok(Self::new(root)),
            Token::Punctuation(")") => Err(parser.build_error("this parenthesis was never opened")),
            Token::Punctuation(",") => Err(parser.build_error(
                "write decimals with a point, and a vector in parentheses: (1, 2, 3)",
            )),
            _ => {
                let message = Message::new("an operator is missing here", "write * to multiply");
                Err(parser.build_error(message))
            }
        }
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    position: usize,
    context: &'a dyn ParseContext,
    depth: usize,
    operator_count: usize,
    pick_count: u64,
}

type ParseResult = Result<Node, TextError>;

impl<'a> Parser<'a> {
    fn parse_or(&mut self) -> ParseResult {
        self.parse_infix(0)
    }

    /// Parses a left-associative chain of the operators with at least `min_precedence`.
    fn parse_infix(&mut self, min_precedence: u8) -> ParseResult {
        let start = self.peek_span().start;
        let is_negation = min_precedence <= NEGATION_PRECEDENCE
            && *self.peek() == Token::Identifier("not")
            && self.context.find_symbol("not").is_none();
        let mut left = if is_negation {
            self.position += 1;
            let condition = self.parse_nested(|parser| parser.parse_infix(NEGATION_PRECEDENCE))?;
            self.build_node(start, Operation::Not, vec![condition])?
        } else {
            self.parse_signed()?
        };
        while let Some(&(operation, _, precedence)) = Operation::INFIX_OPERATORS
            .iter()
            .find(|(_, token, precedence)| *precedence >= min_precedence && self.consume_if(token))
        {
            let right = self.parse_infix(precedence + 1)?;
            left = self.build_node(start, operation, vec![left, right])?;
        }
        Ok(left)
    }

    fn parse_signed(&mut self) -> ParseResult {
        let start = self.peek_span().start;
        if self.consume_if("-") {
            let operand = self.parse_nested(Self::parse_signed)?;
            self.build_node(start, Operation::Negate, vec![operand])
        } else if self.consume_if("+") {
            self.parse_nested(Self::parse_signed)
        } else {
            self.parse_power()
        }
    }

    fn parse_power(&mut self) -> ParseResult {
        let base = self.parse_root()?;
        if !self.consume_if("^") {
            return Ok(base);
        }
        let exponent = self.parse_nested(Self::parse_signed)?;
        self.build_node(base.span.start, Operation::Power, vec![base, exponent])
    }

    fn parse_root(&mut self) -> ParseResult {
        let start = self.peek_span().start;
        if !self.consume_if("√") {
            return self.parse_entry();
        }
        let radicand = self.parse_nested(Self::parse_root)?;
        self.build_node(start, Operation::Sqrt, vec![radicand])
    }

    fn parse_entry(&mut self) -> ParseResult {
        let mut node = self.parse_atom()?;
        while self.consume_if(".") {
            let index = Operation::COMPONENT_NAMES
                .iter()
                .position(|component| *self.peek() == Token::Identifier(component));
            let index = index.ok_or_else(|| match self.peek() {
                Token::Identifier("T") => {
                    self.build_error(Message::new("`.T` is not an entry", TRANSPOSE_HELP))
                }
                _ => self.build_error("an entry is .x, .y, .z or .w"),
            })?;
            self.position += 1;
            node = self.build_node(node.span.start, Operation::Entry(index), vec![node])?;
        }
        if self.consume_if("°") {
            return self.build_node(node.span.start, Operation::Radians, vec![node]);
        }
        self.consume_if("rad");
        Ok(node)
    }

    fn parse_atom(&mut self) -> ParseResult {
        let span = self.peek_span();
        match self.peek().clone() {
            Token::Number(number) => {
                self.position += 1;
                let kind = NodeKind::Literal(number);
                Ok(Node { kind, span })
            }
            Token::Identifier(name) => {
                self.position += 1;
                if *self.peek() == Token::Punctuation("(") {
                    self.parse_call(name, span)
                } else {
                    self.parse_name(name, span)
                }
            }
            Token::Punctuation("(") => match <[Node; 1]>::try_from(self.parse_list()?) {
                Ok([inner]) => Ok(inner),
                Err(entries) => self.build_node(span.start, Operation::Tuple, entries),
            },
            _ => Err(self.build_error("a value is missing here")),
        }
    }

    fn parse_name(&mut self, name: &str, span: Range<usize>) -> ParseResult {
        if let Some(symbol) = self.context.find_symbol(name) {
            let kind = NodeKind::Symbol(symbol);
            return Ok(Node { kind, span });
        }
        if name == "pi" {
            return self.build_node(span.start, Operation::Pi, Vec::new());
        }
        let (fault, help) = if Operation::from_function_name(name).is_some() {
            ("is a function", format!("write {name}(…)"))
        } else if self.is_in_transpose_notation() {
            ("is not defined", TRANSPOSE_HELP.into())
        } else {
            let names = self.context.list_names();
            ("is not defined", suggest_alternatives(name, &names))
        };
        let message = Message::new(format!("`{name}` {fault}"), help);
        Err(TextError::new(span, message))
    }

    /// Whether the name that was just consumed is the base or the exponent in `K^T`.
    fn is_in_transpose_notation(&self) -> bool {
        let get_token = |index: usize| self.tokens.get(index).map(|(token, _)| token);
        let starts_transpose = |index| {
            get_token(index) == Some(&Token::Punctuation("^"))
                && matches!(get_token(index + 1), Some(Token::Identifier("T" | "t")))
        };
        starts_transpose(self.position.saturating_sub(2)) || starts_transpose(self.position)
    }

    fn describe_unknown_function(&self, name: &str) -> Message {
        let function_names = Operation::FUNCTIONS.map(|(_, name, _)| name);
        let help = match name.to_lowercase().as_str() {
            "length" | "len" | "mag" | "magnitude" => "a length is norm(…)",
            "unit" | "normalise" => "write normalize(…)",
            "atan" | "arctan" => "write atan2(y, x)",
            "lookat" | "look_at" | "glulookat" => {
                "the view matrix of the lesson's [camera] is `M`; write a second camera's axes under [let]"
            }
            _ if self.context.find_symbol(name).is_some() => "write * to multiply",
            _ => &suggest_alternatives(name, &function_names),
        };
        Message::new(format!("`{name}` is not a function"), help)
    }

    fn parse_call(&mut self, name: &str, span: Range<usize>) -> ParseResult {
        let Some(mut operation) = Operation::from_function_name(name) else {
            return Err(TextError::new(span, self.describe_unknown_function(name)));
        };
        if let Operation::Pick(stream_id) = &mut operation {
            let Some(definition_name) = self.context.get_definition_name() else {
                let message = Message::new("pick works only in [let]", "give it a name there");
                return Err(TextError::new(span, message));
            };
            self.pick_count += 1;
            *stream_id = derive_seed(self.pick_count, definition_name);
        }
        let list_start = self.peek_span().start;
        let mut arguments = self.parse_list()?;
        if operation.takes_one_vector() && arguments.len() >= 3 {
            arguments = vec![self.build_node(list_start, Operation::Tuple, arguments)?];
        }
        self.build_node(span.start, operation, arguments)
    }

    fn parse_list(&mut self) -> Result<Vec<Node>, TextError> {
        let open = self.peek_span();
        self.position += 1;
        let mut entries = Vec::new();
        while !self.consume_if(")") {
            if *self.peek() == Token::End {
                return Err(TextError::new(open, "this parenthesis is not closed"));
            }
            if !entries.is_empty() && !self.consume_if(",") {
                return Err(self.build_error("a comma or an operator is missing here"));
            }
            entries.push(self.parse_nested(Self::parse_or)?);
        }
        Ok(entries)
    }

    fn parse_nested(&mut self, rule: fn(&mut Self) -> ParseResult) -> ParseResult {
        if self.depth == MAX_NESTING_DEPTH {
            let message = format!("this is nested past the limit of {MAX_NESTING_DEPTH}");
            return Err(self.build_error(message));
        }
        self.depth += 1;
        let node = rule(self);
        self.depth -= 1;
        node
    }

    fn build_node(&mut self, start: usize, operation: Operation, nodes: Vec<Node>) -> ParseResult {
        self.operator_count += 1;
        if self.operator_count > MAX_OPERATORS {
            let message = format!("this input exceeds the limit of {MAX_OPERATORS} operations");
            return Err(self.build_error(message));
        }
        Ok(Node {
            kind: NodeKind::Apply(operation, nodes.into()),
            span: start..self.tokens[self.position - 1].1.end,
        })
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.position].0
    }

    fn peek_span(&self) -> Range<usize> {
        self.tokens[self.position].1.clone()
    }

    fn consume_if(&mut self, expected: &str) -> bool {
        let found = matches!(*self.peek(), Token::Punctuation(actual) | Token::Identifier(actual) if actual == expected);
        self.position += usize::from(found);
        found
    }

    fn build_error(&self, message: impl Into<Message>) -> TextError {
        TextError::new(self.peek_span(), message)
    }
}

/// Returns help text for an unknown `name`: the closest matches in `known`, or else a list of them.
pub fn suggest_alternatives(name: &str, known: &[&str]) -> String {
    const MAX_SUGGESTIONS: usize = 32;
    let lowercase = name.to_lowercase();
    let max_distance = (name.chars().count() / 4).max(1);
    let distance = |other: &&str| strsim::damerau_levenshtein(&lowercase, &other.to_lowercase());
    let quote_all = |names: &mut dyn Iterator<Item = &&str>, separator| {
        let quoted = names.take(MAX_SUGGESTIONS).map(|name| format!("`{name}`"));
        Vec::from_iter(quoted).join(separator)
    };
    match known.iter().map(distance).min() {
        None => "define it under [let], or add a [camera] for the derivation's names".into(),
        Some(min_distance) if min_distance <= max_distance => {
            let mut closest = known.iter().filter(|other| distance(other) == min_distance);
            format!("did you mean {}?", quote_all(&mut closest, " or "))
        }
        Some(_) => format!("use one of {}", quote_all(&mut known.iter(), ", ")),
    }
}
