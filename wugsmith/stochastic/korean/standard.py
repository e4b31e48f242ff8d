"""The regular processes of the standard language, as ordered rules over the whole word.

They apply without exception, ahead of every grammar. Where speakers vary, they leave the boundary
`+` in the word and the consonants beside it unfinished, for a fitted grammar to decide:

>>> "".join(settle(("t", "o", "k"), ("l", "i", "p"), "verb"))
'tok+nip'
>>> "".join(settle(("s", "a", "n"), ("t", "o"), "noun"))
'santo'
"""

from functools import cache, lru_cache

from wugsmith.data.korean.notation import GLIDES, SEGMENTS, VOWELS, Segments
from wugsmith.stochastic.grammar import Fit, Inventory, OrderedRules, Rule

# The boundary after a stem tells the rules its class.
BOUNDARIES = {"verb": "+", "noun": "=", "irregular": "~"}
OPEN = BOUNDARIES["verb"]

_CONSONANTS = [segment for segment in SEGMENTS if segment not in (*VOWELS, *GLIDES, "h")]
# Boundaries are segments here, so that a rule crosses only those that it names.
_INVENTORY = Inventory(
    [*SEGMENTS, *BOUNDARIES.values()],
    hidden="",
    features={"+boundary": " ".join(BOUNDARIES.values()), "-son": "h"},
    classes={
        "C": " ".join(_CONSONANTS),  # Glides and /h/ close no syllable before them.
        "Obs": "p t k c s pʰ tʰ kʰ cʰ p* t* k* c* s*",
        "Lax": "p t k c s",
        "Verb": "+ ~",
        "B": "+ =",
    },
)
# What follows a coda; and the same where no grammar has a say, which is all but before `+`.
_CODA = "{(B) C, = h, #}"
_FIXED_CODA = "{(=) C, = h, #}"

VERB_STEMS = [
    "{a,ʌ} -> e / {h a Verb, V h ~} _",  # 하+어 he, 파랗+아 pʰale
    "{a,ʌ} -> ∅ / _ (h) Verb e",
    "h -> ∅ / _ ~ {V,n,m}",  # 파랗+니 pʰalani
    "Verb -> ∅ / _ e",
    "∅ -> l / V l _ ɨ ~ {a,ʌ}",  # 모르+아 molla
    "u -> ∅ / pʰ _ ~ ʌ",  # 푸+어 pʰʌ
    "p -> u / V _ ~ V",  # 덥+으니 tʌuni
    "u -> w / V _ ~ {a,ʌ}",  # 덥+어 tʌwʌ
    "ɨ -> ∅ / V (l) Verb _",  # 가+으면 kamjʌn, 살+으면 salmjʌn
    "ɨ -> ∅ / V (l) = _ l o",  # 물+으로 mullo
    "ɨ -> ∅ / _ Verb {a,ʌ}",  # 쓰+어 s*ʌ
    "a -> ∅ / _ Verb a",  # 가+아 ka
    "ʌ -> ∅ / _ Verb ʌ",  # 서+어 sʌ
    "o -> w / {V,#} _ Verb a",  # 오+아 wa
    "l -> ∅ / V _ Verb {n, p, s, o #, l C, l #}",  # 살+는 sanɨn
    "t -> l / V _ ~ V",  # 듣+어 tɨlʌ
    "s -> ∅ / V _ ~ V",  # 짓+어 ciʌ
    "~ -> +",
    "Lax -> [+cg] / + (ɨ) l _",  # 먹+을게 mʌkɨlk*e
    "+ -> ∅ / _ C {C,#}",  # 살+음 sam: the ending begins no syllable
]
PALATALS = [
    "t -> c / _ {B, (B) h} {i,j}",  # 굳+이 kuci, 닫+히 tacʰi
    "tʰ -> cʰ / _ B {i,j}",  # 같+이 kacʰi
    "j -> ∅ / {c,cʰ,c*} (B) (h) _ ʌ",  # 가져 kacʌ
    "ɨ -> i / {C,h} _ j {C,h,B,#}",  # 희망 himaŋ
    "j -> ∅ / i _ {C,h,B,#}",
]
AFTER_OBSTRUENTS = [
    "{p,t,k,c} -> [+sg] / h (B) _",  # 놓+고 nokʰo
    "s -> s* / h (B) _",  # 놓+소 nos*o
    "h -> ∅ / _ {(B) Obs, B V}",  # 좋+아 coa
    "h -> ∅ / {n,l} _ (B) C",  # 않+네 anne
    "Lax -> [+cg] / Obs _",  # 학교 hakk*jo, 값+이 kaps*i
    "s -> s* / l _ B V",  # 곬+이 kols*i
]
CODAS = [
    "s* -> ∅ / {p,k} _ {(B) {C,h}, #}",  # 값 kap
    f"c -> ∅ / n _ {_CODA}",  # 앉+고 ank*o
    f"l -> ∅ / _ {{k,m,pʰ}} {_FIXED_CODA}",  # 닭+도 takt*o
    f"{{p,tʰ,s}} -> ∅ / l _ {_FIXED_CODA}",  # 여덟 jʌtʌl
    f"{{kʰ,k*}} -> k / _ {_CODA}",
    f"{{pʰ,p*}} -> p / _ {_CODA}",
    f"{{tʰ,t*,s,s*,c,cʰ,c*,h}} -> t / _ {_CODA}",  # 꽃 k*ot
    "{s,s*,cʰ} -> t / _ (+) h",
]
BEFORE_H = [
    "B -> ∅ / _ h",
    "{p,t,k,c} -> [+sg] / _ h",  # 입학 ipʰak
    "h -> ∅ / Obs _",
]
SONORANTS = [
    # After an obstruent, a noun's particle varies as a verb's ending does.
    "= -> + / Obs _",
    "= -> ∅",
    "+ -> ∅ / {V,j,w} _",
    "l -> n / {Obs,m,ŋ} (+) _",  # 종+로 coŋno
    "n -> l / _ (+) l",  # 신+라 silla
    "n -> l / l _",  # 설날 sʌllal
    "Obs -> [+nas] / _ {m,n}",  # 국민 kuŋmin
]
RULES = [*VERB_STEMS, *PALATALS, *AFTER_OBSTRUENTS, *CODAS, *BEFORE_H, *SONORANTS]


@cache
def _cascade() -> Fit:
    rules = [Rule(notation, obligatory=True) for notation in RULES]
    return OrderedRules(_INVENTORY, rules).with_weights([])


@lru_cache(maxsize=100_000)
def settle(stem: Segments, suffix: Segments, word_class: str) -> Segments:
    """A word after all the rules. It has at most one `+`."""
    [form] = _cascade().forms(" ".join([*stem, BOUNDARIES[word_class], *suffix]))
    return _INVENTORY.parse(form)
