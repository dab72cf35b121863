"""The glossaries package: entries, and \\gls and its kin, which print one field of an entry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bellcheck.documents.macros import Definition, Macro, texts_of
from bellcheck.documents.tokens import Stream, Token, made

if TYPE_CHECKING:
    from bellcheck.documents.interpreter import Interpreter

# The fields that each command takes as arguments, after its options and the entry's label.
ENTRIES = {
    "\\newglossaryentry": ("fields",),
    "\\provideglossaryentry": ("fields",),
    "\\longnewglossaryentry": ("fields", "description"),
    "\\newacronym": ("short", "long"),
    "\\newabbreviation": ("short", "long"),
    "\\glsxtrnewsymbol": ("name",),
}
_FIELDS = {
    "text": "gls glstext glsentrytext",
    "plural": "glspl glsplural glsentryplural",
    "first": "glsfirst glsentryfirst",
    "name": "glsname glsentryname",
    "symbol": "glssymbol glsentrysymbol",
    "description": "glsdesc glsentrydesc",
    "short": "acrshort glsxtrshort glsentryshort",
    "long": "acrlong glsxtrlong glsentrylong",
    "full": "acrfull glsxtrfull glsentryfull",
    "user1": "glsuseri glsentryuseri",
    "": "glslink glsdisp glsadd",
}
USES = {
    "\\" + spelling: field
    for field, names in _FIELDS.items()
    for name in names.split()
    for spelling in (name, name.capitalize())
}


def read_entry(command: str, stream: Stream) -> list[Definition]:
    fields = _fields(stream.optional() or [], stream)
    label = stream.name()
    for field in ENTRIES[command]:
        argument = stream.argument()
        fields |= _fields(argument, stream) if field == "fields" else {field: texts_of(argument)}
    if "short" in fields and "long" in fields:
        full = (*fields["long"], " ", "(", *fields["short"], ")")
        fields = {"name": fields["short"], "full": full, "first": full} | fields
    text = fields.setdefault("text", fields.get("name", ()))
    fields = {"first": text, "plural": (*text, "s")} | fields
    overrides = "provide" not in command
    return [Definition(_key(label, name), Macro(body), overrides) for name, body in fields.items()]


def _key(label: str, field: str) -> str:
    return f"\\glo@{label}@{field}"


def _fields(tokens: list[Token], outer: Stream) -> dict[str, tuple[str, ...]]:
    stream = outer.over([*tokens, Token(",", 0, 0)])
    fields = {}
    while stream.pending:
        texts = texts_of(stream.until(","))
        if "=" in texts:
            at = texts.index("=")
            fields["".join(texts[:at]).strip()] = _unbraced(texts[at + 1 :])
    return fields


def _unbraced(texts: tuple[str, ...]) -> tuple[str, ...]:
    shown = [index for index, text in enumerate(texts) if text != " "]
    texts = texts[shown[0] : shown[-1] + 1] if shown else ()
    depth = 0
    for text in texts[:-1]:
        depth += (text == "{") - (text == "}")
        if not depth:
            return texts
    return texts[1:-1] if depth else texts


def use(tex: Interpreter, token: Token, stream: Stream) -> bool:
    """Expand one of USES. An entry that is not known stays as it is written."""
    command, field = token.text, USES[token.text]
    links = "entry" not in command
    if links:
        if stream.peek() in ("*", "+"):
            stream.next()
        stream.optional()
    label = tex.text(stream)
    if not field:
        stream.push([] if command.endswith("add") else stream.argument())
        return True
    if command.lower() == "\\gls" and _key(label, "used") not in tex.table:
        field = "first"
    entry = tex.lookup(_key(label, field))
    if not isinstance(entry, Macro):
        stream.push(made(["{", *label, "}"], token, stream))
        return False
    if command.lower() in ("\\gls", "\\glspl"):
        tex.table[_key(label, "used")] = Macro(())
    inserted = stream.until("]") if links and stream.accept("[", spaces=False) else []
    body = [text for text in entry.body if not (tex.math and text == "$")]
    if command[1].isupper() and body and body[0].isalpha():
        body[0] = body[0].upper()
    tex.push(stream, made(body, token, stream) + inserted, entry.doubt)
    return True
