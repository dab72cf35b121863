"""Signs: how LaTeX spells each, the part that it plays, and those that TeX builds of several."""


def pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def _commands(text: str) -> dict[str, str]:
    """A character, then its command, or `.` if it is written as itself."""
    return {sign: sign if name == "." else "\\" + name for sign, name in pairs(text).items()}


RELATIONS = _commands(
    """= .  < .  > .  : .  ≤ le  ≥ ge  ⩽ leqslant  ⩾ geqslant  ≦ leqq  ≧ geqq  ≠ neq  ≡ equiv
    ≈ approx  ≃ simeq  ≅ cong  ≊ approxeq  ∼ sim  ∝ propto  ≍ asymp  ≐ doteq  ≜ triangleq  ≺ prec
    ≻ succ  ⪯ preceq  ⪰ succeq  ≼ preccurlyeq  ≽ succcurlyeq  ≪ ll  ≫ gg  ≲ lesssim  ≳ gtrsim
    ⪅ lessapprox  ⪆ gtrapprox  ∈ in  ∉ notin  ∋ ni  ⊂ subset  ⊆ subseteq  ⊊ subsetneq  ⊃ supset
    ⊇ supseteq  ← leftarrow  → to  ↔ leftrightarrow  ⟵ longleftarrow  ⟶ longrightarrow  ↦ mapsto
    ⟷ longleftrightarrow  ⟼ longmapsto  ⇐ Leftarrow  ⇒ Rightarrow  ⇔ Leftrightarrow  ⟸ impliedby
    ⟹ implies  ⟺ iff  ↑ uparrow  ↓ downarrow  ↗ nearrow  ↘ searrow  ↖ nwarrow  ↙ swarrow
    ⇑ Uparrow  ⇓ Downarrow  ⇝ leadsto  ⊥ perp  ⟂ perp  ⊢ vdash  ⊣ dashv  ∴ therefore  ∵ because"""
) | {"≔": ":=", "≕": "=:", "≝": ":=", "∶": ":"}
BINARY = _commands(
    """+ .  ± pm  ∓ mp  × times  ÷ div  · cdot  ⋅ cdot  ∘ circ  ∙ bullet  • bullet  ⋆ star  ⊕ oplus
    ⊖ ominus  ⊗ otimes  ⊘ oslash  ⊙ odot  ∪ cup  ∩ cap  ⊎ uplus  ⊔ sqcup  ⊓ sqcap  ∧ wedge  ∨ vee
    ∖ setminus  ⋄ diamond  * ."""
) | {"−": "-", "∗": "*"}
OPENERS = _commands("( .  [ .  { {  ⟨ langle  ⌊ lfloor  ⌈ lceil  ⟦ llbracket")
CLOSERS = _commands(") .  ] .  } }  ⟩ rangle  ⌋ rfloor  ⌉ rceil  ⟧ rrbracket")
BARS = {"|": "|", "‖": r"\|"}
OPERATORS = _commands(
    """∑ sum  ∏ prod  ∐ coprod  ∫ int  ∬ iint  ∭ iiint  ∮ oint  ⋃ bigcup  ⋂ bigcap  ⋀ bigwedge
    ⋁ bigvee  ⨁ bigoplus  ⨂ bigotimes  ⨀ bigodot  ⨄ biguplus  ⨆ bigsqcup"""
)
ORDINARY = _commands(
    """∞ infty  ∇ nabla  ∂ partial  ∀ forall  ∃ exists  ∄ nexists  ¬ neg  ∅ emptyset  ⊤ top
    ⊺ intercal  † dagger  ‡ ddagger  △ triangle  ▽ triangledown  ℓ ell  ℘ wp  ℜ Re  ℑ Im  ℏ hbar
    ı imath  ȷ jmath  … dots  ⋯ cdots  ⋮ vdots  ⋱ ddots  □ square  ■ blacksquare  ∎ blacksquare
    ✓ checkmark  ♯ sharp  ▷ triangleright  ◁ triangleleft  # #  % %  & &  _ _  \\ backslash
    , .  ; .  . .  ! .  ? .  / .  - ."""
) | {"′": "'", "″": "''", "‴": "'''", "’": "'", "'": "'", "–": "-", "∆": r"\Delta"}
GREEK = _commands(
    """α alpha  β beta  γ gamma  δ delta  ϵ epsilon  ε varepsilon  ζ zeta  η eta  θ theta  ι iota
    κ kappa  λ lambda  μ mu  ν nu  ξ xi  π pi  ρ rho  σ sigma  τ tau  υ upsilon  ϕ phi  φ varphi
    χ chi  ψ psi  ω omega  ϑ vartheta  ϖ varpi  ϱ varrho  ς varsigma  ϰ varkappa  Γ Gamma  Δ Delta
    Θ Theta  Λ Lambda  Ξ Xi  Π Pi  Σ Sigma  Υ Upsilon  Φ Phi  Ψ Psi  Ω Omega"""
)
LATEX = RELATIONS | BINARY | OPENERS | CLOSERS | BARS | OPERATORS | ORDINARY | GREEK
INFIXES = frozenset({*RELATIONS, *BINARY})
PRIMES = frozenset("′″‴")
RAISED = dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
QUOTES = frozenset('"“”‘')
END_MARKS = frozenset("□■∎◻")
BULLETS = frozenset("•◦∙▶▷►▪■‣⋆∗*·–-")
# Text uses these too, so they show a formula only in a font for mathematics.
SHARED = frozenset("()[]{}|+=<>:;,.!?/-–*·•…†‡#%&_\\’'□■∎✓ıȷ")
# Other characters for the same sign.
ALIASES = {"∣": "|", "∥": "‖", "〈": "⟨", "〉": "⟩", "Ω": "Ω", "µ": "μ", "◦": "∘", "⧵": "∖"}

ACCENTS = _commands(
    """\u0302 hat  \u0303 tilde  \u0304 bar  \u0305 bar  \u0306 breve  \u0307 dot  \u0308 ddot
    \u030a mathring  \u030c check  \u0301 acute  \u0300 grave  \u0327 c  \u20d7 vec"""
)
NEGATION = "\u0338"
# The pieces that a tall sign is stacked from, and the sign. A bracket may lack a top or a bottom.
PIECES = pairs(
    """⎛⎝ (  ⎞⎠ )  ⎡⎣ [  ⎤⎦ ]  ⎨ {  ⎬ }  ⎧⎩ (  ⎫⎭ )
    ⎡ ⌈  ⎤ ⌉  ⎣ ⌊  ⎦ ⌋  ⎷ √  √ √  | |  ‖ ‖"""
)
ONLY_PIECES = frozenset("⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭⎷⏐")
# The sign for a large one's small form, which is what its glyph is named after.
ENLARGED = dict(zip("∪∩∧∨⊕⊗⊙⊎⊔", "⋃⋂⋀⋁⨁⨂⨀⨄⨆", strict=True))
# Two glyphs that are printed over one another, in the order in which TeX sets them.
OVERPRINTED = pairs(
    """\u0338= ≠  =\u0338 ≠  \u0338∈ ∉  ∈\u0338 ∉  /∈ ∉  ∈/ ∉  ↦→ ↦  ↦− ↦  −→ ⟶  −− −  ←− ⟵  ⟵− ⟵
    ←→ ⟷  =⇒ ⟹  ⇐= ⟸  ⇐⇒ ⟺  == =  ∼= ≅  .= ≐  ⊥⊥ ⊥"""
)
# Upright words that LaTeX has a command for.
_FUNCTIONS = "max min sup inf arg lim log ln exp Pr det dim sin cos tan tanh sinh cosh arctan gcd"
FUNCTIONS = frozenset(_FUNCTIONS.split())
OTHER_FUNCTIONS = frozenset({"argmax", "argmin"})
