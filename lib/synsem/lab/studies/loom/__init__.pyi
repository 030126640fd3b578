from .runs import run_study as run_study
from .tables import (
    controlled_table as controlled_table,
    lesson_examples as lesson_examples,
    lesson_table as lesson_table,
    role_table as role_table,
    search_table as search_table,
    strength_examples as strength_examples,
    strength_table as strength_table,
    word_table as word_table,
)
