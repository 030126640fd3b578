from .config import TrainingConfig as TrainingConfig
from .records import Record as Record, read_records as read_records
from .runs import untrained as untrained
from .stepper import Stepper as Stepper
