import copy
import pickle
import string

import numpy as np
import pytest

from pparc.base.errors import InputError
from pparc.base.modelfile import read_model_file
from pparc.corpus.sentence import Sentence
from pparc.vectors.encoders import frozen
from pparc.vectors.encoders.encoder import Encoder, TokenStates
from pparc.vectors.encoders.stores import MemoryStore

TEXT = [Sentence(text.split()) for text in ["she ate soup", "hi", "we sat in a park", "hi"]]
WINDOW = 20  # 24 positions, less two for padding and two for [CLS] and [SEP]


def make_encoder(folder, seed=0):
    """Three random layers over single letters."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[", "]"]
    subwords += [mark + letter for mark in ("", "##") for letter in string.ascii_lowercase]
    tokenizer = transformers.BertTokenizer(vocab={subword: i for i, subword in enumerate(subwords)})
    sizes = {"hidden_size": 8, "intermediate_size": 16, "max_position_embeddings": 24}
    config = transformers.BertConfig(
        vocab_size=len(subwords),
        num_hidden_layers=3,
        num_attention_heads=2,
        initializer_range=0.5,
        **sizes,
    )
    torch.manual_seed(seed)
    model = transformers.BertModel(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    def plain_states(words, layer=2):
        batch = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        hidden = model(**batch, output_hidden_states=True).hidden_states[layer][0].detach().numpy()
        owners = np.array(batch.word_ids())
        return np.array([hidden[owners == word].mean(axis=0) for word in range(len(words))])

    return plain_states


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    return folder, make_encoder(folder)


@pytest.fixture(autouse=True)
def no_shared_cache(monkeypatch):
    monkeypatch.delenv("PPARC_ENCODER_CACHE", raising=False)
    monkeypatch.delenv("PPARC_ENCODER_PRECISION", raising=False)


def forbid_encoding(monkeypatch):
    monkeypatch.setattr(frozen.FrozenTransformer, "encode", lambda *_: pytest.fail("encoded again"))


def test_bfloat16_is_close_and_is_cached_apart(tiny, tmp_path, monkeypatch):
    exact = Encoder(tiny[0], cache=tmp_path / "states").states(TEXT)
    monkeypatch.setenv("PPARC_ENCODER_PRECISION", "bfloat16")
    rough = Encoder(tiny[0], cache=tmp_path / "states").states(TEXT)
    assert 0 < np.linalg.norm(rough - exact) < 0.1 * np.linalg.norm(exact)
    with pytest.raises(InputError, match="no precision 'int4'"):
        Encoder(tiny[0], precision="int4")


@pytest.mark.parametrize(("layer", "read"), [(None, 2), (1, 1), (3, 3)])
@pytest.mark.parametrize("batch", [1, 1024])
def test_agrees_with_the_whole_model(tiny, layer, read, batch, monkeypatch):
    folder, plain_states = tiny
    monkeypatch.setitem(frozen.BATCH_SUBWORDS, "cpu", batch)
    states = Encoder(folder, layer).states(TEXT)
    assert states.dtype == np.float32
    assert np.allclose(states, np.vstack([plain_states(s.words, read) for s in TEXT]), atol=3e-3)


def test_a_long_sentence_is_read_in_windows(tiny):
    folder, plain_states = tiny
    words = list(string.ascii_lowercase * 2)
    expected = [
        plain_states(words[start:stop])[first - start : last - start]
        for start, stop, first, last in frozen.windows(len(words), WINDOW)
    ]
    assert len(expected) > 2
    assert np.allclose(Encoder(folder).states([Sentence(words)]), np.vstack(expected), atol=3e-3)


def test_windows_keep_each_subword_once_with_context():
    for length in range(70):
        found = frozen.windows(length, WINDOW)
        assert [i for w in found for i in range(w.first, w.last)] == list(range(length))
        for start, stop, first, last in found:
            assert stop - start == min(length, WINDOW)
            assert (start == 0 or first - start >= 5) and (stop == length or stop - last >= 5)


def test_every_word_gets_a_row(tiny):
    folder, plain_states = tiny
    encoder = Encoder(folder)
    odd = Sentence(["", "\u200b", "a b", "x" * 90, "\ud800"])
    assert encoder.states([Sentence([]), odd]).shape == (5, 8)
    assert encoder.states([]).shape == (0, 8)
    assert np.allclose(encoder.states([Sentence(["[SEP]"])]), plain_states(["[ sep ]"]), atol=3e-3)


def test_copies_reuse_the_states_in_memory(tiny, monkeypatch):
    encoder = Encoder(tiny[0])
    states = encoder.states(TEXT)
    forbid_encoding(monkeypatch)
    assert np.array_equal(copy.deepcopy(encoder).states(TEXT), states)


def test_the_cache_file_serves_later_runs(tiny, tmp_path, monkeypatch):
    cache = tmp_path / "states.sqlite"
    encoder = Encoder(tiny[0], cache=cache, memory=0)
    encoder.precompute(TEXT[:2])
    with monkeypatch.context() as patch:
        forbid_encoding(patch)
        encoder.states(TEXT[:2])
    assert not np.array_equal(Encoder(tiny[0], 1, cache=cache).states(TEXT), encoder.states(TEXT))
    states = encoder.states(TEXT)
    encoder.save(tmp_path / "encoder")
    forbid_encoding(monkeypatch)
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).states(TEXT), states)
    assert read_model_file(tmp_path / "encoder").cache is None
    monkeypatch.setenv("PPARC_ENCODER_CACHE", str(cache))
    assert np.array_equal(read_model_file(tmp_path / "encoder").states(TEXT), states)


def test_memory_forgets_the_least_recently_used():
    store = MemoryStore(limit=4)
    store.put({b"a": b"11", b"b": b"22"})
    store.get([b"a"])
    store.put({b"c": b"33"})
    assert store.get([b"a", b"b", b"c"]) == {b"a": b"11", b"c": b"33"}


def test_changed_weights_are_noticed(tmp_path):
    make_encoder(tmp_path)
    encoder = Encoder(tmp_path)
    make_encoder(tmp_path, seed=1)
    with pytest.raises(InputError, match="other weights"):
        encoder.states(TEXT)


def test_refuses(tiny, tmp_path):
    with pytest.raises(InputError, match="no layer 4"):
        Encoder(tiny[0], layer=4)
    with pytest.raises(InputError, match="cannot load the encoder"):
        Encoder(tmp_path)
    (tmp_path / "notes").write_text("not a database\n" * 20)
    with pytest.raises(InputError, match="encoder cache"):
        Encoder(tiny[0], cache=tmp_path / "notes").states(TEXT)


SIZES = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2}
FAMILIES = {
    "ModernBert": SIZES | {"intermediate_size": 8, "cls_token_id": 2, "sep_token_id": 3},
    "GPT2": SIZES,
    "Qwen3": SIZES | {"intermediate_size": 8, "num_key_value_heads": 2, "head_dim": 4},
    "Longformer": SIZES | {"intermediate_size": 8, "attention_window": [4, 4, 4]},
    "XLNet": {"d_model": 8, "n_layer": 3, "n_head": 2, "d_inner": 8},
    "Funnel": {"d_model": 8, "block_sizes": [1, 2], "n_head": 2, "d_head": 4, "d_inner": 8},
}


def make_family(family, tiny, folder):
    """A random model with the tokenizer of `tiny`, and its own outputs for three words."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny[0])
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(**FAMILIES[family], **ids)
    model = getattr(transformers, f"{family}Model")(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    model.requires_grad_(False)
    return model, model(torch.tensor([tokenizer.encode("a b c")]), output_hidden_states=True)


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "Funnel"])
def test_other_families_give_their_own_layers(family, tiny, tmp_path):
    _, output = make_family(family, tiny, tmp_path)
    for layer, expected in ((2, output.hidden_states[2]), (3, output.last_hidden_state)):
        Encoder(tmp_path, layer).save(tmp_path / "saved")
        states = read_model_file(tmp_path / "saved").states([Sentence(list("abc")), TEXT[2]])
        assert np.allclose(states[:3], expected[0, 1:4], atol=3e-3)


def test_an_old_file_keeps_the_final_norm_and_its_own_cached_states(tiny, tmp_path, monkeypatch):
    model, output = make_family("GPT2", tiny, tmp_path)
    monkeypatch.setenv("PPARC_ENCODER_CACHE", str(tmp_path / "cache"))
    new, text = Encoder(tmp_path, 2), [Sentence(list("abc"))]
    old = Encoder._restore(new._state() | {"skip_final_norm": False})
    new.precompute(text)
    assert np.allclose(old.states(text), model.ln_f(output.hidden_states[2])[0, 1:4], atol=3e-3)


def test_a_family_with_no_state_for_each_subword_is_refused(tiny, tmp_path):
    make_family("Funnel", tiny, tmp_path)
    with pytest.raises(InputError, match="funnel model cannot be read at a chosen layer"):
        Encoder(tmp_path)


def test_no_word_becomes_one_of_xlm_robertas_special_tokens(tmp_path):
    transformers = pytest.importorskip("transformers")
    special = [(subword, 0.0) for subword in ("<s>", "<pad>", "</s>", "<unk>", "<mask>")]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=special + [(c, -1.0) for c in "▁<>/spad"])
    config = transformers.XLMRobertaConfig(vocab_size=len(tokenizer), intermediate_size=8, **SIZES)
    transformers.XLMRobertaModel(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    words = [Sentence([word]) for word in ("<s>", "< s >", "a<pad>", "a < p a d >")]
    states = Encoder(tmp_path).states(words)
    assert np.allclose(states[::2], states[1::2], atol=3e-3)


def test_being_offline_is_explained(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=r"not on this machine.*hf download FacebookAI/roberta"):
        Encoder("FacebookAI/roberta-base")


def test_a_users_own_states():
    given = [Sentence(["a"], states=np.ones((1, 2))), Sentence(["b"], states=[[2, 3]])]
    assert TokenStates(2).states(given).tolist() == [[1, 1], [2, 3]]
    for states, finding in (None, "no token states"), ([[1]], "shape"), ([[1, np.nan]], "NaN"):
        with pytest.raises(InputError, match=finding):
            TokenStates(2).states([Sentence(["a"], states=states)])
