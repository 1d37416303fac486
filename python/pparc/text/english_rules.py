"""Cutting English into words as the English Web Treebank does."""

import re
from collections.abc import Sequence
from itertools import pairwise

import regex

from pparc.corpus.multiword import Offsets
from pparc.text.language import english_words

# Addresses, file names and dotted names are single tokens in every language.
ADDRESS = r"""
      (?: [a-z]{2,8}:// | www\. | mailto: )
      (?: [^\s<>"()] | \([^\s<>"()]{0,99}+\) ){0,2000} (?<=[\w/=)])
    | \w[\w.+-]{0,63}+ @ [\w-]++ (?:\.[\w-]++)*+
    | (?<!\w) (?: (?:~|\.\.?)?/ | [a-z]:\\ ) (?:[\w.-]{1,63}+[/\\])++ (?:[\w.-]{0,63}\w)?
    | (?:[\w.-]{1,63}+[/\\]){0,8} \w[\w.-]{0,63}
      \.(?: com|org|net|edu|gov|io|docx?|xlsx?|pptx?|pdf|html?|jpe?g|png|gif|txt|csv|json|ya?ml|toml
          | md|py|js|cpp|zip|gz ) \b (?: (?:\.\w++)*+ (?:/[^\s<>"()]{0,500}[\w/=])? )
"""
EMOTICON = r"(?: [:;=]-?(?:[()]++|(?-i:[DPp]))|:-?/|<3|\^_*+\^ ) (?![\w/])"

_ABBREVIATIONS = (
    "mr|mrs|ms|dr|drs|prof|st|jr|sr|inc|corp|ltd|co|bros|vs|v|etc|gen|sen|rep|gov|lt|col|sgt|capt|"
    "rev|mt|ft|ave|blvd|rd|dept|approx|ext|jan|feb|mar|apr|jun|jul|aug|sep|sept|oct|nov|dec|ph\\.d|"
    "figs?|vol|pp|cf|al|tel|attn|esp|mon|tue|tues|thur|thurs|fri|lb|oz|pvt"
)
_PREFIXES = (
    "anti|bi|co|counter|de|e|ex|inter|mid|mis|multi|neo|non|post|pre|pro|re|semi|sub|un|over|intra"
)
_UNITS = "[ap]m|k|m|mm|cm|km|kg|lbs?|oz|ft|mph|[gm]b|hrs?|mins?|yrs?|days?|bn"

# The first alternative that matches wins. Repeats that may fail are bounded, to keep time linear.
_TOKEN = regex.compile(
    rf"""{ADDRESS}
    | (?:\p{{L}}\.){{2,8}} (?!\.\.|(?-i:\p{{Ll}})|\w\b) | (?-i:\p{{Lu}})\. (?![.\w])
    | (?:{_ABBREVIATIONS})\. (?!\.\.|(?-i:\p{{Ll}})|\w{{1,63}}+\.\w) | \d{{1,2}}(?=[ap]\.m\b)
    | (?P<dotted> (?:[\p{{L}}_]\w{{0,63}}+ | (?<!\S)(?=\.\p{{Ll}}{{2}})) (?:\.\w++)++ (?:\(\))? )
    | [\p{{L}}_]\w{{0,63}}+\(\) | \bc(?:\+\+|\#)
    | (?<!\S)(?:--(?=(?-i:\p{{Ll}}))|[\#@])\p{{L}}[\w-]*+(?:\.com)?
    | \b(?:b/c|w/o|w/out|n/a)\b | \bw/
    | (?:\d-)?(?:\d{{3}}-)? \d{{3}}-\d{{4}} \b | (?:\d|\d{{5}})-\d{{4}}\b | \d\d?-\d\d?-\d{{4}}\b
    | \d{{3}}/\d{{3}}-\d{{4}} | \d\d?/\d\d?/\d++ | (?:\d/\d\d|\d\d/\d\d?)\b
    | \d{{4}}-\d\d-\d\d\b | \d\d-\p{{L}}{{3}}-\d++
    | (?<!\w)['’]\d\ds?\b | ['’](?:s|em|til)\b(?!['’]) | (?<![\w.])\.\d++
    | \d++ (?:[.,:]\d++)*+ (?: (?=(?:{_UNITS})\b) | \w*+ )
    | (?:(?:{_PREFIXES})-)? \w++ (?: (?:&(?=\w\b) | ['’]) \w++ )*+
    | {EMOTICON}
    | [.!?]++ | [-=]{{2,}}+ | (?P<rule>[*+~<>$/\#,`'‘’])(?P=rule)++
    | \S\p{{M}}*+
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_CLITIC = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|m|d|ll|re|ve))(?=(?:['’]ve)?$)", re.IGNORECASE)
_NEGATED = "do does did ca wo could would should is are was were has have had ai"
_FUSED = {
    first + second: len(first)
    for first, second in [
        *((verb, "nt") for verb in _NEGATED.split()),
        *map(str.split, ["can not", "gon na", "wan na", "got ta", "out ta", "i m", "i ve"]),
        *map(str.split, ["that s", "what s", "there s", "you re", "they re", "he s", "she s"]),
    ]
}
_OPENERS = {"The", "This", "That", "It", "I", "We", "You", "He", "She", "They", "But", "And", "If"}


def cut(chunk: str) -> list[Offsets]:
    """The tokens of a run of characters with no space in it."""
    tokens: list[Offsets] = []
    for match in _TOKEN.finditer(chunk):
        start, end = match.span()
        before, _, after = (match["dotted"] or "").partition(".")
        if after in _OPENERS and len(before) > 1 and before.lower() in english_words():
            stop = start + len(before)  # "home.The" lacks a space, and is no name.
            tokens += (start, stop), (stop, stop + 1)
            start = stop + 1
        tokens.append((start, end))
    return tokens


def split(forms: Sequence[str]) -> list[list[str] | None]:
    """For each token of a sentence, its words if it has several, such as "ca" and "n't"."""
    return [_words(f) if "'" in f or "’" in f or f.lower() in _FUSED else None for f in forms]


def _words(token: str) -> list[str] | None:
    if token.isalpha():
        length = _FUSED.get(token.lower())
        return [token[:length], token[length:]] if length and token != "IM" else None
    edges = [0, *(clitic.start() for clitic in _CLITIC.finditer(token)), len(token)]
    return [token[a:b] for a, b in pairwise(edges)] if len(edges) > 2 else None
