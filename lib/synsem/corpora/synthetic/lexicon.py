"""The nouns of the grammar, the adjectives that suit them, and the words that hold a sentence together.

Words are listed commonest first. No noun has a plural equal to its singular, so a sentence always shows
the number of its nouns, and no word has two parts of speech.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple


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
