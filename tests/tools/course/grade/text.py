"""Text as people save it, and C as a list of tokens, without comments or layout."""

import codecs
import re
import unicodedata

from course.grade.unpack import Unusable

TOKEN = re.compile(
    r"/\*.*?(?:\*/|\Z)|//[^\n]*|^[ \t]*#[ \t]*if 0\b.*?(?:#[ \t]*e(?:lse|ndif)|\Z)|^[ \t]*#[^\n]*"
    r"""|("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\w+|->|\S)""",
    re.S | re.M,
)
UNACCENTED = str.maketrans(dict(zip("łøđðıħæœþ", "l o d d i h ae oe th".split())))


def encoding_of(data: bytes) -> str:
    if data.startswith(codecs.BOM_UTF16_LE) or data[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if data.startswith((codecs.BOM_UTF16_BE, b"\0")) else "utf-8"


def decoded(data: bytes) -> tuple[str, bool]:
    """The text with plain newlines, and whether it was UTF-16."""
    is_wide = encoding_of(data) != "utf-8"
    text = data.decode(encoding_of(data), "replace" if is_wide else "surrogateescape")
    text = text.removeprefix("\ufeff")
    if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise Unusable("is not plain text")
    return re.sub(r"\r\n?", "\n", text), is_wide


def as_plain_text(text: str) -> str:
    """Without what could steer a terminal, and without bytes that are not UTF-8."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def in_plain_letters(name: str) -> str:
    """lukasz nunez, for Łukasz Núñez."""
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(UNACCENTED)
    return "".join(each for each in letters if not unicodedata.combining(each))


def tokens(source: str) -> list[str]:
    return [token for token in TOKEN.findall(source) if token]


def functions(source: str) -> dict[str, list[str]]:
    """The body of each function that the source defines."""
    found: dict[str, list[str]] = {}
    words = ["", *tokens(source)]
    name, braces, brackets, start = "", 0, 0, 0
    for place, word in enumerate(words):
        if word == "(" and braces == brackets == 0:
            name = words[place - 1]
        elif word == "{" and braces == 0:
            start = place
        elif word == "}" and braces == 1 and words[start - 1] == ")":
            found[name] = words[start : place + 1]
        braces += (word == "{") - (word == "}")
        brackets += (word == "(") - (word == ")")
    return found
