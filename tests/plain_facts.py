"""The plain twin of cpp/runtime/rows/clauses.cpp, which explains the rules."""

from pparc.corpus.tags import WordClass, word_class

NOMINAL = WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMBER, WordClass.SYMBOL
RELATIVE = {"that", "which", "who", "whom", "whose"}
ADVERBIAL = {"day", "how", "moment", "place", "reason", "time", "times", "way", "when", "where"}
ADVERBIAL |= {"whenever", "wherever", "why", "year"}
NEGATOR = {"n't", "n’t", "neither", "never", "no", "nor", "not", "nowhere", "nt", "without"}
NOBODY = {"neither", "nobody", "none", "noone", "nothing"}
FOCUS = {"just", "merely", "only", "simply"}
PROMISING = {"promise", "promised", "promises", "promising"}
FAILING = {"unable", "unwilling", "forget", "forgets", "forgetting", "forgot", "forgotten"}
FAILING |= {"deny", "denied", "denies", "denying"}
FAILING |= {verb + end for verb in ("avoid", "fail", "neglect") for end in ("", "s", "ed", "ing")}
FAILING |= {verb + end for verb in ("declin", "refus") for end in ("e", "es", "ed", "ing")}
PRESUPPOSING = {"mind", "regret", "stop", "stopped", "stops", "wait"}
PRESUPPOSING |= {verb + end for verb in ("ceas", "hesitat") for end in ("e", "es", "ed")}


class PlainClauses:
    def __init__(self, tree, is_english=True):
        self.is_english = is_english
        self.forms = ["", *(word.lower() if is_english else "" for word in tree.words), ""]
        self.heads, self.labels = [0, *tree.heads], ["", *tree.relations]
        self.bases = [label.partition(":")[0] for label in self.labels]
        self.fine_tags = ["", *(tree.fine_tags or [""] * len(tree))]
        self.classes = [None, *map(word_class, tree.tags)]

    def children(self, head, *bases):
        words = range(1, len(self.heads))
        return [w for w in words if head and self.heads[w] == head and self.bases[w] in bases]

    def child(self, head, *bases):
        return max(self.children(head, *bases), default=0)

    def fact(self, head, noun):
        """The subject, direct object, negation, voice and conjuncts."""
        found, is_denied = [0, 0, None, None], self.is_excluded(noun)
        if self.is_predicate(head):
            found[:2] = self.subject(head), self.direct_object(head)
            if self.is_english:
                is_denied |= self.is_negated(head)
                found[2:] = is_denied, self.is_passive(head)
        conjuncts = [
            word
            for word in self.children(noun, "conj")
            if word > noun and self.is_further_object(word, noun)
            if not (self.coordinator(word) == "but" if is_denied else self.is_excluded(word))
        ]
        return *found, conjuncts

    def is_further_object(self, word, noun):
        is_alike = self.classes[word] in (*NOMINAL, self.classes[noun])
        return not self.child(word, "cop", "nsubj") and (is_alike or self.child(word, "case"))

    def is_excluded(self, noun):
        preposition = self.child(noun, "case")
        return any(
            self.forms[word] == "neither"
            if 0 < preposition < word
            else self.is_negator(word) and self.forms[word] != "no"
            for word in self.children(noun, "advmod", "det", "cc")
        )

    def is_predicate(self, word):
        if self.classes[word] in (WordClass.VERB, WordClass.AUXILIARY):
            return True
        if self.child(word, "cop", "nsubj", "csubj") or self.bases[word] == "xcomp":
            return True
        head = self.heads[word]
        is_verbal = self.classes[head] is WordClass.VERB and self.bases[head] != "xcomp"
        return self.bases[word] == "conj" and not is_verbal and self.is_predicate(head)

    def own_subject(self, word):
        subjects = self.children(word, "nsubj", "csubj")
        return max((w for w in subjects if not self.labels[w].endswith(":outer")), default=0)

    def subject(self, word):
        head = self.heads[word]
        if own := self.own_subject(word):
            return self.referent(own)
        if self.bases[word] == "conj":
            return self.subject(head)
        if self.bases[word] == "xcomp":
            controller = self.referent(self.child(head, "obj") or self.child(head, "iobj"))
            is_promise = self.forms[head] in PROMISING
            return controller if controller and not is_promise else self.subject(head)
        is_gap = self.labels[word] == "acl:relcl" and not self.child(word, "mark", "expl")
        return head if self.is_english and is_gap else 0

    def direct_object(self, word):
        if own := self.child(word, "obj"):
            return self.referent(own)
        if self.bases[word] == "conj":
            shared = self.child(self.heads[word], "obj")
            return shared if shared > word else 0
        return self.object_gap(word) if self.is_english else 0

    def referent(self, word):
        if self.forms[word] not in RELATIVE or word > self.heads[word]:
            return word
        clause = self.heads[word]
        while self.bases[clause] in ("conj", "xcomp", "ccomp"):
            if self.bases[clause] != "conj" and word > self.heads[clause]:
                return word
            clause = self.heads[clause]
        return self.heads[clause] if self.labels[clause].endswith(":relcl") else word

    def object_gap(self, verb):
        if self.classes[verb] is not WordClass.VERB or self.child(verb, "xcomp", "ccomp"):
            return 0
        clause = verb
        while self.bases[clause] == "xcomp":
            clause = self.heads[clause]
        noun, subject = self.heads[clause], self.own_subject(clause)
        if self.labels[clause] != "acl:relcl" or not subject or self.is_passive(verb):
            return 0
        opening = {*self.forms[noun + 1 : subject + 1]}
        if self.forms[noun] in ADVERBIAL or opening & {*ADVERBIAL, *RELATIVE}:
            return 0
        obliques = self.children(verb, "obl")
        return 0 if any(self.classes[w] is WordClass.ADPOSITION for w in obliques) else noun

    def is_passive(self, word):
        labels = (self.labels[w] for w in self.children(word, "aux", "nsubj", "csubj", "obl"))
        if any(label.endswith((":pass", ":agent")) for label in labels):
            return True
        if self.fine_tags[word] != "VBN" or self.child(word, "aux", "nsubj"):
            return False
        first = self.heads[word] if self.bases[word] == "conj" else 0
        return not self.child(first, "aux") or self.is_passive(first)

    def is_negator(self, word):
        form, following = self.forms[word : word + 2]
        if form in ("instead", "rather"):
            return self.bases[word] in ("cc", "mark")
        if form in ("longer", "more"):
            return self.forms[word - 1] == "no" and following != "than"
        return form in NEGATOR and following not in FOCUS

    def has_negator(self, word):
        return any(map(self.is_negator, self.children(word, "advmod", "det", "cc", "mark")))

    def is_nobody(self, word):
        is_negative = self.forms[word] in NOBODY or self.has_negator(word)
        return is_negative and self.classes[word] is not WordClass.VERB

    def is_negated_by_governor(self, word):
        head = self.heads[word]
        if self.forms[head] in PRESUPPOSING:
            return False
        return self.is_negated(head) ^ (self.forms[head] in FAILING)

    def coordinator(self, word):
        later = (w for w in self.children(self.heads[word], "conj") if w >= word)
        return next((self.forms[cc] for w in later if (cc := self.child(w, "cc"))), "")

    def is_negated(self, word):
        head, subject = self.heads[word], self.own_subject(word)
        own = any(map(self.has_negator, [word, *self.children(word, "aux", "cop")]))
        own |= any(map(self.is_nobody, [subject, self.child(word, "obj")]))
        own |= self.forms[word] in NOBODY
        if self.bases[word] == "xcomp":
            return own ^ self.is_negated_by_governor(word)
        if own or subject or self.bases[word] != "conj":
            return own
        if self.coordinator(word) in ("or", "nor") and not self.child(word, "aux", "cop"):
            return self.is_negated(head)
        if self.bases[head] == "xcomp":
            return self.coordinator(word) != "but" and self.is_negated_by_governor(head)
        return self.is_nobody(self.own_subject(head))
