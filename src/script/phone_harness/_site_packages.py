"""The user's installed packages, for scripts that are not confined."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec


class SitePackages:
    """The last finder. It runs `site`, which can take longer than all the rest of a start, once an import needs it."""

    loaded = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not self.loaded:
            self.loaded = True
            import site

            # Isolated mode would leave out what `pip install --user` put there.
            site.ENABLE_USER_SITE = True
            site.main()
        specs = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        return next(filter(None, specs), None)
