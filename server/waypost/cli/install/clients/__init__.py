"""The clients that `waypost install` sets up: each is one module here, with a function `setup(target) -> Setup`."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

# Every command's start lists the clients, and should not pay for the editors.
if TYPE_CHECKING:
    from waypost.cli.install.setup import Setup, Target


def client_names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__) if not module.ispkg]


def setup_for(client: str, target: "Target") -> "Setup":
    setup: Setup = importlib.import_module(f"{__name__}.{client.replace('-', '_')}").setup(target)
    return setup
