//! The tokens of the DOT language.

use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
pub(super) enum Token {
    #[regex(r#"[A-Za-z_[^\x00-\x7F\s“”]][A-Za-z0-9_[^\x00-\x7F\s“”]]*"#)]
    #[regex(r"-?(\.[0-9]+|[0-9]+(\.[0-9]*)?)[A-Za-z0-9_]*")]
    Word,
    #[regex(r#""([^"\\]|\\[\s\S])*""#)]
    #[regex(r#"[“”][^“”\n]*[“”]"#)]
    Quoted,
    #[token("<", html)]
    Html,
    #[regex(r"(//|#|```)[^\r\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    #[token("->")]
    Arrow,
    #[token("--")]
    Line,
    #[regex(r"[{}\[\]=;,:+]")]
    Punctuation,
}

/// An HTML string runs to the `>` that balances its `<`.
fn html(lexer: &mut Lexer<Token>) -> bool {
    let mut depth = 1;
    let end = lexer.remainder().bytes().position(|byte| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    });
    end.map(|end| lexer.bump(end + 1)).is_some()
}

fn block_comment(lexer: &mut Lexer<Token>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)).is_some()
}
