"""The public names, which `pparc` serves as its own."""

from pparc.adapting.edited_rows import read_corrections
from pparc.adapting.teaching import teach
from pparc.attaching.evaluation import evaluate_from_text
from pparc.attaching.phrases import Phrase
from pparc.attaching.tables import attach_table
from pparc.attaching.texts import attach, attach_many
from pparc.base.errors import InputError, MissingExtra, ModelFileError, PparcError, PparcWarning
from pparc.base.library import get_include, get_library
from pparc.catalogue.context import ContextRanker
from pparc.catalogue.transformer import TransformerRanker
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import extract
from pparc.corpus.formats.interchange import from_conllu, from_spacy, to_conllu, to_spacy
from pparc.corpus.formats.jsonl import write_instances
from pparc.corpus.formats.sources import read_data
from pparc.corpus.formats.treebank import iter_treebank, read_treebank, write_treebank
from pparc.corpus.instances import Instance, Instances
from pparc.corpus.named.datasets import DownloadError
from pparc.corpus.sentence import Sentence
from pparc.evaluation.accuracy import compare_models, evaluate
from pparc.evaluation.scores import compare, score
from pparc.experiment.running import run_experiment
from pparc.loading.files import load, load_model, load_parser
from pparc.loading.vectors import load_vectors
from pparc.models.model import Model
from pparc.models.training.distillation import read_taught
from pparc.parsing.hook import PPArcHook, StackHook
from pparc.parsing.parser import Parser
from pparc.parsing.protocol import Hook
from pparc.parsing.repair import repair, tune_repair_weight
from pparc.rankers.baselines.backoff import BackOff
from pparc.rankers.baselines.closest import Closest
from pparc.rankers.baselines.svm import SVMRanker
from pparc.rankers.papers.hpcd import HC, HPC, HPCD, HPCDN, HPCL, HPCN, HPCT
from pparc.rankers.papers.scorer import Scorer
from pparc.rankers.papers.tensor_product import TensorProduct
from pparc.text.language import in_language
from pparc.text.tagging.tagger import Tagger
from pparc.text.tokenising.tokenizer import Tokenizer, tokenize
from pparc.treebanks.auditing import audit
from pparc.treebanks.suggestions import apply_audit
from pparc.vectors.clusters import read_clusters
from pparc.vectors.encoders.encoder import Encoder, TokenStates
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.files.formats import save_vectors
from pparc.vectors.lexicon import Lexicon
from pparc.vectors.table import Vectors
from pparc.vectors.training.from_text import train_vectors
from pparc.vectors.transforms import concatenate as concatenate_vectors
from pparc.vectors.transforms import reduce_dimensions

__all__ = [
    "HC",
    "HPC",
    "HPCD",
    "HPCDN",
    "HPCL",
    "HPCN",
    "HPCT",
    "Attachment",
    "BackOff",
    "Closest",
    "ContextRanker",
    "Convention",
    "DownloadError",
    "Encoder",
    "Enrichment",
    "Hook",
    "InputError",
    "Instance",
    "Instances",
    "Lexicon",
    "MissingExtra",
    "Model",
    "ModelFileError",
    "PPArcHook",
    "Parser",
    "Phrase",
    "PparcError",
    "PparcWarning",
    "SVMRanker",
    "Scorer",
    "Sentence",
    "StackHook",
    "Tagger",
    "TensorProduct",
    "TokenStates",
    "Tokenizer",
    "TransformerRanker",
    "Vectors",
    "apply_audit",
    "attach",
    "attach_many",
    "attach_table",
    "audit",
    "compare",
    "compare_models",
    "concatenate_vectors",
    "evaluate",
    "evaluate_from_text",
    "extract",
    "from_conllu",
    "from_spacy",
    "get_include",
    "get_library",
    "in_language",
    "iter_treebank",
    "load",
    "load_model",
    "load_parser",
    "load_vectors",
    "read_clusters",
    "read_corrections",
    "read_data",
    "read_taught",
    "read_treebank",
    "reduce_dimensions",
    "repair",
    "run_experiment",
    "save_vectors",
    "score",
    "teach",
    "to_conllu",
    "to_spacy",
    "tokenize",
    "train_vectors",
    "tune_repair_weight",
    "write_instances",
    "write_treebank",
]
