"""Standard pronunciations, model-labelled. `=` follows a noun, and `~` an irregular stem."""

import random
import re

import pandas as pd
import pytest

from wugsmith.data.korean.notation import VOWELS, read_surface
from wugsmith.stochastic.korean import KoreanModel
from wugsmith.stochastic.korean.standard import BOUNDARIES

STANDARD = {
    "liquids": """신+라 silla 종+로 coŋno 독+립 toŋnip 협=력 hjʌmnjʌk 침=략 cʰimnjak 설=날 sʌllal
        난로=가 nalloka 대통령=이 tetʰoŋnjʌŋi 싫+니 silli 뚫+는 t*ullɨn 물=으로 mullo""",
    "palatals": """같+이 kacʰi 굳+이 kuci 닫+히 tacʰi 밭=이 pacʰi 밭=에 patʰe 핥+이 halcʰi
        붙이+다 pucʰita 해돋이=가 hetocika 가져+요 kacʌjo 희망=이 himaŋi 잔디=가 cantika""",
    "nasals": """국민=은 kuŋminɨn 먹+는 mʌŋnɨn 먹+습니다 mʌks*ɨmnita 옷=만 onman 흙=만 hɨŋman
        없+는 ʌmnɨn 놓+는 nonnɨn 않+네 anne 꽃망울=이 k*onmaŋuli""",
    "tenseness": """학교=가 hakk*joka 먹+었다 mʌkʌtt*a 산=도 santo 삶=도 samto 국=도 kukt*o
        신+고 sink*o 앉+고 ank*o 값=이 kaps*i 곬=이 kols*i 먹+을게 mʌkɨlk*e 살+다 salta""",
    "codas": """닭=도 takt*o 닭=과 takk*wa 닭=이 talki 여덟=도 jʌtʌlto 값=도 kapt*o 부엌=도 puʌkt*o
        닭고기=가 takk*okika 먹+었 mʌkʌt 옷=이 osi 살+음 sam""",
    "h": """놓+고 nokʰo 많+다 mantʰa 좋+아 coa 많+이 mani 놓+소 nos*o 밟+히 palpʰi 앉+히 ancʰi
        입학=을 ipʰakɨl 닭=하고 takʰako 낮=하고 natʰako 좋아하+다 coahata 전화=가 cʌnhwaka""",
    "regular verbs": """살+는 sanɨn 살+으니 sani 살+으면 salmjʌn 살+ㅂ니다 samnita 살+세요 sasejo
        가+아 ka 가+ㄴ kan 서+었다 sʌtt*a 쓰+어 s*ʌ 오+아 wa 하+었다 hett*a 잡+아 capa
        닫+아 tata""",
    "irregular verbs": """돕~아 towa 덥~으니 tʌuni 덥~다 tʌpt*a 듣~어 tɨlʌ 듣~으니 tɨlɨni 짓~어 ciʌ
        낫~아 naa 모르~아 molla 파랗~아 pʰale 하얗~아 haje 파랗~으니 pʰalani
        파랗~다 pʰalatʰa 푸~어 pʰʌ""",
}
CLASS_OF = {boundary: name for name, boundary in BOUNDARIES.items()}


@pytest.fixture(scope="module", params=["stratal", "rules-TSNL"])
def model(request):
    return KoreanModel(request.param).fit([("tolp", "ta", "tolda"), ("cak", "na", "caNna")])


@pytest.mark.parametrize("process", STANDARD)
def test_the_likeliest_form_is_the_standard_one(model, process):
    cells = STANDARD[process].split()
    expected = dict(zip(cells[::2], cells[1::2], strict=True))
    parts = [re.split("([+=~])", word) for word in expected]
    items = pd.DataFrame(parts, columns=["stem", "class", "suffix"]).replace({"class": CLASS_OF})
    assert dict(zip(expected, model.predict(items, 1)["form"], strict=True)) == expected


def test_any_word_has_a_distribution_over_pronounceable_forms(model):
    rng = random.Random(0)

    def syllable():
        return chr(rng.randrange(0xAC00, 0xD7A4))

    words = [(syllable() + syllable(), syllable(), rng.choice([*BOUNDARIES])) for _ in range(300)]
    table = model.outcomes(pd.DataFrame(words, columns=["stem", "suffix", "class"]))
    totals = table.groupby("word")["probability"].sum()
    assert totals.to_dict() == pytest.approx(dict.fromkeys(totals.index, 1))
    for form in table.drop_duplicates("word")["surface"]:
        assert read_surface(form)[-1] in (*VOWELS, "j", "p", "t", "k", "m", "n", "ŋ", "l"), form
        assert not re.search("[ptkmnŋ]l|[ptkcsʰ*]h|[scʰ*][ptkmn]", form), form
