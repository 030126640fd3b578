from .faults import Faults as Faults
from .model import Loom as Loom
from .spaces import WordSum as WordSum, matching_loss as matching_loss
from .weaving import KEEPING as KEEPING, Candidate as Candidate, candidates as candidates, costs as costs
