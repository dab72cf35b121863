"""Letters and words: names, operators spelled out, and the words that open a clause."""

import re
import unicodedata

from bellcheck.latex import lexicon
from bellcheck.latex.tokens import Kind, Token

_CHINESE_PUNCTUATION = "，。；："
_LEAD = re.compile(
    "(?:{})".format(
        "|".join(
            # Chinese and Japanese put no space after a word.
            re.escape(word) + ("" if word[0] > "\u3000" else r"(?![\w-])")
            for word in sorted(lexicon.LEAD_WORDS, key=len, reverse=True)
        )
    )
)
_TEXT_COMMAND = re.compile(r"\\(?:text(?!color)[a-z]*|mbox|mathrm|emph)\s*\{([^{}]*)\}")
_MARKUP = re.compile(
    r"\\color\{\w*\}|\\(?:q?quad|bf|rm|it|tiny|small|script[a-z]*|footnotesize)\b|\\(?=[_&%#])"
)
_WORD = re.compile(r"(?=.{4})(?:[A-Z][a-z]{2,})+|(?!d.d)[a-z]{5,}|MS[A-Z]{0,2}E|ELBO")
_SPACING = re.compile(r"\\[ ,;:!]|[~\s]+")


def is_prose(character: str) -> bool:
    """Whether it is a letter of a script that formulas take no symbols from."""
    return (
        len(character) == 1
        and character >= "\u0400"
        and character.isalpha()
        and not unicodedata.decomposition(character).startswith("<")
        and not unicodedata.name(character, "").startswith(("LATIN", "GREEK"))
    )


def plain(source: str) -> str:
    """Words without their markup. A space at either end is kept."""
    text = _TEXT_COMMAND.sub(r"\1", _MARKUP.sub("", source))
    text = re.sub(" +", " ", _SPACING.sub(" ", text))
    return text if "\\" in text else text.replace("{", "").replace("}", "")


def letter(character: str, font: str, start: int, end: int) -> Token:
    """A letter or digit as a token; its Unicode form may carry a font and an accent."""
    accent = ""
    if not character.isascii():
        style = unicodedata.name(character, "")
        font = next((name for key, name in lexicon.UNICODE_FONTS.items() if key in style), font)
        decomposed = unicodedata.normalize("NFKD", character)
        character, marks = decomposed[0], decomposed[1:]
        if marks:
            accent = lexicon.COMBINING_ACCENTS.get(marks[0], "")
            if not accent:
                character = unicodedata.normalize("NFC", decomposed)
        if character in lexicon.SYMBOLS:
            return Token(*lexicon.SYMBOLS[character], start, end)
    if font == "italic" or (font == "text" and not character.isascii()):
        font = ""
    if character in "0123456789" and not (character == "1" and font in ("bb", "bold")):
        return Token(Kind.NUMBER, character, start, end)
    if character == "E" and font in ("bb", "bold", "text"):
        return Token(Kind.OPERATOR, "E", start, end, font=font)
    if character == "P" and font == "bb":
        return Token(Kind.OPERATOR, "Pr", start, end, font=font)
    return Token(Kind.NAME, character, start, end, font=font, accent=accent)


def phrase(text: str, font: str, start: int, end: int) -> list[Token]:
    """The tokens for words set as text, which may hold punctuation and a lead word."""
    words = text.strip()
    if not words:
        return []
    if len(words) > 1 and not is_reason(words):
        # A bracket may open in one piece of text and close in another.
        opens = words[0] == "("
        closes = words[-1] == ")" and words.count(")") > words.count("(", 1)
        if opens or closes:
            opener = [Token(Kind.OPEN, "(", start, start, spaced=True)] if opens else []
            closer = [Token(Kind.CLOSE, "(", end, end)] if closes else []
            inside = words[opens : len(words) - closes].strip()
            return [*opener, *_unpunctuated(inside, font, start, end, spaced=True), *closer]
    if words[0] in ",;" + _CHINESE_PUNCTUATION[:3] or words == ".":
        mark = Token(*lexicon.SYMBOLS[words[0]], start, end)
        return [mark, *_unpunctuated(words[1:].strip(), font, start, end, spaced=True)]
    return _unpunctuated(words, font, start, end, spaced=text[0] == " ")


def is_reason(text: str) -> bool:
    """Whether the words are in brackets of their own, and state no condition."""
    words = text.strip()
    if not words.startswith(("(", "[")) or words.count("(") > words.count(")"):
        return False
    lead = _LEAD.match(words[1:].lstrip()) if words[0] == "(" and words[-1] == ")" else None
    return not lead or lexicon.LEAD_WORDS[lead[0]] not in ("if", "forall")


def _unpunctuated(words: str, font: str, start: int, end: int, *, spaced: bool) -> list[Token]:
    if not words:
        return []
    if operator := lexicon.OPERATOR_WORDS.get(words.replace(" ", "")):
        return [Token(Kind.OPERATOR, operator, start, end, role=words)]
    if lead := _LEAD.match(words[0].lower() + words[1:]):
        role = lexicon.LEAD_WORDS[lead[0]]
        tokens = [Token(Kind.LEAD, words[: lead.end()], start, end, role=role)]
        rest = words[lead.end() :].strip(" ,:" + _CHINESE_PUNCTUATION)
        if role == "and" and _LEAD.match(rest):  # "and hence"
            return _unpunctuated(rest, font, start, end, spaced=spaced)
        if len(rest) == 1 and rest.isascii() and rest.isalpha():
            tokens.append(letter(rest, "", start, end))
        elif rest:
            tokens.append(Token(Kind.WORDS, rest, start, end))
        return tokens
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", words) and font != "bold":
        return [Token(Kind.NUMBER, words, start, end)]
    if words in lexicon.SYMBOLS:
        return [Token(*lexicon.SYMBOLS[words], start, end)]
    if len(words) == 1 and words.isalnum() and not is_prose(words):
        return [letter(words, font, start, end)]
    return [Token(Kind.WORDS, words, start, end, spaced=spaced)]


def unescaped(run: str, following: str) -> tuple[Kind, str] | None:
    """The symbol that bare letters spell in plain text: `gamma`, `sum_a`."""
    symbol = lexicon.SYMBOLS.get("\\" + run)
    if run in ("sum", "prod"):
        return symbol if following == "_" else None
    greek = symbol is not None and "α" <= symbol[1] <= "ω"
    return symbol if greek and (len(run) > 3 or run in ("pi", "tau", "rho")) else None


def is_word(run: str) -> bool:
    """Whether bare letters spell a word, such as `Bias` or `StepSize`, and are no product."""
    return _WORD.fullmatch(run) is not None and re.search("[aeiouE]", run) is not None


def spelled_operator(run: str, following: str) -> tuple[int, int] | None:
    """Where a run of bare letters spells an operator. One letter may stick to it: `logp`."""
    for start, end in ((0, len(run)), (0, len(run) - 1), (1, len(run))):
        word = run[start:end]
        if word not in lexicon.OPERATOR_WORDS:
            continue
        if word in ("Pr", "Prob", "Var", "var", "sup", "inf", "lim"):
            # These are also products, or the start of a label.
            applied = (
                following in ("(", "[", r"\{", "_", "^", r"\left") or "big" in following.lower()
            )
            if word != run or not applied:
                continue
        if start == 0 or following == "_":
            return start, end
    return None
