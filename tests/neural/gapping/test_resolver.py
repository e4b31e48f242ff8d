import json
import shutil

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

import wugsmith as ws
from wugsmith.data.gapping.spans import COLUMNS, spans_of
from wugsmith.neural.bert import Bert
from wugsmith.neural.gapping.invented import invented

WIDTH, WINDOW = 16, 24


@pytest.fixture(scope="module")
def sentences():
    table = ws.data.read_gapping(ws.data.sample("gapping"))
    return table[:160], table[160:]


def write_bert(folder, words):
    """A BERT of random weights, as Hugging Face stores one."""
    rng = np.random.default_rng(0)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ",", ".", *words]
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: number for number, piece in enumerate(pieces)},
        },
    }
    Tokenizer.from_str(json.dumps(tokenizer)).save(folder / "tokenizer.json")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 2, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config))
    sizes = {"word": len(pieces), "position": WINDOW, "token_type": 2}
    weights = {
        f"embeddings.{n}_embeddings.weight": rng.normal(size=(s, WIDTH)) for n, s in sizes.items()
    }
    norms, dense = ["embeddings"], []
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        dense += [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        dense += [
            f"{layer}.{name}.dense" for name in ("attention.output", "intermediate", "output")
        ]
    for name in norms:
        weights[f"{name}.LayerNorm.gamma"] = rng.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.beta"] = rng.normal(0, 0.1, WIDTH)
    for name in dense:
        weights[f"{name}.weight"] = rng.normal(0, 0.2, (WIDTH, WIDTH))
        weights[f"{name}.bias"] = rng.normal(0, 0.1, WIDTH)
    stored = {f"bert.{name}": array.astype(np.float32) for name, array in weights.items()}
    save_file(stored, folder / "model.safetensors")
    return weights


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, sentences):
    words = sorted(set(" ".join(sentences[0].text).replace(",", "").replace(".", "").split()))
    return (folder := tmp_path_factory.mktemp("bert")), write_bert(folder, words)


def reference(weights, ids):
    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.gamma"] + weights[f"{name}.LayerNorm.beta"]

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    rows = {"word": ids, "position": np.arange(len(ids)), "token_type": 0}
    x = sum(weights[f"embeddings.{name}_embeddings.weight"][own] for name, own in rows.items())
    x = norm(x, "embeddings")
    for at in ("encoder.layer.0", "encoder.layer.1"):
        parts = (dense(x, f"{at}.attention.self.{name}") for name in ("query", "key", "value"))
        heads = zip(*(np.split(part, 2, 1) for part in parts), strict=True)
        mixed = np.hstack([softmax(q @ k.T / (WIDTH / 2) ** 0.5, 1) @ v for q, k, v in heads])
        x = norm(x + dense(mixed, f"{at}.attention.output.dense"), f"{at}.attention.output")
        inner = dense(x, f"{at}.intermediate.dense")
        x = norm(
            x + dense(inner * (1 + erf(inner / 2**0.5)) / 2, f"{at}.output.dense"), f"{at}.output"
        )
    return x


@pytest.mark.parametrize(
    "setting",
    [
        {"position_embedding_type": "relative_key"},
        {"is_decoder": True},
        {"hidden_act": "relu"},
        {"model_type": "deberta"},
        {"auto_map": {"AutoModel": "custom.Model"}},
    ],
)
def test_other_networks_are_refused_by_name(tmp_path, setting):
    write_bert(tmp_path, ["a"])
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | setting))
    with pytest.raises(ws.InputError, match=f"has {next(iter(setting))} = "):
        Bert.open(str(tmp_path))


def test_forward_pass_with_padding_and_windows(tiny):
    folder, weights = tiny
    ids = np.random.default_rng(0).integers(20, size=(1, 40))
    found = Bert.open(str(folder)).encode(ids, np.arange(40)[None] < 33, 2)[0, :33]
    expected = np.vstack(
        [reference(weights, ids[0, :WINDOW]), reference(weights, ids[0, WINDOW:33])]
    )
    assert np.asarray(found) == pytest.approx(expected, abs=0.01)


@pytest.fixture(scope="module")
def scratch(sentences):
    return ws.GappingResolver("scratch", width=32, layers=1, epochs=15).fit(sentences[0])


def test_from_scratch(scratch, sentences):
    test = sentences[1]
    assert ws.eval.gapping.score(test, scratch.predict(test)).summary()["full_f1"] > 0.8


def test_pretrained_model_holds_its_encoder(tiny, sentences, tmp_path):
    train, test = sentences
    folder = shutil.copytree(tiny[0], tmp_path / "encoder")
    settings = {"width": 32, "kept": 1.0, "frozen": 0.5, "epochs": 20, "learning_rate": 0.005}
    model = ws.GappingResolver(folder, **settings).fit(train)
    found = model.predict(test)
    assert ws.eval.gapping.score(test, found).summary()["full_f1"] > 0.7
    assert any(adapter.up.any() for adapter in model.network.encoder.adapters[0].values())
    model.save(tmp_path / "model.wug")
    shutil.rmtree(folder)
    assert ws.load(tmp_path / "model.wug").predict(test).equals(found)


def test_final_stops_change_nothing(scratch, sentences):
    texts = sentences[1].text
    found, bare = scratch.predict(texts), scratch.predict(texts.str.rstrip("."))
    assert found.drop(columns="text").equals(bare.drop(columns="text"))


def test_any_text_gets_a_well_formed_answer(scratch, sentences):
    gapped = sentences[1][sentences[1]["class"] == 1].text.iloc[0]
    found = scratch.predict(["...", "\u200b", "x", "😀 " + gapped, gapped])
    assert found["class"].tolist() == [0, 0, 0, 1, 1]
    assert found.probability[:3].tolist() == [0, 0, 0]
    for row in found.to_dict("records")[3:]:
        assert {span.element for span in spans_of(row)} == set(COLUMNS[2:])
    assert scratch.predict([]).empty


def test_invented_sentences():
    text = "Ann likes tea, Bo — coffee"
    row = dict(
        zip(COLUMNS, [text, 1, "4:9", "0:3", "10:13", "20:20", "15:17", "20:26"], strict=True)
    )
    whole, dashless = invented(pd.DataFrame([row])).to_dict("records")
    assert (whole["text"], whole["class"]) == ("Ann likes tea, Bo likes coffee", 0)
    assert dashless == row | {"text": "Ann likes tea, Bo coffee", "V": "18:18", "R2": "18:24"}


def test_commands(scratch, sentences, run, write, tmp_path):
    scratch.save(model := tmp_path / "model.wug")
    ws.data.write_tsv(sentences[1], gold := tmp_path / "gold.tsv")
    finished = run("gapping", "predict", model, write("\n".join(sentences[1].text), "plain.txt"))
    assert finished.rows[0] == list(COLUMNS)
    scores = json.loads(run("gapping", "score", gold, write(finished.out), "--json").out)
    assert scores["binary_f1"] > 0.8
    filled = run("gapping", "predict", model, gold, "--to", "filled", "--probability")
    assert filled.rows[0] == ["class", "filled", "probability"]


def test_bad_encoders_and_data(tiny, sentences, tmp_path):
    with pytest.raises(ws.InputError, match=r"has no config\.json"):
        ws.GappingResolver(tmp_path).fit(sentences[0])
    broken = shutil.copytree(tiny[0], tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"nothing")
    with pytest.raises(ws.InputError, match="cannot be used"):
        ws.GappingResolver(broken).fit(sentences[0])
    with pytest.raises(ws.InputError, match="some with their spans"):
        ws.GappingResolver("scratch").fit(sentences[0][["text", "class"]])
