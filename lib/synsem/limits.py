"""The sizes past which input is refused. `docs/files.md` lists them, and a test holds it to these."""

# Sentences
MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 1000  # for a model
MAX_PARSED_TOKENS = 100_000

# Calls
MAX_BEAM = 256
MAX_SAMPLES = 1_000_000
MAX_LOOM_SAMPLES = 100_000  # its prior writes them all at once
MAX_STEPS = 100_000  # of an interpolation
MAX_PARAPHRASES = 50
MAX_MAGNITUDE = 10**9  # of a number in a vector: sums of squares must fit in float32

# Trees
MAX_DEPTH = 300  # keeps every recursive walk far from Python's own limit
MAX_NODES = 1_000_000  # with the words
MAX_TEMPLATE_NODES = 20_000
MAX_NODE_PAIRS = 100_000_000  # tree distance keeps 8 bytes for each
MAX_DISTANCE_STEPS = 10_000_000_000

# Files
MAX_LINE_BYTES = 2**25
MAX_UNPACKED_BYTES = 2**30
MAX_UNPACKED_LINES = 20_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000
MAX_SHEET_ROWS = 2**20  # Excel's own
MAX_WORKBOOK_RATIO = 200  # of unpacked to packed size
SMALL_WORKBOOK_BYTES = 2**24  # unpacked; up to here, any ratio will do

# Parameter files, with their aliases written out
MAX_PARAMETER_DEPTH = 20
MAX_PARAMETER_CHARACTERS = 1_000_000
