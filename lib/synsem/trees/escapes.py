"""How a leaf spells what would break a bracketed tree. It needs none of NLTK, so commands start sooner."""

BRACKET_NAMES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
BRACKETS = {name: bracket for bracket, name in BRACKET_NAMES.items()}
BACKSLASH = "-BSL-"  # for one that ends a leaf, where NLTK would take it to escape the closing bracket
