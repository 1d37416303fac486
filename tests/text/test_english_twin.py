"""The core's mending and cutting of English, against the same rules as regular expressions."""

import html
import random
import unicodedata
from collections import defaultdict
from html.entities import html5
from pathlib import Path

import regex

from pparc.base import extension
from pparc.text.language import english_words
from pparc.text.tokenising.assembly import Origin

CLASSES = defaultdict(set)
for path in (Path(__file__).parents[2] / "cpp/text/tables").glob("*lexicon.txt"):
    for heading, listed in regex.findall(r"\[(\w+)\]([^\[]*)", path.read_text("utf-8")):
        CLASSES[heading].update(listed.split())

FUSED = "(?:do|does|did|ca|wo|could|would|should|is|are|was|were|has|have|had|ai)(nt)|can(not)|"
FUSED += "(?:gon|wan)(na)|(?:got|out)(ta)|(?!(?-i:IM))i(m|ve)|"
FUSED += "(?:that|what|there|s?he)(s)|(?:you|they)(re)"
TOKEN = regex.compile(
    r"""  \p{L}++ (?=[,.]?$)
    | (?: \p{L}[\p{L}\d+]{1,11}:// | www\. | mailto: )
      (?: [^\s<>"()] | \([^\s<>"()]*+\) )* (?<=[\w/=)])
    | \w[\w.+-]*+ @ [\w-]++ (?:\.[\w-]++)*+
    | (?<!\w) (?: (?:~|\.\.?)?/ | [a-z]:\\ ) (?:[\w.-]++[/\\])++ (?:[\w.-]*\w)?
    | (?P<name> (?:[\w.-]++[/\\]){0,8} \w[\w.-]* \.\L<Extension>\b
                (?:\.\w++)*+ (?:/[^\s<>"()]*[\w/=])?
              | \p{L}(?:\.\p{L}(?=\.)){1,7}+ (?=\.(?!(?-i:\p{Ll})|\w\b))
              | (?: \L<Abbreviation> | \L<Connective> | (?=(?-i:\p{Lu}))\L<Title>
                  | (?=\w\w)\L<Numbering>(?=\.\d) ) (?=\.(?!(?-i:\p{Ll})|\w++\.\w))
              | (?: [\p{L}_]\w*+ | ^(?=\.(?-i:\p{Ll}{2})) ) (?: (?:\.\w++)++ (?:\(\))? | \(\) ) )
    | ^(?:--(?=(?-i:\p{Ll}))|[\#@])\p{L}[\w-]*+(?:\.com)?
    | (?<!\w) (?: c\+\+ | c\# | (?:b/c|w/o|w/out|n/a)\b | w/ )
    | (?: (?:\d-)?(?:\d{3}-)?\d{3}-\d{4} | (?:\d|\d{5})-\d{4} | \d\d?-\d\d?-\d{4}
        | \d{3}/\d{3}-\d{4} | \d\d?/\d\d?/\d{1,4} | \d/\d\d | \d\d/\d\d?
        | \d{4}-\d\d-\d\d | \d\d-\p{L}{3}-\d{1,4} ) \b
    | (?<!\w)['’]\d\ds?\b | ['’](?:s|em|til)\b(?!['’]) | (?<![\w.])\.\d++
    | \d++ (?:[.,:]\d++)*+ (?: (?=\L<Measure>\b|[ap]\.m) | \w*+ )
    | (?:\L<Prefix>-)? \w++ (?: (?:&(?=\w\b) | ['’]) \w++ )*+
    | (?: [:;=]-?(?:[()]++|(?-i:[DPp])) | :-?/ | <3 | \^_*+\^ ) (?![\w/])
    | (?<=\.\p{L}|(?<!\p{L})\L<Undotted>) \. (?!\.\.)
    | [.!?]++ | [-=]{2,}+ | (?P<rule>[*+~<>$/\#,`'‘’])(?P=rule)++
    | \S\p{M}*+""",
    regex.VERBOSE | regex.IGNORECASE,
    ignore_unused=True,
    Undotted={word for word in CLASSES["Abbreviation"] if word.isalpha()},
    **CLASSES,
)


def stop_without_space(name):
    if not (match := regex.fullmatch(r"(.{2,})\.(\p{L}\p{Ll}*)", name)):
        return 0
    left, right = match[1].lower(), match[2].lower()
    if right in CLASSES["Extension"]:
        lacks_space = False
    elif not match[2][0].isupper():
        lacks_space = left in english_words() and right in CLASSES["Clause"]
    elif not left.isalpha():
        last_part = regex.search(r"\p{L}*$", left)[0]
        lacks_space = right in CLASSES["Opener"] and last_part in CLASSES["Extension"]
    elif len(right) == 1:
        lacks_space = right == "i" or (right == "a" and left in english_words())
    else:
        is_no_class = right in CLASSES["Name"]
        if right in english_words():
            is_no_class = right.endswith(("s", "ly")) and not is_no_class
        is_word = left in english_words() or left in CLASSES["Name"]
        lacks_space = right in CLASSES["Opener"] or (is_word and is_no_class)
    return len(left) if lacks_space else 0


def cut(chunk):
    start = 0
    while match := TOKEN.match(chunk, start):
        token = match[0][: stop_without_space(match["name"] or "") or None]
        start += len(token)
        if fused := regex.fullmatch(FUSED, token, regex.IGNORECASE):
            yield from (token[: -len(fused[fused.lastindex])], fused[fused.lastindex])
        else:
            clitic = r"(?i)(?<=\w)(?=(?:n['’]t|['’](?:s|m|d|ll|re|ve))(?:['’]ve)?$)"
            yield from regex.split(clitic, token)


def mended(text):
    def decoded(entity):
        is_known = entity[0][1] == "#" or entity[0][1:] in html5
        return html.unescape(entity[0]) if is_known else entity[0]

    text = regex.sub(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w+);", decoded, text)
    text = regex.sub(r"\x1b\[[\d;]*m|\p{Cf}", "", text)
    text = regex.sub(
        r"[\ufb00-\ufb06\uff21-\uff3a]", lambda c: unicodedata.normalize("NFKC", c[0]), text
    )
    return regex.sub(r"\p{Cc}", " ", text).replace("\u2011", "-")


def assert_same_words(text):
    """Only the full stop of an abbreviation depends on the words around it."""

    def apart(words):
        return [part for word in words for part in regex.split(r"(?<=\p{L})(?=\.$)", word)]

    (found,), *_ = extension.text.Sentences(text, None, None, True, 1, 0, Origin()).take()
    if "Markup" not in "".join(found.misc or ()):
        wanted = [word for chunk in mended(text).split() for word in cut(chunk)]
        assert apart(found.words) == apart(wanted), text


def test_the_words_of_real_sentences(sample):
    for sentence in sample:
        assert_same_words(sentence.text)


def test_the_words_of_random_strings():
    parts = [
        *"a b U S I é 1 20 555 2024 . . . , - - / \\ @ : ' ’ ( ) ? _ & # + = < ^ $ ~".split(),  # noqa: SIM905
        *(
            "www.",
            "http://",
            ".com",
            ".txt",
            "etc",
            "Mr",
            "fig",
            "kg",
            "pre",
            "gate",
            "The",
            "Boys",
        ),
        *("n't", "'s", "'ve", "cannot", "w/", "c", " ", " ", " ", "\t", "\xa0", "\xad", "\ufb01"),
        *("&amp;", "&#146;", "&eacute;", "&#x41;", "&nbsp;", "\x1b[1m", "\u2011", "Ａ"),
    ]
    rng = random.Random(0)
    for _ in range(3000):
        assert_same_words("so " + "".join(rng.choices(parts, k=8)))
