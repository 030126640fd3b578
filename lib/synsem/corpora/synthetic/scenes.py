"""Who can do what to what, and where: the verbs of the grammar with their selectional classes.

Every verb is an activity or an event with a passive, since a state ("own") would fail in the progressive.
"""

from collections.abc import Mapping
from typing import NamedTuple

from synsem.corpora.synthetic.lexicon import FUNCTION_WORDS, nouns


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
