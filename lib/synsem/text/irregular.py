"""English words that the spelling rules of `inflection` get wrong."""

# Base, past and, where it differs from the past, participle.
_VERBS = """
arise arose arisen, awake awoke awoken, bear bore borne, beat beat beaten, become became become,
begin began begun, bend bent, bet bet, bind bound, bite bit bitten, bleed bled, blow blew blown,
break broke broken, breed bred, bring brought, broadcast broadcast, build built, burst burst, buy bought,
cast cast, catch caught, choose chose chosen, cling clung, come came come, cost cost, creep crept, cut cut,
deal dealt, dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
feed fed, feel felt, fight fought, find found, flee fled, fling flung, fly flew flown,
forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got,
give gave given, go went gone, grind ground, grow grew grown, hang hung, hear heard, hide hid hidden, hit hit,
hold held, hurt hurt, keep kept, kneel knelt, know knew known, lay laid, lead led, leave left, lend lent,
let let, light lit, lose lost, make made, mean meant, meet met, mislead misled, mistake mistook mistaken,
misunderstand misunderstood, outrun outran outrun, overcome overcame overcome, overhear overheard,
oversee oversaw overseen, overtake overtook overtaken, overthrow overthrew overthrown, pay paid, put put,
quit quit, read read, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, ring rang rung,
rise rose risen, run ran run, say said, see saw seen, seek sought, sell sold, send sent, set set,
sew sewed sewn, shake shook shaken, shine shone, shoot shot, show showed shown, shrink shrank shrunk,
shut shut, sing sang sung, sink sank sunk, sit sat, slay slew slain, sleep slept, slide slid,
speak spoke spoken, speed sped, spend spent, spin spun, spit spat, split split, spread spread,
spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, strike struck,
swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken, teach taught, tear tore torn,
tell told, think thought, throw threw thrown, understand understood, undertake undertook undertaken,
upset upset, wake woke woken, wear wore worn, weave wove woven, weep wept, win won,
withdraw withdrew withdrawn, write wrote written
"""
_NOUNS = """
analysis analyses, calf calves, child children, crisis crises, criterion criteria, deer deer, echo echoes,
foot feet, go goes, goose geese, half halves, hero heroes, knife knives, leaf leaves, life lives, loaf loaves,
man men, mouse mice, ox oxen, phenomenon phenomena, potato potatoes, scarf scarves, sheep sheep,
shelf shelves, thief thieves, tomato tomatoes, tooth teeth, wife wives, wolf wolves, woman women
"""
_STRESSED_LAST = """
admit begin commit compel control equip expel forbid forget kidnap occur omit outrun outwit patrol permit
prefer program propel rebel refer regret submit transfer transmit unwrap upset
"""

PASTS = {row[0]: row[1] for row in map(str.split, _VERBS.split(","))}
PARTICIPLES = {row[0]: row[-1] for row in map(str.split, _VERBS.split(","))}
S_FORMS = {row[0]: row[1] for row in map(str.split, _NOUNS.split(","))}
OTHER_FORMS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them", "not": "n't"}
DOUBLING = frozenset(_STRESSED_LAST.split())
# Spellings that follow from the next word, and so are no choice of the writer's.
VARIANTS = {"an": "a", "ca": "can", "wo": "will", "sha": "shall"}
_AUXILIARIES = "be am is are was were been being 's 're 'm have has had having 've 'd do does did doing done"
AUXILIARIES = frozenset(_AUXILIARIES.split())
