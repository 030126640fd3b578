from .tokens import detokenise as detokenise, lower_tokens as lower_tokens, tokenise as tokenise
from .vocabulary import BOS as BOS, EOS as EOS, PAD as PAD, Vocabulary as Vocabulary
