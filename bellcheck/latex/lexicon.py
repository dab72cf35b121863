"""Every spelling that the grammar knows. A new notation is usually one more entry here."""

import unicodedata

from bellcheck.latex.tokens import Kind


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _by_command(table: dict[str, str]) -> dict[str, str]:
    return {command: meaning for meaning, names in table.items() for command in _commands(names)}


def _by_spelling(table: dict[str, str], separator: str = " ") -> dict[str, str]:
    return {one: meaning for meaning, many in table.items() for one in many.split(separator)}


def _greek() -> dict[str, str]:
    names = (
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
        "sigma tau upsilon phi chi psi omega"
    )
    letters = {}
    for name in names.split():
        letter = unicodedata.lookup("greek small letter " + name.replace("lambda", "lamda"))
        for prefix in ("\\", "\\var", "\\up"):
            letters[prefix + name] = letter
            letters[prefix + name.title()] = letter.upper()
    return letters


# Each line is a meaning and its spellings.
_SYMBOLS: dict[Kind, dict[str, str]] = {
    Kind.NAME: {
        "∞": r"∞ \infty \infin",
        "⊤": r"⊤ ⊺ \top \intercal \transpose",
        "∅": r"∅ \emptyset \varnothing \empty",
        "∂": r"∂ \partial \part",
        "†": r"† \dagger \dag",
        "ε": r"\eps \veps",
        "ℓ": r"ℓ \ell",
        "Δ": r"∆ △ \triangle \bigtriangleup",
        "#": r"\# # \sharp",
        "%": r"\%",
        "⊥": r"\bot",
        "¬": r"¬ \neg \lnot",
    },
    Kind.OPERATOR: {
        "sum": r"∑ \sum",
        "prod": r"∏ \prod",
        "int": r"∫ ∬ \int \iint \iiint \intop",
        "max": r"\max \sup \maximize",
        "min": r"\min \inf \minimize",
        "arg": r"\arg",
        "argmax": r"\argmax \Argmax \argsup",
        "argmin": r"\argmin \Argmin \arginf",
        "lim": r"\lim",
        "limsup": r"\limsup \varlimsup",
        "liminf": r"\liminf \varliminf",
        "grad": r"∇ ▽ \nabla \grad \triangledown \bigtriangledown",
        "log": r"\log \ln",
        "exp": r"\exp",
        "E": r"\E \EE \bbE",
        "Pr": r"\Pr \P \PP \Prob \bbP",
        "Var": r"\Var",
    },
    Kind.SIGN: {"+": "+ ＋", "-": "- − – — ‐ －", "±": r"± \pm"},
    Kind.MARK: {
        "·": r"· ⋅ ∙ • \cdot \cdotp \centerdot \bullet \sdot",
        "*": r"* ∗ ⋆ ★ \ast \star \* \bigstar",
        "×": r"× \times",
        "/": r"/ ∕ ÷ \div \slash",
        "∘": r"∘ \circ",
        "⊙": r"⊙ \odot",
        "∖": r"∖ \setminus \backslash \smallsetminus",
        "∪": r"∪ \cup",
        "∩": r"∩ \cap",
        "!": "!",
    },
    Kind.RELATION: {
        "=": r"= ＝ == \eq \xlongequal",
        ":=": r":= ::= ≔ ≝ ≐ ≜ \coloneqq \coloneq \Coloneqq \colonequals \doteq \triangleq"
        r" \defeq \eqdef",
        "=:": r"=: ≕ \eqqcolon \eqcolon",
        "≡": r"≡ \equiv",
        "≠": r"≠ != \ne \neq",
        "≤": r"≤ ⩽ ≦ ⪯ <= \le \leq \leqslant \leqq \preceq \preccurlyeq",
        "≥": r"≥ ⩾ ≧ ⪰ >= \ge \geq \geqslant \geqq \succeq \succcurlyeq",
        "<": r"< \lt \prec",
        ">": r"> \gt \succ",
        "≈": r"≈ ≃ ≅ \approx \simeq \cong \approxeq \thickapprox",
        "∝": r"∝ \propto \varpropto",
        "∈": r"∈ ∊ \in \isin",
        "∉": r"∉ \notin",
        "⊂": r"⊂ ⊆ \subset \subseteq \subsetneq",
        "⊃": r"⊃ ⊇ \supset \supseteq",
        "∼": r"∼ \sim \thicksim \backsim",
        "←": r"← ⟵ \gets \leftarrow \longleftarrow \larr \xleftarrow",
        "→": r"→ ⟶ -> \to \rightarrow \longrightarrow \rarr \xrightarrow \uparrow \downarrow"
        r" \nearrow \searrow \rightsquigarrow \leadsto",
        "↦": r"↦ \mapsto \longmapsto",
        ":": r": ： \colon \vcentcolon",
        "≪": r"≪ << \ll",
        "≫": r"≫ >> \gg",
        "≲": r"≲ \lesssim \lessapprox",
        "≳": r"≳ \gtrsim \gtrapprox",
        "⊥": r"⊥ \perp",
    },
    Kind.OPEN: {
        "(": r"( （ \lparen \lgroup",
        "[": r"[ \lbrack \[",
        "{": r"\{ \lbrace",
        "⟨": r"⟨ 〈 \langle \lang",
        "⌊": r"⌊ \lfloor",
        "⌈": r"⌈ \lceil",
    },
    # A closer is known by its opener.
    Kind.CLOSE: {
        "(": r") ） \rparen \rgroup",
        "[": r"] \rbrack \]",
        "{": r"\} \rbrace",
        "⟨": r"⟩ 〉 \rangle \rang",
        "⌊": r"⌋ \rfloor",
        "⌈": r"⌉ \rceil",
    },
    Kind.BAR: {
        "|": r"| ∣ ｜ \mid \vert \lvert \rvert \given \textbar",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \parallel",
    },
    Kind.COMMA: {",": ", ， 、", ";": "; ；"},
    Kind.PERIOD: {".": ". 。 ．"},
    Kind.DOTS: {
        "…": r"… ⋯ ⋮ ⋱ \dots \ldots \cdots \vdots \ddots \dotsb \dotsc \dotsm \dotso \hdots"
    },
    Kind.PRIME: {"'": r"' ′ ’ ` \prime", "''": "″", "'''": "‴"},
    Kind.GAP: {"": r"\quad \qquad \hfill"},
    Kind.CELL: {"&": "&"},
    Kind.ROW: {"": r"\\ \cr \newline"},
}
SYMBOLS: dict[str, tuple[Kind, str]] = {
    spelling: (kind, meaning)
    for kind, table in _SYMBOLS.items()
    for spelling, meaning in _by_spelling(table).items()
} | {command: (Kind.NAME, letter) for command, letter in _greek().items()}

CLOSERS = dict(zip("([{⟨⌊⌈|‖", ")]}⟩⌋⌉|‖", strict=True))
STEP_SIGNS = frozenset({"=", ":=", "=:", "≡", "≤", "<", "≥", ">", "≈", "∝", "←"})
NEGATED = {"=": "≠", "∈": "∉"}
DEFINING_LABELS = frozenset({"def", "defn", "definition", "Δ", ".", "·", "déf", "定义"})

# Commands that authors use without defining them, as (letter, font).
SHORTHANDS = {rf"\{name}": (name[0], "bb") for name in ("R", "RR", "Reals", "N", "NN", "Z", "1")}
SHORTHANDS |= {r"\d": ("d", "text"), r"\dd": ("d", "text"), r"\ind": ("1", "bb")}

# A macro whose definition is missing is read by its name: what the name is like, what must follow
# it, and the usual way to write that.
_ONE_LETTER = r"\s*(\{\s*(\w|\\[a-zA-Z]+)\s*\}|[A-Z](?![a-zA-Z]))"
BY_NAME = (
    (r"(vec|vect|vector|mat|matrix|bold|bf)(sym|font)?", _ONE_LETTER, r"\mathbf"),
    (r"(alphabet|set|cal|space)(sym|font)?", _ONE_LETTER, r"\mathcal"),
    (r"norm", r"\s*\{", r"\|"),
    (r"abs", r"\s*\{", "|"),
    (r"ex|exp|expe|expec|expect|expectation|ev", r"\s*(\[|[_^]|\\(left|[bB]igg?l?)\s*\[)", r"\E"),
    (r"pr|prob|probability", r"\s*([(\[_^]|\\(left|[bB]ig))", r"\Pr"),
    (r"ind|indic|indicator|one|ones", "", "𝟙"),
    (r"bellman(op)?", "", "ℬ"),
)
FONTS = _by_command(
    {
        "bold": "mathbf boldsymbol bm pmb bold mathbold mathbfit mathbfup mathbfsf mathsfbf "
        "mathbfsfit mathsfbfit mathbfsfup symbf symbfit symbfup symbfsf symbfsfit symbfsfup",
        "cal": "mathcal mathscr mathfrak mathpzc mathbfcal mathbfscr mathbffrak EuScript EuFrak "
        "symcal symscr symfrak symbfcal symbfscr symbffrak",
        "bb": "mathbb mathds mathbbm mathbbmss mathbbmtt mathbbit varmathbb vmathbb Bbb bbold "
        "symbb symbbit",
        "text": "mathrm mathsf mathsfup mathtt mathup symrm symsf symsfup symtt symup "
        "operatorname operatornamewithlimits",
        "italic": "mathit mathsfit mathnormal symit symsfit symnormal",
    }
)
# A declared font, as "encoding family series shape" or by its name, and the command most like it.
ALPHABETS = (
    (r"(?i)bb|dsrom|dsss|\bmsb\b|AMSb|-ds\b", r"\mathbb"),
    (r"(?i)cal|scr|frak|\b(pzc|rsfso?|eu[sf]|cmsy|lmsy|OMS|symbols)\b", r"\mathcal"),
    (r" (b|bx|sb|\\bfdefault) \S+$|bold", r"\mathbf"),
    (r" (it|sl|\\itdefault|\\sldefault)$|^letters$", r"\mathit"),
    ("", r"\mathrm"),
)
FONT_SWITCHES = _by_command({"bold": "bf", "cal": "cal", "text": "rm sf tt", "italic": "it"})
TEXT_FONTS = _by_command(
    {
        "text": "text textrm textsf texttt textsc textup textnormal mbox hbox",
        "bold": "textbf",
        "italic": "textit emph textsl",
    }
)
UNICODE_FONTS = {"DOUBLE-STRUCK": "bb", "SCRIPT": "cal", "FRAKTUR": "cal", "BOLD": "bold"}
ACCENTS = _by_command(
    {
        "hat": "hat widehat",
        "tilde": "tilde widetilde",
        "bar": "bar overline widebar",
        "vec": "vec overrightarrow",
        "dot": "dot",
        "check": "check widecheck breve",
        "under": "underline underbar",
    }
)
COMBINING_ACCENTS = _by_spelling(
    {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304 \u0305", "vec": "\u20d7", "dot": "\u0307"}
)

FRACTIONS = _commands("frac dfrac tfrac cfrac nicefrac sfrac")
SIZES = _commands("left right middle mleft mright") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
SPACES = _commands(", ; : > space enspace thinspace medspace thickspace enskip") | {"\\ ", "~"}
IGNORED = _commands(
    "! / - displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag "
    "negthinspace negmedspace allowbreak displaybreak hline strut mathstrut relax protect tiny "
    "scriptsize footnotesize small normalsize large Large LARGE huge Huge boldmath qed qedhere "
    "square blacksquare Box checkmark pause centering noindent nobreak IEEEnonumber IEEEyesnumber "
    "smallskip medskip bigskip ( )"
) | {"$", "□", "∎", "■", "\\"}
# Commands that go with their one argument.
DROPPED = _commands("label cref phantom hphantom vphantom vspace noalign index cline")
ASIDES = _commands("tag eqref ref cite footnote intertext shortintertext")
# Commands that only dress up their last argument, with the number of arguments before it.
DRESSINGS = dict.fromkeys(
    _commands(
        "boxed fbox Aboxed mathop mathrel mathbin mathord mathopen mathclose mathinner mathclap "
        "mathllap mathrlap smash ensuremath lefteqn shoveleft shoveright alert bbox displaylines "
        "red blue green orange purple hl"
    ),
    0,
) | {
    **dict.fromkeys(_commands("textcolor colorbox htmlClass class href raisebox scalebox"), 1),
    **dict.fromkeys(_commands("fcolorbox resizebox IEEEeqnarraymulticol multicolumn"), 2),
}
# Commands that hold their last argument together, as braces do.
HOLDERS = dict.fromkeys(_commands("cancel bcancel xcancel sout"), 0) | {r"\cancelto": 1}
BRACES = _commands("underbrace overbrace underbracket overbracket")

MATRICES = {"matrix": "(", "smallmatrix": "(", "pmatrix": "(", "bmatrix": "[", "Bmatrix": "{"}
CASES = frozenset({"cases", "dcases", "rcases"})
DETERMINANTS = {"vmatrix": "|", "Vmatrix": "‖"}
# Environments whose first argument lays out columns.
WITH_COLUMNS = frozenset(
    {"array", "subarray", "tabular", "alignat", "alignedat", "IEEEeqnarray", "IEEEeqnarraybox"}
)

OPERATOR_WORDS = _by_spelling(
    {
        "max": "max Max MAX sup maximize maximise Maximize",
        "min": "min Min MIN inf minimize minimise Minimize",
        "arg": "arg Arg",
        "argmax": "argmax Argmax ArgMax argMax argsup",
        "argmin": "argmin Argmin ArgMin argMin arginf",
        "lim": "lim",
        "limsup": "limsup",
        "liminf": "liminf",
        "grad": "grad",
        "log": "log ln",
        "exp": "exp",
        "Pr": "Pr Prob",
        "Var": "Var var",
    }
)
COMPOUND_OPERATORS = {
    ("arg", "max"): "argmax",
    ("arg", "min"): "argmin",
    ("lim", "max"): "limsup",
    ("lim", "min"): "liminf",
}

LEAD_SIGNS = _by_spelling(
    {
        "forall": r"∀ \forall",
        "exists": r"∃ \exists \exist",
        "implies": r"⇒ ⟹ ∴ => \implies \Rightarrow \Longrightarrow \therefore \rArr",
        "iff": r"⇔ ⟺ ↔ \iff \Leftrightarrow \Longleftrightarrow \leftrightarrow"
        r" \longleftrightarrow",
        "if": r"⇐ ⟸ \impliedby \Leftarrow \Longleftarrow",
        "since": r"∵ \because",
        "and": r"∧ \land \wedge \&",
        "or": r"∨ \lor \vee",
    }
)
LEAD_WORDS = _by_spelling(
    {
        "forall": "for all|for each|for every|for any|forall|for|pour tout|pour tous|pour|"
        "für alle|für|para todo|para todos|para cada|para|per ogni|dla|для всех|для любого|для|"
        "对于所有|对于任意|对所有|对任意|对于|任意|すべての|모든",
        "exists": "for some|there exists|there is|存在",
        "if": "if|when|whenever|provided that|provided|assuming|given|si|falls|wenn|se|jeśli|"
        "если|при|如果|若|当|もし",
        "iff": "if and only if|iff|ssi|si et seulement si|当且仅当",
        "where": "where|with|où|avec|wobei|mit|donde|con|onde|dove|gdzie|где|其中|这里|ただし|"
        "ここで|여기서",
        "and": "and|whereas|while|but|likewise|similarly|i.e.|i.e|that is|namely|equivalently|"
        "et|und|и|且|和|以及",
        "or": "or|ou|oder|или|或",
        "implies": "then|so that|so|hence|thus|therefore|implies|donc|alors|则|所以|因此",
        "since": "since|because|car|weil|因为|由于",
        "subject": "subject to|such that|s.t.|s.t|s. t.|tel que|使得",
        "as": "as",
    },
    "|",
)
OTHERWISE = frozenset(
    {"otherwise", "else", "o.w", "o/w", "ow", "sinon", "sonst", "иначе", "其他", "其它", "否则"}
)
# Words that are words even in bare italic letters.
BARE_WORDS = frozenset({"if", "iff", "for", "all", "forall", "where", "and", "otherwise", "else"})
# What a quantifier may call its variable without restricting it: "for all states s".
UNRESTRICTING = frozenset(
    {"state", "action", "policy", "policies", "pair", "time", "step", "and", "state-action"}
    | {"vector", "function", "value", "integer", "timestep", "possible", "the"}
)
