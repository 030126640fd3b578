from .faults import Faults as Faults
from .spaces import WordSum as WordSum, matching_loss as matching_loss
from .weaving import Candidate as Candidate, costs as costs
