"""Keeps vendors' text from becoming code. Every generated file is ASCII."""

import re
import unicodedata

_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212\u2022\u25e6", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | {"\u00ae": "(R)", "\u2122": "(TM)", "\u00a9": "(C)", "\u00d7": "x", "\u00b5": "u", "\u03bc": "u"}
    | {"\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u2192": "->", "\u00b1": "+/-", "\u00ad": ""}
)


def ascii_line(text: str) -> str:
    """The text on one line of printable ASCII; a character with no likeness there becomes `?`."""
    if not (text.isascii() and text.isprintable()):
        decomposed = unicodedata.normalize("NFKD", text.translate(_LOOKALIKES))
        letters = "".join(c for c in decomposed if not unicodedata.combining(c))
        return re.sub(r"[^ -~]", "?", " ".join(letters.split()))
    return " ".join(text.split()) if "  " in text else text.strip()


def c_string(text: str) -> str:
    """A C string literal, with its quotes."""
    escaped = ascii_line(text).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", escaped) + '"'  # "??" may start a trigraph


def rust_string(text: str) -> str:
    """A Rust string literal, with its quotes. Nothing is lost, as Rust can escape any character."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"[^ -~]", lambda match: f"\\u{{{ord(match[0]):x}}}", escaped) + '"'


def c_comment(text: str) -> str:
    """Text that can stand inside a C block comment."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", ascii_line(text)).rstrip("\\ ")


def identifier(name: str) -> str:
    """Letters, digits and underscores only. It may start with a digit, and may clash with another."""
    return re.sub(r"\W", "_", ascii_line(name))
