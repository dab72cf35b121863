"""What authors call their theorems, proofs and examples, in several languages."""

from __future__ import annotations

import re

from bellcheck.documents.model import BlockKind

# Before the bar, words that may open a paragraph; after it, short names of environments.
_NAMES: dict[BlockKind, str] = {
    "theorem": """theorem lemma corollary proposition claim fact property théorème lemme corollaire
        propriété satz korollar folgerung behauptung teorema lema corolario corolário corollario
        proposición proposição proposizione twierdzenie lemat věta tvrzení stelling теорема лемма
        следствие утверждение 定理 引理 推论 命题 性质 補題 命題 정리 보조정리
        | thm theo theor lem lemm cor coro corr prop prp clm""",
    "proof": """proof preuve démonstration beweis demostración prueba demonstração prova
        dimostrazione dowód důkaz bewijs доказательство 证明 証明 證明 증명
        | pf prf proofof proofsketch""",
    "definition": """definition définition definición definição definizione definicja definice
        definitie определение 定义 定義 정의 | def defn defi dfn defin""",
    "assumption": """assumption hypothesis hypothèse annahme voraussetzung supuesto hipótesis
        hipótese ipotesi założenie предположение 假设 仮定 가정
        | ass asm assum assump asmp hyp condition""",
    "example": """example exemple beispiel ejemplo exemplo esempio przykład příklad voorbeeld
        пример 例 例子 예제 | ex exm exmp exam eg""",
    "exercise": """exercise problem question exercice aufgabe übung ejercicio exercício esercizio
        zadanie упражнение задача 练习 习题 演習 | exr exer exo prob homework""",
    "algorithm": """algorithm algorithme algorithmus algoritmo algorytm алгоритм 算法 アルゴリズム
        알고리즘 | alg algo algorithmic pseudocode""",
    "other": """remark solution conjecture remarque bemerkung lösung observación замечание
        | rem rmk sol cnj""",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split() if name != "|"}
_WORDS = {name: kind for kind, names in _NAMES.items() for name in names.split("|")[0].split()}
_FIRST_WORD = re.compile(r"[\W_]*([^\W\d_]+)")
_LABEL = re.compile(
    r"(?P<bold>[*_]{1,3}|<(?:b|strong|em|i)>)?(?P<word>[^\W\d_]{1,20})"
    r"(?P<of> (?:of|sketch|de|du|von)\b[^\n.:*]{0,60}?)?"
    r"(?P<number>[ ~]?(?:[A-Z]\.?)?\d{1,3}(?:[.-]\d{1,3}){0,3})?"
    r"(?:[*_]{0,3} ?[(（](?P<title>[^\n()（）$\\]{1,100})[)）])?"
    r"(?P<stop> ?[.:：。](?!\d)(?:[*_]{1,3}(?!\S)|</\w+>)?|(?(bold)(?:[*_]{1,3}|</\w+>)[.:：]?|$))",
    re.MULTILINE,
)
END_OF_PROOF = re.compile(
    r"[∎□■◻]|\\(?:square|blacksquare|Box|qed|qedhere)\b|\bQ\.?E\.?D\b|证毕|\bCQFD\b"
)


def kind_of_name(name: str) -> BlockKind | None:
    """The kind of an environment, directive or class, such as `thm`, `lemma*` or `proofbox`."""
    name = name.lower().rstrip("*").removeprefix("prf:")
    return _KINDS.get(name) or _KINDS.get(name.removeprefix("my").removesuffix("box"))


def kind_of_title(title: str) -> BlockKind | None:
    word = _FIRST_WORD.match(title)
    return _WORDS.get(word[1].lower()) if word else None


def run_in_label(text: str, start: int) -> tuple[BlockKind, str, int] | None:
    """The kind, title and end of a label such as "Lemma 4.1." or "**Proof.**" at `start`."""
    label = _LABEL.match(text, start)
    if not label or label["word"][0].islower() or not (kind := kind_of_title(label["word"])):
        return None
    if label["of"] and kind != "proof":
        return None
    if not re.search("[.:：。]", label["stop"]) and re.match(
        " [a-z]", text[label.end() : label.end() + 2]
    ):
        return None  # "**Theorem 1** shows" only mentions it.
    return kind, label["title"] or "", label.end()
