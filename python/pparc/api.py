"""The public names, which `pparc` serves as its own."""

from pparc.base.errors import InputError, MissingExtra, ModelFileError, PparcError, PparcWarning
from pparc.base.library import get_include, get_library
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
from pparc.models.context.context_ranker import ContextRanker
from pparc.models.model import Model
from pparc.models.papers.backoff import BackOff
from pparc.models.papers.closest import Closest
from pparc.models.papers.hpcd import HC, HPC, HPCD, HPCDN, HPCL, HPCN, HPCT
from pparc.models.papers.scorer import Scorer
from pparc.models.papers.svm import SVMRanker
from pparc.models.papers.tensor_product import TensorProduct
from pparc.models.training.distillation import read_taught
from pparc.models.transformer.transformer_ranker import TransformerRanker
from pparc.parsing.hook import PPArcHook, StackHook
from pparc.parsing.parser import Parser
from pparc.parsing.protocol import Hook
from pparc.parsing.repair import repair, tune_repair_weight
from pparc.text.tagging.tagger import Tagger
from pparc.text.tokenising.tokenizer import Tokenizer, tokenize
from pparc.vectors.clusters import read_clusters
from pparc.vectors.encoders.encoder import Encoder, TokenStates
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.files.formats import load_vectors, save_vectors
from pparc.vectors.lexicon import Lexicon
from pparc.vectors.table import Vectors
from pparc.vectors.training.skipgram import train_vectors
from pparc.vectors.transforms import concatenate as concatenate_vectors
from pparc.vectors.transforms import reduce_dimensions
from pparc.workflows.attaching import attach, attach_many
from pparc.workflows.auditing import audit
from pparc.workflows.edited_rows import read_corrections
from pparc.workflows.experiment import run_experiment
from pparc.workflows.loading import load, load_model, load_parser
from pparc.workflows.phrases import Phrase
from pparc.workflows.suggestions import apply_audit
from pparc.workflows.teaching import teach
from pparc.workflows.text_evaluation import evaluate_from_text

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
