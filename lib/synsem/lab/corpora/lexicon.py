"""The words of the built-in grammar: its nouns, their inflection, and who can do what to what."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

# The nouns of the grammar, the adjectives that suit them, and the words that hold a sentence together.
#
# Words are listed commonest first. No noun has a plural equal to its singular, so a sentence always shows
# the number of its nouns, and no word has two parts of speech.


class NounClass(NamedTuple):
    """Nouns that take the same adjectives; both are separated by spaces."""

    nouns: str
    adjectives: str


_PEOPLE = {
    "ADULT": NounClass(
        "man woman student neighbour lady tourist visitor stranger gentleman volunteer",
        "young old tall friendly tired cheerful elderly polite nervous honest",
    ),
    "CHILD": NounClass("boy girl child schoolgirl", "young happy clever shy curious noisy eager"),
    "COOK": NounClass("chef cook baker", "young busy famous skilled cheerful"),
    "SERVER": NounClass("waiter waitress", "young busy polite friendly tired"),
    "BUILDER": NounClass("worker builder carpenter", "young strong skilled tired careful"),
    "MECHANIC": NounClass("mechanic engineer driver", "young busy experienced careful"),
    "FARMER": NounClass("farmer gardener villager", "old young strong tired cheerful"),
    "SAILOR": NounClass("sailor fisherman captain", "old young strong brave experienced"),
    "MEDIC": NounClass("doctor nurse", "young kind busy gentle experienced"),
    "KEEPER": NounClass("vet ranger keeper", "young kind gentle experienced"),
    "CLERK": NounClass("clerk lawyer secretary manager editor", "busy young careful tired honest"),
    "SCHOLAR": NounClass("teacher professor scientist", "young old clever famous kind"),
    "ARTIST": NounClass("artist painter designer", "young famous talented unknown"),
    "PERFORMER": NounClass("singer actor actress musician dancer", "young famous talented nervous"),
    "PLAYER": NounClass("player athlete coach goalkeeper", "young tall strong talented eager"),
    "OFFICER": NounClass("officer policeman detective guard", "young tall brave angry experienced"),
    "THIEF": NounClass("thief burglar robber", "young clever masked nervous"),
    "REPORTER": NounClass("reporter journalist", "young curious eager famous"),
}
_ANIMALS = {
    "PET": NounClass("dog cat puppy kitten", "small black old white brown playful hungry"),
    "MOUNT": NounClass("horse pony donkey camel", "brown white old young gentle stubborn"),
    "LIVESTOCK": NounClass("cow goat pig lamb calf ox", "brown white black hungry fat stubborn"),
    "POULTRY": NounClass("duck hen goose turkey", "white brown fat noisy hungry"),
    "HUNTER": NounClass("fox wolf owl eagle hawk", "hungry young grey large"),
    "PREY": NounClass("rabbit mouse squirrel rat frog", "small brown tiny young fat"),
    "BIRD": NounClass("sparrow crow pigeon robin", "small hungry young noisy"),
    "BUG": NounClass("beetle worm spider moth", "small tiny large fat"),
    "BIG_CAT": NounClass("lion leopard cheetah", "hungry young fierce old"),
    "GAME": NounClass("zebra elephant giraffe antelope", "young large wild old"),
}
_THINGS = {
    "FRUIT": NounClass("apple orange pear peach plum", "ripe fresh large juicy small"),
    "VEGETABLE": NounClass("potato carrot onion tomato cabbage", "fresh large small"),
    "BAKING": NounClass("cake pie loaf biscuit pizza", "delicious large fresh warm small"),
    "SNACK": NounClass("sandwich salad omelette pancake burger", "delicious large tasty small"),
    "FRY": NounClass("egg sausage mushroom", "large fresh small"),
    "SEED": NounClass("nut berry acorn seed", "small large tiny"),
    "DISH": NounClass("plate cup bowl glass pan spoon knife", "small large old new"),
    "VESSEL": NounClass("bottle jug kettle", "empty large small old"),
    "LOAD": NounClass("box bag basket suitcase parcel crate", "heavy large empty small"),
    "FURNITURE": NounClass("table chair bench desk shelf cupboard", "wooden old new heavy"),
    "OPENING": NounClass("door window gate", "old heavy wooden narrow"),
    "STRUCTURE": NounClass("wall fence shed hut", "new wooden small"),
    "VEHICLE": NounClass("car truck van bus tractor", "red old new blue muddy rusty"),
    "CYCLE": NounClass("bicycle scooter motorbike", "new red old blue rusty"),
    "BOAT": NounClass("boat canoe raft", "small wooden old yellow"),
    "TACKLE": NounClass("net rope sail", "old heavy wet"),
    "DEVICE": NounClass("phone camera computer radio clock lamp", "new expensive old cheap"),
    "TOOL": NounClass("hammer ladder bucket axe", "old heavy rusty new"),
    "CLOTHES": NounClass("shirt coat dress jacket skirt blanket", "blue red new green white yellow"),
    "BELONGING": NounClass("hat scarf umbrella wallet key", "old black new red"),
    "TREASURE": NounClass("ring necklace coin vase statue", "golden valuable ancient beautiful"),
    "DOCUMENT": NounClass("letter report contract message", "long important short urgent"),
    "READING": NounClass("book story poem novel article essay", "long short new interesting funny"),
    "PICTURE": NounClass("picture portrait poster", "large beautiful colourful small"),
    "PROBLEM": NounClass("problem puzzle riddle equation", "difficult simple easy"),
    "MUSIC": NounClass("song tune ballad", "new sad beautiful old"),
    "INSTRUMENT": NounClass("guitar piano violin drum trumpet", "old new expensive"),
    "BALL": NounClass("ball football", "red white new muddy"),
    "TOY": NounClass("toy doll kite balloon", "new red colourful yellow"),
    "FLOWER": NounClass("flower rose tulip daisy", "yellow white beautiful red"),
    "TREE": NounClass("tree bush hedge", "small young tall"),
}
_PLACES = {
    "GARDEN": NounClass("garden park yard courtyard", "quiet small sunny large"),
    "TOWN": NounClass("street square village market station", "busy crowded quiet small"),
    "HOME": NounClass("house bedroom attic cottage cellar", "small old dark quiet"),
    "KITCHEN": NounClass("kitchen restaurant cafe canteen", "busy small noisy crowded"),
    "SHOP": NounClass("shop mall", "busy crowded new small"),
    "WORKSHOP": NounClass("garage workshop factory warehouse", "old dusty noisy large"),
    "FARM": NounClass("field farm meadow barn orchard", "large quiet small"),
    "WILD": NounClass("forest valley hill river", "distant peaceful"),
    "PLAIN": NounClass("plain savanna", "hot vast dusty"),
    "SHORE": NounClass("beach harbour lake island", "quiet small peaceful"),
    "OFFICE": NounClass("office library", "quiet small modern busy"),
    "SCHOOL": NounClass("classroom school university", "small modern quiet"),
    "CLINIC": NounClass("hospital clinic", "busy modern small crowded"),
    "GALLERY": NounClass("museum studio gallery", "small modern quiet famous"),
    "VENUE": NounClass("theatre hall hotel", "crowded old grand small"),
    "GROUND": NounClass("playground stadium gym", "noisy crowded new empty"),
}
NOUN_CLASSES: Mapping[str, NounClass] = {**_PEOPLE, **_ANIMALS, **_THINGS, **_PLACES}

# Every other place takes "in".
_PREPOSITIONS = {
    "on": "farm hill plain savanna beach island",
    "at": "market station school university harbour",
    "near": "river lake",
}
# Every other person is "they", so that no trade is given a gender.
_PRONOUNS = {
    "he": "man gentleman boy waiter fisherman policeman",
    "she": "woman lady girl schoolgirl waitress actress",
}
FUNCTION_WORDS = "the a some be do have not it he she they there here this that who what where by"

Kind = Literal["person", "animal", "thing", "place"]


@dataclass(frozen=True)
class Noun:
    """What the grammar knows of a noun; `pronoun` is the singular one, and `preposition` is for places."""

    kind: Kind
    adjectives: tuple[str, ...]
    pronoun: str
    preposition: str


def _listed_under(table: Mapping[str, str], word: str, default: str) -> str:
    return next((key for key, words in table.items() if word in words.split()), default)


@cache
def nouns() -> Mapping[str, Noun]:
    """Return every noun by its lemma."""
    kinds: dict[Kind, dict[str, NounClass]] = {
        "person": _PEOPLE,
        "animal": _ANIMALS,
        "thing": _THINGS,
        "place": _PLACES,
    }
    return {
        lemma: Noun(
            kind,
            tuple(noun_class.adjectives.split()),
            _listed_under(_PRONOUNS, lemma, "they" if kind == "person" else "it"),
            _listed_under(_PREPOSITIONS, lemma, "in"),
        )
        for kind, classes in kinds.items()
        for noun_class in classes.values()
        for lemma in noun_class.nouns.split()
    }


def expand(selection: str) -> tuple[str, ...]:
    """Return the nouns that a mix of class names and single nouns, such as "PET rabbit", stands for."""
    names = selection.split()
    listed = " ".join(NOUN_CLASSES[name].nouns if name.isupper() else name for name in names)
    return tuple(dict.fromkeys(listed.split()))


# Who can do what to what, and where: the verbs of the grammar with their selectional classes.
#
# Every verb is an activity or an event with a passive, since a state ("own") would fail in the progressive.


class Scene(NamedTuple):
    """Agents, the places where they act, and the patients of each run of verbs; capitals name classes."""

    agents: str
    places: str
    actions: Mapping[str, str]


SCENES = (
    Scene(
        "ADULT CHILD",
        "TOWN GARDEN SHORE VENUE",
        {
            "help greet follow meet watch thank call": "ADULT CHILD",
            "hug photograph visit tease ignore": "ADULT CHILD",
            "carry drop hold": "LOAD BELONGING TOY",
        },
    ),
    Scene(
        "PET",
        "GARDEN FARM street",
        {"chase follow watch frighten": "PET PREY POULTRY BIRD", "lick sniff": "CHILD PET"},
    ),
    Scene("ADULT CHILD", "GARDEN kitchen cafe canteen beach", {"eat taste share": "BAKING SNACK FRUIT"}),
    Scene(
        "COOK SERVER man woman",
        "KITCHEN",
        {
            "cut slice chop peel": "potato carrot onion tomato apple pear orange",
            "wash dry rinse": "DISH",
            "bake": "BAKING",
            "prepare serve make": "SNACK pizza",
            "fry": "FRY onion",
            "boil": "egg potato carrot cabbage",
            "fill": "VESSEL bowl",
        },
    ),
    Scene(
        "ADULT CHILD",
        "GARDEN farm field",
        {
            "feed stroke": "PET horse pony goat lamb rabbit",
            "ride": "CYCLE horse pony",
            "throw catch kick": "BALL",
            "pick smell": "FLOWER",
            "fly": "kite",
            "climb": "tree wall fence ladder",
        },
    ),
    Scene(
        "ADULT",
        "SHOP market village",
        {
            "buy sell choose order": "CLOTHES DEVICE FRUIT VEGETABLE TOY",
            "wrap return": "book vase necklace TOY CLOTHES",
        },
    ),
    Scene(
        "SCHOLAR student CHILD",
        "SCHOOL library",
        {
            "read write discuss translate": "READING",
            "solve explain study": "PROBLEM",
            "borrow": "book novel computer",
        },
    ),
    Scene(
        "man woman neighbour lady CHILD",
        "HOME",
        {
            "open close lock": "door window cupboard suitcase",
            "fold iron sew": "CLOTHES",
            "pack unpack": "box bag suitcase",
            "break": "vase lamp clock plate cup bottle",
            "hide": "TOY BELONGING letter",
        },
    ),
    Scene(
        "BUILDER",
        "WORKSHOP yard",
        {
            "move lift push drag": "FURNITURE crate box",
            "polish measure": "FURNITURE",
            "use fetch": "TOOL rope",
        },
    ),
    Scene(
        "FARMER",
        "field farm meadow orchard village",
        {
            "feed weigh": "LIVESTOCK POULTRY",
            "lead brush": "MOUNT cow ox calf",
            "plant water": "TREE FLOWER",
            "grow": "VEGETABLE",
            "trim": "TREE",
            "build": "STRUCTURE",
            "mend paint": "fence gate shed",
        },
    ),
    Scene(
        "OFFICER",
        "TOWN SHOP hotel museum",
        {"arrest chase stop question search": "THIEF driver stranger", "warn protect": "ADULT"},
    ),
    Scene(
        "CLERK",
        "OFFICE hotel",
        {
            "sign print send copy check": "DOCUMENT",
            "advise interrupt meet": "CLERK",
        },
    ),
    Scene("MECHANIC", "WORKSHOP street yard", {"repair clean inspect test": "VEHICLE CYCLE"}),
    Scene("driver farmer man woman", "village valley square", {"drive": "VEHICLE"}),
    Scene("HUNTER", "WILD field meadow", {"hunt catch chase attack": "PREY duck hen"}),
    Scene(
        "PERFORMER",
        "VENUE studio park",
        {
            "play": "INSTRUMENT",
            "sing hum record compose": "MUSIC",
            "entertain welcome": "visitor tourist CHILD",
        },
    ),
    Scene(
        "PLAYER",
        "GROUND park",
        {"kick throw pass bounce": "BALL", "encourage congratulate train": "PLAYER"},
    ),
    Scene("MEDIC", "CLINIC", {"examine treat comfort": "ADULT CHILD PLAYER"}),
    Scene(
        "ARTIST student",
        "GALLERY garden",
        {"draw paint": "PICTURE FLOWER", "hang frame": "PICTURE", "sketch admire": "statue vase dancer"},
    ),
    Scene(
        "SAILOR",
        "SHORE river",
        {"pull mend": "TACKLE", "launch steer load": "BOAT", "rescue": "tourist CHILD dog"},
    ),
    Scene("THIEF", "museum gallery hotel house shop", {"steal take grab hide": "TREASURE wallet camera"}),
    Scene("SCHOLAR", "SCHOOL", {"teach praise question": "student CHILD"}),
    Scene("REPORTER", "VENUE TOWN", {"interview film photograph": "PERFORMER PLAYER ARTIST SCHOLAR"}),
    Scene("BIRD", "GARDEN orchard forest", {"eat peck swallow": "BUG SEED"}),
    Scene("BIG_CAT", "PLAIN", {"chase hunt attack approach": "GAME"}),
    Scene("KEEPER", "PLAIN", {"examine rescue track watch": "GAME BIG_CAT"}),
)


def lemmas() -> frozenset[str]:
    """Return every lemma of the grammar: nouns, adjectives, verbs and function words."""
    verbs = [verb for scene in SCENES for run in scene.actions for verb in run.split()]
    adjectives = [adjective for noun in nouns().values() for adjective in noun.adjectives]
    prepositions = [noun.preposition for noun in nouns().values()]
    return frozenset([*nouns(), *verbs, *adjectives, *prepositions, *FUNCTION_WORDS.split()])


# Inflection in British spelling: exact for the words of the lexicon, not for English at large.


VerbTag = Literal["VB", "VBP", "VBZ", "VBD", "VBN", "VBG"]

_VOWELS = "aeiou"
_PLURALS = {
    "calf": "calves",
    "child": "children",
    "fisherman": "fishermen",
    "gentleman": "gentlemen",
    "goose": "geese",
    "knife": "knives",
    "loaf": "loaves",
    "man": "men",
    "mouse": "mice",
    "ox": "oxen",
    "policeman": "policemen",
    "potato": "potatoes",
    "scarf": "scarves",
    "shelf": "shelves",
    "thief": "thieves",
    "tomato": "tomatoes",
    "wolf": "wolves",
    "woman": "women",
}
_PAST_AND_PARTICIPLE = {
    "break": ("broke", "broken"),
    "build": ("built", "built"),
    "buy": ("bought", "bought"),
    "catch": ("caught", "caught"),
    "choose": ("chose", "chosen"),
    "cut": ("cut", "cut"),
    "draw": ("drew", "drawn"),
    "drive": ("drove", "driven"),
    "eat": ("ate", "eaten"),
    "feed": ("fed", "fed"),
    "fly": ("flew", "flown"),
    "grow": ("grew", "grown"),
    "hang": ("hung", "hung"),
    "hide": ("hid", "hidden"),
    "hold": ("held", "held"),
    "lead": ("led", "led"),
    "make": ("made", "made"),
    "meet": ("met", "met"),
    "read": ("read", "read"),
    "ride": ("rode", "ridden"),
    "sell": ("sold", "sold"),
    "send": ("sent", "sent"),
    "sew": ("sewed", "sewn"),
    "sing": ("sang", "sung"),
    "steal": ("stole", "stolen"),
    "take": ("took", "taken"),
    "teach": ("taught", "taught"),
    "throw": ("threw", "thrown"),
    "write": ("wrote", "written"),
}
# Doubling depends on stress, which the spelling does not show.
_DOUBLING = ("chop", "cut", "drag", "drop", "grab", "hug", "hum", "stop", "trim", "wrap")
_ARTICLE_BY_SOUND = {"honest": "an", "university": "a"}


def _ends_in_consonant_y(word: str) -> bool:
    return word.endswith("y") and word[-2] not in _VOWELS


def _add_s(word: str) -> str:
    if _ends_in_consonant_y(word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def plural(noun: str) -> str:
    """Return the plural of a noun."""
    return _PLURALS.get(noun) or _add_s(noun)


@cache
def inflect(verb: str, tag: VerbTag) -> str:
    """Return the form of a main verb that a Penn tag names."""
    if tag in ("VB", "VBP"):
        return verb
    if tag == "VBZ":
        return _add_s(verb)
    stem = verb + verb[-1] if verb in _DOUBLING else verb.removesuffix("e")
    if tag == "VBG":
        return stem + "ing"
    if verb in _PAST_AND_PARTICIPLE:
        past, participle = _PAST_AND_PARTICIPLE[verb]
        return past if tag == "VBD" else participle
    return verb[:-1] + "ied" if _ends_in_consonant_y(verb) else stem + "ed"


def indefinite_article(next_word: str) -> str:
    """Return "a" or "an", by the first sound of the word that follows."""
    return _ARTICLE_BY_SOUND.get(next_word, "an" if next_word[0] in _VOWELS else "a")
