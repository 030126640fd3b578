"""The process that carries out an order from `workers.delegate`."""

import sys
from pathlib import Path

from synsem.errors import DivergedError, InputError
from synsem.lab.experiments.runner import fit_as_member
from synsem.lab.experiments.workers import ERROR_MARK, Order

if __name__ == "__main__":
    order = Order.read(Path(sys.argv[1]))
    try:
        fit_as_member(order.settings, order.model, splits=order.splits, **order.changes)
    except (InputError, DivergedError, OSError) as error:
        sys.exit(f"\n{ERROR_MARK}{' '.join(str(error).splitlines())}")
