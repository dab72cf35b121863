"""The names that TeX's fonts give their glyphs, where Adobe's list lacks them or means another."""

import re

from bellcheck.documents.pdf.symbols import pairs

NAMES = pairs(
    """
    Delta Δ  Omega Ω  mu μ  epsilon ε  epsilon1 ϵ  theta1 ϑ  pi1 ϖ  rho1 ϱ  sigma1 ς  phi ϕ  phi1 φ
    kappa1 ϰ  lscript ℓ  dotlessj ȷ  star ⋆  triangleright ▷  triangleleft ◁  weierstrass ℘
    zerooldstyle 0  oneoldstyle 1  twooldstyle 2  threeoldstyle 3  fouroldstyle 4  fiveoldstyle 5
    sixoldstyle 6  sevenoldstyle 7  eightoldstyle 8  nineoldstyle 9  g1 g  y1 y  v1 v  w1 w
    periodcentered ·  dotmath ·  diamondmath ⋄  circleminus ⊖  circledivide ⊘  circledot ⊙
    circlecopyrt ◯  openbullet ∘  equivasymptotic ≍  precedesequal ⪯  followsequal ⪰  lessmuch ≪
    greatermuch ≫  follows ≻  arrownortheast ↗  arrowsoutheast ↘  arrownorthwest ↖
    arrowsouthwest ↙  similarequal ≃  prime ′  minute ′  owner ∋  triangle △  triangleinv ▽
    negationslash \u0338  mapsto ↦  mapstochar ↦  latticetop ⊤  unionmulti ⊎  turnstileleft ⊢
    turnstileright ⊣  floorleft ⌊  floorright ⌋  ceilingleft ⌈  ceilingright ⌉  angbracketleft ⟨
    angbracketright ⟩  angleleft ⟨  angleright ⟩  bardbl ‖  coproduct ∐  nabla ∇  unionsq ⊔
    intersectionsq ⊓  Rfractur ℜ  Ifractur ℑ  contintegral ∮  dblbracketleft ⟦  dblbracketright ⟧
    square □  squaresolid ■  squaresmallsolid ▪  diamondsolid ◆  trianglerightsld ▶  check ✓
    squiggleright ⇝  greaterorsimilar ≳  lessorsimilar ≲  greaterorapproxeql ⪆  lessorapproxeql ⪅
    defines ≜  precedesorcurly ≼  followsorcurly ≽  lessdblequal ≦  greaterdblequal ≧
    lessorequalslant ⩽  greaterorequalslant ⩾  intercal ⊺  subsetnoteql ⊊  notexistential ∄
    integerdivide ∖  approxorequal ≊  colonequal ≔  equalcolon ≕  doteq ≐  nequal ≠  nelement ∉
    simequal ≅  iinteg ∬  iiinteg ∭  planckover2pi1 ℏ

    circumflex \u0302  tilde \u0303  macron \u0304  breve \u0306  dotaccent \u0307  dieresis \u0308
    ring \u030a  caron \u030c  acute \u0301  grave \u0300  cedilla \u0327  vector \u20d7
    hatwide \u0302  hatwider \u0302  hatwidest \u0302  tildewide \u0303  tildewider \u0303
    tildewidest \u0303

    parenlefttp ⎛  parenleftex ⎜  parenleftbt ⎝  parenrighttp ⎞  parenrightex ⎟  parenrightbt ⎠
    bracketlefttp ⎡  bracketleftex ⎢  bracketleftbt ⎣  bracketrighttp ⎤  bracketrightex ⎥
    bracketrightbt ⎦  bracelefttp ⎧  braceleftmid ⎨  braceleftbt ⎩  braceex ⎪  bracerighttp ⎫
    bracerightmid ⎬  bracerightbt ⎭  radicalbt ⎷  radicalvertex ⏐  radicaltp ⏐
    vextendsingle ∣  vextenddouble ∥  arrowvertex ∣  arrowvertexdbl ∥  barex ∣  bardblex ∥
    bracehtipupleft ⏟  bracehtipupright ⏟  bracehtipdownleft ⏞  bracehtipdownright ⏞  bracehext ⏟
    """
)
# What a name ends in to tell one size or shape of a glyph from another.
VARIANT = re.compile(r"(?:[bB]ig+|text|display|small|(?<=tp|ex|bt)A)?(?:\..*)?$")
BLACKBOARD = re.compile(r"bb([A-Za-z])")
# pdfTeX names the glyphs of a bitmap font by their codes. These are not ASCII, in T1 or in OT1.
BITMAP = re.compile(r"a(\d+)")
_BITMAP_CODES = pairs(
    """11 ff  12 fi  13 fl  14 ffi  15 ffl  16 “  17 ”  21 –  22 —  27 ff  28 fi  29 fl  30 ffi
    31 ffl  39 ’  96 ‘  136 •"""
)
BITMAP_CODES = {int(code): text for code, text in _BITMAP_CODES.items()}
