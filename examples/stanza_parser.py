"""Train Stanza's parser with PP features, and run it in a pipeline. Nothing is downloaded.

The treebank and the parser are tiny, so that this takes seconds.
"""

import tempfile
from importlib.resources import files

from stanza.models import parser
from stanza.utils.conll import CoNLL

import pparc
from pparc.adapters.stanza import Pipeline, hooked

SETTINGS = """--lang en --shorthand en_sample --cpu --no_pretrain --no_char
--hidden_dim 32 --num_layers 1 --deep_biaff_hidden_dim 16 --dropout 0.1 --word_dropout 0.1
--optim adam --lr 0.02 --batch_size 300 --max_steps 40 --eval_interval 40"""

sentences = pparc.read_treebank(files("pparc") / "data/sample.conllu")
hook = pparc.PPArcHook(pparc.BackOff(tagger=False).fit(sentences[:120]))

with tempfile.TemporaryDirectory() as folder:
    train, dev = f"{folder}/train.conllu", f"{folder}/dev.conllu"
    pparc.write_treebank(sentences[:120], train)
    pparc.write_treebank(sentences[120:], dev)
    paths = ["--train_file", train, "--eval_file", dev, "--save_dir", folder, "--save_name", "p.pt"]
    with hooked(hook):
        parser.main(SETTINGS.split() + paths)

    with open(f"{folder}/resources.json", "w") as resources:  # in place of Stanza's catalogue
        resources.write('{"en": {"lang_name": "English"}}')
    nlp = Pipeline(
        hook,
        "en",
        dir=folder,
        download_method=None,
        package=None,
        processors="depparse",
        depparse_model_path=f"{folder}/p.pt",
        depparse_pretagged=True,
    )
    CoNLL.write_doc2conll(nlp(CoNLL.conll2doc(dev)), f"{folder}/parsed.conllu")
    print(f"UAS {pparc.score(dev, f'{folder}/parsed.conllu').uas:.1f}")
    print(
        f"pp_best {nlp.processors['depparse'].trainer.model.arc_features.weights()['pp_best']:+.2f}"
    )
