from .span_parser import (
    SpanParser as SpanParser,
    best_phrases as best_phrases,
    best_splits as best_splits,
    span_index as span_index,
)
