"""The Penn Treebank's labels. Stored models number them in this order, so add new ones at the end."""

PHRASES = (
    "ADJP ADVP CONJP FRAG INTJ LST NAC NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP WHADJP WHADVP "
    "WHNP WHPP X"
)
PUNCTUATION = ". , : `` '' -LRB- -RRB-"
WORD_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG "
    "VBN VBP VBZ WDT WP WP$ WRB # $"
)
LABELS = tuple(f"{PHRASES} {PUNCTUATION} {WORD_TAGS}".split())
TAGS = tuple(f"{PUNCTUATION} {WORD_TAGS}".split())
CLAUSES = ("S", "SQ", "SINV")
